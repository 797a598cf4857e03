import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { bytesOfAllReadings, LIFETIMES_MS, MOST_READING_BYTES, Readings } from "../../src/fabric/client/readings.ts";
import { brokerOptions, withBroker } from "../support/broker.ts";
import { simulate } from "../support/harness.ts";
import { connectWithToken, serve, serveReplicas } from "../support/remote.ts";
import { during, shorten } from "./limits.ts";
import { ALWAYS, findingOf, insightSetup, keysOf } from "./support.ts";

const HEALTH = "fabric_check_health";
const SESSIONS = "getConnectionRoutingProtocols";
const DOWN = { operation: { operationalStatus: "DOWN" } };
const rename = (uuid: string, name: string) => ({ change_type: "connection_update", spec: { uuid, name } });

describe("an estate-wide answer", () => {
  test("uses what another has just read, and is dated by the oldest reading", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    const first = await call(HEALTH);
    const finishedAt = Date.now();
    await sleep(5);
    for (const tool of [HEALTH, "fabric_draw_topology"]) {
      const { result, operations } = await during(simulator, () => call(tool));
      expect(operations).toEqual([]);
      expect(Date.parse(result.as_of)).toBeLessThanOrEqual(finishedAt);
    }
    const { operations } = await during(simulator, () => call("fabric_check_resilience"));
    expect(operations.filter((name) => [SESSIONS, "searchConnections", "getPorts"].includes(name))).toEqual([]);
    expect(keysOf((await call(HEALTH)).findings)).toEqual(keysOf(first.findings));
  });

  test("reads no route table that health has counted whole, no packages twice, and no traffic for outages", async () => {
    const { call, simulator } = await insightSetup();
    await call(HEALTH);
    const review = await during(simulator, () => call("fabric_check_resilience"));
    expect(review.operations).toContain("searchConnectionAdvertisedRoutes");
    expect(review.operations.filter((name) => ["searchCloudRouterRoutes", "searchMetrics"].includes(name))).toEqual([]);
    const savings = await during(simulator, () => call("fabric_estimate_cost", { show: "savings" }));
    expect(savings.operations).not.toContain("getCloudRouterPackages");
  });

  test("shares the reads of one that is under way", async () => {
    const { call, simulator } = await insightSetup();
    await call("fabric_get", { resource: "metros", id: "DC" });
    const one = await during(simulator, () => call(HEALTH));
    const again = await insightSetup();
    await again.call("fabric_get", { resource: "metros", id: "DC" });
    const three = await during(again.simulator, () => Promise.all([1, 2, 3].map(() => again.call(HEALTH))));
    expect(three.operations.sort()).toEqual(one.operations.sort());
  });

  test("reads everything again when asked for a fresh one, and later answers use that", async () => {
    const { call, simulator, row } = await insightSetup();
    const first = await during(simulator, () => call(HEALTH));
    simulator.estate.update("connections", row("prod-aws-pri").uuid, DOWN);
    expect(findingOf(await call(HEALTH), "link_down", "prod-aws-pri")).toBeUndefined();
    const fresh = await during(simulator, () => call(HEALTH, { fresh: true }));
    expect(fresh.operations.sort()).toEqual(first.operations.filter((name) => name !== "token").sort());
    for (const result of [fresh.result, await call(HEALTH)])
      expect(findingOf(result, "link_down", "prod-aws-pri")).toBeDefined();
  });

  test("is read again once its readings have expired, however often they were used", async () => {
    shorten(LIFETIMES_MS, { live: 150 });
    const { call, simulator, row } = await insightSetup();
    await call(HEALTH);
    simulator.estate.update("connections", row("prod-aws-pri").uuid, DOWN);
    const isSeen = async () => expect(findingOf(await call(HEALTH), "link_down", "prod-aws-pri")).toBeDefined();
    await vi.waitFor(isSeen, { interval: 10, timeout: 10_000 });
  });

  test("keeps traffic over a day or more for longer than lists and shorter traffic", async () => {
    shorten(LIFETIMES_MS, { live: 1 });
    const { call, simulator } = await insightSetup();
    const askTwice = async (since: string) => {
      const first = await call("fabric_check_capacity", { since });
      await sleep(10);
      const { result, operations } = await during(simulator, () => call("fabric_check_capacity", { since }));
      expect(keysOf(result.findings)).toEqual(keysOf(first.findings));
      return new Set(operations);
    };
    expect(await askTwice("7d")).toEqual(
      new Set(["getAllProjects", "searchConnections", "getPorts", "searchCloudRouters"]),
    );
    expect(await askTwice("2h")).toContain("searchMetrics");
  });

  test("does not remember a read that failed", async () => {
    const { call, simulator } = await insightSetup();
    simulator.inject({ operation: "getPorts", status: 403 });
    expect(Object.keys(await call(HEALTH)).slice(0, 2)).toEqual(["partial", "could_not_read"]);
    const { result, operations } = await during(simulator, () => call(HEALTH));
    expect([result.partial, operations[0], operations.includes(SESSIONS)]).toEqual([undefined, "getPorts", false]);
  });
});

