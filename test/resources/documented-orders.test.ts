import { describe, expect, it } from "vitest";
import { NAMED_WRITES } from "../../src/mcp/hosted-names/write-names.ts";
import { at } from "../../src/util/json.ts";
import { pathText } from "../../src/util/paths.ts";
import { leavesOf, mapStrings } from "../../src/util/walk-json.ts";
import { EVERY_TOOLSET } from "../support/harness.ts";
import { type Example, exampleRequests, HAS_DOCUMENTS } from "../support/openapi.ts";
import { changeSetup } from "./support.ts";
import { spare, unroutedConnection } from "./working-specs.ts";

const TOOLS = {
  createConnection: "create_connection",
  createPort: "create_port",
  createNetwork: "create_network",
  createServiceToken: "create_service_token",
  createCloudRouter: "create_router",
  addToLag: "attach_physical_ports_to_lag",
  createConnectionRoutingProtocol: "create_routing_protocol",
  createRouteFilter: "create_route_filter",
  createRouteFilterRule: "create_route_filter_rule",
  createRouteAggregation: "create_route_aggregation",
  createRouteAggregationRule: "create_route_aggregation_rule",
  createStreams: "create_stream",
  createStreamAlertRules: "create_stream_alert_rule",
  createStreamSubscriptions: "create_stream_subscription",
  createServiceProfile: "create_service_profile",
  createAppDomain: "create_application_domain",
  createAppLink: "create_application_link",
  createAppService: "create_application_service",
  createAppSubscription: "create_application_subscription",
  createEiaService: "create_internet_access_fabric_port",
  submitIpBlock: "create_ip_block",
};
const WITH_DRY_RUN = Object.keys(TOOLS).slice(0, 5);
const WRITES = Object.assign({}, ...Object.values(NAMED_WRITES));

/** The examples that are wrong themselves: why, and what the refusal says. */
const EXCEPTIONS: Record<string, [reason: string, refusal: string]> = {
  "Colo2Sp-Generic-WithGeoScope": ["Its notifications are not a list", "notifications: must be a list"],
  ZsideTokenWithVxlan: ["It misspells a field", "Did you mean allowCustomBandwidth"],
  RouteFilterBgpIpv4Prefix: ["A route filter has no notifications", "request.notifications"],
  RouteFilterRuleBgpIpv6Prefix: ["Its prefix has host bits set", "has host bits set"],
  Fcr2ColoBGPRoutingOnly: ["Its two IPv4 peers are in different subnets", "Equinix's address in the DIRECT subnet"],
  LmaasServiceProfileCreate: ["It holds empty text, which no spec may", "must not be empty"],
};

/** What we say outright where an example leaves it to Fabric. */
const DEFAULTS =
  /(virtualDevice\.type=EDGE|^physicalPorts\[\d+\]\.type=XF_PHYSICAL_PORT|allow(RemoteConnection|CustomBandwidth)=false|^bgpIpv.\.enabled=true)$/;

/** Every value of a body. The document itself mixes numbers with text, and `null` with absence. */
const valuesOf = (body: unknown) =>
  [...leavesOf(body)].filter(([, value]) => value !== null).map(([path, value]) => `${pathText(path)}=${value}`);

/** The example with its placeholders filled in. Without a dry run the ids are looked up, so they must be real. */
function filledIn({ operation, body }: Example, ids: any) {
  const filled: any = mapStrings(body, (text) => text.replace("<port>", "443").replace(/<\w[\w-]*>/g, "placeholder"));
  const real = {
    ports: ids.port,
    router: ids.router,
    connections: ids.redundantPair.primary,
    ipBlock: ids.spareIpBlock,
    appLink: ids.appLink,
  };
  for (const [path] of [...leavesOf(filled)]) {
    const [holder, name]: any[] = [at(filled, ...path.slice(0, -1)), path.at(-1)];
    const parent = path.slice(0, -1).findLast((step) => typeof step === "string");
    if (name === "projectId") holder[name] = ids.projects.production;
    if (name === "uuid" || name === "group")
      holder[name] = (!WITH_DRY_RUN.includes(operation) && real[parent!]) || "0a0a0a0a-0000-4000-8000-000000000000";
    if (path.includes("resourceSelector"))
      holder[name] = holder[name].replace(/connections\/.*/, `connections/${ids.routerConnection}`);
  }
  return filled;
}

