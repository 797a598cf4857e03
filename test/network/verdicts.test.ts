import { describe, expect, test } from "vitest";
import { impactSetup, linesOf, messageOf, planOf } from "./support.ts";

const HEALTHY = { healthy: true };
const HOUR = 3_600_000;
const IPV4_OFF = { ipv4: { enabled: false } };

describe("shutting BGP", () => {
  test("on one leg of a healthy pair leaves one leg, and says what the verdict rests on", async () => {
    const { propose, bgp } = await impactSetup(HEALTHY);
    const proposal = await propose(bgp("prod-aws-pri"));
    expect([proposal.risk, linesOf(proposal)]).toEqual(["caution", ["caution redundancy_lost prod-aws-pri"]]);
    expect(proposal.notes.join()).toMatch(/snapshots, up to 2h old.*cannot see the peers' own tables/);
  });

  test("on both legs in one plan is an outage at the second step", async () => {
    const { propose, bgp } = await impactSetup(HEALTHY);
    const proposal = await propose(planOf(bgp("prod-aws-pri"), bgp("prod-aws-sec")));
    expect(proposal.risk).toBe("outage");
    expect(linesOf(proposal)).toEqual([
      "s2 outage service_down prod-aws-pri",
      "s2 outage prefixes_lost prod-aws-pri",
      "s1 caution redundancy_lost prod-aws-pri",
    ]);
    expect(proposal.impact[0].message).toMatch(/^OUTAGE: .*"prod-aws-sec" stops.*"prod-aws-pri": BGP disabled/);
    expect(JSON.stringify(proposal)).not.toContain("is up");
  });

  test("in IPv4 on both legs loses the IPv4 routes, although IPv6 keeps the service up", async () => {
    const { propose, change, bgp } = await impactSetup(HEALTHY);
    await change(bgp("prod-aws-pri", IPV4_OFF));
    const proposal = await propose(bgp("prod-aws-sec", IPV4_OFF));
    expect(linesOf(proposal)).toEqual(["outage prefixes_lost prod-aws-pri"]);
    expect(messageOf(proposal, "prefixes_lost")).toMatch(/Your routers lose 4 of 5 routes/);
  });

  test("on a primary whose secondary advertises none of its prefixes is an outage, in both directions", async () => {
    const { propose, bgp } = await impactSetup();
    const proposal = await propose(bgp("prod-aws-pri"));
    expect(linesOf(proposal)).toEqual(["outage prefixes_lost prod-aws-pri", "outage prefixes_lost head-office-wan"]);
    expect(proposal.impact[0].message).toMatch(
      /^OUTAGE: "AWS[^"]*" loses all 3 routes to 10\.10\.0\.0\/16, 10\.30\.0\.0\/16, 2001:db8:10::\/48.*"prod-aws-sec" does not carry them/,
    );
  });

  test("after enabling its partner is unknown, because nobody has seen the partner come up", async () => {
    const { propose, change, bgp } = await impactSetup(HEALTHY);
    await change(bgp("prod-aws-sec"));
    const on = { ipv4: { enabled: true }, ipv6: { enabled: true } };
    const proposal = await propose(planOf(bgp("prod-aws-sec", on), bgp("prod-aws-pri")));
    expect(proposal.risk).toBe("unknown");
    expect(linesOf(proposal)[0]).toBe("s2 unknown service_down prod-aws-pri");
    expect(linesOf(proposal).filter((line) => line.startsWith("s1"))).toEqual([]);
  });
});

