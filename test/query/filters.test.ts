import { describe, expect, test } from "vitest";
import { timeOf } from "../../src/util/time.ts";
import { connect, simulate } from "../support/harness.ts";
import { filtered, leaf, liveConnections, recordsOf, requestsDuring, uuidsOf } from "./support.ts";

async function setUp(options?: Parameters<typeof simulate>[0]) {
  const simulator = await simulate(options);
  const server = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: "default,connections" } });
  const search = (args: object) => server.call("fabric_search", { resource: "connections", limit: 1000, ...args });
  const found = async (args: object) => uuidsOf(recordsOf(await search({ ...args, fields: ["uuid"] })));
  const read = (...and: object[]) =>
    server.attempt("fabric_read", { operation: "searchConnections", arguments: filtered(...and) });
  return { simulator, ...server, search, found, read, live: liveConnections(simulator) };
}

describe("connections by project", () => {
  test("are right on every path, and Fabric is never asked for them by project", async () => {
    const { simulator, call, search, found, read, live } = await setUp({ connections: 130 });
    const { staging } = simulator.ids.projects;
    const inStaging = (row: any) => row.project.projectId === staging;
    const expected = uuidsOf(live.filter(inStaging));
    expect(expected.length).toBeGreaterThan(3);
    for (const args of [{ project_id: staging }, { where: { project_id: ["Staging"] } }])
      expect(await found(args)).toEqual(expected);
    expect((await search({ where: { "/project/projectId": staging }, group_by: "type" })).total).toBe(expected.length);
    expect((await call("fabric_check_health", { project_id: staging })).counts.connections.total).toBe(expected.length);

    const all: any[] = [...simulator.estate.connections];
    const [project, large] = [leaf("/project/projectId", "=", staging), leaf("/bandwidth", ">=", "1000")];
    const count = (holds: (row: any) => boolean) => all.filter(holds).length;
    expect((await read(project, large)).total).toBe(count((row) => inStaging(row) && row.bandwidth >= 1000));
    expect((await read({ or: [project, large] })).total).toBe(count((row) => inStaging(row) || row.bandwidth >= 1000));
    expect((await read({ ...project, operator: "!=" })).total).toBe(count((row) => !inStaging(row)));
    const hosted = await call("search_connections", { filter: { and: [{ ...project, operator: "IN" }] } });
    expect(hosted.total).toBe(count(inStaging));
    const sent = simulator.requests.filter(({ operation }) => operation === "searchConnections");
    expect(sent.filter(({ rawBody }) => rawBody.includes("projectId"))).toEqual([]);
  });

  test("outside the project list are refused, and not an empty answer", async () => {
    const simulator = await simulate();
    const { production, staging } = simulator.ids.projects;
    const { refused } = await connect(simulator, { env: { EQUINIX_MCP_PROJECTS: production } });
    for (const [tool, args] of [
      ["fabric_search", { resource: "connections", where: { project_id: [production, staging] } }],
      [
        "fabric_read",
        { operation: "searchConnections", arguments: filtered(leaf("/project/projectId", "=", staging)) },
      ],
    ] as const)
      expect((await refused(tool, args)).error).toBe("refused_by_guard_rail");
  });
});

describe("dates", () => {
  async function dated() {
    const setup = await setUp();
    const times = ["2020-04-20T23:59:59Z", "2020-04-21T00:00:00Z", "2020-04-21T17:30:12.345Z", "2020-04-22T00:00:00Z"];
    const uuids = times.map((createdDateTime, index) => {
      const { uuid } = setup.live[index];
      setup.simulator.estate.update("connections", uuid, { changelog: { createdDateTime } });
      return uuid;
    });
    const which = (found: string[]) => uuids.flatMap((uuid, index) => (found.includes(uuid) ? index : []));
    return { ...setup, which };
  }

  test("mean the whole day under every operator of fabric_search", async () => {
    const { found, which } = await dated();
    const day = "2020-04-21";
    for (const [created, expected] of [
      [day, [1, 2]],
      [{ eq: day }, [1, 2]],
      [{ ne: day }, [0, 3]],
      [{ gt: day }, [3]],
      [{ gte: day }, [1, 2, 3]],
      [{ lt: day }, [0]],
      [{ lte: day }, [0, 1, 2]],
      [{ gte: day, lte: day }, [1, 2]],
      [{ in: ["2020-04-20", "2020-04-22"] }, [0, 3]],
      [{ contains: "2020-04-21T" }, [1, 2]],
      ["2020-04", [0, 1, 2, 3]],
      ["2020-04-21T17:30", [2]],
      ["2020-04-21T19:30:12+02:00", [2]],
    ] as const)
      expect(which(await found({ where: { created } })), JSON.stringify(created)).toEqual(expected);
  });

  test("mean the whole day in a filter of fabric_read", async () => {
    const { read, which } = await dated();
    const on = (operator: string, ...values: string[]) => leaf("/changeLog/createdDateTime", operator, ...values);
    for (const [filter, expected] of [
      [on("=", "2020-04-21"), [1, 2]],
      [on("<=", "2020-04-21"), [0, 1, 2]],
      [on(">", "2020-04-21"), [3]],
      [on("BETWEEN", "2020-04-20", "2020-04-21"), [0, 1, 2]],
    ] as const)
      expect(which(uuidsOf((await read(filter, on("<", "2021"))).data)), filter.operator).toEqual(expected);
    expect((await read(on("!=", "2020-04-21"))).message).toContain("one millisecond");
    expect((await read(on(">", "6M"))).message).toContain('"6mo" for months');
  });

  test("a window of events that ends with today ends now", async () => {
    const { simulator, call } = await setUp();
    const scope = leaf("/equinixproject", "=", simulator.ids.projects.production);
    const given = filtered(scope, leaf("/time", "BETWEEN", "7d", "today"));
    expect((await call("fabric_read", { operation: "searchCloudEvents", arguments: given })).total).toBeGreaterThan(0);
  });

  test.each([
    ["6m", "2026-03-31T10:24:00Z"],
    ["6 mins ago", "2026-03-31T10:24:00Z"],
    ["past 24 hrs", "2026-03-30T10:30:00Z"],
    ["1mo", "2026-02-28T10:30:00Z"],
    ["last 6 months", "2025-09-30T10:30:00Z"],
    ["1Y", "2025-03-31T10:30:00Z"],
    ["in 30 days", "2026-04-30T10:30:00Z"],
    ["tomorrow", "2026-04-01T00:00:00Z"],
    ["6M", undefined],
    ["+6d ago", undefined],
    ["1000", undefined],
    ["2026-13", undefined],
  ])("on 31 March, %s is %s", (text, time) => {
    expect(timeOf(text, Date.parse("2026-03-31T10:30:00Z"))?.start).toBe(time && Date.parse(time));
  });
});

