import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { trendOf } from "../../src/network/trend.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { LIMITS } from "../../src/view/bounds.ts";
import { tokensIn } from "../query/support.ts";
import { BUNDLE, connect, ERAS, simulate, spawnServer } from "../support/harness.ts";
import { serve } from "../support/remote.ts";
import { APP_URI, readPart, WITH_APPS } from "./support.ts";

const SMALL = { connections: 20 };
const named = (items: any[], name: string) => items.find((item) => item.name === name);

describe.each(ERAS)("in the %s era", (era) => {
  test.each(["stdio", "HTTP"])("over %s, only a host that declares Apps hears of the view", async (transport) => {
    const simulator = await simulate(SMALL);
    const remote = transport === "HTTP" && (await serve(simulator));
    const open = (options: any) => (remote ? remote.connect("admin", options) : connect(simulator, options));
    const [plain, apps] = [await open({ era }), await open({ era, ...WITH_APPS })];

    expect(Object.keys(plain.client.getServerCapabilities()!).sort()).toEqual(["prompts", "tools"]);
    expect(JSON.stringify((await plain.client.listTools()).tools)).not.toContain("_meta");
    await expect(plain.client.request({ method: "resources/read", params: { uri: APP_URI } })).rejects.toThrow();

    const { tools } = await apps.client.listTools();
    expect(tools.filter(({ _meta }: any) => _meta?.ui.resourceUri === APP_URI).map(({ name }) => name)).toEqual([
      "fabric_check_capacity",
      "fabric_check_health",
      "fabric_draw_topology",
    ]);
    expect(tools.map(({ _meta, ...tool }) => tool)).toEqual((await plain.client.listTools()).tools);
    expect(tokensIn({ tools })).toBeLessThanOrEqual(3000);
    expect((await apps.client.listResources()).resources).toEqual([]);
    expect((await readPart(apps, "map")).part.links).toHaveLength(19);

    const [before, after] = await Promise.all(
      [plain, apps].map(async ({ client }) => JSON.stringify(await client.callTool({ name: "fabric_draw_topology" }))),
    );
    expect(after.replace(/[\d:.T-]+Z/g, "")).toBe(before.replace(/[\d:.T-]+Z/g, ""));
  });
});

test("there is no view without the insight toolset", async () => {
  const server = await connect(await simulate(SMALL), { ...WITH_APPS, env: { EQUINIX_MCP_TOOLSETS: "core" } });
  const read = server.client.request({ method: "resources/read", params: { uri: "equinix-fabric://view/map" } });
  await expect(read).rejects.toThrow(/not found/i);
});

test("the built program serves the page, does not load it at start, and has its libraries' licences", async () => {
  const server = await spawnServer(await simulate(SMALL), WITH_APPS);
  const [page]: any = (await server.client.readResource({ uri: APP_URI })).contents;
  expect([page.mimeType, page._meta.ui.csp]).toEqual(["text/html;profile=mcp-app", undefined]);
  expect(page.text).toContain("default-src 'none'");

  const dist = dirname(BUNDLE);
  const chunks = readdirSync(join(dist, "chunks")).map((name) => join(dist, "chunks", name));
  const withPage = chunks.filter((file) => readFileSync(file, "utf8").includes("Search names, metros"));
  expect(withPage).toHaveLength(1);
  const loaded = new Set([BUNDLE, ...chunks.filter((file) => /(stdio|call|check-health)-\w+\.js$/.test(file))]);
  for (const file of loaded)
    for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from|import)"(\.\/[\w/-]+\.js)"/g))
      loaded.add(join(dirname(file), path));
  expect(loaded.size).toBeGreaterThan(10);
  expect([...loaded]).not.toContain(withPage[0]);
  expect(readFileSync(join(dist, "LICENSES.txt"), "utf8")).toMatch(
    /dagre[\s\S]*ext-apps[\s\S]*uplot[\s\S]*world-atlas/,
  );
});

test("the view agrees with the tools, and asks Fabric for nothing that they have read", async () => {
  const simulator = await simulate(SMALL);
  const server = await connect(simulator, WITH_APPS);
  async function requestsOf(part: string, args?: any) {
    const before = simulator.requests.length;
    const reply = await readPart(server, part, args);
    return { ...reply.part, asked: simulator.requests.slice(before).map(({ operation }) => operation) };
  }

  const health = await server.call("fabric_check_health");
  const map = await requestsOf("map");
  expect(map.asked.filter((operation: string) => operation !== "getMetros")).toEqual([]);
  expect(simulator.requests.filter(({ operation }) => /Metrics|Prices/.test(operation ?? ""))).toEqual([]);
  const summary = ({ kind, name }: any) => `${kind} ${name}`;
  expect(map.findings.map(summary)).toEqual(health.findings.map(summary));
  expect(JSON.stringify(map)).not.toContain("change_type");
  expect(named(map.links, "office-lan-sec")).toMatchObject({ state: "fault", status: "Link down" });
  expect(named(map.links, "london-frankfurt-pri")).toMatchObject({ state: "unknown", status: "BGP unknown" });
  expect(named(map.links, "ml-aws").state).toBe("warning");
  expect(named(map.links, "prod-aws-pri").state).toBe("up");
  expect(named(map.nodes, "AWS Direct Connect").state).toBeUndefined();

  const [busiest] = (await server.call("fabric_check_capacity")).busiest;
  const traffic = await requestsOf("traffic");
  expect(traffic.asked).toEqual([]);
  const [{ id, load, p95Mbps, peakMbps, trend }] = traffic.readings;
  expect([id, load]).toEqual([busiest.uuid, "hot"]);
  expect((100 * p95Mbps) / busiest.bandwidth_mbps).toBeCloseTo(busiest.p95_percent, 0);
  expect(Math.max(...trend.rx, ...trend.tx) / peakMbps).toBeCloseTo(1, 1);
  const link = await requestsOf("link", { resource: id });
  expect(link.readings).toEqual([traffic.readings[0]]);
  expect(link.asked).not.toContain("searchMetrics");

  const estimate = await server.call("fabric_estimate_cost");
  const cost = await requestsOf("cost");
  expect([cost.asked, cost.isComplete]).toEqual([[], estimate.totals_are_complete]);
  expect(cost.projects).toHaveLength(estimate.groups.length);
  for (const { name, totals } of estimate.groups)
    for (const { currency, monthly_recurring: monthly } of totals)
      expect(cost.projects.find(({ project }: any) => project === name).totals).toContainEqual({ currency, monthly });
});