describe("nothing is reused for", () => {
  test.each([
    [HEALTH, { resource: "prod-aws-pri" }],
    ["fabric_check_capacity", { resource: "warehouse-pri" }],
    ["fabric_check_monitoring", { resource: "dc-router-1" }],
    ["fabric_check_resilience", { if_down: "dc-router-1" }],
    ["fabric_explain_route", { prefix: "10.20.0.0/16", resource: "prod-aws-pri" }],
    ["fabric_find_vlan", { ports: ["dc-port-1"] }],
    ["fabric_get", { resource: "metros", id: "Ashburn" }],
    ["fabric_read", { operation: "getCloudRouterPackages" }],
  ])("%s %j", async (tool, args) => {
    const { call, simulator } = await insightSetup();
    const cold = await during(simulator, () => call(tool, args));
    for (const wide of [HEALTH, "fabric_check_capacity", "fabric_check_monitoring", "fabric_get_latency"])
      await call(wide);
    const warm = await during(simulator, () => call(tool, args));
    expect(warm.operations.length).toBeGreaterThan(0);
    expect(warm.operations.sort()).toEqual(cold.operations.filter((name) => name !== "token").sort());
  });

  test("a proposal or its recheck: each sees a profile that has changed since an answer used it", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const { call, attempt, simulator, row } = setup;
    const { propose, confirm } = withBroker(setup);
    const { uuid, bandwidth, zSide } = row("prod-aws-pri");
    const profile = zSide.accessPoint.profile.uuid;
    const usage = ["rx", "tx"].map((direction) => ({
      name: `equinix.fabric.connection.bandwidth_${direction}.usage`,
      datapoints: [{ endDateTime: new Date().toISOString(), value: bandwidth * 0.9e6 }],
    }));
    const match = ({ body }: any) => JSON.stringify(body).includes(uuid);
    const body = { data: usage, pagination: { total: 2 } };
    simulator.inject({ operation: "searchMetrics", match, status: 200, body, times: ALWAYS });
    const resize = findingOf(await call("fabric_check_capacity"), "hot", "prod-aws-pri").propose;
    expect(simulator.requests.some(({ path }) => path.includes(profile))).toBe(true);
    const proposal = await propose(resize);

    const fixed = { uuid: profile, accessPointTypeConfigs: [{ type: "COLO", allowBandwidthUpgrade: false }] };
    simulator.inject({ operation: "getServiceProfileByUuid", status: 200, body: fixed, times: ALWAYS });
    expect((await attempt("fabric_propose_change", resize)).isError).toBe(true);
    expect((await confirm(proposal)).executed).not.toBe(true);
    expect(simulator.writes()).toEqual([]);
  });
});

test("a search looks a metro's name up once, and reads its rows every time", async () => {
  const { call, simulator } = await insightSetup();
  const search = () => call("fabric_search", { resource: "routers", metro: "Ashburn" });
  expect((await during(simulator, search)).operations).toContain("getMetros");
  expect(new Set((await during(simulator, search)).operations)).toEqual(new Set(["searchCloudRouters"]));
});

