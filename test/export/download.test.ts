import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { liveConnections, uuidsOf } from "../query/support.ts";
import { CHROMIUM } from "../support/browser.ts";
import { simulate } from "../support/harness.ts";
import { serve } from "../support/remote.ts";
import { openPage, signInOn } from "../support/remote-browser.ts";
import { CONNECTIONS, csvRecords, rename } from "./support.ts";

async function downloaded(page: Page, action: () => Promise<unknown>) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

test.skipIf(!CHROMIUM)("in Chromium, an export's link gives its owner the file, and nobody else", async () => {
  const simulator = await simulate();
  rename(simulator, ["Zürich 東京"]);
  const owner = await (await serve(simulator)).connect("admin");
  const sheet = await owner.call("fabric_export", CONNECTIONS);
  const map = await owner.call("fabric_export", { tool: "fabric_check_health", format: "html" });

  const page = await openPage();
  await page.goto(sheet.url);
  await signInOn(page, simulator.accounts.operator);
  expect(await page.getByRole("heading").innerText()).toBe("No such export");
  await page.getByRole("button", { name: "Sign out" }).click();

  await page.getByLabel("Client id").fill(simulator.accounts.admin.clientId);
  await page.getByLabel("Client secret").fill(simulator.accounts.admin.clientSecret);
  const csv = await downloaded(page, () => page.getByRole("button", { name: "Sign in" }).click());
  expect([csv.name, csv.bytes.length]).toEqual([expect.stringMatching(/^connections-.*\.csv$/), sheet.bytes]);
  const rows = csvRecords(csv.bytes.toString());
  expect(uuidsOf(rows)).toEqual(uuidsOf(liveConnections(simulator)));
  expect(rows.map(({ name }) => name)).toContain("Zürich 東京");

  // Now signed in, from a link in another page, as in a chat. The view is saved, and never shown by this origin.
  await page.goto(`data:text/html,<a href="${map.url}">The map</a>`);
  const html = await downloaded(page, () => page.getByRole("link").click());
  expect([html.name, html.bytes.length]).toEqual([expect.stringMatching(/\.html$/), map.bytes]);
});
