import { describe, expect, onTestFinished, test } from "vitest";
import { CHROMIUM } from "../support/browser.ts";
import { skipAhead } from "../support/clock.ts";
import { CLIENT, companyEnvironment } from "../support/company.ts";
import { simulate } from "../support/harness.ts";
import { hostAskingToSignIn } from "../support/host.ts";
import { LEMONLDAP, startLemonLdap } from "../support/lemonldap.ts";
import { serve, startRoundRobin, statusFor } from "../support/remote.ts";
import { openPage } from "../support/remote-browser.ts";

const METROS = ["fabric_search", { resource: "metros" }] as const;

describe.skipIf(!CHROMIUM || !LEMONLDAP)("in Chromium, with LemonLDAP::NG as the company's provider", () => {
  test("a host signs in with no key, outlasts its Fabric token and an outage, and ends with the account", async () => {
    const [simulator, proxy] = [await simulate(), await startRoundRobin()];
    onTestFinished(() => proxy.close());
    const provider = await startLemonLdap(`${proxy.origin}/account/sign-in/callback`);
    simulator.trustProvider({ issuer: provider.issuer, audience: CLIENT.id, keys: provider.keys });
    const env = {
      ...companyEnvironment(provider.issuer),
      EQUINIX_MCP_PUBLIC_URL: proxy.origin,
      EQUINIX_MCP_ALLOWED_USERS: "operator@example.com",
    };
    const first = await serve(simulator, env);
    proxy.ports.push(first.port, (await serve(simulator, first.env)).port);

    const host = await hostAskingToSignIn(proxy.url);
    const page = await openPage();
    await page.goto(host.address);
    await page.getByRole("link", { name: "Use your company account" }).click();
    await page.locator("[name=user]").fill("operator");
    await page.locator("[name=password]").fill("operator");
    await page.getByRole("button", { name: "Connect" }).click();
    // It asks once for the sign-in, and once more for the refresh token that needs consent.
    for (const prompt of [null, "consent"]) {
      await page.waitForURL((url) => url.searchParams.get("prompt") === prompt);
      await page.getByRole("button", { name: "Accept" }).click();
    }
    await page.getByRole("button", { name: "Approve" }).waitFor();
    expect(await page.getByRole("main").innerText()).toContain("operator@example.com");
    const { call, refused } = await host.approveOn(page);

    const onBothReplicas = async () => [(await call(...METROS)).total, (await call(...METROS)).total];
    const totals = await onBothReplicas();
    simulator.expireTokens();
    expect(await onBothReplicas()).toEqual(totals);
    expect(simulator.requests.at(-1)!.user).toBe("operator@example.com");

    simulator.expireTokens();
    expect((await provider.whileDown(() => refused(...METROS))).error).toBe("provider_unavailable");
    skipAhead(11_000);
    expect(await onBothReplicas()).toEqual(totals);

    const token = host.kept.tokens.access_token;
    provider.setUsers(["viewer"]);
    simulator.expireTokens();
    await expect(call(...METROS)).rejects.toThrow("Unauthorized");
    expect([await statusFor(proxy.url, token), await statusFor(proxy.url, token)]).toEqual([401, 401]);
  });
});
