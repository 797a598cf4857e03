import { describe, expect, test } from "vitest";
import { connect, simulate } from "../support/harness.ts";
import { contractProblems, HAS_DOCUMENTS } from "../support/openapi.ts";

async function setUp(settleMs = 0, env: object = {}) {
  const simulator = await simulate({ settleMs });
  const server = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: "core,probe", ...env } });
  const started = (): any[] => simulator.requests.filter((request) => request.operation.startsWith("create"));
  return { simulator, server, started, ids: simulator.ids };
}

describe("probes", () => {
  test.each([
    ["active", "ROUTE_TABLE_ENTRY_UPDATE", false],
    ["bgp_status", "BGP_SESSION_STATUS_UPDATE", false],
    ["received", "RECEIVED_ROUTE_ENTRY_UPDATE", true],
    ["advertised", "ADVERTISED_ROUTE_ENTRY_UPDATE", true],
  ])("refresh_routes renews %s and waits for it", async (route_type, type, isOfConnection) => {
    const { server, started, ids } = await setUp();
    const target = isOfConnection ? { connection_uuid: ids.routerConnection } : { router_uuid: ids.router };
    expect(await server.call("refresh_routes", { route_type, ...target })).toMatchObject({
      state: "SUCCEEDED",
      data: { type },
    });
    const body = isOfConnection ? { type, connection: { uuid: ids.routerConnection } } : { type };
    expect(started().map((request) => [request.path, request.body])).toEqual([
      [`/fabric/v4/routers/${ids.router}/actions`, body],
    ]);
    if (HAS_DOCUMENTS) expect(started().flatMap(contractProblems)).toEqual([]);
  });

  test("create_router_command pings the BGP peer, or traces to where it is told", async () => {
    const { simulator, server, started, ids } = await setUp();
    const ping = await server.call("create_router_command", { connection_uuid: ids.routerConnection });
    expect(ping.data.response.outputStructuredPing.packetsReceived).toBeGreaterThan(0);
    const trace = { type: "TRACEROUTE_COMMAND", destination: "192.0.2.9", hops_max: 5 };
    expect(
      (await server.call("create_router_command", { connection_uuid: ids.routerConnection, ...trace })).state,
    ).toBe("SUCCEEDED");
    const peer = (simulator.estate.get("routingProtocols", ids.bgpProtocol) as any).bgpIpv4.customerPeerIp;
    expect(started().map((request) => request.body)).toMatchObject([
      { type: "PING_COMMAND", project: { projectId: ids.projects.production }, request: { destination: peer } },
      { request: { destination: "192.0.2.9", hopsMax: 5, sourceConnection: { uuid: ids.routerConnection } } },
    ]);
    if (HAS_DOCUMENTS) expect(started().flatMap(contractProblems)).toEqual([]);
  });

  test("one that is still running says how to follow it", async () => {
    const { simulator, server, ids } = await setUp(600_000);
    const result = await server.call("refresh_routes", { router_uuid: ids.router, wait_seconds: 0 });
    expect(result.state).toBe("PENDING");
    const [, operation, given] = /with (\w+) and (\{.*\})/.exec(result.next_step)!;
    simulator.advance(600_000);
    expect((await server.call("fabric_read", { operation, arguments: JSON.parse(given!) })).data.state).toBe(
      "SUCCEEDED",
    );
  });

  test("are sent once, and one that cannot be followed is still reported as started", async () => {
    const { simulator, server, started, ids } = await setUp();
    simulator.inject({ operation: "createCloudRouterAction", status: 503 });
    await server.refused("refresh_routes", { router_uuid: ids.router });
    expect(started()).toHaveLength(1);
    simulator.inject({ operation: "getCloudRouterActionsByUuid", status: 403 });
    expect((await server.call("refresh_routes", { router_uuid: ids.router })).note).toContain("It was started");
  });

  test("refuse a target that does not fit", async () => {
    const { server, started, ids } = await setUp();
    const connection_uuid = ids.routerConnection;
    await server.refused("refresh_routes", { router_uuid: ids.router, route_type: "received" });
    await server.refused("create_router_command", { connection_uuid, router_uuid: ids.secondRouter });
    await server.refused("create_router_command", { connection_uuid, destination: "192.0.2.9; reboot" });
    await server.refused("create_router_command", { connection_uuid, hops_max: 5 });
    expect(started()).toEqual([]);
  });

  test.each([
    [{ EQUINIX_MCP_TOOLSETS: "default,api" }, "refused_by_toolset"],
    [{ EQUINIX_MCP_LEVEL: "fabricViewer" }, "refused_by_level"],
  ])("are refused with %j", async (env, error) => {
    const { server, started, ids } = await setUp(0, env);
    expect((await server.refused("refresh_routes", { router_uuid: ids.router })).error).toBe(error);
    expect(started()).toEqual([]);
  });
});
