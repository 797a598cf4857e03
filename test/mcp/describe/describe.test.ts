import { describe, expect, test } from "vitest";
import { OPERATION_IDS } from "../../../src/fabric/catalogue.ts";
import { CHANGE_TYPES } from "../../../src/resources/change-types.ts";
import { RESOURCE_NAMES } from "../../../src/resources/index.ts";
import { tokensIn } from "../../query/support.ts";
import { connect, EVERY_TOOLSET, simulate } from "../../support/harness.ts";

const BUDGET = 1500;

async function setUp(toolsets = EVERY_TOOLSET) {
  const simulator = await simulate();
  const server = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: toolsets } });
  return { simulator, server, about: (topic: string) => server.call("fabric_describe", { topic }) };
}

describe("fabric_describe", () => {
  test.each([
    ["Is the BGP session on my connection down?", "bgp_sessions"],
    ["bgp", "bgp_sessions"],
    ["Which VLANs are in use on a port?", "getVlans"],
    ["routes", "routes"],
    ["routes advertised to AWS", "searchConnectionAdvertisedRoutes"],
    ["What routes do we receive from the peer?", "searchConnectionReceivedRoutes"],
    ["latency between London and Frankfurt", "getMetroByCode"],
    ["How much does a 1 Gbps connection cost?", "searchPrices"],
    ["Who changed what yesterday?", "searchCloudEvents"],
    ["bandwidth utilisation of a connection", "searchMetrics"],
    ["rules of a route filter", "getRouteFilterRules"],
    ["router package limits", "getCloudRouterPackages"],
    ["alert rules", "getStreamAlertRules"],
    ["list_routing_protocols", "getConnectionRoutingProtocols"],
    ["my connections", "connections"],
    ["How many connections go to AWS?", "connections"],
    ["Which tokens expire this month?", "service_tokens"],
    ["Network Edge devices", "devices"],
  ])("leads from %j to a call that works", async (topic, expected) => {
    const { simulator, server, about } = await setUp();
    const { ids } = simulator;
    const answer = await about(topic);
    expect(answer.operation ?? answer.resource).toBe(expected);
    expect(tokensIn(answer)).toBeLessThan(BUDGET);
    const fillers: Record<string, string> = {
      ...{ connection: ids.routerConnection, port: ids.port, router: ids.router, stream: ids.stream },
      ...{ "route filter": ids.routeFilter, project: ids.projects.production },
    };
    const example = JSON.stringify(answer.example).replace(/<(.+?) (uu)?id[^>]*>/g, (_, what) => fillers[what]!);
    await server.call(answer.tool, JSON.parse(example));
  });

  test("explains every resource, operation and change type within the budget", async () => {
    const { server, about } = await setUp();
    for (const topic of [...RESOURCE_NAMES, ...OPERATION_IDS, ...CHANGE_TYPES.map(({ name }) => name)]) {
      const answer = await about(topic);
      expect(answer.resource ?? answer.operation ?? answer.change_type).toBe(topic);
      expect(tokensIn(answer), topic).toBeLessThan(BUDGET);
      if (answer.resource) await server.call("fabric_search", answer.example);
    }
  });

  test("stays within the budget for the words of any operation", async () => {
    const { about } = await setUp();
    for (const id of OPERATION_IDS) {
      expect(tokensIn(await about(id.replace(/[A-Z]/g, " $&"))), id).toBeLessThan(BUDGET);
    }
  });

  test("gives a search's filters, leaving out secrets", async () => {
    const { about } = await setUp();
    const { body } = await about("searchConnections");
    expect(body.properties).toContain("/operation/equinixStatus");
    expect(body.operators).toContain("ILIKE");
    expect(JSON.stringify(body)).not.toContain("authenticationKey");
    expect((await about("searchCloudRouterRoutes")).body.properties).toContain("/nextHop");
  });

  test("gives the body of a write, and one field of it", async () => {
    const { server, about } = await setUp();
    expect((await about("createPort")).body).toContain("physicalPortsSpeed*: integer");
    expect((await about("createPort.order"))["body.order"]).toContain("purchaseOrder: {number");
    expect((await server.refused("fabric_describe", { topic: "createPort.ordr" })).message).toContain(
      "Did you mean order?",
    );
  });

  test("offers only the change types and tools that are switched on", async () => {
    const [reader, writer] = [await setUp("core"), await setUp("core,mutate,probe")];
    expect((await writer.about("create a connection")).change_types).toContain("connection_create");
    expect((await writer.about("changes")).change_types).toContain("network_create");
    expect((await writer.about("ping")).whole_job_tools).toEqual(["create_router_command"]);
    expect(await reader.about("create a connection")).not.toHaveProperty("change_types");
    expect(await reader.about("ping")).not.toHaveProperty("whole_job_tools");
  });

  test("says when nothing matches, and never calls Fabric", async () => {
    const { simulator, about } = await setUp();
    expect((await about("conections")).note).toContain("Did you mean connections?");
    expect(simulator.requests).toEqual([]);
  });
});
