import { describe, expect, it } from "vitest";
import { OPERATIONS } from "../../src/fabric/generated/operations.ts";
import { ROUTES } from "../../src/simulator/http/routes.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { refusal, start, where } from "./support.ts";

const catalogue: Record<string, any> = OPERATIONS;
const READS = Object.keys(catalogue).filter((id) => catalogue[id].kind === "read");

describe("the operations", () => {
  it("stand at the catalogue's methods and paths, and only its reads count as reads", () => {
    // The catalogue leaves out deletes, which the product never sends.
    for (const { operation, method, segments, handler } of ROUTES.filter(
      ({ handler }) => handler.effect !== "delete",
    )) {
      const path = segments.map((part) => (typeof part === "string" ? part : `{${part.name}}`)).join("/");
      expect(catalogue[operation], operation).toMatchObject({ method, path });
      expect(handler.effect === "read", operation).toBe(catalogue[operation].kind === "read");
    }
  });

  it.each([{}, { connections: 20 }, { healthy: true }])(
    "answer every read with something in an estate of %o",
    async (options) => {
      const { sim, clientFor } = await start(options);
      const viewer = clientFor("viewer");
      for (const id of READS) {
        const { method, path, query, body } = sim.sampleCall(id);
        const reply = await viewer(method, `${path}?${new URLSearchParams(query as any)}`, body);
        expect([sim.requests.at(-1)?.operation, reply.status]).toEqual([
          id,
          id.endsWith("RuleByUuid") && id.startsWith("getRoute") ? 202 : 200,
        ]);
        expect(Object.keys(reply.body.data ?? reply.body).length, id).toBeGreaterThan(0);
      }
      expect(READS.length).toBeGreaterThan(150);
      expect(sim.writes()).toEqual([]);
    },
  );

  it("return secrets where Fabric does", async () => {
    const { ids, get, search } = await start();
    const protocol = `connections/${ids.routerConnection}/routingProtocols/${ids.bgpProtocol}`;
    const replies = [
      await get(`connections/${ids.routerConnection}`),
      await get(protocol),
      await get(`${protocol}/changes`),
      await get(`streams/${ids.stream}/subscriptions/${ids.streamSubscription}`),
      await get(`timeServices/${ids.timeService}`),
      await get(`internetAccessServices/${ids.internetAccess}`),
      await get("/ne/v1/devices"),
      (await search("exchangeServices")).body,
    ];
    for (const reply of replies) expect(JSON.stringify(reply)).toContain(SECRET_MARKER);
  });
});

