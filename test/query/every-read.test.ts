import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OPERATION_IDS, type OperationId, operationOf } from "../../src/fabric/catalogue.ts";
import { NAMED_READ_LIST, ROUTE_SEARCHES } from "../../src/mcp/hosted-names/read-names.ts";
import { READ_IDS } from "../../src/query/read/parse-arguments.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { tokenHandle } from "../../src/util/ids.ts";
import { connect, EVERY_TOOLSET, simulate } from "../support/harness.ts";
import { contractProblems, HAS_DOCUMENTS } from "../support/openapi.ts";
import { exampleArguments, filtered, leaf, namedArguments, requestsDuring } from "./support.ts";

const API = { env: { EQUINIX_MCP_TOOLSETS: "core,api" } };
const HOSTED_TOOLS = join(process.env.FABRIC_OPENAPI_DIR ?? "", "hosted-tools.tsv");

function argumentsFor(simulator: any, operation: OperationId) {
  // With no filter, the port search is answered from the plain list.
  const ofProject = filtered(leaf("/project/projectId", "=", simulator.ids.projects.production));
  return operation === "searchPorts" ? ofProject : exampleArguments(simulator, operation);
}

/** Checks the one request that a call sent, and its result against the simulator's own answer to that request. */
async function expectFaithful(simulator: any, operation: OperationId, given: any, call: () => Promise<any>) {
  let result: any;
  const requests = await requestsDuring(simulator, async () => {
    result = await call();
  });
  const { method, path } = operationOf(operation);
  expect(requests).toMatchObject([
    { method, path: path.replace(/\{(\w+)\}/g, (_, name) => given[name]), status: expect.any(Number) },
  ]);
  const [request] = requests;
  expect(request.body?.filter === undefined).toBe(given.body?.filter === undefined);
  for (const name of Object.keys(given)) {
    if (name !== "body" && !path.includes(`{${name}}`)) expect(request.query).toHaveProperty(name);
  }
  if (HAS_DOCUMENTS) expect(contractProblems(request)).toEqual([]);

  const response = await fetch(`${simulator.url}${request.path}?${new URLSearchParams(request.query)}`, {
    method,
    body: request.rawBody || undefined,
    headers: { authorization: `Bearer ${simulator.issueToken()}`, "content-type": "application/json" },
  });
  expect(JSON.stringify(result)).not.toContain(SECRET_MARKER);
  if (operation === "getLogoByUuid") return expect(result.data.contentType).toBe(response.headers.get("content-type"));
  const reply: any = await response.json();
  const mark = (row: any) => {
    const id = row.uuid ?? row.id ?? row.code ?? row.prefix ?? row.projectId ?? row.name;
    return [
      /_TOKEN$/.test(row.type) && !id.startsWith("st-") ? tokenHandle(id) : id,
      Object.keys(row).filter((key) => !/href/i.test(key)),
    ];
  };
  const rows = Array.isArray(reply) ? reply : reply.data;
  if (!Array.isArray(rows)) return expect(mark(result.data)).toEqual(mark(reply));
  expect(result.data.length, `${operation} has rows`).toBeGreaterThan(0);
  expect(result.data.map(mark)).toEqual(rows.slice(0, result.data.length).map(mark));
  expect(result.total).toBe(reply.pagination?.total ?? rows.length);
  expect("next_cursor" in result).toBe(result.data.length < result.total);
}

test("the catalogue has Fabric's 152 reads, the projects list, the notices and Network Edge's", () => {
  const under = (root: string) => READ_IDS.filter((id) => operationOf(id).path.startsWith(root)).length;
  expect([under("/fabric/v4"), under("/resourceManager"), under("/notifications"), under("/ne/v1")]).toEqual([
    152, 1, 1, 11,
  ]);
});

test.each(READ_IDS)("fabric_read runs %s from its described example", async (operation) => {
  const simulator = await simulate();
  const server = await connect(simulator);
  const given = argumentsFor(simulator, operation);
  await expectFaithful(simulator, operation, given, () => server.call("fabric_read", { operation, arguments: given }));
});