describe("a write", () => {
  test("drops the lists and what it names, and leaves other connections' sessions", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const { call, simulator, row } = setup;
    const { uuid } = row("staging-azure-pri");
    await call(HEALTH);
    await withBroker(setup).change(rename(uuid, "renamed"));
    const before = simulator.requests.length;
    expect(findingOf(await call(HEALTH), "bgp_down", "renamed")).toBeDefined();
    const reread = simulator.requests.slice(before).filter(({ operation }) => operation === SESSIONS);
    expect(reread.map(({ path }) => path)).toEqual([expect.stringContaining(uuid)]);
  });

  test("drops a read that was in flight", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const { call, simulator, row } = setup;
    let answer = () => {};
    const gate = new Promise<void>((resolve) => {
      answer = resolve;
    });
    const data = structuredClone(simulator.estate.connections);
    simulator.inject({ operation: "searchConnections", gate, status: 200, body: { data } });
    const slow = call(HEALTH);
    await simulator.waitFor(({ operation }) => operation === "getPorts");
    await withBroker(setup).change(rename(row("staging-azure-pri").uuid, "renamed"));
    answer();
    expect(findingOf(await slow, "bgp_down", "staging-azure-pri")).toBeDefined();
    expect(findingOf(await call(HEALTH), "bgp_down", "renamed")).toBeDefined();
  });

  test("through one replica shows in the next answer of another", async () => {
    const simulator = await simulate();
    const { signIn, replicas } = await serveReplicas(simulator, brokerOptions().env ?? {}, serve);
    const { token } = await signIn("admin", { level: "fabricManager" });
    const options = { ...brokerOptions(), era: "modern" as const };
    const [one, other] = await Promise.all(replicas.map(({ direct }) => connectWithToken(direct, token, options)));
    const { uuid } = findingOf(await other.call(HEALTH), "bgp_down", "staging-azure-pri");
    expect(await one.change(rename(uuid, "renamed"))).toMatchObject({ executed: true });
    expect(findingOf(await other.call(HEALTH), "bgp_down", "renamed")).toBeDefined();
    expect((await during(simulator, () => other.call(HEALTH))).operations).toEqual([]);
  });

  test("or a refresh of BGP status, shows in the next answer", async () => {
    const { call, simulator } = await insightSetup({}, { env: { EQUINIX_MCP_TOOLSETS: "default,probe" } });
    await call(HEALTH);
    await call("refresh_routes", { router_uuid: simulator.ids.router, route_type: "bgp_status" });
    expect((await during(simulator, () => call(HEALTH))).operations).toContain(SESSIONS);
  });
});

test("people share neither readings nor a cursor's answer, even in one organisation", async () => {
  const simulator = await simulate({ connections: 60 });
  for (const { uuid } of simulator.estate.connections) simulator.estate.update("connections", `${uuid}`, DOWN);
  const { connect } = await serve(simulator);
  const [mine, colleague, stranger] = [await connect("admin"), await connect("operator"), await connect("other")];
  const first = await during(simulator, () => mine.call(HEALTH));
  const cursor = first.result.next_cursor;

  const theirs = await during(simulator, () => colleague.call(HEALTH, { cursor }));
  const reads = (operations: string[]) => operations.filter((name) => name !== "token").sort();
  expect(reads(theirs.operations)).toEqual(reads(first.operations));
  const shown = JSON.stringify([await stranger.call(HEALTH, { cursor }), await stranger.call(HEALTH)]);
  expect(simulator.estate.connections.filter(({ uuid }) => shown.includes(`${uuid}`))).toEqual([]);
  expect((await during(simulator, () => mine.call(HEALTH, { cursor }))).operations).toEqual([]);
});

test("the readings of all accounts together stay within their bound, and the oldest go first", async () => {
  const value = Promise.resolve(Array(1000).fill("x".repeat(10_000)));
  const accounts = Array.from({ length: 30 }, () => new Readings());
  for (const readings of accounts) {
    const signal = new AbortController().signal;
    readings.add("list", { kind: "live", at: 0, signal, value, pages: { done: 1, total: 1 } });
    await value;
    expect(bytesOfAllReadings()).toBeLessThanOrEqual(MOST_READING_BYTES);
  }
  expect(accounts.map((readings) => readings.get("list") !== undefined)).toEqual(accounts.map((_, at) => at >= 21));
});

test("the change list finds every change in a log of status events without downloading them", async () => {
  const { call, simulator, planted } = await insightSetup({ statusEvents: 8000 });
  const { result, operations } = await during(simulator, () => call("fabric_list_changes", { since: "3d" }));
  expect(keysOf(result.findings)).toEqual(keysOf(planted("changes")));
  expect(operations.filter((name) => name === "searchCloudEvents").length).toBeLessThan(30);
  expect(result.counts.noise_not_downloaded).toBeGreaterThan(7000);
});
