import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { RESOURCE_NAMES } from "../../src/resources/index.ts";
import { connect, ERAS, simulate } from "../support/harness.ts";
import { everyPage, isDead, liveConnections, recordsOf, requestsDuring, tokensIn, uuidsOf } from "./support.ts";

const DAY = 86_400_000;
const metrosOf = (row: any) => [row.aSide, row.zSide].map((side) => side.accessPoint?.location?.metroCode);

async function setUp(options?: Parameters<typeof simulate>[0]) {
  const simulator = await simulate(options);
  const server = await connect(simulator);
  const search = (args: object = {}) => server.call("fabric_search", { resource: "connections", ...args });
  const refused = (args: object) => server.refused("fabric_search", { resource: "connections", ...args });
  const found = async (args: object = {}) =>
    uuidsOf(recordsOf(await search({ limit: 1000, fields: ["uuid"], ...args })));
  return { simulator, server, search, refused, found, live: liveConnections(simulator) };
}

describe("fabric_search", () => {
  test.each(ERAS)("lists connections with both ends by name, in one request (%s)", async (era) => {
    const simulator = await simulate();
    const server = await connect(simulator, { era });
    let result: any;
    const requests = await requestsDuring(simulator, async () => {
      result = await server.call("fabric_search", { resource: "connections" });
    });
    expect(requests).toHaveLength(1);
    expect(uuidsOf(recordsOf(result))).toEqual(uuidsOf(liveConnections(simulator)));
    const row: any = simulator.estate.get("connections", simulator.ids.redundantPair.primary);
    expect(recordsOf(result)).toContainEqual({
      uuid: row.uuid,
      name: row.name,
      status: "PROVISIONED",
      bandwidth_mbps: row.bandwidth,
      type: row.type,
      a_metro: metrosOf(row)[0],
      a_name: (row.aSide.accessPoint.port ?? row.aSide.accessPoint.router).name,
      z_metro: metrosOf(row)[1],
      z_name: row.zSide.accessPoint.profile.name,
    });
  });

  test.each(RESOURCE_NAMES)("lists %s, and fabric_get gives one of them", async (resource) => {
    const { search, server } = await setUp();
    const result = await search({ resource });
    expect(result.total).toBeGreaterThan(0);
    const [first] = recordsOf(result);
    const shown = Object.entries(first).filter(([, value]) => value !== null);
    expect(await server.call("fabric_get", { resource, id: result.rows[0][0] })).toMatchObject(
      Object.fromEntries(shown),
    );
  });

  test("hides and counts dead rows, even those whose state is ACTIVE, unless they are asked for", async () => {
    const { simulator, search, found, live } = await setUp();
    const cancelled = simulator.estate.update("connections", live[0].uuid, {
      operation: { equinixStatus: "CANCELLED" },
    });
    const all = simulator.estate.connections;
    expect(await search()).toMatchObject({ total: live.length - 1, dead_hidden: all.filter(isDead).length });
    expect(await found({ status: "ACTIVE" })).not.toContain(cancelled.uuid);
    expect(await found({ status: "cancelled" })).toContain(cancelled.uuid);
    expect(await found({ status: "all" })).toEqual(uuidsOf(all));
  });

  test("matches a metro on either side, by code or by name", async () => {
    const { simulator, found, live } = await setUp();
    simulator.estate.update("connections", live[0].uuid, { zSide: { accessPoint: { location: { metroCode: "TY" } } } });
    const expected = uuidsOf(liveConnections(simulator).filter((row) => metrosOf(row).includes("TY")));
    expect(expected).toContain(live[0].uuid);
    expect(await found({ metro: "ty" })).toEqual(expected);
    expect(await found({ metro: "Tokyo" })).toEqual(expected);
    expect(await found({ metro: "Tōkyō" })).toEqual(expected);
  });

  test("part of a city's name gives only the cities that have it", async () => {
    const { refused } = await setUp();
    const failure = JSON.stringify(await refused({ metro: "Tōk" }));
    expect(failure).toContain("Tokyo");
    expect(failure).not.toContain("Dallas");
  });

  test("a name that is typed without its accents is pointed out", async () => {
    const { simulator, search, live } = await setUp();
    simulator.estate.update("connections", live[0].uuid, { name: "Zürich Ost" });
    expect((await search({ name: "zurich" })).note).toContain("Similar values of name: Zürich Ost.");
  });

  test("applies the project filter that Fabric ignores, and says so", async () => {
    const { simulator, search, live } = await setUp({ connections: 450 });
    const { staging } = simulator.ids.projects;
    const total = live.filter((row) => row.project.projectId === staging).length;
    expect(total).toBeGreaterThan(0);
    expect(await search({ project_id: staging })).toMatchObject({ total, filtered_here: ["project_id"] });
    expect(await search({ project_id: "staging" })).toMatchObject({ total });
  });

  test("filters here when Fabric refuses the filter", async () => {
    const { simulator, search, live } = await setUp();
    simulator.inject({ status: 400, match: (request: any) => Boolean(request.body?.filter), times: 9 });
    const total = live.filter((row) => row.name.includes("aws")).length;
    expect(await search({ name: "AWS" })).toMatchObject({ total, filtered_here: ["name"] });
  });

  test("asks project by project where a search needs one", async () => {
    const { simulator, found } = await setUp();
    const match = (request: any) =>
      request.operation === "searchCloudRouters" && !request.rawBody.includes("projectId");
    simulator.inject({ status: 400, match, times: 9 });
    expect(await found({ resource: "routers" })).toEqual(
      uuidsOf(simulator.estate.routers.filter((row) => !isDead(row))),
    );
  });

  test.each(["100%", "a_b", "back\\slash", "Zürich Ost", 'say "hi"', "(a+)*"])(
    "takes the name %s as text",
    async (name) => {
      const { simulator, found, live } = await setUp();
      simulator.estate.update("connections", live[0].uuid, { name: `x ${name} y` });
      simulator.estate.update("connections", live[1].uuid, { name: "100 axb" });
      expect(await found({ name: name.toUpperCase().normalize("NFD") })).toEqual([live[0].uuid]);
    },
  );

  test("reads times as people write them", async () => {
    const { simulator, found, live } = await setUp();
    const createdAt = (row: any) => Date.parse(row.changelog.createdDateTime);
    const recent = uuidsOf(live.filter((row) => createdAt(row) > Date.now() - 7 * DAY));
    expect(recent.length).toBeGreaterThan(0);
    expect(recent.length).toBeLessThan(live.length);
    for (const created of ["7d", { gt: "168h" }, { ">=": "1w" }])
      expect(await found({ where: { created } })).toEqual(recent);
    simulator.estate.update("connections", live[0].uuid, {
      changelog: { createdDateTime: "2020-02-29T23:30:00-01:00" },
    });
    expect(await found({ where: { created: "2020-03-01" } })).toEqual([live[0].uuid]);
  });

  test("shows a token past its date as expired", async () => {
    const { simulator, search } = await setUp();
    const [token] = simulator.estate.serviceTokens as any[];
    simulator.estate.update("serviceTokens", token.uuid, {
      state: "ACTIVE",
      expirationDateTime: "2020-01-01T00:00:00Z",
    });
    const result = await search({ resource: "service_tokens", status: "EXPIRED", name: token.name });
    expect(recordsOf(result)).toMatchObject([{ name: token.name, status: "EXPIRED" }]);
  });

  test("sorts, selects and groups on columns and on property paths", async () => {
    const { search, live } = await setUp();
    const sorted = await search({ sort: "-bandwidth_mbps,name", fields: ["bandwidth_mbps", "/account/accountName"] });
    expect(sorted.rows).toEqual(live.map((row) => [row.bandwidth, row.account.accountName]).sort(([a], [b]) => b - a));
    const groups = await search({ group_by: ["type", "/isRemote"] });
    expect(groups.columns).toEqual(["type", "/isRemote", "count"]);
    for (const [type, remote, count] of groups.rows) {
      expect(count).toBe(live.filter((row) => row.type === type && (row.isRemote ?? null) === remote).length);
    }
    expect(groups.rows.reduce((sum: number, row: any) => sum + row[2], 0)).toBe(live.length);
    expect((await search({ fields: ["/acount/name"] })).note).toContain("No row has /acount/name");
  });

  test.each([
    [{ resource: "conections" }, "Did you mean connections?"],
    [{ where: { bandwith_mbps: 1 } }, "Did you mean bandwidth_mbps?"],
    [{ where: { bandwidth_mbps: ">=100" } }, "takes a number"],
    [{ where: { bandwidth_mbps: { above: 1 } } }, "is not an operator"],
    [{ where: { created: { gt: "2026-02-30" } } }, "takes a time"],
    [{ where: { type: [] } }, "empty list"],
    [{ where: { a_vlan: Array(501).fill(2) } }, "at most 500 values"],
    [{ where: { constructor: 1 } }, "is not a column"],
    [{ where: [{ property: "/name" }] }, "must be an object"],
    [{ group_by: "type", sort: "name" }, "sorted by type or count"],
    [{ resource: "projects", metro: "DC" }, "is not a column of a project"],
    [{ metro: "Atlantis" }, "No metro has the name"],
  ])("refuses %j", async (args, message) => {
    const { refused } = await setUp();
    expect(JSON.stringify(await refused(args))).toContain(message);
  });

  test("gives the same rows and total for any filter as reading every row would", async () => {
    const { server, live } = await setUp({ connections: 700 });
    const options: [object, (row: any) => boolean][] = [
      [{ type: "evpl_vc" }, (row) => row.type === "EVPL_VC"],
      [{ type: { ne: ["IP_VC"] } }, (row) => row.type !== "IP_VC"],
      [{ bandwidth_mbps: { gte: 200 } }, (row) => row.bandwidth >= 200],
      [{ "/bandwidth": { lt: 1000 } }, (row) => row.bandwidth < 1000],
      [
        { metro: ["DC", "SV", "AM", "LD", "FR", "CH"] },
        (row) => metrosOf(row).some((code) => "DC SV AM LD FR CH".includes(code)),
      ],
      [{ name: { contains: "-A" } }, (row) => row.name.includes("-a")],
      [{ status: "active" }, (row) => row.state === "ACTIVE"],
      [{ priority: "PRIMARY" }, (row) => row.redundancy?.priority === "PRIMARY"],
      [{ router_uuid: null }, (row) => !row.aSide.accessPoint?.router],
    ];
    const picks = fc.uniqueArray(fc.constantFrom(...options), {
      maxLength: 4,
      selector: ([where]) => Object.keys(where)[0],
    });
    const property = fc.asyncProperty(picks, fc.integer({ min: 90, max: 400 }), async (picked, limit) => {
      const where = Object.assign({}, ...picked.map(([part]) => part));
      const pages = await everyPage(server, "fabric_search", { resource: "connections", where, limit });
      const expected = uuidsOf(live.filter((row) => picked.every(([, holds]) => holds(row))));
      expect(uuidsOf(pages.flatMap(recordsOf))).toEqual(expected);
      expect(new Set(pages.map((page) => page.total))).toEqual(new Set([expected.length]));
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
  });
});

describe("a long list", () => {
  test("gives its first rows and exact totals without a scan", async () => {
    const { simulator, search, live } = await setUp({ connections: 2000 });
    const requests = await requestsDuring(simulator, async () => {
      expect(await search({ limit: 10 })).toMatchObject({ total: live.length, dead_hidden: 2000 - live.length });
    });
    expect(requests).toHaveLength(3);
  });

  test.each([
    [2000, {}],
    [2000, { where: { bandwidth_mbps: { gte: 100 } } }],
    [200, {}],
  ])("of %i gives 100 rows, and the next 100, in one round trip each (%j)", async (connections, filter) => {
    const { simulator, search, live } = await setUp({ connections });
    const args = { ...filter, limit: 100, fields: ["uuid", "bandwidth_mbps"] };
    const [first] = (await search(args)).rows;
    simulator.estate.update("connections", first[0], { state: "DEPROVISIONED" });
    async function inOneRoundTrip(cursor?: string) {
      let open = () => {};
      const gate = new Promise<void>((resolve) => {
        open = resolve;
      });
      const before = simulator.requests.length;
      simulator.inject({ gate, times: 99 });
      const answer = search({ ...args, cursor });
      await vi.waitUntil(() => simulator.requests.length - before >= (cursor ? 5 : 4), { timeout: 10_000 });
      const sent = simulator.requests.length;
      open();
      const result = await answer;
      expect(simulator.requests).toHaveLength(sent);
      simulator.clearFaults();
      return result;
    }
    const page = await inOneRoundTrip();
    const total = live.filter((row) => !filter.where || row.bandwidth >= 100).length - 1;
    expect([page.rows.length, page.total]).toEqual([100, total]);
    if (total > 300) expect((await inOneRoundTrip(page.next_cursor)).rows).toHaveLength(100);
  });

  test("shows no gap when a row goes and another comes between two of its pages", async () => {
    const { simulator, search } = await setUp({ connections: 600 });
    const args = { limit: 250, fields: ["uuid"] };
    const [[gone], ...staying] = (await search(args)).rows;
    const beforeReply = () => simulator.estate.update("connections", gone, { name: "zz-last" });
    simulator.inject({ match: ({ body }: any) => body?.pagination?.offset === 198, beforeReply });
    expect((await search(args)).rows).toEqual(expect.arrayContaining(staying));
  });

  test.each([true, false])("is scanned when Fabric's total cannot be trusted (sorts: %s)", async (honoursOrder) => {
    const { simulator, search } = await setUp({ connections: 600 });
    // Fabric ignores the filter, and the whole first page happens to match it.
    const rows = (simulator.estate.connections as any[]).map((row, index) => ({
      ...row,
      type: index < 450 ? "EPL_VC" : "IP_VC",
    }));
    const reply = (data: any[], match: (body: any) => boolean) => {
      const body = { pagination: { total: 600 }, data };
      simulator.inject({ match: (request: any) => !!request.body?.sort && match(request.body), body, times: 9 });
    };
    simulator.inject({
      match: ({ rawBody }: any) => rawBody.includes("DEPROVISIONED"),
      body: { pagination: { total: 0 } },
    });
    if (honoursOrder) reply(rows.toReversed().slice(0, 20), ({ sort }) => sort[0].direction === "DESC");
    for (let offset = 0; offset < 600; offset += 99)
      reply(rows.slice(offset, offset + 100), ({ pagination }) => pagination.offset === offset);
    const total = rows.filter((row) => row.type === "EPL_VC" && !isDead(row)).length;
    expect(await search({ where: { type: "EPL_VC" } })).toMatchObject({ total, filtered_here: ["type"] });
  });

  test("costs at most 9,000 tokens for 100 connections, in one result", async () => {
    const result = await (await setUp({ connections: 200 })).search({ limit: 100 });
    expect(result.rows).toHaveLength(100);
    expect(tokensIn(result)).toBeLessThanOrEqual(9000);
  });

  test("is counted by metro in one call of under 300 tokens", async () => {
    const { search, live } = await setUp({ connections: 2000 });
    const result = await search({ group_by: "metro" });
    expect(result.total).toBe(live.length);
    for (const [metro, count] of result.rows) {
      expect(count).toBe(live.filter((row) => metrosOf(row).includes(metro)).length);
    }
    expect(tokensIn(result)).toBeLessThan(300);
  });

  test("is an error, never a short count, when a page fails or comes back empty", async () => {
    const { simulator, refused } = await setUp({ connections: 600 });
    const match = ({ body }: any) => body?.pagination?.offset >= 300;
    for (const [fault, error] of [
      [{ status: 403 }, "forbidden_by_account"],
      [{ status: 200, body: "<html>" }, "fabric_unavailable"],
      [{ status: 200, body: { message: "busy" } }, "fabric_unavailable"],
      [{ status: 200, body: { pagination: { total: 600 }, data: [] } }, "incomplete_list"],
    ] as const) {
      simulator.clearFaults();
      simulator.inject({ match, times: 99, ...fault });
      const result = await refused({ group_by: "type" });
      expect(result.error).toBe(error);
      expect(result).not.toHaveProperty("total");
    }
  });

  test("survives a page that repeats rows in place of others", async () => {
    const { simulator, search, live } = await setUp({ connections: 300 });
    const body = { pagination: { total: 300 }, data: Array(100).fill(live[0]) };
    simulator.inject({ match: (request: any) => request.body?.pagination?.offset === 99, status: 200, body });
    expect((await search({ group_by: "type" })).total).toBe(live.length);
    expect(simulator.requests.some((request: any) => request.body?.pagination?.offset === 99)).toBe(true);
  });

  test("is refused at once past 50,000 rows", async () => {
    const { simulator, refused, live } = await setUp();
    simulator.inject({ status: 200, body: { pagination: { total: 50_001 }, data: [live[0]] } });
    const requests = await requestsDuring(simulator, async () => {
      expect((await refused({ group_by: "type" })).error).toBe("too_many_rows");
    });
    expect(requests).toHaveLength(1);
  });
});

describe.each([
  ["scanned", 250],
  ["read in windows", 500],
])("the cursor of a list that is %s", (_, connections) => {
  test("continues where the size limit cut it", async () => {
    const { server, live } = await setUp({ connections });
    const pages = await everyPage(server, "fabric_search", { resource: "connections", limit: 1000 });
    expect(pages.length).toBeGreaterThan(1);
    for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThanOrEqual(24_000);
    expect(uuidsOf(pages.flatMap(recordsOf))).toEqual(uuidsOf(live));
  });

  test("skips nothing when earlier rows go, and says when its own row has", async () => {
    const { simulator, search, refused } = await setUp({ connections });
    const twenty = (await search({ limit: 20 })).rows;
    const cursor = (await search({ limit: 10 })).next_cursor;
    for (const [uuid] of twenty.slice(0, 3)) simulator.estate.remove("connections", uuid);
    expect((await search({ limit: 10, cursor })).rows).toEqual(twenty.slice(10));
    simulator.estate.remove("connections", twenty[9][0]);
    expect((await refused({ cursor })).error).toBe("stale_cursor");
  });

  test.each([undefined, "name"])("does not follow its row to a new place (sort: %s)", async (sort) => {
    const { simulator, search, refused } = await setUp({ connections });
    const { rows, next_cursor } = await search({ limit: 10, sort });
    simulator.estate.update("connections", rows[9][0], { name: "zz-last" });
    expect((await refused({ cursor: next_cursor, sort })).error).toBe("stale_cursor");
  });

  test("belongs to its query", async () => {
    const { search, refused } = await setUp({ connections });
    const cursor = (await search({ limit: 1 })).next_cursor;
    for (const args of [
      { cursor, metro: "DC" },
      { cursor, resource: "ports" },
      { cursor: `${cursor}1` },
      { cursor: "x" },
    ]) {
      expect((await refused(args)).error).toBe("invalid_cursor");
    }
  });
});

describe("fabric_get", () => {
  test("finds by whole name in any case, preferring the living", async () => {
    const { simulator, server, live } = await setUp();
    simulator.estate.update("connections", live[1].uuid, { name: live[0].name, state: "DEPROVISIONED" });
    const result = await server.call("fabric_get", { resource: "connections", id: live[0].name.toUpperCase() });
    expect(result).toMatchObject({ uuid: live[0].uuid, details: { bandwidth: live[0].bandwidth } });
    expect(await server.call("fabric_get", { resource: "connections", id: live[1].uuid })).toMatchObject({
      dead: true,
    });
  });

  test("lists candidates for a shared name, and never settles for part of one", async () => {
    const { simulator, server, live } = await setUp();
    for (const { uuid } of live.slice(0, 2)) simulator.estate.update("connections", uuid, { name: "twin-link" });
    for (const [id, error] of [
      ["twin-link", "ambiguous_name"],
      ["twin", "not_found"],
    ]) {
      const result = await server.refused("fabric_get", { resource: "connections", id });
      expect([result.error, uuidsOf(result.candidates)]).toEqual([error, uuidsOf(live.slice(0, 2))]);
    }
  });

  test("tells a missing resource from a forbidden one", async () => {
    const simulator = await simulate();
    const server = await connect(simulator, { account: "other" });
    const missing = await server.refused("fabric_get", { resource: "connections", id: simulator.ids.routerConnection });
    expect(missing.error).toBe("not_found");
    expect((await server.refused("fabric_search", { resource: "streams" })).error).toBe("forbidden_by_account");
  });
});

test.each([
  ["streams", "streams"],
  ["stream_subscriptions", "streamSubscriptions"],
] as const)("deleted %s are counted, although Fabric lists them only when asked", async (resource, collection) => {
  const simulator = await simulate();
  const { call } = await connect(simulator);
  const { total } = await call("fabric_search", { resource });
  simulator.estate.update(collection, simulator.estate[collection][0].uuid, { state: "DEPROVISIONED" });
  expect(await call("fabric_search", { resource })).toMatchObject({ total: total - 1, dead_hidden: 1 });
  expect((await call("fabric_search", { resource, status: "ALL" })).total).toBe(total);
});
