import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../support/browser.ts";
import { connect, simulate } from "../support/harness.ts";
import { serve } from "../support/remote.ts";
import { eventually, hostCall, keepPicture, WITH_APPS } from "./support.ts";

describe.skipIf(!CHROMIUM)("the view as an MCP App", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  test("it draws a health check, reads traffic and prices only when asked, and calls no tool", async () => {
    const simulator = await simulate({ connections: 20 });
    const server = await connect(simulator, WITH_APPS);
    const { page, view, partsRead, bridge, methods } = await hostCall(browser, server, "fabric_check_health", {
      metro: "Seattle",
    });
    const button = (name: string | RegExp) => view.getByRole("button", { name }).first();
    await button(/^warehouse-pri/).waitFor();
    expect(await view.locator("h1").innerText()).toBe("SE");
    expect(new Set(partsRead)).toEqual(new Set(["map"]));

    await button(/^warehouse-pri/).click();
    await view.locator("canvas").waitFor();
    await view.getByText("Raise every leg").first().waitFor();
    await keepPicture(page, "estate-app");
    await button("Cost").click();
    await view
      .getByText(/\d USD/)
      .first()
      .waitFor();
    expect(new Set(partsRead)).toEqual(new Set(["map", "link", "cost"]));
    expect((await page.locator("iframe").boundingBox())?.height).toBe(680);

    const { uuid }: any = simulator.estate.connections.find(({ name }) => name === "warehouse-pri");
    simulator.estate.update("connections", uuid, { operation: { operationalStatus: "DOWN" } });
    await button("Refresh").click();
    await button("1 faulty").waitFor();

    await bridge("setHostContext", { theme: "dark" });
    await eventually(() => view.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor)).toBe(
      "rgb(16, 19, 24)",
    );
    await button("Full screen").click();
    await button("Shrink").waitFor();
    expect((await methods()).filter((method: any) => !method.startsWith("ui/notifications/"))).toEqual([
      "resources/read",
      "ui/initialize",
      "ui/request-display-mode",
    ]);
    expect(simulator.writes()).toEqual([]);
  });

  test("over HTTP in the modern era, a capacity check opens on its traffic", async () => {
    const remote = await serve(await simulate({ connections: 20 }));
    const server = await remote.connect("admin", { era: "modern", ...WITH_APPS });
    const { view } = await hostCall(browser, server, "fabric_check_capacity", { metro: "SE", since: "2d" });
    await view.getByText(/95th percentile over 2d/).waitFor();
    await view.locator("svg .edge.fault", { hasText: "warehouse-pri" }).waitFor();
  });

  test("while Fabric is slow it draws what it has, and the rest is unknown until it arrives", async () => {
    const simulator = await simulate({ connections: 20, healthy: true });
    let release!: (value?: unknown) => void;
    const gate = new Promise((resolve) => {
      release = resolve;
    });
    simulator.inject({ match: ({ operation }) => /RoutingProtocols/.test(operation ?? ""), gate, times: 1000 });
    const server = await connect(simulator, WITH_APPS);
    // As when a conversation is opened again: the host has the tool's old result, and the server has read nothing.
    const { view } = await hostCall(browser, server, "fabric_draw_topology", {}, { result: { content: [] } });
    await view
      .getByRole("button", { name: /BGP not read yet/ })
      .first()
      .waitFor();
    expect(await view.locator(".verdict").innerText()).toMatch(/^\d+ unknown\s+Still reading$/);
    release();
    await view.getByText("No fault found").waitFor();
  });

  test("a map that could not be read can be tried again, and unread traffic is not called sound", async () => {
    const simulator = await simulate({ connections: 20, healthy: true });
    let failing = /^searchConnections$/;
    simulator.inject({ match: ({ operation }) => failing.test(operation ?? ""), status: 403, times: 1000 });
    const server = await connect(simulator, WITH_APPS);
    const { view } = await hostCall(browser, server, "fabric_check_health", {}, { result: { content: [] } });
    await view.getByRole("alert").waitFor();

    failing = /Metric|Stat/;
    await view.getByRole("button", { name: "Try again" }).click();
    await view.getByText("No fault found").waitFor();
    await view.getByRole("button", { name: "Traffic" }).click();
    await eventually(() => view.locator(".verdict").innerText()).toBe("Not all was read");
  });

  test("it says why if the tool failed, or the host lets it read nothing", async () => {
    const server = await connect(await simulate({ connections: 0 }), WITH_APPS);
    const failed = await hostCall(browser, server, "fabric_check_health", { resource: "<b>nowhere</b>" });
    expect(await failed.view.getByRole("alert").innerText()).toContain('"<b>nowhere</b>"');
    const limited = await hostCall(browser, server, "fabric_check_health", {}, { capabilities: {} });
    expect(await limited.view.getByRole("alert").innerText()).toContain("html export");
    expect([...failed.partsRead, ...limited.partsRead]).toEqual([]);
    expect(await failed.view.getByRole("button").count()).toBe(0);
  });
});
