import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { visible } from "../../src/util/escape.ts";
import { CHROMIUM, launchBrowser } from "../support/browser.ts";
import { insightSetup } from "./support.ts";

const MERMAID = fileURLToPath(new URL("../../node_modules/mermaid/dist/mermaid.min.js", import.meta.url));

const HOSTILE = [
  '"]; click n0 "x" %%',
  "<img src=x onerror=alert(1)>",
  "<b>bold</b> &amp; #35;",
  "`**strong**` _em_",
  "a | b --> c",
  "%%{init:{'theme':'dark'}}%%",
  "fa:fa-user $$x^2$$",
  "1. direction TB",
  "- end",
  "line\nbreak\u202e",
  "[a](b) www.example.com",
  "style n0 fill:#f00;",
  "東京 ﬂ°°60¶ß \\n 😀",
];

test("around one connection are its partner and their ends, and nothing else", async () => {
  const { call } = await insightSetup({ connections: 200 });
  const { counts, mermaid } = await call("fabric_draw_topology", { resource: "prod-aws-pri" });
  expect(counts).toMatchObject({ connections: 2, ports: 0, routers: 2 });
  expect(mermaid).toMatch(/subgraph g\d\["DC"\]\n.*dc-router-1/);
  expect(mermaid).toMatch(/-\.-\|"prod-aws-sec/);
});

test("the manual's diagram is what the tool draws", async () => {
  const { call } = await insightSetup();
  const { mermaid } = await call("fabric_draw_topology", { metro: "LD" });
  expect(readFileSync(new URL("../../docs/reference/findings.md", import.meta.url), "utf8")).toContain(mermaid);
});

describe.skipIf(!CHROMIUM)("rendered by Mermaid with its default limits", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** Set PICTURES_DIR to keep each picture. */
  async function render(source: string, name: string) {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
    await page.route("**", (route) => route.abort());
    await page.addScriptTag({ path: MERMAID });
    const drawn = await page.evaluate(async (text) => {
      const { mermaid, document }: any = globalThis;
      document.body.innerHTML = (await mermaid.render("drawing", text)).svg;
      const all = (selector: string): any[] => [...document.querySelectorAll(selector)];
      const boxes = all(".node, .edgeLabel").map((one) => one.getBoundingClientRect());
      const overlaps = boxes.flatMap((a, index) =>
        boxes
          .slice(index + 1)
          .filter((b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1),
      );
      const { width, height } = all("svg")[0].viewBox.baseVal;
      return {
        width,
        height,
        overlaps: overlaps.length,
        labels: all(".edgeLabel").length,
        edges: all(".flowchart-link").length,
        texts: all(".node, .edgeLabel").map((one) => one.textContent.replace(/\s/g, "")),
        tags: [...new Set(all(".node *, .edgeLabel *").map((one) => one.localName))],
      };
    }, source);
    if (process.env.PICTURES_DIR)
      await page.locator("svg").screenshot({ path: join(process.env.PICTURES_DIR, `${name}.png`) });
    await page.close();
    return drawn;
  }

  test.each([
    [20, {}, "connections"],
    [500, {}, "metros"],
    [500, { metro: "DC" }, "bundles"],
    [40, { metro: "LD" }, "connections"],
  ])("%i connections, %j, are readable as %s", async (connections, scope, detail) => {
    const { call } = await insightSetup({ connections });
    const result = await call("fabric_draw_topology", scope);
    const drawn = await render(result.mermaid, [connections, ...Object.values(scope)].join("-"));
    expect(result.detail).toBe(detail);
    expect(result.counts.connections_not_drawn).toBeUndefined();
    const edges = result.mermaid.match(/ -[-.]-\|/g).length;
    expect(drawn).toMatchObject({ overlaps: 0, edges, labels: edges });
    // At this size its text can be read on one screen's width.
    expect(drawn.width).toBeLessThan(2400);
    expect(drawn.height).toBeLessThan(2400);
  });

  test("a mesh of metros keeps its faults and its busiest paths, and counts the rest", async () => {
    const { call, simulator } = await insightSetup({ connections: 500 });
    const { connections, metros, update } = simulator.estate;
    for (const [index, { uuid }] of connections.slice(300).entries()) {
      const location = { metroCode: metros[(index * index) % 13]?.code };
      update("connections", `${uuid}`, { zSide: { accessPoint: { location } } });
    }
    const { mermaid, counts } = await call("fabric_draw_topology");
    expect(await render(mermaid, "mesh")).toMatchObject({ overlaps: 0, edges: 24 });
    const figures = [...mermaid.matchAll(/(\d+) (?:×|links? ·)/g)].map((match) => Number(match[1]));
    expect(figures.reduce((sum, figure) => sum + figure, counts.connections_not_drawn)).toBe(counts.connections);
    const troubles = [...mermaid.matchAll(/(\d+) (?:faulty|stuck)|⚠ [a-z]/gi)].map((match) => Number(match[1] ?? 1));
    expect(troubles.reduce((sum, count) => sum + count)).toBe(counts.at_fault_or_stuck);
  });

  test("names stay text", async () => {
    const { call, simulator } = await insightSetup({ connections: 14, healthy: true });
    const { connections, update } = simulator.estate;
    for (const [index, name] of HOSTILE.entries()) {
      const { uuid, aSide }: any = connections[index];
      update("connections", uuid, {
        name,
        zSide: { accessPoint: { type: "VD", virtualDevice: { uuid: `d${index}`, name } } },
        aSide,
      });
    }
    const { mermaid } = await call("fabric_draw_topology");
    const drawn = await render(mermaid, "names");
    for (const name of HOSTILE.map((one) => visible(one).replace(/\s/g, "")))
      expect(
        drawn.texts.filter((text) => text.startsWith(name)),
        name,
      ).toHaveLength(2);
    expect(drawn.edges).toBe(14);
    expect(["g", "rect", "polygon", "path", "text", "tspan"]).toEqual(expect.arrayContaining(drawn.tags));
  });
});
