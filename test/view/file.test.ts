import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { exporter } from "../export/support.ts";
import { liveConnections, tokensIn } from "../query/support.ts";
import { CHROMIUM, launchBrowser } from "../support/browser.ts";
import { BUNDLE, environmentFor, simulate } from "../support/harness.ts";
import { eventually, keepPicture, watchedPage } from "./support.ts";

const exported = async (simulator: any, tool: string, args = {}) =>
  (await exporter(simulator)).call("fabric_export", { tool, arguments: args, format: "html" });

test("an html export is refused for what the view cannot show, and says what to ask for", async () => {
  const server = await exporter(await simulate({ connections: 0 }));
  const refusal = async (tool: string, args: any) =>
    (await server.refused("fabric_export", { tool, arguments: args, format: "html" })).message;
  expect(await refusal("fabric_search", { resource: "ports" })).toContain("Export fabric_draw_topology");
  expect(await refusal("fabric_estimate_cost", { show: "savings" })).toContain("Leave out show");
});

test("call prints the page, and --fail-on still judges the tool's findings", async () => {
  const env = environmentFor(await simulate({ connections: 20 }));
  const args = [BUNDLE, "call", "fabric_check_health", "--format", "html", "--fail-on", "critical"];
  const { code, stdout } = await promisify(execFile)(process.execPath, args, { env }).catch((failed) => failed);
  expect([code, stdout.slice(0, 15), stdout.includes("staging-azure-sec")]).toEqual([1, "<!doctype html>", true]);
});

