// Times the estate view in Chromium, on the largest page that each estate makes. Run `npm run build` first.
import assert from "node:assert/strict";
import { loadavg } from "node:os";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { CHROMIUM, launchBrowser } from "../test/support/browser.ts";
import { callTool } from "./rig/clients.ts";
import { connectOurs } from "./rig/ours.ts";
import { stopAll } from "./rig/processes.ts";
import { figures } from "./rig/report.ts";
import { median } from "./rig/statistics.ts";
import { startUpstream } from "./rig/upstream.ts";

const ROUNDS = 5;

async function exportOf(connections: number): Promise<{ path: string; bytes: number }> {
  const client = await connectOurs("stdio", await startUpstream({ seed: 1, connections }));
  let result: { path: string; bytes: number; next_cursor?: string } | undefined;
  do {
    const args = { tool: "fabric_draw_topology", format: "html", cursor: result?.next_cursor };
    result = JSON.parse(await callTool(client, "fabric_export", args));
  } while (result?.next_cursor);
  return result ?? assert.fail("The export gave no file.");
}

/** Runs in the page. Gives the time, by the page's clock, of the first frame painted after something was true. */
const PAINTED = `window.painted = (isDone) => new Promise((resolve) => {
  const look = () => requestAnimationFrame(() => (isDone() ? setTimeout(() => resolve(performance.now())) : look()));
  look();
});
window.firstDrawing = painted(() => document.querySelector("svg .edge"));`;

const msFor = (page: Page, action: string, isDone: string) =>
  page.evaluate<number>(`(async () => {
    const start = performance.now();
    ${action};
    return (await painted(() => ${isDone})) - start;
  })()`);

const search = (page: Page, text: string) =>
  msFor(
    page,
    `const box = document.querySelector("input"); box.value = "${text}"; box.dispatchEvent(new Event("input"))`,
    `document.querySelector("aside .row")?.textContent.includes("${text}")`,
  );

assert(CHROMIUM, "This needs chromium on the PATH, or CHROMIUM_PATH.");
const browser = await launchBrowser();
const rows = [];
for (const connections of [20, 200, 2000]) {
  const { path, bytes } = await exportOf(connections);
  const rounds: number[][] = [];
  while (rounds.length < ROUNDS) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.addInitScript(PAINTED);
    await page.goto(pathToFileURL(path).href);
    const drawn = await page.evaluate<number>("firstDrawing");
    const searches = [await search(page, "aws"), await search(page, "warehouse-pri")];
    await page.getByRole("searchbox").fill("");
    await page.getByRole("button", { name: "World" }).click();
    const click = `document.querySelector('[aria-label^="Ashburn"]').dispatchEvent(new MouseEvent("click"))`;
    rounds.push([drawn, ...searches, await msFor(page, click, `document.querySelector("svg .card")`)]);
    await page.close();
  }
  rows.push([connections, bytes / 1e6, ...[0, 1, 2, 3].map((step) => median(rounds.map((round) => round[step] ?? 0)))]);
  await stopAll();
}
await browser.close();
const steps = ["First drawing", 'Search for "aws"', "Search for one name", "Open a metro"];
console.log(figures(["Connections", "File, MB", ...steps.map((step) => `${step}, ms`)], rows));
console.log(`Medians of ${ROUNDS}. Load average ${loadavg()[0]?.toFixed(1)}.`);