describe("searching", () => {
  it("pages through a sorted estate with no row missing or repeated", async () => {
    const { sim, call } = await start({ connections: 250 });
    const sort = [{ property: "/bandwidth", direction: "DESC" }];
    const rows = [];
    for (const offset of [0, 100, 200])
      rows.push(...(await call("POST", "connections/search", { sort, pagination: { offset, limit: 100 } })).body.data);
    expect(new Set(rows.map((row) => row.uuid)).size).toBe(250);
    expect(rows.map((row) => row.bandwidth)).toEqual(
      sim.estate.connections.map((row) => Number(row.bandwidth)).sort((a, b) => b - a),
    );
    expect((await call("POST", "connections/search", {})).body.data).toHaveLength(20);
    expect((await call("POST", "connections/search", { pagination: { limit: 101 } })).status).toBe(400);
  });

  it.each([
    [where("/name", "LIKE", "prod-%-pri"), (row: any) => row.name === "prod-aws-pri"],
    [where("/name", "ILIKE", "%AWS%"), (row: any) => row.name.includes("aws")],
    [where("/bandwidth", "BETWEEN", "200", "1000"), (row: any) => row.bandwidth >= 200 && row.bandwidth <= 1000],
    [where("/bandwidth", "=", "50", "2000"), (row: any) => [50, 2000].includes(row.bandwidth)],
    [where("/type", "!=", "EVPL_VC"), (row: any) => row.type !== "EVPL_VC"],
    [where("/aSide/accessPoint/router/uuid", "IS NULL"), (row: any) => !row.aSide.accessPoint.router],
    [
      where("/changeLog/lastUpdatedBy", "=", "operator@example.com"),
      (row: any) => row.changelog.updatedBy.startsWith("operator"),
    ],
    [
      { or: [where("/state", "=", "FAILED"), where("/isRemote", "=", "true")] },
      (row: any) => row.state === "FAILED" || row.isRemote,
    ],
  ])("filters on %j", async (filter, naive) => {
    const { sim, search } = await start();
    const expected = sim.estate.connections.filter(naive).map((row) => row.uuid);
    expect((await search("connections", filter)).body.data.map((row: any) => row.uuid)).toEqual(expected);
    expect(expected.length).toBeGreaterThan(0);
    expect(expected.length).toBeLessThan(40);
  });

  it("sees a change made to the estate between two identical searches", async () => {
    const { sim, ids, search } = await start();
    const renamed = async () => (await search("connections", where("/name", "=", "renamed"))).body.pagination.total;
    expect(await renamed()).toBe(0);
    sim.estate.update("connections", ids.routerConnection, { name: "renamed" });
    expect(await renamed()).toBe(1);
    sim.estate.add("connections", { name: "renamed" });
    expect(await renamed()).toBe(2);
  });

  it("holds each endpoint to its own limits", async () => {
    const { search } = await start();
    const name = where("/name", "=", "x");
    expect(refusal(await search("connections", ...Array(9).fill(name)))).toContain("8 expressions");
    expect(refusal(await search("connections", where("/name", "IN", ..."abcdefghijk")))).toContain("10 values");
    expect(refusal(await search("connections", where("/name", "NOT IN", "x")))).toContain("NOT IN");
    expect(refusal(await search("connections", where("/description", "=", "x")))).toContain("/description");
    expect(refusal(await search("serviceProfiles", where("/name", "LIKE", "AWS%")))).toContain("LIKE");
    expect(refusal(await search("routers", { or: Array(4).fill(name) }))).toContain("and-or");
  });

  it("has the live API's quirks", async () => {
    const { sim, ids, call, get, search } = await start({ connections: 900 });
    const inStaging = where("/project/projectId", "=", ids.projects.staging);
    const { data, pagination } = (await search("connections", inStaging)).body;
    expect(pagination.total).toBeGreaterThan(100);
    expect(data.map((row: any) => row.project.projectId)).not.toContain(ids.projects.staging);
    const port = await get(`ports/${ids.port}`);
    expect(port.operation).not.toHaveProperty("operationalStatus");
    expect(port.physicalPorts[0].operation.operationalStatus).toBe("UP");
    expect((await search("routers", inStaging)).body.pagination.total).toBeLessThan(sim.estate.routers.length);
    expect(refusal(await search("ports", inStaging))).toContain("400 EQ-3046106");
    expect((await call("POST", "ports/search", { filter: { or: [{ and: [inStaging] }] } })).status).toBe(200);
    expect((await get("ports?limit=1")).data).toHaveLength(sim.estate.ports.length);
    expect(Object.keys(await get(`connections/${ids.routerConnection}`))).toContain("changelog");
    expect(refusal(await call("GET", `connections/${ids.port}`))).toContain("400 EQ-3142519");
    expect(refusal(await call("GET", `routers/${ids.port}`))).toContain("404");
  });
});

describe("telemetry", () => {
  it("takes one subject and a limit of at most 10, and gives summaries only at PT0M", async () => {
    const { ids, call } = await start();
    const subject = `/fabric/v4/connections/${ids.routerConnection}`;
    const summary = where("/name", "=", "equinix.fabric.connection.bandwidth_rx.usage_summary");
    const metrics = (and: unknown[], limit?: number) =>
      call("POST", "metrics/search", { filter: { and }, pagination: { limit } });
    const one = where("/subject", "=", subject);
    expect(refusal(await metrics([one, summary]))).toContain("EQ-3045002");
    expect(refusal(await metrics([where("/subject", "IN", subject, subject), summary], 10))).toContain("exactly one");
    expect((await metrics([one, summary], 10)).body.data).toEqual([]);
    expect(
      (await metrics([one, summary, where("/interval", "=", "PT0M")], 10)).body.data[0].summary.p95,
    ).toBeGreaterThan(1e7);
  });

  it("needs a scope and a sound window for events, and records who wrote", async () => {
    const { sim, ids, call, order, search } = await start();
    const scope = where("/equinixproject", "=", ids.projects.production);
    const daysAgo = (days: number) => new Date(sim.now() - days * 86_400_000).toISOString();
    expect(refusal(await search("cloudevents", where("/authtype", "=", "user")))).toContain("/subject");
    expect(refusal(await search("cloudevents", scope, where("/time", ">", daysAgo(91))))).toContain("90 days");
    expect(refusal(await search("cloudevents", scope, where("/time", "BETWEEN", daysAgo(1), daysAgo(-1))))).toContain(
      "future",
    );

    const { uuid } = (await call("POST", "connections", order())).body;
    const events = (await search("cloudevents", where("/subject", "=", `/fabric/v4/connections/${uuid}*`))).body.data;
    expect(events.map((event: any) => event.authid).sort()).toEqual(["admin@example.com", "equinix"]);
  });
});