test("what could not be read is unknown, and never up or 0", async () => {
  const simulator = await simulate(SMALL);
  const server = await connect(simulator, WITH_APPS);
  const unread = /RoutingProtocols|Ports$|searchMetrics|searchPrices/;
  simulator.inject({ match: ({ operation }) => unread.test(operation ?? ""), status: 403, times: 1000 });

  const map = await readPart(server, "map");
  expect(named(map.part.links, "prod-aws-pri")).toMatchObject({ state: "unknown", status: "BGP unreadable" });
  expect(named(map.part.nodes, "sv-port-1").state).toBe("unknown");
  expect(map.gaps.join()).toMatch(/Could not read ports.*Could not read routing protocols of/);
  const { readings } = (await readPart(server, "traffic")).part;
  expect(new Set(readings.map(({ load, p95Mbps }: any) => `${load} ${p95Mbps}`))).toEqual(
    new Set(["unreadable undefined"]),
  );
  const { part: cost } = await readPart(server, "cost");
  expect([cost.isComplete, cost.totals, cost.unpriced]).toEqual([false, [], cost.items]);
});

test("the project list and masking hold", async () => {
  const simulator = await simulate(SMALL);
  const rows: any[] = [...simulator.estate.connections];
  const { projectId } = named(rows, "prod-aws-pri").project;
  const server = await connect(simulator, { ...WITH_APPS, env: { EQUINIX_MCP_PROJECTS: projectId } });
  const text = JSON.stringify(await Promise.all(["map", "traffic", "cost"].map((part) => readPart(server, part))));
  const hidden = rows.filter(({ project }) => project?.projectId !== projectId);
  expect(hidden.length).toBeGreaterThan(3);
  expect(hidden.filter(({ uuid, name }) => text.includes(uuid) || text.includes(`"${name}"`))).toEqual([]);
  expect(text).toContain("prod-aws-pri");
  expect(text).toContain("Only the projects in EQUINIX_MCP_PROJECTS");
  expect(JSON.stringify(rows)).toContain(SECRET_MARKER);
  expect(text).not.toContain(SECRET_MARKER);
  expect((await readPart(server, "link", { resource: hidden[0].uuid })).error).toMatch(/^No connection/);
});

test("a part stays within its bound, keeps the faults, and says what it left out", async () => {
  const server = await connect(await simulate({ connections: 60 }), WITH_APPS);
  const bound = vi.spyOn(LIMITS, "bytes", "get").mockReturnValue(12_000);
  const { part, gaps } = await readPart(server, "map").finally(() => bound.mockRestore());
  expect(JSON.stringify(part).length).toBeLessThan(12_000);
  expect(gaps[0]).toMatch(new RegExp(`^Only ${part.links.length} of 58 connections`));
  expect(part.links.filter(({ state }: any) => state === "fault")).toHaveLength(3);
  const ids = part.nodes.map(({ id }: any) => id);
  expect(ids).toEqual(expect.arrayContaining(part.links.flatMap(({ a, z }: any) => [a, z])));
});

test("a bad request for data names its cause", async () => {
  const server = await connect(await simulate(SMALL), WITH_APPS);
  expect((await readPart(server, "map", { colour: "red" })).error).toContain("colour");
  expect((await readPart(server, "traffic", { since: "whenever" })).error).toMatch(/^since must be/);
  await expect(readPart(server, "secrets")).rejects.toThrow("equinix-fabric://view/secrets");
});

test("a trend keeps each burst, and a gap stays a gap", () => {
  const points = Array.from({ length: 2016 }, (_, index) => ({
    time: index * 300_000,
    value: index === 1000 ? 9e8 : 1e6,
  }));
  const name = "equinix.fabric.connection.bandwidth_rx.usage";
  const { rx, tx, stepMs } = trendOf([{ name, points: points.filter((_, index) => index < 240 || index >= 288) }])!;
  expect([stepMs, rx.length, rx[0], rx[41], rx.slice(9, 13)]).toEqual([
    7_200_000,
    84,
    1000,
    900_000,
    [1000, null, null, 1000],
  ]);
  expect(new Set(tx)).toEqual(new Set([null]));
  expect(trendOf([{ name, points: points.slice(0, 1) }])).toBeUndefined();
});