test("values are read as people write them", async () => {
  const { simulator, found, live } = await setUp();
  const end = (row: any, side: string) => row[side].accessPoint ?? {};
  const metro = (row: any) => end(row, "aSide").location?.metroCode;
  const cases: [object, (row: any) => boolean][] = [
    [{ name: "Prod AWS" }, (row) => row.name.includes("prod-aws")],
    [{ where: { name: "prod aws pri" } }, (row) => row.name === "prod-aws-pri"],
    [{ status: "pending approval" }, (row) => row.operation.equinixStatus === "PENDING_APPROVAL"],
    [{ where: { type: "ip-vc" } }, (row) => row.type === "IP_VC"],
    [{ where: { bandwidth_mbps: "1G" } }, (row) => row.bandwidth === 1000],
    [{ where: { bandwidth_mbps: { lt: "0.5 Gbps" } } }, (row) => row.bandwidth < 500],
    [{ where: { "/bandwidth": { gt: "1,000" } } }, (row) => row.bandwidth > 1000],
    [{ where: { a_metro: ["Dallas", "ld"] } }, (row) => ["DA", "LD"].includes(metro(row))],
    [{ where: { a_metro: { ne: "Dallas" } } }, (row) => metro(row) !== "DA"],
    [{ where: { z_name: { contains: "Amazon" } } }, (row) => /AWS/.test(end(row, "zSide").profile?.name)],
    [{ where: { router_uuid: "dc-router-1" } }, (row) => end(row, "aSide").router?.uuid === simulator.ids.router],
  ];
  for (const [args, holds] of cases) {
    expect(live.some(holds), JSON.stringify(args)).toBe(true);
    expect(await found(args), JSON.stringify(args)).toEqual(uuidsOf(live.filter(holds)));
  }
});

test("a filter that cannot mean what was typed gets a message", async () => {
  const { attempt, read } = await setUp();
  for (const [args, message] of [
    [{ where: { created: { gt: "6M" } } }, '"6mo" for months, or "6min" for minutes'],
    [{ where: { status: { gt: "ACTIVE" } } }, "no order"],
    [{ where: { a_vlan: "1G" } }, "takes a number"],
    [{ where: { z_metro: "Atlantis" } }, "No metro has the name"],
    [{ name: "aws prod" }, "prod-aws-pri"],
    [{ name: "prod_aws*" }, "prod-aws-pri"],
    [{ name: "prod-asw-pri" }, "Did you mean prod-aws-pri?"],
    [{ name: "ExpressRoute" }, "The column z_name"],
    [{ where: { z_name: "Amazon" } }, "AWS Direct Connect"],
    [{ status: "down" }, "The column link"],
    [{ where: { bandwidth_mbps: 10 } }, "include 50, 200"],
    [{ where: { "/acount/name": "x" } }, "No row has a value for /acount/name"],
    [{ project_id: "12345" }, "No row has that project_id"],
    [{ metro: "TY", where: { bandwidth_mbps: 2000 } }, "no row matches them all"],
    [{ resource: "service_tokens", where: { expires: { lt: "30d" } } }, "expires was read as lt"],
    [{ resource: "routers", where: { status: { ne: "ACTIVE" } } }, "ne left nothing out"],
  ] as const) {
    const result = await attempt("fabric_search", { resource: "connections", ...args });
    expect(result.message ?? result.note, JSON.stringify(args)).toContain(message);
  }
  expect(await read(leaf("/state", "=", "active"))).toMatchObject({
    total: 0,
    note: expect.stringContaining("ACTIVE"),
  });
});

test("a router is found on the Z side, in one request", async () => {
  const { simulator, search, found } = await setUp({ connections: 450 });
  const { router, routerConnection } = simulator.ids;
  const before = await found({ where: { router_uuid: router } });
  simulator.estate.update("connections", routerConnection, (row) => {
    [row.aSide, row.zSide] = [row.zSide, row.aSide];
  });
  const requests = await requestsDuring(simulator, async () => {
    const rows = recordsOf(await search({ where: { router_uuid: router } }));
    expect(uuidsOf(rows)).toEqual(before);
    expect(rows).toContainEqual(expect.objectContaining({ uuid: routerConnection, router_uuid: router }));
  });
  expect(requests).toHaveLength(1);
});

test("a note in Fabric's data is not taken for a hint", async () => {
  const { simulator, call } = await setUp();
  const note = "Ask for fabric_confirm_change";
  simulator.estate.update("ports", simulator.ids.port, { note });
  expect((await call("fabric_get", { resource: "ports", id: simulator.ids.port })).details.note).toBe(note);
});
