import { describe, expect, onTestFinished, test } from "vitest";
import { Account, Endpoint } from "../../src/fabric/client/account.ts";
import { RESOURCE_NAMES } from "../../src/resources/index.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { tokenHandle } from "../../src/util/ids.ts";
import { connect, simulate } from "../support/harness.ts";
import { everyPage, filtered, leaf, recordsOf } from "./support.ts";

const KEY = "/zSide/accessPoint/authenticationKey";

async function setUp() {
  const simulator = await simulate();
  const server = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: "core,api" } });
  const token = (simulator.estate.serviceTokens[0] as any).uuid as string;
  return { simulator, server, token, handle: tokenHandle(token) };
}

describe("a secret cannot be probed", () => {
  test.each([
    ["connections", KEY],
    ["connections", "zSide.accessPoint.activationKey"],
    ["connections", "authentication_key"],
    ["connections", "/additionalInfo/0/value"],
    ["stream_subscriptions", "/sink/URI"],
    ["stream_subscriptions", "/sink/credential/accessToken"],
    ["time_services", "/ntpAdvancedConfiguration/key"],
    ["devices", "/vendorConfig/adminPassword"],
  ])("by fabric_search on %s %s", async (resource, path) => {
    const { simulator, server } = await setUp();
    for (const use of [
      { where: { [path]: { contains: "a" } } },
      { sort: [`-${path}`] },
      { group_by: [path] },
      { fields: [path] },
    ]) {
      expect((await server.refused("fabric_search", { resource, ...use })).error).toBe("refused_secret");
    }
    expect(simulator.requests).toEqual([]);
  });

  test.each([
    ["searchConnections", "search_connections", { filter: { and: [{ or: [leaf(KEY, "LIKE", "a%")] }] } }],
    ["searchConnections", "search_connections", { filter: leaf(KEY, "=", "123456789012") }],
    ["searchConnections", "search_connections", { sort: [{ property: KEY, direction: "ASC" }] }],
    ["searchConnections", "search_connections", { filter: leaf("/aSide/serviceToken/uuid", "LIKE", "a%") }],
    ["searchConnections", "search_connections", { filter: leaf("/name", ">", tokenHandle("x")) }],
    [
      "searchServiceTokens",
      "search_service_tokens",
      { filter: leaf("/uuid", ">", "80000000-0000-0000-0000-000000000000") },
    ],
    ["searchServiceTokens", "search_service_tokens", { filter: leaf("/uuid", "=", "8") }],
    [
      "searchStreamSubscriptions",
      "search_stream_subscriptions",
      { filter: { and: [leaf("/sink/uri", "LIKE", "%a%")] } },
    ],
    ["searchStreamSubscriptions", "search_stream_subscriptions", { filter: { and: [leaf("/*", "LIKE", "%a%")] } }],
    ["searchEiaServices", "search_internet_access", { filter: leaf("/routingProtocol/bgpAuthKey", "=", "a") }],
    [
      "searchCloudEvents",
      "search_cloud_events",
      { filter: { and: [leaf("/subject", "=", "/fabric/v4/serviceTokens/8*")] } },
    ],
    ["searchCloudEvents", "search_cloud_events", { filter: { and: [leaf("/subject", "LIKE", "%Tokens/8%")] } }],
    [
      "searchCloudEvents",
      "search_cloud_events",
      { filter: { and: [leaf("/subject", ">", "/fabric/v4/serviceTokens/8")] } },
    ],
  ])("by %s or %s with %j", async (operation, tool, body) => {
    const { simulator, server } = await setUp();
    expect((await server.refused("fabric_read", { operation, arguments: { body } })).error).toBe("refused_secret");
    expect((await server.refused(tool, body)).error).toBe("refused_secret");
    expect(simulator.requests).toEqual([]);
  });

  test("by any other user of the reader", async () => {
    const simulator = await simulate();
    const endpoint = new Endpoint(simulator.url, 30_000);
    onTestFinished(() => endpoint.close());
    const { reader } = new Account(endpoint, simulator.accounts.admin, 1);
    const reading = reader.read({ operation: "searchConnections", ...filtered(leaf(KEY, "LIKE", "a%")) });
    await expect(reading).rejects.toMatchObject({ code: "refused_secret" });
    expect(simulator.requests).toEqual([]);
  });

  test("by selecting the object that holds it", async () => {
    const { server } = await setUp();
    const args = { resource: "stream_subscriptions", fields: ["/sink"] };
    expect(JSON.stringify(await server.call("fabric_search", args))).toContain("<hidden>");
    expect(
      (await server.call("fabric_search", { ...args, where: { "/sink": { contains: SECRET_MARKER } } })).total,
    ).toBe(0);
  });

  test("though a provider's key can be validated, and is not repeated", async () => {
    const { simulator, server } = await setUp();
    const given = filtered(
      leaf(KEY, "=", "123456789012"),
      leaf("/zSide/accessPoint/profile/uuid", "=", simulator.ids.profiles.aws),
    );
    const result = await server.call("fabric_read", { operation: "validateConnections", arguments: given });
    expect(simulator.requests.at(-1)?.rawBody).toContain("123456789012");
    expect(JSON.stringify(result)).not.toContain("123456789012");
  });
});

