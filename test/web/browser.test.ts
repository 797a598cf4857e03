import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { describe, expect, test } from "vitest";
import { CHROMIUM } from "../support/browser.ts";
import { skipAhead } from "../support/clock.ts";
import { connectClient, simulate } from "../support/harness.ts";
import { startHost } from "../support/host.ts";
import {
  authorizationRequest,
  publishClient,
  register,
  STORES,
  serve,
  serveReplicas,
  statusFor,
  storeEnvironment,
} from "../support/remote.ts";
import { openPage, signInOn } from "../support/remote-browser.ts";

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  describe.for(STORES)("with two replicas on $store", ({ store, skip }) => {
    test.skipIf(skip).each([
      ["DCR", "legacy", "Registered client", "Self-declared"],
      ["CIMD", "modern", "Published client", "Published"],
    ] as const)("the SDK signs in by %s (%s), reads, refreshes, and is revoked", async (way, era, name, identity) => {
      const simulator = await simulate();
      const env = { ...(await storeEnvironment(store)), EQUINIX_MCP_TOOLSETS: "default,operate" };
      const { url, replicas } = await serveReplicas(simulator, env, serve);
      const { kept, authProvider, redirectUrl } = await startHost(way === "CIMD" ? await publishClient() : undefined);
      const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
      const first = transport();
      await expect(new Client({ name: "host", version: "1" }).connect(first)).rejects.toThrow(UnauthorizedError);

      const page = await openPage();
      await page.goto(kept.address.href);
      await signInOn(page, simulator.accounts.admin);
      const shown = await page.getByRole("main").innerText();
      for (const text of [name, identity, redirectUrl, "admin@example.com", "Refuse if you did not start"])
        expect(shown).toContain(text);
      expect(await page.getByRole("radio").count()).toBe(3);
      expect(await page.getByRole("radio", { checked: true }).inputValue()).toBe("fabricViewer");
      await page.getByRole("button", { name: "Approve" }).click();
      await page.waitForURL(`${redirectUrl}?*`);
      // Ports share cookies, and with the person's a host could approve for itself.
      expect(await page.locator("body").innerText()).not.toContain("fabric");
      await first.finishAuth(new URL(page.url()).searchParams);

      const { call } = await connectClient(transport(), { era });
      expect((await call("fabric_search", { resource: "metros" })).total).toBeGreaterThan(0);
      const expired = kept.tokens;
      skipAhead(61 * 60_000);
      // Each of these finds the hour over, and sends the same refresh token to one replica or the other.
      await Promise.all([1, 2, 3].map(() => call("fabric_search", { resource: "metros" })));
      skipAhead(61 * 60_000);
      await call("fabric_search", { resource: "metros" });
      expect(kept.tokens.refresh_token).not.toBe(expired.refresh_token);
      expect(await statusFor(url, expired.access_token)).toBe(401);
      const token = kept.tokens.access_token;
      const statuses = () => Promise.all(replicas.map(({ direct }) => statusFor(direct, token)));
      expect(await statuses()).toEqual([200, 200]);

      await page.goto(new URL("/account/consents", url).href);
      await page.getByRole("button", { name: `Revoke ${name}` }).click();
      expect(await page.getByRole("status").innerText()).toBe(`${name} was revoked.`);
      expect(await statuses()).toEqual([401, 401]);
      await expect(call("fabric_search", { resource: "metros" })).rejects.toThrow(UnauthorizedError);
    });
  });

  test("a client's name stays text, and the pages fit a phone", async () => {
    const simulator = await simulate();
    const { url, signIn } = await serve(simulator);
    const markup = `<img src=x>"'</bdi><h1>${"W".repeat(60)}`;
    const { client_id } = await register(url, { client_name: `${markup}\u202e` });
    await signIn("admin", { clientId: client_id });
    const page = await openPage({ width: 320, height: 640 });
    await page.goto(authorizationRequest(url, client_id).address.href);
    await signInOn(page, simulator.accounts.admin);
    for (const address of [page.url(), new URL("/account/consents", url).href]) {
      await page.goto(address);
      expect(await page.getByRole("main").innerText()).toContain(`${markup}\\u202e`);
      expect([await page.locator("img").count(), await page.locator("h1").count()]).toEqual([0, 1]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(320);
    }
  });
});
