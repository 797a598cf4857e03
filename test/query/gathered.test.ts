import { describe, expect, test, vi } from "vitest";
import { startBudget } from "../../src/insight/budget.ts";
import { during } from "../insight/limits.ts";
import { ALWAYS, insightSetup } from "../insight/support.ts";
import { recordsOf } from "./support.ts";

vi.mock("../../src/insight/budget.ts", { spy: true });

const SESSIONS = "getConnectionRoutingProtocols";
const countOf = (operations: string[], name: string) => operations.filter((one) => one === name).length;

async function setUp(...options: Parameters<typeof insightSetup>) {
  const all = await insightSetup(...options);
  const { estate } = all.simulator;
  const searching = (resource: string) => (args?: object) => all.call("fabric_search", { resource, ...args });
  /** Each session as the simulator holds it. */
  const truth = estate.routingProtocols.flatMap((protocol: any) => {
    const connection: any = estate.get("connections", protocol.connection.uuid);
    if (connection.operation.equinixStatus !== "PROVISIONED") return [];
    return [4, 6].flatMap((family) => (protocol[`bgpIpv${family}`] ? [{ protocol, connection, family }] : []));
  });
  return { ...all, sessions: searching("bgp_sessions"), routes: searching("routes"), truth };
}

const keysIn = (result: any) => recordsOf(result).map((row: any) => `${row.connection_uuid} ${row.family}`);
const keysOf = (truth: any[]) => truth.map(({ connection, family }) => `${connection.uuid} ${family}`).sort();