describe("an interruption", () => {
  test("of one leg after the other is no outage, since each comes back", async () => {
    const { propose, bgp } = await impactSetup(HEALTHY);
    const bfd = { bfd_enabled: true, bfd_interval_ms: 300 };
    const proposal = await propose(planOf(bgp("prod-aws-pri", bfd), bgp("prod-aws-sec", bfd)));
    expect(linesOf(proposal)).toEqual(["s1", "s2"].map((step) => `${step} caution redundancy_lost prod-aws-pri`));
    expect(proposal.impact[0].message).toContain("This lasts until");
  });

  test("of a lone leg is an outage while it lasts", async () => {
    const { propose, bgp, estate, id } = await impactSetup();
    const { spec } = bgp("head-office-wan", { type: "RESET_BGPIPV4" });
    estate.update("connections", id("head-office-wan"), { change: undefined });
    const proposal = await propose({ change_type: "routing_protocol_action", spec });
    expect(linesOf(proposal)).toContain("outage prefixes_lost head-office-wan");
    expect(proposal.impact[0].message).toMatch(/This lasts until the IPv4 BGP session/);
    const soft = await propose({ change_type: "routing_protocol_action", spec: { ...spec, type: "CLEAR_BGPIPV4" } });
    expect(soft.risk).toBe("none");
  });

  test("of a layer-2 leg says that Fabric cannot see the failover", async () => {
    const { propose, update } = await impactSetup(HEALTHY);
    const proposal = await propose(update("payments-aws-pri", { a_vlan_tag: 77 }));
    expect(linesOf(proposal)).toEqual(["caution redundancy_lost payments-aws-pri"]);
    expect(proposal.notes.join()).toMatch(/layer-2 .* Fabric cannot see/);
  });

  test("of a port takes down what has no working partner", async () => {
    const { propose, id } = await impactSetup();
    const proposal = await propose({
      change_type: "port_update",
      spec: { uuid: id("ch-port-SEC"), lag_enabled: true },
    });
    expect(linesOf(proposal)).toEqual(["outage service_down office-lan-pri"]);
    expect(proposal.impact[0].message).toContain('"office-lan-sec": link down');
  });
});

describe("filters and limits", () => {
  async function withFilter(prefixes: string[]) {
    const setup = await impactSetup(HEALTHY);
    const { simulator, change, estate, id } = setup;
    for (const leg of ["prod-aws-pri", "prod-aws-sec"])
      estate.setAnnouncements(id(leg), ["10.1.0.0/16", "10.1.5.0/24", "10.2.0.0/16"]);
    estate.refreshRoutes();
    const spec = { type: "BGP_IPv4_PREFIX_FILTER", name: "narrow", project_id: simulator.ids.projects.production };
    await change({ change_type: "route_filter_create", spec });
    const rules = prefixes.map((prefix) => ({ prefix, prefix_match: "exact" }));
    await change({ change_type: "route_filter_rules_create", spec: { route_filter_uuid: id("narrow"), rules } });
    return setup;
  }

  test("a route that a shorter one covers is not lost, and one that only the partner keeps is a caution", async () => {
    const { propose, attach } = await withFilter(["10.1.0.0/16"]);
    const proposal = await propose(attach("narrow", "prod-aws-pri", "INBOUND"));
    expect(linesOf(proposal)).toEqual(["caution redundancy_lost prod-aws-pri"]);
    expect(proposal.impact[0].message).toMatch(/Only "prod-aws-sec" still carries 10\.2\.0\.0\/16,/);
    expect(proposal.notes[0]).toMatch(
      /1 kept, 1 dropped \(10\.2\.0\.0\/16\), 1 replaced by a shorter prefix \(10\.1\.5\.0\/24\)/,
    );
  });

  test("a filter that went on the partner after its snapshot still counts", async () => {
    const { propose, change, attach } = await withFilter(["10.1.0.0/16"]);
    await change(attach("narrow", "prod-aws-sec", "INBOUND"));
    const proposal = await propose(attach("narrow", "prod-aws-pri", "INBOUND"));
    expect(messageOf(proposal, "prefixes_lost")).toMatch(
      /^OUTAGE: Your routers lose 1 of 3 routes to 10\.2\.0\.0\/16,/,
    );
  });

  test("a filter that a plan makes is judged with the rules that the plan gives it", async () => {
    const { propose, simulator, id } = await impactSetup();
    const filter = { route_filter_uuid: "@s1.uuid" };
    const proposal = await propose(
      planOf(
        {
          change_type: "route_filter_create",
          spec: { type: "BGP_IPv4_PREFIX_FILTER", name: "new", project_id: simulator.ids.projects.production },
        },
        { change_type: "route_filter_rule_create", spec: { ...filter, prefix: "10.0.0.0/8" } },
        ...["prod-aws-pri", "prod-aws-sec"].map((leg) => ({
          change_type: "route_filter_attach",
          spec: { ...filter, connection_uuid: id(leg), direction: "INBOUND" },
        })),
      ),
    );
    expect([proposal.risk, linesOf(proposal)]).toEqual(["none", []]);
    expect(simulator.requests.filter(({ status }) => status === 404)).toEqual([]);
  });

  test("a plan that starts BGP and then filters it runs to its end, having said that the routes are unseen", async () => {
    const { propose, confirm, simulator, id } = await impactSetup();
    const connection_uuid = simulator.ids.unroutedConnection;
    const protocol = (fields) => ({ change_type: "routing_protocol_create", spec: { connection_uuid, ...fields } });
    const proposal = await propose(
      planOf(
        protocol({ type: "DIRECT", equinix_ipv4: "192.0.2.1/30" }),
        protocol({ type: "BGP", customer_asn: 65_010, ipv4: { peer_ip: "192.0.2.2" } }),
        {
          change_type: "route_filter_attach",
          spec: { connection_uuid, route_filter_uuid: id("to-cloud"), direction: "INBOUND" },
        },
      ),
    );
    expect(proposal.impact).toMatchObject([
      { step: "s3", kind: "not_checked", message: expect.stringContaining("an earlier step starts") },
    ]);
    expect(await confirm(proposal)).toMatchObject({ executed: true });
  });

  test("a package with too few routes is an outage", async () => {
    const { propose, estate, id } = await impactSetup();
    const many = Array.from({ length: 300 }, (_, index) => `10.${100 + (index >> 8)}.${index % 256}.0/24`);
    estate.setAnnouncements(id("head-office-wan"), many);
    estate.refreshRoutes();
    const proposal = await propose({
      change_type: "router_update",
      spec: { uuid: id("dc-router-1"), package: "BASIC" },
    });
    expect(linesOf(proposal)).toEqual(["outage route_cap dc-router-1"]);
    expect(proposal.impact[0].message).toMatch(/306 IPv4 routes, and its package allows 250/);
  });

  test("snapshots that are too old make the risk unknown, until they are refreshed", async () => {
    const { propose, bgp, simulator, estate } = await impactSetup(HEALTHY);
    simulator.advance(70 * HOUR);
    const proposal = await propose(bgp("prod-aws-pri"));
    expect(proposal.risk).toBe("unknown");
    expect(messageOf(proposal, "not_checked")).toMatch(/"dc-router-1" are 3d old.*refresh_routes/);
    estate.refreshRoutes();
    expect((await propose(bgp("prod-aws-pri"))).risk).toBe("caution");
  });
});

