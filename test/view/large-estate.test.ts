import { pathToFileURL } from "node:url";
import type { FrameLocator, Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { liveConnections } from "../query/support.ts";
import { CHROMIUM, launchBrowser } from "../support/browser.ts";
import { connect, simulate } from "../support/harness.ts";
import { eventually, hostCall, WITH_APPS, watchedPage } from "./support.ts";

/** From the world to a fault, through a metro, and to one connection by its name. */
async function explore(view: Page | FrameLocator, connections: any[]) {
  const button = (name: string | RegExp) => view.getByRole("button", { name }).first();
  const details = view.getByRole("region", { name: "Details" });
  const search = view.getByRole("searchbox");
  await eventually(() => view.locator(".top").innerText()).toMatch(
    new RegExp(`${connections.length.toLocaleString("en")} connections(?![\\s\\S]*(Still reading|Not all))`),
  );
  expect(await view.locator("svg .metro .code").allTextContents()).toEqual(expect.arrayContaining(["DC", "SV", "TY"]));

  await view.locator('svg .metro[aria-label^="Silicon Valley"]').click();
  await view.locator("svg .edge.fault", { hasText: "staging-azure-sec" }).press("Enter");
  await eventually(() => details.innerText()).toContain("BGP down");
  // Lines are bundled and lists come in parts, so the page stays small however large the estate is.
  expect(await view.locator("svg .edge").count()).toBeLessThanOrEqual(200);

  await search.fill("connection");
  await button(/^Show more/).waitFor();
  expect(await view.locator("aside .row").count()).toBe(50);

  const { name, uuid } = connections.at(-1);
  await search.fill(name);
  await search.press("Enter");
  await eventually(() => details.innerText()).toContain(uuid);
  await view.locator("svg .edge.selected").waitFor({ state: "attached" });
}

test.skipIf(!CHROMIUM)("2,000 connections can be explored, as a file and in a host", { timeout: 120_000 }, async () => {
  const simulator = await simulate({ connections: 2000, logRequests: false });
  const server = await connect(simulator, WITH_APPS);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());

  let result: any;
  do {
    const request = { tool: "fabric_check_health", format: "html", cursor: result?.next_cursor };
    result = await server.call("fabric_export", request);
  } while (result.next_cursor);
  const { page } = await watchedPage(browser);
  await page.goto(pathToFileURL(result.path).href);
  await explore(page, liveConnections(simulator));

  const { view } = await hostCall(browser, server, "fabric_check_health");
  await explore(view, liveConnections(simulator));
});