describe("bgp_sessions", () => {
  test("finds those that lack BFD or a key, and passes over one that has both", async () => {
    const { sessions, truth, planted, simulator } = await setUp({ connections: 200 });
    const { result, operations } = await during(simulator, () => sessions({ where: { lacks: ["BFD", "key"] } }));
    const lacking = truth.filter(({ protocol }) => !protocol.bfd.enabled || !protocol.bgpAuthKey);
    expect(keysIn(result).sort()).toEqual(keysOf(lacking));
    expect(result.total).toBe(lacking.length);
    expect(lacking.length).toBeLessThan(truth.length / 2);
    for (const { uuid, kind } of planted("sessions"))
      expect(recordsOf(result).find((row) => row.connection_uuid === uuid).lacks).toEqual([kind.replace("no_", "")]);
    expect(JSON.stringify(result)).not.toContain(simulator.decoys.find(({ kind }) => kind === "bfd_and_key").uuid);

    const paths = simulator.requests.filter(({ operation }) => operation === SESSIONS).map(({ path }) => path);
    expect(new Set(paths).size).toBe(paths.length);
    expect(operations.filter((name) => /Filter|Routes/.test(name))).toEqual([]);
  });

  test("says whose an address is, however it is spelt, and not whose a longer one is", async () => {
    const { sessions, truth, simulator, refused } = await setUp();
    const { address, uuid } = simulator.planted.find(({ kind }) => kind === "peer_address");
    expect(keysIn(await sessions({ where: { ip: address } }))).toEqual([`${uuid} 4`]);
    const [own, other] = truth.filter(({ family }) => family === 6);
    simulator.estate.update("routingProtocols", own.protocol.uuid, { bgpIpv6: { customerPeerIp: "2001:db8:77::2" } });
    simulator.estate.update("routingProtocols", other.protocol.uuid, {
      bgpIpv6: { customerPeerIp: "2001:db8:77::22" },
    });
    expect(recordsOf(await sessions({ where: { ip: "2001:0DB8:77:0::2" }, fresh: true }))).toMatchObject([
      { connection: own.connection.name, peer_asn: own.protocol.customerAsn, project: expect.stringMatching(/^[A-Z]/) },
    ]);
    expect((await sessions({ where: { peer_ip: { contains: "2001:db8:77::/64" } } })).total).toBe(2);
    const typo = await refused("fabric_search", { resource: "bgp_sessions", where: { ip: "169.254.1" } });
    expect(typo.message).toContain("an address or a prefix");
  });

  test("reads only the connections that the filters leave, and one router's always afresh", async () => {
    const { sessions, simulator } = await setUp({ connections: 200 });
    await sessions();
    for (const where of [{ router: "sv-lab-router" }, { router_uuid: "sv-lab-router" }]) {
      const { result, operations } = await during(simulator, () => sessions({ where }));
      expect([result.total, countOf(operations, SESSIONS)]).toEqual([4, 2]);
    }
    const { operations } = await during(simulator, () => sessions({ metro: "London", fresh: true }));
    const inLondon = simulator.estate.routers.filter((router: any) => router.location.metroCode === "LD");
    expect(countOf(operations, SESSIONS)).toBeGreaterThan(0);
    expect(countOf(operations, SESSIONS)).toBeLessThanOrEqual(10 * inLondon.length);
  });

  test("uses what health has just read, for groups and for every page", async () => {
    const { sessions, simulator, call, truth, parts } = await setUp({ connections: 200 });
    const { counts } = await call("fabric_check_health");
    const { result: pages, operations } = await during(simulator, async () => {
      const { total, rows } = await sessions({ group_by: ["state"] });
      expect({ total, ...Object.fromEntries(rows) }).toEqual(counts.bgp_sessions);
      return parts("fabric_search", { resource: "bgp_sessions", sort: ["-peer_asn"], limit: 7 });
    });
    expect(operations).toEqual([]);
    expect(pages.flatMap(keysIn).sort()).toEqual(keysOf(truth));
    const asns = pages.flatMap(recordsOf).map((row) => row.peer_asn);
    expect(asns).toEqual(asns.toSorted((a, b) => b - a));
  });

  test("names filters by direction and family, with one read for each router", async () => {
    const { sessions, simulator, truth, row } = await setUp();
    const fields = ["connection", "family", "inbound_filters", "outbound_filters"];
    const { result, operations } = await during(simulator, () => sessions({ fields }));
    expect(result.rows).toEqual(
      expect.arrayContaining([
        ["head-office-wan", 4, ["from-head-office"], []],
        ["head-office-wan", 6, [], []],
        ["prod-aws-pri", 6, [], ["to-cloud-v6"]],
      ]),
    );
    expect(countOf(operations, "searchCloudRouterRouteFilterAttachments")).toBeLessThanOrEqual(
      simulator.estate.routers.length,
    );
    const unfiltered = await sessions({ where: { inbound_filters: null } });
    expect(unfiltered.total).toBe(truth.length - 1);
    expect(keysIn(unfiltered)).not.toContain(`${row("head-office-wan").uuid} 4`);

    simulator.inject({ operation: "searchCloudRouterRouteFilterAttachments", status: 403, times: ALWAYS });
    const unknown = await sessions({ where: { inbound_filters: null }, fresh: true });
    expect(unknown).toMatchObject({ partial: true, total_at_least: 0, could_not_read: [{ what: "route filters" }] });
  });

  test("gives no total when a connection could not be read", async () => {
    const { sessions, simulator, row, truth } = await setUp();
    const match = ({ path }: any) => path.includes(row("head-office-wan").uuid);
    simulator.inject({ operation: SESSIONS, match, status: 403, times: ALWAYS });
    const result = await sessions({ group_by: ["family"] });
    expect(result).toMatchObject({ partial: true, could_not_read: [{ of: ["head-office-wan"] }] });
    expect(result).toMatchObject({ total_at_least: truth.length - 2, columns: ["family", "count_at_least"] });
    expect(result).not.toHaveProperty("total");
  });

  test("says what it has when time is up, reads on, and then gives the whole", async () => {
    const { sessions, simulator, truth } = await setUp({ connections: 200 });
    const budget = new AbortController();
    vi.mocked(startBudget).mockReturnValueOnce(budget.signal);
    let release = () => {};
    const gate = new Promise<void>((resolve) => {
      release = resolve;
    });
    simulator.inject({ operation: SESSIONS, skip: 30, gate, times: ALWAYS });
    const sent = () => simulator.requests.filter(({ operation }) => operation === SESSIONS).length;
    const calling = sessions({ limit: 200 });
    await vi.waitFor(() => expect(sent()).toBeGreaterThan(34), { timeout: 20_000 });
    budget.abort();
    const early = await calling;
    expect(early).toMatchObject({ partial: true, total_at_least: early.rows.length, progress: expect.any(Object) });
    expect(early.rows.length).toBeGreaterThan(0);
    expect(early).not.toHaveProperty("total");

    release();
    const whole = await sessions({ limit: 200, cursor: early.next_cursor });
    expect(whole).not.toHaveProperty("partial");
    expect(keysIn(whole).sort()).toEqual(keysOf(truth));
    expect(sent()).toBe(
      new Set(simulator.requests.filter((one) => one.operation === SESSIONS).map((one) => one.path)).size,
    );
  });

  test("explains an empty answer, and refuses what it cannot give", async () => {
    const { sessions, refused } = await setUp();
    expect((await sessions({ where: { state: "established" } })).note).toMatch(/Values of state .*\bup\b/);
    expect((await sessions({ where: { router: "lab" } })).note).toContain("sv-lab-router");
    const secret = await refused("fabric_search", { resource: "bgp_sessions", fields: ["/bgpAuthKey"] });
    expect(secret.message).toMatch(/secret/i);
    expect((await refused("fabric_get", { resource: "bgp_sessions", id: "x" })).problems[0]).toContain("fabric_search");
  });
});