describe("sizes", () => {
  test("a cut below the measured traffic names its p95", async () => {
    const { propose, resize } = await impactSetup();
    const proposal = await propose(resize("warehouse-pri", 500));
    expect(linesOf(proposal)[0]).toBe("outage overloaded warehouse-pri");
    expect(proposal.impact[0].message).toMatch(/carries 1,[89]\d\d Mbps at p95, and all above 500 Mbps is dropped/);
  });

  test("a cut of a link with no samples is unknown", async () => {
    const { propose, resize } = await impactSetup();
    const proposal = await propose(resize("payments-aws-sec", 50));
    expect([proposal.risk, messageOf(proposal, "not_checked")]).toEqual([
      "unknown",
      expect.stringContaining("no traffic samples"),
    ]);
  });

  test("an upgrade that fills its port and strands its alerts says both", async () => {
    const { propose, resize } = await impactSetup();
    const proposal = await propose(resize("warehouse-pri", 9000));
    expect(linesOf(proposal)).toEqual(["caution port_full se-port-1", "caution alert_stale warehouse-pri"]);
    expect(messageOf(proposal, "port_full")).toContain("10,000 Mbps of its 10,000 Mbps");
    expect(messageOf(proposal, "alert_stale")).toMatch(/fires at 400 Mbps.* 4% full/);
  });

  test("a plan that upgrades both legs and retunes an alert is told only of the other alert", async () => {
    const { propose, resize, estate, id } = await impactSetup(HEALTHY);
    const [retune] = estate.streams.flatMap((stream) =>
      estate
        .under("alertRules", stream.uuid)
        .filter((rule) => JSON.stringify(rule.resourceSelector).includes(id("prod-aws-pri")))
        .map(({ uuid }) => ({ stream_uuid: stream.uuid, uuid, warning_threshold: 1.6e9, critical_threshold: 1.8e9 })),
    );
    const proposal = await propose(
      planOf(resize("prod-aws-pri", 2000), resize("prod-aws-sec", 2000), {
        change_type: "alert_rule_update",
        spec: retune,
      }),
    );
    expect(linesOf(proposal)).toEqual(["s2 caution alert_stale prod-aws-pri"]);
    expect(JSON.stringify(proposal)).not.toContain("uneven");
  });
});