/** The other arguments of a hosted tool: what the new resource goes under, made ready for it. */
async function parentsFor({ simulator, ids, make }: any, operation: string, body: any) {
  if (operation === "addToLag") return { port_uuid: ids.secondPort };
  if (operation === "createRouteFilterRule") {
    const type = `BGP_IPv${body.prefix.includes(":") ? 6 : 4}_PREFIX_FILTER`;
    return { route_filter_uuid: spare(simulator, "routeFilters", { type }) };
  }
  if (operation === "createRouteAggregationRule") return { route_aggregation_uuid: ids.routeAggregation };
  if (operation === "createStreamSubscriptions") return { stream_uuid: ids.stream };
  if (operation === "createStreamAlertRules") {
    const [asset_type, asset_uuid] = body.resourceSelector.include[0].split("/").slice(-2);
    if (asset_type === "metros") await make("stream_asset_attach", { stream_uuid: ids.stream, asset_type, asset_uuid });
    return { stream_uuid: ids.stream };
  }
  if (operation !== "createConnectionRoutingProtocol") return {};
  const connection_uuid = unroutedConnection(simulator);
  if (body.type === "BGP") {
    const equinix_ipv4 = body.bgpIpv4.customerPeerIp.replace(/\d+$/, "1/30");
    await make("routing_protocol_create", { connection_uuid, type: "DIRECT", equinix_ipv4 });
  }
  return { connection_uuid };
}

describe.skipIf(!HAS_DOCUMENTS)("the create examples of Equinix's API document, Metal aside", () => {
  const examples = () => exampleRequests().filter(({ operation, name }) => operation in TOOLS && !/metal/i.test(name));

  it("are many, and hold every exception", () => {
    const names = examples().map(({ name }) => name);
    expect(names.length).toBeGreaterThan(140);
    expect(names).toEqual(expect.arrayContaining(Object.keys(EXCEPTIONS)));
    expect(Object.keys(EXCEPTIONS).length).toBeLessThanOrEqual(6);
  });

  it.each(Object.entries(TOOLS))("of %s reach Fabric whole, through %s and as a spec", async (operation, tool) => {
    const setup = await changeSetup({ env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });
    const { simulator, attempt, confirm } = setup;
    const { change, arguments: taken } = WRITES[tool];
    const own = examples().filter((example) => example.operation === operation);
    expect(own.length).toBeGreaterThan(0);

    for (const example of own) {
      const body = filledIn(example, setup.ids);
      const parents = await parentsFor(setup, operation, body);
      const argument = Object.keys(taken).find((name) => name.endsWith("_request"))!;

      /** The body that Fabric is asked to check. It may well refuse it, since the ids are made up. */
      async function bodyOf(name: string, given: any) {
        const seen = simulator.requests.length;
        const result = await attempt(name, given);
        const dryRun = simulator.requests.slice(seen).find((each) => each.operation === operation);
        return { result, sent: WITH_DRY_RUN.includes(operation) ? dryRun?.body : result.compiled_request?.body };
      }

      const hosted = await bodyOf(tool, { ...parents, [argument]: body });
      if (example.name in EXCEPTIONS) {
        expect(hosted.sent, example.name).toBeUndefined();
        expect(JSON.stringify(hosted.result), example.name).toContain(EXCEPTIONS[example.name]![1]);
        continue;
      }
      expect(hosted.sent, `${example.name}: ${JSON.stringify(hosted.result)}`).toBeDefined();
      const spec = { ...parents, ...taken[argument].spec(body) };
      const proposed = await bodyOf("fabric_propose_change", { change_type: change, spec });
      expect(proposed.sent, example.name).toEqual(hosted.sent);

      let { sent } = hosted;
      if (operation === "createStreamSubscriptions") {
        // A proposal hides the sink's secrets, so only the write shows them.
        const stream_uuid = spare(simulator, "streams", {});
        await confirm(await attempt(tool, { stream_uuid, [argument]: body }));
        sent = simulator.writes().at(-1)!.body;
      }
      const expected = valuesOf(body);
      const received = valuesOf(sent).filter((value) => expected.includes(value) || !DEFAULTS.test(value));
      expect(received.sort(), example.name).toEqual(expected.sort());
    }
  });
});