describe("routes", () => {
  test("finds the routes to an address on every router, and not their neighbours", async () => {
    const { routes, simulator } = await setUp();
    const { result, operations } = await during(simulator, () =>
      routes({ where: { prefix: { contains: "10.20.3.4" } } }),
    );
    expect(recordsOf(result)).toMatchObject([
      { prefix: "10.20.0.0/16", router: "dc-router-1", connection: "head-office-wan", source: "BGP" },
    ]);
    expect(result.note).toContain("snapshots");
    expect(operations.filter((name) => /Connection/.test(name))).toEqual([]);
    expect((await routes({ where: { prefix: { contains: "10.30.0.0/16" } } })).total).toBe(2);
    expect((await routes({ where: { prefix: "10.30.0.0/16" } })).total).toBe(0);
  });

  test("counts by router, and reads one connection's tables with a request each", async () => {
    const { routes, simulator, refused } = await setUp();
    expect((await routes({ where: { family: 4 }, group_by: ["router"] })).rows[0]).toEqual(["sv-lab-router", 50]);
    const where = { table: ["received", "advertised"], connection_uuid: "prod-aws-pri" };
    const { result, operations } = await during(simulator, () => routes({ where, fields: ["table", "prefix"] }));
    expect(result.rows).toContainEqual(["advertised", "10.30.0.0/16"]);
    expect(result.rows).not.toContainEqual(["advertised", "10.20.0.0/16"]);
    expect(operations.filter((name) => /Routes$/.test(name))).toHaveLength(2);
    expect((await refused("fabric_search", { resource: "routes", where: { table: "rib" } })).message).toContain(
      "active",
    );
  });

  test("pages through every route once", async () => {
    const { parts } = await setUp();
    const pages = await parts("fabric_search", { resource: "routes", limit: 9 });
    const rows = pages.flatMap(({ rows }) => rows.map(String));
    expect([rows.length, new Set(rows).size]).toEqual([pages[0].total, pages[0].total]);
    expect(pages.length).toBeGreaterThan(5);
  });
});

test.each(["bgp_sessions", "routes"])("%s keeps to the project list", async (resource) => {
  const open = await setUp();
  const { projectId } = open.row("sv-lab-router").project;
  const everywhere = await open.call("fabric_search", { resource, group_by: ["project_id"] });
  const { call, refused } = await setUp({}, { env: { EQUINIX_MCP_PROJECTS: projectId } });
  const limited = await call("fabric_search", { resource, group_by: ["project_id"] });
  expect(limited.rows).toEqual(everywhere.rows.filter(([id]) => id === projectId));
  expect(limited.note).toContain("EQUINIX_MCP_PROJECTS");
  const [other] = everywhere.rows.find(([id]) => id !== projectId);
  expect((await refused("fabric_search", { resource, project_id: other })).error).toBe("refused_by_guard_rail");
});

describe("fabric_get", () => {
  test("gives a router connection's sessions, filters and aggregations, and a port's link in one request", async () => {
    const { call, simulator } = await setUp();
    expect(await call("fabric_get", { resource: "connections", id: "prod-aws-pri" })).toMatchObject({
      interfaces: [{ address: expect.stringMatching(/\/30$/) }, { address: expect.stringMatching(/\/126$/) }],
      bgp_sessions: [
        { family: 4, state: "up", bfd: false, has_key: true },
        { family: 6, state: "up" },
      ],
      route_filters: [
        { name: "to-cloud", direction: "OUTBOUND", family: 4 },
        { name: "to-cloud-v6", family: 6 },
      ],
      route_aggregations: [{ uuid: simulator.ids.routeAggregation }],
    });
    const { result, operations } = await during(simulator, () =>
      call("fabric_get", {
        resource: "connections",
        id: simulator.estate.connections.find((one: any) => one.type === "EVPL_VC" && one.state === "ACTIVE").uuid,
      }),
    );
    expect(operations).toEqual(["getConnectionByUuid"]);
    expect(result).not.toHaveProperty("bgp_sessions");
  });

  test("gives a policy's rules and attachments, and says which it could not read", async () => {
    const { call, simulator } = await setUp();
    const filter = { resource: "route_filters", id: "from-head-office" };
    const attached_to = [{ name: "head-office-wan", direction: "INBOUND" }];
    expect(await call("fabric_get", filter)).toMatchObject({
      prefix_rules: [
        { prefix: "10.0.0.0/8", match: "orlonger", action: "permit" },
        { prefix: "172.16.0.0/16", match: "exact", name: "lab-range" },
      ],
      attached_to,
    });
    const aggregation = await call("fabric_get", {
      resource: "route_aggregations",
      id: simulator.ids.routeAggregation,
    });
    expect(aggregation.prefix_rules).toMatchObject([{ prefix: "10.30.0.0/16" }]);
    expect(aggregation.attached_to.map(({ name }: any) => name)).toContain("prod-aws-pri");

    simulator.inject({ operation: "getRouteFilterRules", status: 403 });
    const partial = await call("fabric_get", filter);
    expect(partial).toMatchObject({ partial: true, could_not_read: [{ what: "rules" }], attached_to });
    expect(partial).not.toHaveProperty("prefix_rules");
  });
});