describe("a pair that is ordered", () => {
  const leg = (simulator, name: string, port_uuid: string, vlan_tag: number, redundancy: any) => ({
    change_type: "connection_create",
    spec: {
      type: "EVPL_VC",
      name,
      bandwidth_mbps: 50,
      notification_emails: ["noc@example.com"],
      a_side: { port_uuid, link_protocol: { type: "dot1q", vlan_tag } },
      z_side: { service_profile_uuid: simulator.ids.profile, metro_code: "DC" },
      redundancy,
    },
  });

  test.each([
    ["ch-port-SEC", 'port "ch-port-SEC"'],
    ["ch-port-PRI", 'switch "ch1-edge-1"'],
    ["dc-port-1", undefined],
  ])("on ch-port-SEC and %s shares %s", async (second, shared) => {
    const { propose, simulator, id } = await impactSetup();
    const proposal = await propose(
      planOf(
        leg(simulator, "one", id("ch-port-SEC"), 301, { priority: "PRIMARY" }),
        leg(simulator, "two", id(second), 302, { priority: "SECONDARY", primary_uuid: "@s1.uuid" }),
      ),
    );
    expect(linesOf(proposal)).toEqual(shared ? ["s2 caution not_diverse one"] : []);
    if (shared) expect(proposal.impact[0].message).toContain(`"one" and "two" share ${shared}`);
  });

  test("one leg at a time, or moved onto its partner's port, is judged alike", async () => {
    const { propose, change, simulator, id, update } = await impactSetup(HEALTHY);
    await change(leg(simulator, "one", id("dc-port-1"), 301, { priority: "PRIMARY" }));
    const second = leg(simulator, "two", id("dc-port-1"), 302, { priority: "SECONDARY", primary_uuid: id("one") });
    expect(linesOf(await propose(second))).toEqual(["caution not_diverse one"]);
    await change(update("payments-aws-sec", { a_vlan_tag: 77 }));
    const moved = await propose(update("payments-aws-sec", { a_port_uuid: id("da-port-1") }));
    expect(linesOf(moved)).toContain("caution not_diverse payments-aws-pri");
  });
});

describe("if_down", () => {
  const kinds = ({ findings }) => Object.fromEntries(findings.map(({ name, kind }) => [name, kind]));

  test("a router whose partner has none of its prefixes does not survive", async () => {
    const result = await (await impactSetup()).ifDown("dc-router-1");
    expect(kinds(result)).toEqual({ "prod-aws-pri": "down", "head-office-wan": "down" });
    const { impact } = result.findings.find(({ name }) => name === "prod-aws-pri");
    expect(impact[0].message).toMatch(/loses all 3 routes to 10\.10\.0\.0\/16/);
    expect(result.risk).toBe("outage");
  });

  test("a pair that capacity calls overloaded does not survive", async () => {
    const { ifDown, call, estate, id } = await impactSetup(HEALTHY);
    expect((await ifDown("prod-aws-sec")).counts.services).toEqual({ total: 1, survives: 1 });
    for (const leg of ["prod-aws-pri", "prod-aws-sec"]) estate.setTraffic("connections", id(leg), { load: 0.75 });
    const capacity = await call("fabric_check_capacity", { resource: "prod-aws-pri" });
    expect(capacity.finding_counts.pair_overloaded).toBe(1);
    const result = await ifDown("prod-aws-sec");
    expect([kinds(result), linesOf(result.findings[0])[0]]).toEqual([
      { "prod-aws-sec": "degraded" },
      "outage overloaded prod-aws-pri",
    ]);
  });

  test("what survives is counted, and not listed", async () => {
    const result = await (await impactSetup({ ...HEALTHY, connections: 120 })).ifDown("DC");
    expect(result.counts.services.survives).toBeGreaterThan(5);
    expect([result.risk, result.findings]).toEqual(["caution", []]);
  });

  test("takes an IBX", async () => {
    const { ifDown, estate, id } = await impactSetup();
    const { ibx } = estate.get("ports", id("ch-port-SEC")).location as any;
    const result = await ifDown(ibx.toLowerCase());
    expect(result.if_down).toMatchObject({ kind: "ibx", id: ibx });
    expect(kinds(result)["office-lan-pri"]).toBe("down");
  });
});

test("the resilience check finds the partner that lacks its primary's routes", async () => {
  const { call, simulator } = await impactSetup();
  const [{ name, prefixes }] = simulator.planted.filter(
    ({ kind, prefixes }) => kind === "partner_lacks_routes" && prefixes,
  ) as any;
  const { findings } = await call("fabric_check_resilience", { resource: name });
  const finding = findings.find(({ kind }) => kind === "partner_lacks_routes");
  for (const prefix of prefixes) expect(finding.impact[0].message).toContain(prefix);
});