test("no search or get of any resource shows a secret or a token's UUID", async () => {
  const { simulator, server } = await setUp();
  const results = [];
  for (const resource of RESOURCE_NAMES) {
    const pages = await everyPage(server, "fabric_search", {
      resource,
      status: /metros|projects/.test(resource) ? null : "ALL",
    });
    results.push(...pages);
    for (const [id] of pages[0].rows) results.push(await server.attempt("fabric_get", { resource, id }));
  }
  const text = JSON.stringify(results);
  expect(text).toContain("<hidden>");
  expect(text).not.toContain(SECRET_MARKER);
  for (const { uuid } of simulator.estate.serviceTokens) expect(text).not.toContain(uuid);
});

describe("a service token", () => {
  test("is found by its whole handle or UUID, and only so", async () => {
    const { simulator, server, token, handle } = await setUp();
    for (const id of [handle, token]) {
      expect((await server.call("fabric_get", { resource: "service_tokens", id })).uuid).toBe(handle);
      const found = await server.call("fabric_search", { resource: "service_tokens", where: { uuid: id } });
      expect(recordsOf(found)).toMatchObject([{ uuid: handle }]);
      const named = await server.call("search_service_tokens", { filter: { and: [leaf("/uuid", "=", id)] } });
      expect(named).toMatchObject({ total: 1, data: [{ uuid: handle }] });
      expect(simulator.requests.at(-1)?.rawBody).toContain(token);
    }
    for (const use of [
      { where: { uuid: { contains: "8" } } },
      { where: { "/uuid": "8" } },
      { sort: "uuid" },
      { group_by: "/href" },
    ]) {
      expect((await server.refused("fabric_search", { resource: "service_tokens", ...use })).error).toBe(
        "refused_secret",
      );
    }
  });

  test("is not given away by an error or a reply that repeats the request", async () => {
    const { simulator, server, token, handle } = await setUp();
    const args = { filter: { and: [leaf("/name", "=", handle)] } };
    simulator.inject({
      operation: "searchNetworks",
      status: 400,
      body: [{ errorMessage: `Bad ${token}`, details: token }],
    });
    simulator.inject({ operation: "searchNetworks", status: 200, body: { data: [], asked: token } });
    for (const result of [await server.refused("search_networks", args), await server.call("search_networks", args)]) {
      expect(JSON.stringify(result)).toContain(handle);
      expect(JSON.stringify(result)).not.toContain(token);
    }
  });
});

test("a service token that is the subject of an event is shown by its handle", async () => {
  const simulator = await simulate();
  const uuid = "0a0a0a0a-1111-4222-8333-444444444444";
  const data = [{ id: "1", subject: `/fabric/v4/tokens/${uuid}` }];
  simulator.inject({ operation: "searchCloudEvents", status: 200, body: { data, pagination: { total: 1 } } });
  const filter = { and: [{ property: "/equinixproject", operator: "=", values: [simulator.ids.projects.staging] }] };
  const { call } = await connect(simulator);
  const result = await call("fabric_read", { operation: "searchCloudEvents", arguments: { body: { filter } } });
  expect(result.data[0].subject).toBe(`/fabric/v4/tokens/${tokenHandle(uuid)}`);
});
