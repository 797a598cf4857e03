import { expect, test } from "vitest";
import { impactSetup, planOf } from "./support.ts";

const CHANGES: Record<string, (setup: any) => any> = {
  "shutting BGP": ({ bgp }) => bgp("prod-aws-pri"),
  "shutting BGP among neighbours": ({ bgp, estate }) =>
    bgp(estate.connections.findLast(({ type }) => type === "IP_VC").name, { ipv4: { enabled: false } }),
  "a cut in bandwidth": ({ resize }) => resize("prod-aws-pri", 500),
  "an upgrade": ({ resize }) => resize("payments-aws-pri", 1000),
  "a new VLAN": ({ update }) => update("payments-aws-pri", { a_vlan_tag: 77 }),
  "a port's LAG": ({ id }) => ({ change_type: "port_update", spec: { uuid: id("da-port-1"), lag_enabled: true } }),
  "a router's package": ({ id }) => ({
    change_type: "router_update",
    spec: { uuid: id("dc-router-1"), package: "BASIC" },
  }),
  "a filter's new rule": ({ id }) => ({
    change_type: "route_filter_rule_create",
    spec: { route_filter_uuid: id("to-cloud"), prefix: "10.99.0.0/16" },
  }),
  "a filter's changed rule": ({ id, simulator }) => ({
    change_type: "route_filter_rule_update",
    spec: { route_filter_uuid: id("to-cloud"), uuid: simulator.ids.routeFilterRule, prefix: "10.99.0.0/16" },
  }),
  "attaching an aggregation": ({ id }) => ({
    change_type: "route_aggregation_attach",
    spec: { route_aggregation_uuid: id("branch-summary"), connection_uuid: id("prod-aws-sec") },
  }),
  "a plan of a new leg": ({ id, simulator }) =>
    planOf({
      change_type: "connection_create",
      spec: {
        type: "EVPL_VC",
        name: "new",
        bandwidth_mbps: 50,
        notification_emails: ["noc@example.com"],
        a_side: { port_uuid: id("dc-port-1"), link_protocol: { type: "dot1q", vlan_tag: 301 } },
        z_side: { service_profile_uuid: simulator.ids.profile, metro_code: "DC" },
      },
    }),
};

/** Tells requests apart, whatever the time in a metrics window. */
const keyOf = ({ path, rawBody }) => `${path} ${rawBody.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "")}`;
const isRead = ({ operation, dryRun }) => operation !== "token" && !dryRun;

// What only a price or a headline needs is no part of the network.
const NOT_THE_NETWORK = /^(searchPrices|getServiceProfileByUuid|getMetro)/;

test.each(Object.keys(CHANGES))(
  "with any one read failing, %s is never called safe",
  async (name) => {
    const setup = await impactSetup({ healthy: true, connections: 30 });
    const { simulator, propose, attempt } = setup;
    const change = CHANGES[name](setup);
    expect((await propose(change)).risk).toMatch(/^(none|caution)$/);
    const reads = new Set(
      simulator.requests.filter((each) => isRead(each) && !NOT_THE_NETWORK.test(each.operation)).map(keyOf),
    );
    let unknown = 0;
    for (const read of reads) {
      simulator.clearFaults();
      let struck = false;
      // A 403 is not retried, so this is quick.
      simulator.inject({
        match: (each) => isRead(each) && keyOf(each) === read,
        times: 100,
        status: 403,
        beforeReply: () => (struck = true),
      });
      const result = await attempt("fabric_propose_change", change);
      if (result.isError || (!struck && /Packages/.test(read))) continue;
      expect([read, result.risk]).toEqual([read, "unknown"]);
      expect(result.impact.map(({ kind }) => kind)).toContain("not_checked");
      unknown++;
    }
    expect(unknown).toBeGreaterThan(0);
  },
  60_000,
);

test("with any one read failing, if_down never says that a service survives", async () => {
  const { simulator, ifDown, attempt } = await impactSetup({ healthy: true, connections: 30 });
  expect((await ifDown("dc-router-1")).counts.services).toEqual({ total: 1, survives: 1 });
  const reads = new Set(
    simulator.requests
      .filter(
        (each) =>
          isRead(each) && !/getAllProjects|searchNetworks|getPorts|searchCloudRouters$|getMetro/.test(each.operation),
      )
      .map(keyOf),
  );
  expect(reads.size).toBeGreaterThan(15);
  for (const read of reads) {
    simulator.clearFaults();
    simulator.inject({ match: (each) => keyOf(each) === read, times: 100, status: 403 });
    simulator.requests.length = 0;
    const result = await attempt("fabric_check_resilience", { if_down: "dc-router-1" });
    // Packages are reference data, which a server may still hold.
    if (!result.isError && simulator.requests.some(({ status }) => status === 403))
      expect([read, result.risk, result.counts.services.survives]).toEqual([read, "unknown", undefined]);
  }
}, 60_000);

/** Holds every request until no more arrive, then lets them all go, and counts how often that took. */
async function roundTripsOf(simulator, call: Promise<unknown>, hold: any): Promise<number> {
  let [trips, isDone] = [0, false];
  const finished = call.finally(() => (isDone = true));
  for (let [seen, released] = [-1, 0]; !isDone; ) {
    await new Promise((resolve) => setTimeout(resolve, 60));
    const arrived = simulator.requests.length;
    if (arrived === seen && arrived > released) {
      [released, trips] = [arrived, trips + 1];
      hold.release();
    }
    seen = arrived;
  }
  await finished;
  return trips;
}

test.each(Object.keys(CHANGES))(
  "%s takes at most four round trips, and reads no more on a larger estate",
  async (name) => {
    const setup = await impactSetup({ healthy: true, connections: 600 }, { env: { EQUINIX_MCP_CONCURRENCY: "256" } });
    const { simulator, propose, call } = setup;
    await call("fabric_search", { resource: "metros" });
    simulator.requests.length = 0;
    let open = () => {};
    const next = () => new Promise<void>((resolve) => (open = resolve));
    const fault = { times: Infinity, gate: next() };
    simulator.inject(fault);
    const release = () => {
      const opening = open;
      fault.gate = next();
      opening();
    };
    expect(await roundTripsOf(simulator, propose(CHANGES[name](setup)), { release })).toBeLessThanOrEqual(4);
    expect(simulator.requests.length).toBeLessThan(name.includes("neighbours") ? 100 : 45);
  },
  30_000,
);
