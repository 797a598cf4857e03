import { expect, it } from "vitest";
import { refusal, start, where } from "./support.ts";

const rename = (value: string) => [{ op: "replace", path: "/name", value }];

it("names events and their subjects as Equinix's catalogue does", async () => {
  const { sim, ids, call, order, search } = await start({ healthy: true });
  const before = sim.estate.cloudEvents.length;
  const protocol = `connections/${ids.routerConnection}/routingProtocols/${ids.bgpProtocol}`;
  await call("POST", "connections", order());
  await call("PATCH", protocol, [{ op: "replace", path: "/bgpIpv4/enabled", value: false }]);
  await call("POST", `routers/${ids.router}/actions`, { type: "ROUTE_TABLE_ENTRY_UPDATE" });
  await call("PATCH", `serviceTokens/${ids.aSideToken}`, rename("renamed"));

  expect(sim.estate.cloudEvents.slice(before).map(({ type }) => String(type).replace("equinix.fabric.", ""))).toEqual([
    "connection.state.provisioning",
    "connection.state.provisioned",
    "connection_routing_protocol.state.reprovisioning",
    "connection_bgpipv4_session.status.idle",
    "connection_routing_protocol.state.provisioned",
    "router_action.state.pending",
    "router_action.state.succeeded",
    "service_token.attribute.changed",
  ]);
  const ofToken = await search("cloudevents", where("/subject", "=", `/fabric/v4/tokens/${ids.aSideToken}`));
  expect(ofToken.body.data).toHaveLength(1);
});

it("shows a network's unfinished change only in its history, and refuses the next", async () => {
  const { sim, ids, call, get } = await start({ settleMs: 600_000 });
  const network = `networks/${ids.networks.IPWAN}`;
  const { change } = (await call("PATCH", network, rename("first"))).body;
  expect(change.status).toBeUndefined();
  expect(await get(`${network}/changes/${change.uuid}`)).toMatchObject({ status: "REQUESTED", data: rename("first") });
  expect(refusal(await call("PATCH", network, rename("second")))).toContain("EQ-3040055");
  sim.advance(600_000);
  expect((await call("PATCH", network, rename("second"))).status).toBe(200);
});
