// One simulator, server and browser for all the tests of a file, with the person signed in.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { startRemoteServer } from "../../src/server/remote/remote-server.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { startSimulator } from "../../src/simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { EVERY_TOOLSET } from "../support/harness.ts";
import { connectWithToken, serveEnvironment, signIn } from "../support/remote.ts";
import { signInOn } from "../support/remote-browser.ts";
import { DESKTOP, pictureOf } from "./pictures.ts";

export const IN_BROWSER = {
  EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET,
  EQUINIX_MCP_APPROVAL: "browser",
  // The shortest wait, so that a confirm comes back as pending at once.
  EQUINIX_MCP_ELICIT_TIMEOUT_MS: "100",
};

export function changeSite() {
  const directory = mkdtempSync(join(tmpdir(), "fabric-test-"));
  const problems: string[] = [];
  const site: any = {
    /** A new client of the person's. */
    async connect(clientName = "Claude Code") {
      const { url } = site.server;
      const { token } = await signIn(url, site.simulator.accounts.admin, { level: "fabricManager", clientName });
      return connectWithToken(url, token);
    },
    open: (path: string) => site.page.goto(new URL(path, site.server.url).href),
    /** Proposes and confirms a change, and opens its page. */
    async review(mcp: any, change: object) {
      const pending = await mcp.change(change);
      expect(pending.review_url, JSON.stringify(pending)).toBeDefined();
      await site.page.goto(pending.review_url);
      return pending;
    },
    press: (name: string) => site.page.getByRole("button", { name }).click(),
    showing: (name: string | RegExp) => site.page.getByRole("heading", { name }).waitFor(),
    text: (selector = "main") => site.page.locator(selector).innerText(),
    picture: (name: string) => pictureOf(site.page, name),
  };
  beforeAll(async () => {
    site.simulator = await startSimulator({ settleMs: 0 });
    const env = serveEnvironment(site.simulator, { ...IN_BROWSER, EQUINIX_MCP_DATA_DIR: directory });
    const settings = parseSettings({ ...env, EQUINIX_MCP_CALLS_PER_MINUTE: "10000" });
    site.server = await startRemoteServer(settings, { host: "127.0.0.1", port: 0 });
    site.browser = await launchBrowser();
    site.page = await site.browser.newPage({ viewport: DESKTOP });
    site.page.setDefaultTimeout(20_000);
    site.page.on("console", (said: any) => /Content Security Policy/.test(said.text()) && problems.push(said.text()));
    site.page.on("pageerror", (error: Error) => problems.push(error.message));
    await site.open("/account/changes");
    await signInOn(site.page, site.simulator.accounts.admin);
  }, 60_000);
  afterEach(() => {
    site.simulator.clearFaults();
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await site.browser?.close();
    await site.server?.close();
    await site.simulator?.close();
    rmSync(directory, { recursive: true, force: true });
  });
  return site;
}
