import { describe, expect, test } from "vitest";
import { impactSetup, linesOf, messageOf, planOf } from "./support.ts";

const HEALTHY = { healthy: true };

test("a plan that moves both layer-2 legs may take the service down, as Fabric cannot see the first come back", async () => {
  const { propose, update } = await impactSetup(HEALTHY);
  const proposal = await propose(
    planOf(update("payments-aws-pri", { a_vlan_tag: 3001 }), update("payments-aws-sec", { a_vlan_tag: 3002 })),
  );
  expect(linesOf(proposal)[0]).toBe("s2 unknown service_down payments-aws-pri");
  expect(proposal.impact[0].message).toContain("Fabric cannot see your equipment");
});

test("a plan that interrupts one lone leg twice is an outage at each step", async () => {
  const { propose, update, id } = await impactSetup();
  const lag = { change_type: "port_update", spec: { uuid: id("ch-port-SEC"), lag_enabled: true } };
  const proposal = await propose(planOf(update("office-lan-pri", { a_vlan_tag: 3001 }), lag));
  expect(linesOf(proposal)).toEqual(["s1", "s2"].map((step) => `${step} outage service_down office-lan-pri`));
});

describe("traffic that does not fit the other leg", () => {
  async function busyPair() {
    const broker = await impactSetup(HEALTHY);
    for (const name of ["prod-aws-pri", "prod-aws-sec"])
      broker.estate.setTraffic("connections", broker.id(name), { load: 0.9 });
    return broker;
  }

  test("is an outage while a leg is interrupted", async () => {
    const { propose, bgp } = await busyPair();
    const proposal = await propose(bgp("prod-aws-pri", { customer_asn: 65099 }));
    expect(messageOf(proposal, "overloaded")).toMatch(/^OUTAGE: .* some is dropped\. This lasts until/);
  });

  test("is told when a filter takes a leg's routes", async () => {
    const { propose, attach } = await busyPair();
    const proposal = await propose(attach("to-cloud", "prod-aws-pri", "INBOUND"));
    expect(messageOf(proposal, "overloaded")).toMatch(/^UNKNOWN: .* moves to "prod-aws-sec", whose 1,000 Mbps/);
  });
});

test("what the project list hides is not taken to be absent", async () => {
  const env = { EQUINIX_MCP_PROJECTS: "6d523710-c3fc-4f5c-a5cd-f02539f63902" };
  const { propose, ifDown, bgp, estate, id } = await impactSetup(HEALTHY, { env });
  const change = { change_type: "port_update", spec: { uuid: id("da-port-1"), lag_enabled: true } };
  expect((await propose(change)).risk).toBe("caution");
  for (const name of ["da-port-1", "ny-router-1"]) expect((await ifDown(name)).risk).toBe("caution");
  for (const name of ["payments-aws-pri", "prod-aws-sec"])
    estate.update("connections", id(name), { project: { projectId: "77000000001001" } });
  for (const name of ["da-port-1", "ny-router-1"]) expect((await ifDown(name)).risk).toBe("unknown");
  expect(messageOf(await propose(bgp("prod-aws-pri")), "service_down")).toContain("no partner in the projects that");
  expect(linesOf(await propose(change))).toEqual(["unknown not_checked da-port-1"]);
});

test("less bandwidth for an application link, or another scope for a subscription, is unknown", async () => {
  const { propose, estate } = await impactSetup();
  const riskOf = async (change_type: string, { uuid }: any, path: string, value: unknown) =>
    (await propose({ change_type, spec: { uuid, body: [{ op: "replace", path, value }] } })).risk;
  const [[link], [subscription]] = [estate.appLinks, estate.appSubscriptions];
  expect(await riskOf("app_link_update", link, "/bandwidth", link.bandwidth / 2)).toBe("unknown");
  expect(await riskOf("app_link_update", link, "/bandwidth", link.bandwidth * 2)).toBe("none");
  expect(await riskOf("app_subscription_update", subscription, "/target/geoScope", "EUROPE")).toBe("unknown");
});

describe("the recheck stops a change", () => {
  test("whose service may now go down, although another doubt was accepted", async () => {
    const { propose, confirm, bgp, estate, id, simulator } = await impactSetup(HEALTHY);
    simulator.inject({ operation: "searchCloudRouterRoutes", status: 403, times: 100 });
    const proposal = await propose(bgp("prod-aws-pri"));
    expect([proposal.risk, messageOf(proposal, "service_down")]).toEqual(["unknown", undefined]);
    estate.update("connections", id("prod-aws-sec"), { operation: { providerStatus: "FAILED" } });
    const outcome = await confirm(proposal);
    expect(outcome).toMatchObject({ error: "before_moved", new_impact: [{ kind: "service_down" }] });
    expect(simulator.writes()).toEqual([]);
  });

  test("that now loses more prefixes than were shown", async () => {
    const { propose, confirm, change, bgp, estate, simulator } = await impactSetup(HEALTHY);
    await change(bgp("prod-aws-sec", { ipv6: { enabled: false } }));
    estate.refreshRoutes();
    const proposal = await propose(bgp("prod-aws-pri"));
    expect(proposal.impact[0]).toMatchObject({ kind: "prefixes_lost", risk: "outage", prefixes: 1 });
    const [filter] = estate.routeFilters;
    const connection_uuid = bgp("prod-aws-sec").spec.connection_uuid;
    await change({
      change_type: "route_filter_attach",
      spec: { route_filter_uuid: filter.uuid, connection_uuid, direction: "INBOUND" },
    });
    estate.refreshRoutes();
    expect(await confirm(proposal)).toMatchObject({ error: "before_moved", executed: false, risk: "outage" });
    expect(simulator.writes()).toHaveLength(2);
  });
});
