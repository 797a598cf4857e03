import { expect, test } from "vitest";
import { describe } from "../../../src/mcp/describe/index.ts";
import { enabledToolsFor } from "../../../src/mcp/enabled-tools.ts";
import { TOOLSETS } from "../../../src/policy/toolsets.ts";

const access = { toolsets: new Set(TOOLSETS), level: "fabricManager" };
const about = (topic) => describe(topic, access, enabledToolsFor(access).tools);

test.each([
  ["What prefixes has the router learned from Azure?", "searchConnectionReceivedRoutes"],
  ["prefixes we are announcing", "searchConnectionAdvertisedRoutes"],
  ["show the routing table of my cloud router", "routes"],
  ["is BFD enabled on the neighbour", "bgp_sessions"],
  ["Which sessions lack BFD or a key?", "bgp_sessions"],
  ["Whose is this peer address?", "bgp_sessions"],
  ["which BGP sessions have no inbound filter", "bgp_sessions"],
  ["who peers with ASN 65010", "bgp_sessions"],
  ["which routers have a route to 10.1.2.3", "routes"],
  ["free dot1q tags", "getVlans"],
  ["packet drops on a port", "searchMetrics"],
  ["why did the link flap last night", "searchCloudEvents"],
  ["audit history", "searchCloudEvents"],
  ["monthly charges for a 10G port", "searchPrices"],
  ["round trip delay to Singapore", "getMetroByCode"],
  ["validate an ExpressRoute pairing key", "validateConnections"],
  ["is there a Fabric outage", "getStatus"],
  ["previous traceroute results", "searchCloudRouterCommands"],
  ["which connections are members of this network", "getConnectionsByNetworkUuid"],
  ["alarm thresholds", "getStreamAlertRules"],
  ["where do our Splunk sinks deliver", "stream_subscriptions"],
  ["precision time PTP", "time_services"],
  ["virtual firewalls", "devices"],
  ["letters of authorization", "loas"],
  ["tokens that have expired", "service_tokens"],
  ["cities by region", "metros"],
  ["physical ports in a LAG", "ports"],
  ["application links", "app_links"],
  ["backups of a device", "getDeviceBackups"],
])("%j leads to %s", async (topic, expected) => {
  const answer = await about(topic);
  expect(answer.operation ?? answer.resource).toBe(expected);
});

test.each([
  ["create a cloud router", "router_create"],
  ["attaching a route filter", "route_filter_attach"],
  ["change the bandwidth of a connection", "connection_update"],
  ["order a new port", "port_create"],
  ["rename a connection", "connection_update"],
  ["renaming a router", "router_update"],
  ["rename a route filter", "route_filter_update"],
  ["upgrade a connection", "connection_update"],
  ["edit a network", "network_update"],
  ["buy a port", "port_create"],
  ["remove a route filter", "route_filter_detach"],
])("%j offers the change type %s", async (topic, expected) => {
  expect((await about(topic)).change_types.slice(0, 3)).toContain(expected);
});

test.each([
  ["find a free VLAN", "fabric_find_vlan"],
  ["Why can't Azure reach this prefix?", "fabric_explain_route"],
  ["Is any router at its route limit?", "fabric_check_health"],
  ["draw the topology", "fabric_draw_topology"],
  ["estimating costs", "fabric_estimate_cost"],
])("%j offers the tool %s", async (topic, expected) => {
  expect((await about(topic)).whole_job_tools[0]).toBe(expected);
});
