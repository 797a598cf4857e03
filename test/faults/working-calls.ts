import { NAMED_READ_LIST, ROUTE_SEARCHES } from "../../src/mcp/hosted-names/read-names.ts";
import { NAMED_WRITES } from "../../src/mcp/hosted-names/write-names.ts";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { READ_IDS } from "../../src/query/read/parse-arguments.ts";
import { RESOURCE_NAMES } from "../../src/resources/index.ts";
import { SECRET_MARKER, type Simulator } from "../../src/simulator/index.ts";
import { mapStrings } from "../../src/util/walk-json.ts";
import { argumentsFor, BY_HAND } from "../mcp/hosted-names/hosted-arguments.ts";
import { exampleArguments, namedArguments } from "../query/support.ts";
import { workingChange } from "../resources/working-specs.ts";

export type ToolCall = [tool: string, args: any];

export const TOOL_NAMES = [...new Set(LISTING.map(({ definition }) => definition.name))];

/** A secret that a caller types. A form may show it, and nothing else may. */
export const GIVEN_SECRET = `given-${SECRET_MARKER}`;

function handWritten(simulator: Simulator): ToolCall[] {
  const { ids } = simulator;
  const routes = { router_uuid: ids.router, connection_uuid: ids.routerConnection };
  const where = { bandwidth_mbps: { gte: 50 }, name: { contains: "a" }, a_metro: ["DC", "SV"] };
  return [
    ["fabric_search", { resource: "connections", where, sort: ["-name"], fields: ["name", "/zSide"], limit: 5 }],
    ["fabric_search", { resource: "connections", metro: "DC", group_by: ["status"] }],
    ["fabric_get", { resource: "connections", id: ids.routerConnection }],
    ["fabric_export", { tool: "fabric_read", arguments: { operation: "searchConnections" }, format: "json" }],
    ["fabric_export", { tool: "fabric_search", arguments: { resource: "service_tokens" }, format: "csv" }],
    ["fabric_describe", { topic: "bgp routes" }],
    ["fabric_check_capacity", { since: "24h", metro: "DC" }],
    ["fabric_check_resilience", { if_down: ids.port }],
    ["fabric_estimate_cost", { quote: { metro: "DC", z_metro: "SV", bandwidth_mbps: 100 } }],
    ["fabric_explain_route", { prefix: "10.0.0.0/24", resource: ids.routerConnection }],
    ["fabric_find_vlan", { ports: [ids.port], lowest: 100 }],
    ["fabric_get_latency", { metro: "DC", to: "SV" }],
    ["fabric_list_changes", { since: "30d", resource: ids.port }],
    ["list_stream_attached_assets_by_type", { stream_uuid: ids.stream, asset: "connections" }],
    ["fabric_export", { tool: "fabric_search", arguments: { resource: "projects" }, format: "terraform" }],
    ["fabric_export", { tool: "fabric_draw_topology", arguments: {}, format: "html" }],
    ["refresh_routes", { ...routes, wait_seconds: 0 }],
    ["create_router_command", { ...routes, destination: "192.0.2.1", wait_seconds: 0 }],
    ...Object.keys(ROUTE_SEARCHES).map((route_type): ToolCall => ["search_routes", { route_type, ...routes }]),
  ];
}

/** Calls that change nothing: every read by both its names, every resource, and every tool that needs no argument. */
export function readingCalls(simulator: Simulator): ToolCall[] {
  const named = NAMED_READ_LIST.flatMap((read: any) => [read, ...(read.one ? [{ ...read, operation: read.one }] : [])]);
  const bare = LISTING.map(({ definition }) => definition).filter(
    ({ name, inputSchema }) => name.startsWith("fabric_") && !inputSchema.required?.length,
  );
  return [
    ...handWritten(simulator),
    ...bare.map(({ name }): ToolCall => [name, {}]),
    ...RESOURCE_NAMES.map((resource): ToolCall => ["fabric_search", { resource }]),
    ...READ_IDS.map(
      (operation): ToolCall => ["fabric_read", { operation, arguments: exampleArguments(simulator, operation) }],
    ),
    ...named.map((read): ToolCall => [read.name, namedArguments(exampleArguments(simulator, read.operation), read)]),
  ];
}

/** A call of each hosted write name. `propose` gives the request that its change type makes. */
export async function hostedWriteCalls(simulator: Simulator, propose: (change: any) => Promise<any>) {
  const calls: ToolCall[] = [];
  for (const [name, { change, arguments: taken }] of Object.values(NAMED_WRITES).flatMap(Object.entries)) {
    let [given] = BY_HAND[name]?.(simulator.ids) ?? [];
    if (!given) {
      const working = workingChange(simulator, change);
      const { compiled_request } = await propose(working);
      const request = mapStrings(compiled_request, (text) => text.replace(/<hidden>|<kept>/, GIVEN_SECRET));
      given = argumentsFor(Object.keys(taken), request, working.spec);
    }
    calls.push([name, given]);
  }
  return calls;
}