describe("the hosted server's names", () => {
  const cases = NAMED_READ_LIST.flatMap((read) => [read, ...(read.one ? [{ ...read, operation: read.one }] : [])]);

  test.each(cases)("$name runs $operation", async ({ name, family, operation, renamed }: any) => {
    const simulator = await simulate();
    const server = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: family } });
    const given = argumentsFor(simulator, operation);
    await expectFaithful(simulator, operation, given, () => server.call(name, namedArguments(given, { renamed })));
  });

  test.each(Object.entries(ROUTE_SEARCHES))("search_routes reads %s routes", async (route_type, operation) => {
    const simulator = await simulate();
    const server = await connect(simulator, API);
    const given = argumentsFor(simulator, operation);
    const args = { route_type, router_uuid: simulator.ids.router, connection_uuid: given.connectionId };
    await expectFaithful(simulator, operation, given, () => server.call("search_routes", args));
  });

  test("follow its argument conventions", async () => {
    const simulator = await simulate();
    const { ids } = simulator;
    const server = await connect(simulator, API);
    const search = {
      filter: { and: [leaf("/bandwidth", ">=", "200")] },
      pagination: { offset: 2, limit: 5 },
      sort: [{ property: "/name", direction: "ASC" }],
    };
    expect((await server.call("search_connections", search)).data).toHaveLength(5);
    expect(simulator.requests.at(-1)?.body).toEqual(search);

    const search_request = { filter: { and: [leaf("/equinixproject", "=", ids.projects.production)] } };
    expect((await server.call("search_cloud_events", { search_request })).total).toBeGreaterThan(0);
    expect(simulator.requests.at(-1)?.body).toMatchObject(search_request);

    await server.call("search_route_filter_attachments_for_fcr", { fcr_uuid: ids.router });
    expect(simulator.requests.at(-1)?.path).toContain(ids.router);
    const missing = await server.refused("search_routes", { route_type: "received", router_uuid: ids.router });
    expect(missing.message).toContain("connection_uuid");
  });

  test.skipIf(!HAS_DOCUMENTS || !existsSync(HOSTED_TOOLS))("are all there", async () => {
    const viewers = readFileSync(HOSTED_TOOLS, "utf8")
      .split("\n")
      .map((line) => line.split("\t"))
      .filter(([, level, , , status]) => level === "viewer" && status === "current");
    const server = await connect(await simulate(), { env: { EQUINIX_MCP_TOOLSETS: "api,probe" } });
    const offered = (await server.client.listTools()).tools.map((tool) => tool.name);
    expect(viewers.length).toBeGreaterThan(70);
    expect(offered).toEqual(expect.arrayContaining(viewers.map(([name]) => name)));
    for (const [name, , operation] of viewers) {
      const ours = NAMED_READ_LIST.find((read) => read.name === name);
      // The catalogue of tools has other ids for these two than the documents do.
      if (ours && name !== "list_ne_metros" && name !== "get_stream_network_edge_device")
        expect(ours.operation).toBe(operation?.split(":").at(-1));
    }
  });
});

describe("fabric_read cannot reach a write", () => {
  test("by naming one", async () => {
    const simulator = await simulate();
    const server = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });
    for (const operation of OPERATION_IDS.filter((id) => !READ_IDS.includes(id))) {
      expect((await server.refused("fabric_read", { operation, arguments: { body: {} } })).error).toBe("not_a_read");
    }
    for (const operation of ["deleteConnectionByUuid", "constructor", "__proto__", "POST /fabric/v4/connections"]) {
      expect((await server.refused("fabric_read", { operation })).error).toBe("unknown_operation");
    }
    expect(simulator.requests).toEqual([]);
  });

  test("through its arguments", async () => {
    const simulator = await simulate();
    const { router, stream, streamSubscription } = simulator.ids;
    const server = await connect(simulator);
    const attempts: [string, object][] = [
      ["searchCloudRouterCommands", { routerId: `${router}/commands?x=` }],
      ["searchCloudRouterCommands", { routerId: `${router}/commands#` }],
      ["searchLoaAction", { loaId: `../routers/${router}` }],
      ["getMetroByCode", { metroCode: ".." }],
      ["getStreamAssetByUuid", { streamId: stream, asset: "subscriptions", assetId: streamSubscription }],
      ["searchConnections", { method: "DELETE" }],
      ["searchConnections", { operation: "createConnection" }],
      ["getPorts", { body: { name: "x" } }],
    ];
    for (const [operation, given] of attempts) await server.refused("fabric_read", { operation, arguments: given });
    const sent = new Set(simulator.requests.map((request) => request.operation));
    // Text that is no id is looked up as a name, and nothing else is sent.
    expect([...sent]).toEqual(["token", "searchCloudRouters", "searchLoa", "getMetros"]);
  });
});
