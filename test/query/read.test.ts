import { describe, expect, test } from "vitest";
import { requestProblems } from "../../src/fabric/validation.ts";
import { connect, simulate } from "../support/harness.ts";
import { everyPage, filtered, leaf, uuidsOf } from "./support.ts";

async function setUp(options?: Parameters<typeof simulate>[0]) {
  const simulator = await simulate(options);
  const server = await connect(simulator);
  const read = (operation: string, given: object = {}, cursor?: string) =>
    server.call("fabric_read", { operation, arguments: given, cursor });
  const everyRow = async (operation: string, given: object = {}) =>
    (await everyPage(server, "fabric_read", { operation, arguments: given })).flatMap((page) => page.data);
  return { simulator, server, read, everyRow, ids: simulator.ids, estate: simulator.estate as any };
}

describe("fabric_read", () => {
  test("takes a name for an id, and times such as 24h", async () => {
    const { simulator, read, ids, estate } = await setUp();
    await read("getConnectionRoutingProtocols", { connectionId: estate.get("connections", ids.routerConnection).name });
    expect(simulator.requests.at(-1)?.path).toContain(ids.routerConnection);

    const earliest = Date.now() - 86_400_000;
    await read(
      "searchCloudEvents",
      filtered(leaf("/equinixproject", "=", ids.projects.production), leaf("/time", ">=", "24h")),
    );
    const sent = Date.parse((simulator.requests.at(-1) as any).body.filter.and[1].values[0]);
    expect(sent).toBeGreaterThanOrEqual(earliest);
    expect(sent).toBeLessThanOrEqual(Date.now() - 86_400_000);
  });

  test("keeps to each endpoint's page size, and its cursor reaches every row", async () => {
    const { simulator, read, everyRow, ids, estate } = await setUp({ connections: 130 });
    expect(uuidsOf(await everyRow("searchConnections", { limit: 500 }))).toEqual(uuidsOf(estate.connections));
    expect(uuidsOf(await everyRow("getPorts"))).toEqual(uuidsOf(estate.ports));
    expect(uuidsOf(await everyRow("getPorts", { limit: 5 }))).toEqual(uuidsOf(estate.ports));
    const routes = await everyRow("searchCloudRouterRoutes", { routerId: ids.router, limit: 1 });
    expect(routes).toEqual((await read("searchCloudRouterRoutes", { routerId: ids.router, limit: 100 })).data);
    const metric = filtered(
      leaf("/subject", "=", `/fabric/v4/ports/${ids.port}`),
      leaf("/name", "=", "equinix.fabric.port.bandwidth_rx.usage"),
    );
    await read("searchMetrics", { ...metric, limit: 100 });
    expect(simulator.requests.at(-1)?.body).toMatchObject({ pagination: { limit: 10 } });
  });

  test("skips nothing when earlier rows go between pages", async () => {
    const { read, estate } = await setUp();
    const six = (await read("searchConnections", { limit: 6 })).data;
    const { next_cursor } = await read("searchConnections", { limit: 3 });
    estate.remove("connections", six[0].uuid);
    expect((await read("searchConnections", { limit: 3 }, next_cursor)).data).toEqual(six.slice(3));
  });

  test("counts for itself when Fabric ignores a filter", async () => {
    const { read, everyRow, ids, estate } = await setUp({ connections: 130 });
    const given = filtered(leaf("/project/projectId", "=", ids.projects.staging));
    const expected = estate.connections.filter((row: any) => row.project.projectId === ids.projects.staging);
    expect(await read("searchConnections", { ...given, limit: 1 })).toMatchObject({
      total: expected.length,
      filtered_here: true,
    });
    expect(uuidsOf(await everyRow("searchConnections", given))).toEqual(uuidsOf(expected));
  });

  test("searches ports however the filter is written, even if Fabric refuses it", async () => {
    const { simulator, everyRow, estate } = await setUp();
    const sort = [{ property: "/name", direction: "DESC" }];
    const given = { limit: 2, body: { filter: { and: [leaf("/location/metroCode", "=", "DC")] }, sort } };
    const inDc = estate.ports.filter((port: any) => port.location.metroCode === "DC");
    expect(uuidsOf(await everyRow("searchPorts", given))).toEqual(uuidsOf(inDc));
    simulator.inject({ operation: "searchPorts", status: 400, times: 99 });
    const names = inDc.map((port: any) => port.name).sort(new Intl.Collator("en", { numeric: true }).compare);
    expect((await everyRow("searchPorts", given)).map((port) => port.name)).toEqual(names.reverse());
    expect(await everyRow("searchPorts")).toHaveLength(estate.ports.length);
  });

  test("returns one change whole, though its data is a list", async () => {
    const { simulator, read, ids } = await setUp();
    const body = { uuid: ids.port, type: "NETWORK_UPDATE", data: [{ op: "replace", path: "/name", value: "new" }] };
    simulator.inject({ status: 200, body });
    expect((await read("getNetworkChangeByUuid", { networkId: ids.port, changeId: ids.port })).data).toEqual(body);
  });

  test("lists every problem with its arguments before sending anything", async () => {
    const { simulator, server } = await setUp();
    const body = {
      filter: { and: [{ property: "/prefix", operator: "=", value: ["x"] }] },
      sort: [{ direction: "UP" }],
    };
    const given = { routerID: "x", limit: 0, body };
    const { problems } = await server.refused("fabric_read", {
      operation: "searchCloudRouterRoutes",
      arguments: given,
    });
    expect(problems).toEqual([
      '"routerID" is unknown. Did you mean routerId?',
      "routerId: required, as text",
      "limit: must be a whole number from 1",
      '"value" is unknown in body.filter.and[0]. Did you mean values?',
      expect.stringContaining("body.sort[0].direction: must be one of DESC, ASC"),
    ]);
    expect(simulator.requests).toEqual([]);
  });
});

describe("requestProblems", () => {
  test("reports against the shape that was meant, and repeats no value", async () => {
    const body = {
      type: "BGP",
      bgpAuthKey: 987654321,
      bgpIpv4: { customerPeerIP: "192.0.2.1" },
      bfd: { enabled: "yes" },
    };
    expect(await requestProblems({ operation: "createConnectionRoutingProtocol", body })).toEqual([
      "body.bgpAuthKey: must be text",
      "body.bgpIpv4.customerPeerIp: required",
      '"customerPeerIP" is unknown in body.bgpIpv4. Did you mean customerPeerIp?',
      "body.bfd.enabled: must be true or false",
    ]);
  });

  test("accepts a patch of any value, and wants a body only where there is one", async () => {
    const patch = [{ op: "replace", path: "/bandwidth", value: 200 }];
    expect(await requestProblems({ operation: "updateConnectionByUuid", body: patch })).toEqual([]);
    expect(await requestProblems({ operation: "createNetwork" })).toEqual(["body: required"]);
    expect(await requestProblems({ operation: "getPorts", body: {} })).toEqual(["getPorts takes no body."]);
  });
});