describe.skipIf(!CHROMIUM)("the exported page", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  async function open(path: string, options?: any) {
    const watched = await watchedPage(browser, options);
    await watched.page.goto(pathToFileURL(path).href);
    await watched.page.locator(".frame > *").first().waitFor();
    return watched;
  }
  const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).first();
  const details = (page: Page) => page.getByRole("region", { name: "Details" });
  const drawn = (page: Page, selector: string) => page.locator(`svg ${selector}`).allTextContents();

  test("at 20 connections it names each, legibly, and has traffic and cost", async () => {
    const result = await exported(await simulate({ connections: 20 }), "fabric_draw_topology");
    expect([result.rows, tokensIn(result) < 300]).toEqual([19, true]);
    const { page } = await open(result.path);
    await keepPicture(page, "estate-20");
    expect(await drawn(page, ".edge .name")).toHaveLength(19);
    expect((await drawn(page, ".edge.fault .name")).sort()).toEqual([
      "office-lan-sec",
      "staging-azure-pri",
      "staging-azure-sec",
    ]);
    const boxes = await page
      .locator("svg .name")
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    const overlaps = (a: any, b: any) =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(
      boxes.filter((box) => box.height < 10.5 || box.bottom > 800 || boxes.some((other) => overlaps(box, other))),
    ).toEqual([]);

    expect(result.could_not_read).toMatchObject([{ error: "unpriced" }]);
    await button(page, "1 hot").click();
    await eventually(() => drawn(page, ".edge.fault .name")).toEqual(["warehouse-pri"]);
    await button(page, /^warehouse-pri/).click();
    await details(page).locator("canvas").hover({ force: true });
    await eventually(() => details(page).locator(".u-legend").innerText()).toMatch(
      /Sent\s*1[\d.]* Gbps\s*Bandwidth\s*2 Gbps/,
    );
    // Just after midnight the last date is centred on the end of the axis, and all of it must fit.
    const { room, dateWidth } = await details(page)
      .locator(".uplot")
      .evaluate((chart) => {
        const right = (selector: string) => chart.querySelector(selector)!.getBoundingClientRect().right;
        const pen = Object.assign(document.createElement("canvas").getContext("2d")!, { font: "11px sans-serif" });
        return { room: right("canvas") - right(".u-over"), dateWidth: pen.measureText("12-28").width };
      });
    expect(room).toBeGreaterThanOrEqual(dateWidth / 2);
    expect(await details(page).innerText()).toMatch(/p95[\s\S]*9\d%[\s\S]*Hot[\s\S]*260 USD[\s\S]*warehouse-sec/);

    await button(page, "Cost").click();
    await eventually(() => page.locator("aside").innerText()).toMatch(
      /at least.*with no price[\s\S]*Production[\s\S]*≥ [\d,]+ USD/,
    );
  });

  test("at 200 it starts from the world, and works by keyboard alone", async () => {
    const simulator = await simulate({ connections: 200 });
    const { path } = await exported(
      simulator,
      process.env.PICTURES_DIR ? "fabric_draw_topology" : "fabric_check_health",
    );
    const { page } = await open(path);
    await keepPicture(page, "estate");
    const { keyboard } = page;
    const focused = () =>
      page.evaluate(() => document.activeElement?.getAttribute("aria-label") ?? document.activeElement?.textContent);
    expect(await drawn(page, ".metro .code")).toEqual(expect.arrayContaining(["DC", "SV", "LD", "TY"]));

    const tokyo = async () => (await button(page, /^Tokyo/).boundingBox())!.x;
    const start = await tokyo();
    await page.getByRole("application").focus();
    await keyboard.press("+");
    await eventually(tokyo).toBeGreaterThan(start + 100);
    await keyboard.press("0");
    await keyboard.press("ArrowRight");
    await eventually(tokyo).toBeCloseTo(start - 80, 0);

    await button(page, /^Silicon Valley/).focus();
    await keyboard.press("Enter");
    await eventually(() => drawn(page, ".card .title")).toEqual(["SV · Silicon Valley"]);
    await eventually(focused).toMatch(/^Diagram/);
    await keyboard.press("Tab");
    expect(await focused()).toMatch(/^staging-azure/);
    await keyboard.press("Enter");
    await eventually(() => details(page).innerText()).toContain("BGP down");
    await keyboard.press("Escape");
    await eventually(focused).toMatch(/^staging-azure.*Azure ExpressRoute/);

    await keyboard.press("/");
    await keyboard.type("seattle WAREHOUSE");
    await eventually(async () => (await drawn(page, ".edge .name")).sort()).toEqual(["warehouse-pri", "warehouse-sec"]);
    await keyboard.press("Enter");
    await eventually(focused).toMatch(/^warehouse-/);
    await keyboard.press("Escape");
    await keyboard.press("Escape");
    await button(page, "3 faulty").press("Enter");
    await eventually(() => drawn(page, ".edge .name")).toHaveLength(3);

    if (!process.env.PICTURES_DIR) return;
    const { page: dark } = await open(path, { colorScheme: "dark" });
    for (const name of ["Traffic", /^warehouse-pri/]) await button(dark, name).click();
    await dark.locator("canvas").waitFor();
    await keepPicture(dark, "estate-link");
  });

  test("names stay text, in the dark on a narrow screen, and the page can reach no address", async () => {
    const simulator = await simulate({ connections: 20 });
    const names = [
      "</script><script>throw 1</script>",
      "<!--<img src=x onerror=alert(1)>",
      "pay\u202egnp.exe",
      "__proto__",
      "Zürich-São Paulo",
    ];
    const ids = names.map(
      (name, index) =>
        simulator.estate.update("connections", String(simulator.estate.connections[index].uuid), { name }).uuid,
    );
    const { path } = await exported(simulator, "fabric_check_health");
    expect(simulator.requests.filter(({ operation }) => /Metrics|Prices/.test(operation ?? ""))).toEqual([]);
    expect(readFileSync(path, "utf8")).not.toMatch(/\u202e|<img/);

    const { page, problems } = await open(path, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    await page.getByRole("searchbox").fill("zurich SÃO");
    await page.getByRole("searchbox").press("Enter");
    await eventually(() => details(page).locator("h2").textContent()).toBe("Zürich-São Paulo");
    for (const [index, id] of ids.entries()) {
      await page.getByRole("searchbox").fill(String(id));
      await page.getByRole("searchbox").press("Enter");
      await eventually(() => details(page).locator("h2").textContent()).toBe(names[index].replace("\u202e", "\\u202e"));
    }
    expect(await details(page).innerText()).toContain("This file has no traffic");
    const look = await page.evaluate(() => [
      document.documentElement.scrollWidth,
      getComputedStyle(document.body).backgroundColor,
    ]);
    expect(look).toEqual([360, "rgb(16, 19, 24)"]);

    expect(problems).toEqual([]);
    const before = simulator.requests.length;
    const refused = await page.evaluate(async (url) => {
      const directives = new Set<string>();
      const all = new Promise((resolve) =>
        document.addEventListener(
          "securitypolicyviolation",
          ({ effectiveDirective }) => directives.add(effectiveDirective).size === 3 && resolve(0),
        ),
      );
      fetch(url).catch(() => {});
      new Image().src = url;
      document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
      await all;
      return [...directives, document.title].sort();
    }, simulator.url);
    expect(refused).toEqual(["Fabric estate", "connect-src", "img-src", "script-src-elem"]);
    expect(simulator.requests).toHaveLength(before);
    await page.close();
    problems.length = 0;
  });

  test("it says that no fault was found only if everything was read", async () => {
    const simulator = await simulate({ connections: 20, healthy: true });
    const whole = await open((await exported(simulator, "fabric_check_health")).path);
    expect(await whole.page.locator(".verdict").innerText()).toBe("No fault found");

    simulator.inject({
      match: ({ operation }) => /RoutingProtocols|Metros/.test(operation ?? ""),
      status: 403,
      times: 1000,
    });
    const result = await exported(simulator, "fabric_check_health");
    expect([result.partial, result.path]).toEqual([true, expect.stringMatching(/PARTIAL\.html$/)]);
    const { page } = await open(result.path);
    expect(await page.locator(".verdict").innerText()).toMatch(/^\d+ unknown\s+Not all was read$/);
    expect(await page.locator(".gaps").textContent()).toContain("Could not read routing protocols");
    await button(page, "World").click();
    await page.locator(".metro").first().waitFor();
    expect(await drawn(page, ".mark.unknown")).not.toEqual([]);
  });

  test("it does not say that no fault was found above a warning about traffic", async () => {
    const simulator = await simulate({ connections: 20, healthy: true });
    const port: any = simulator.estate.ports.find(({ name }) => name === "dc-port-1");
    simulator.estate.update("ports", port.uuid, { availableBandwidth: -1000 });
    const { page } = await open((await exported(simulator, "fabric_check_capacity", { metro: "DC" })).path);
    expect(await page.locator(".verdict").innerText()).toBe("1 with a traffic warning");
    await button(page, "Findings").click();
    await button(page, "1 with a traffic warning").click();
    await button(page, /^dc-port-1.*Oversubscribed/).waitFor();
  });

  test("a project's cost is a lower bound if a list is unread, and leads to that project alone", async () => {
    const simulator = await simulate({ connections: 20, healthy: true });
    const { estate, ids }: any = simulator;
    estate.projects.find(({ projectId }: any) => projectId === ids.projects.staging).projectName = "Non-Production";
    simulator.inject({ match: ({ operation }) => /Ports$/.test(operation ?? ""), status: 403, times: 1000 });
    const { page } = await open((await exported(simulator, "fabric_estimate_cost")).path);
    const amounts = await page.locator(".share").allInnerTexts();
    expect(amounts.length).toBeGreaterThan(2);
    expect(amounts.filter((amount) => !amount.includes("≥"))).toEqual([]);

    await button(page, /^Production/).click();
    await page.getByRole("heading", { name: /^Found/ }).waitFor();
    const found = await page.locator("aside .row .name").allTextContents();
    const foundOf = (projectId: string) =>
      liveConnections(simulator)
        .filter(({ project }: any) => project.projectId === projectId)
        .map(({ name }: any) => found.includes(name));
    expect(new Set(foundOf(ids.projects.production))).toEqual(new Set([true]));
    expect(new Set(foundOf(ids.projects.staging))).toEqual(new Set([false]));
  });

  test("an empty estate is said to be empty", async () => {
    const simulator = await simulate({ connections: 0, healthy: true });
    const { page } = await open((await exported(simulator, "fabric_draw_topology", { metro: "TY" })).path);
    expect(await page.locator("body").innerText()).toMatch(
      /0 connections[\s\S]*Nothing that is live[\s\S]*Nothing to draw/,
    );
  });
});
