import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { exporter } from "../export/support.ts";
import { brokerOptions, withBroker } from "../support/broker.ts";
import { connect } from "../support/harness.ts";
import { during } from "./limits.ts";
import { ALWAYS, findingOf, insightSetup } from "./support.ts";

const HOUR = 3_600_000;
const ASK = ["fabric_check_resilience", { maintenance: true }] as const;
const second = (time) => new Date(time).toISOString().replace(/\.\d+/, "");

/** A healthy estate, and Equinix's ways of telling of work, with times in hours from now. */
async function quietEstate(options: any = { connections: 6, healthy: true }) {
  const setup = await insightSetup(options);
  const { simulator, row } = setup;
  const start = simulator.now();
  const at = (hours) => (hours === undefined ? undefined : second(start + hours * HOUR));
  let told = 0;
  const toldAt = () => new Date(start - HOUR + ++told * 1000).toISOString();
  const event = (type, subject, resource) =>
    simulator.estate.add("cloudEvents", {
      id: `event-${told}`,
      time: toldAt(),
      type: `equinix.${type}`,
      subject,
      equinixproject: simulator.ids.projects.production,
      data: { resource },
    });
  return {
    ...setup,
    at,
    announce: (name, state, from, until, { kind = "maintenance", id = name } = {}) =>
      event(`network.${kind}.state.${state}`, `/network/v1/${id}`, {
        uuid: id,
        servicerId: `ref-${id}`,
        startDateTime: at(from),
        endDateTime: at(until),
        assets: [{ uuid: row(name).uuid }],
      }),
    onPort: (name, state, resource) =>
      event(`fabric.port_maintenance.state.${state}`, `/fabric/v4/ports/${row(name).uuid}/maintenances/1`, resource),
    notify: (ibxs, from, until, fields = {}) =>
      simulator.estate.add("notifications", {
        id: `notice-${told}`,
        notificationNumber: `5-${told}`,
        createdDateTime: toldAt(),
        type: "NETWORK_MAINTENANCE",
        productTypes: ["FABRIC"],
        status: "SCHEDULED",
        ibxs,
        additionalInfo: [
          { key: "START_DATETIME", value: at(from) },
          { key: "END_DATETIME", value: at(until) },
        ],
        ...fields,
      }),
    ibxOf: (name) => row(name).location.ibx,
    takeDown: (list, name, hours = 0) =>
      simulator.estate.update(list, row(name).uuid, {
        operation: { operationalStatus: "DOWN", opStatusChangedAt: at(hours) },
      }),
    ask: () => setup.call(ASK[0], { ...ASK[1], fresh: true }),
    health: () => setup.call("fabric_check_health", { fresh: true }),
  };
}

describe("When is Equinix's maintenance, and what does it hit?", () => {
  test("one call gives the dates, the links, and the hours in which both legs are down", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    const truth = (kind) => [...simulator.planted, ...simulator.decoys].find((each) => each.kind === kind);
    const answer = await call(...ASK);
    expect(answer.partial).toBeUndefined();
    expect(countTokens(JSON.stringify(answer))).toBeLessThan(4000);

    const { name, from, until } = truth("overlapping_maintenance");
    expect(answer.findings.filter((finding) => finding.name === name)).toMatchObject([
      {
        severity: "critical",
        kind: "down",
        from: second(from),
        until: second(until),
        also_lost: [{ name: "payments-aws-sec" }],
      },
    ]);
    const windowOf = (reference) => answer.maintenance.filter((window) => window.reference === reference);
    for (const reference of truth("maintenance_in_turn").references)
      expect(windowOf(reference)[0].services).toEqual({ survives: [name] });
    expect(truth("no_maintenance_due").references.flatMap(windowOf)).toEqual([]);
    // Told of by an event, a notice and the port's own field.
    expect(windowOf("CHG0101")).toMatchObject([{ hits: [name], summary: expect.any(String) }]);
    const noticed = truth("noticed_maintenance");
    expect(windowOf(noticed.reference)).toMatchObject([
      { from: second(noticed.from), until: second(noticed.until), ports: [noticed.name] },
    ]);
  });

  test("the general review and the health check tell of it, health for two requests", async () => {
    const { call, simulator } = await insightSetup();
    const { result, operations } = await during(simulator, () => call("fabric_check_health"));
    expect(result.maintenance[0]).toMatchObject({ reference: "CHG0101", hits: ["payments-aws-pri"] });
    const searches = simulator.requests.filter(({ rawBody }) => rawBody?.includes("port_maintenance"));
    expect([searches.length, operations.filter((each) => each === "getNotifications").length]).toEqual([1, 1]);
    expect(findingOf(await call("fabric_check_resilience"), "maintenance", "da-port-2")).toMatchObject({
      severity: "critical",
      reference: "CHG0102",
      takes_down: ["payments-aws-pri"],
    });
  });

  test("a question about one leg counts the work on its partner", async () => {
    const { call } = await insightSetup();
    const answer = await call(ASK[0], { ...ASK[1], resource: "da-port-1" });
    expect(answer.findings).toMatchObject([{ kind: "down", references: ["CHG0101", "CHG0102"] }]);
    expect(JSON.stringify(answer)).not.toContain("fr-port-1");
  });

  test("the latest word holds, whether work is moved, deferred or cancelled", async () => {
    const { announce, onPort, ask, at } = await quietEstate();
    announce("payments-aws-pri", "confirmed", 10, 14);
    onPort("dc-port-1", "scheduled", { startDateTime: at(12), duration: "PT2H30M" });
    expect((await ask()).findings).toMatchObject([{ kind: "down", from: at(12), until: at(14) }]);
    onPort("dc-port-1", "deferred", { startDateTime: at(12), deferredDateTime: at(50), duration: "PT2H30M" });
    expect(await ask()).toMatchObject({ findings: [], maintenance: [{}, { from: at(50), until: at(52.5) }] });
    announce("payments-aws-pri", "rescheduled", 52, 56);
    expect((await ask()).findings).toMatchObject([{ kind: "down", from: at(52), until: at(52.5) }]);
    announce("payments-aws-pri", "cancelled");
    expect(await ask()).toMatchObject({ findings: [], counts: { windows: { total: 1 } } });
  });

  test("a notice that names only an IBX is never a certain outage, nor passed over", async () => {
    const { notify, ibxOf, ask, at } = await quietEstate();
    notify([ibxOf("da-port-1")], 10, 14);
    expect(await ask()).toMatchObject({
      findings: [],
      maintenance: [{ may_hit: ["payments-aws-pri"], services: { survives: ["payments-aws-pri"] } }],
    });
    notify([ibxOf("dc-port-1")], 13, 15);
    expect((await ask()).findings).toMatchObject([{ kind: "unknown", at_worst: "down", from: at(13), until: at(14) }]);
  });

  test("work with no dates may overlap any other", async () => {
    const { announce, simulator, row, ask } = await quietEstate();
    simulator.estate.update("ports", row("dc-port-1").uuid, { operation: { maintenanceStatus: "SCHEDULED" } });
    expect(await ask()).toMatchObject({ findings: [], maintenance: [{ from: "unknown", ports: ["dc-port-1"] }] });
    announce("payments-aws-pri", "confirmed", 10, 14);
    const { counts, findings } = await ask();
    expect(counts.services).toEqual({ total: 1, unknown: 1 });
    expect(findings[0]).toMatchObject({ kind: "unknown", at_worst: "down" });
  });

  test("a partner that is up but too small does not count as surviving", async () => {
    const { announce, simulator, row, ask } = await quietEstate();
    for (const leg of ["pri", "sec"])
      simulator.estate.setTraffic("connections", row(`payments-aws-${leg}`).uuid, { load: 0.8 });
    announce("payments-aws-pri", "confirmed", 10, 14);
    expect((await ask()).findings).toMatchObject([{ kind: "degraded", impact: [{ kind: "overloaded" }] }]);
  });

  test("notices are read past their first page, and not past 89 days", async () => {
    const { notify, ibxOf, simulator, ask, at } = await quietEstate();
    notify([ibxOf("da-port-1")], 10, 14, { createdDateTime: at(-500) });
    for (let index = 0; index < 450; index++)
      notify(["XX1"], 1, 2, { status: "COMPLETED", createdDateTime: at(index < 150 ? -2 : -3000) });
    const { result, operations } = await during(simulator, ask);
    expect(result.maintenance).toHaveLength(1);
    expect(operations.filter((each) => each === "getNotifications")).toHaveLength(2);
  });
});

describe("a link that is down", () => {
  test("for maintenance says until when, and one that was down before it does not", async () => {
    const { announce, takeDown, health, at } = await quietEstate();
    for (const name of ["payments-aws-pri", "office-lan-pri"]) announce(name, "in_progress", -1, 3);
    takeDown("connections", "payments-aws-pri", -0.5);
    takeDown("connections", "office-lan-pri", -30);
    const answer = await health();
    const explained = findingOf(answer, "link_down", "payments-aws-pri");
    expect(explained.maintenance).toMatchObject({ until: at(3) });
    expect(explained.next_step).toContain(`until ${at(3)}`);
    expect(explained.next_step).not.toContain("case");
    expect(findingOf(answer, "link_down", "office-lan-pri").next_step).toContain("open a case");
  });

  test("for work that has overrun, or that is still to come, is not told to wait", async () => {
    const { announce, takeDown, health } = await quietEstate();
    announce("payments-aws-pri", "in_progress", -5, -1);
    announce("office-lan-pri", "confirmed", 5, 9);
    for (const name of ["payments-aws-pri", "office-lan-pri"]) takeDown("connections", name, -2);
    const answer = await health();
    expect(findingOf(answer, "link_down", "payments-aws-pri").next_step).toContain("was due to end");
    expect(findingOf(answer, "link_down", "office-lan-pri")).not.toHaveProperty("maintenance");
  });

  test("in an incident is not offered a BGP restart", async () => {
    const { announce, simulator, row, health, at } = await quietEstate();
    const { uuid } = simulator.estate
      .under("routingProtocols", row("prod-aws-pri").uuid)
      .find(({ type }) => type === "BGP");
    simulator.estate.update("routingProtocols", uuid, { bgpIpv4: { operation: { operationalStatus: "DOWN" } } });
    expect(findingOf(await health(), "bgp_down")).toHaveProperty("propose");
    announce("dc-router-1", "in_progress", -1, undefined, { kind: "repair" });
    const finding = findingOf(await health(), "bgp_down");
    expect([finding.incident, finding.propose]).toEqual([
      expect.objectContaining({ from: at(-1), until: "unknown" }),
      undefined,
    ]);
  });

  test("in an IBX with an incident is told that this may be the cause", async () => {
    const { notify, ibxOf, takeDown, health } = await quietEstate();
    notify([ibxOf("da-port-1")], -1, undefined, { type: "NETWORK_INCIDENT", status: "NEW" });
    takeDown("ports", "da-port-1");
    expect(findingOf(await health(), "port_down").next_step).toMatch(/may be the cause.*optic/);
  });
});

test.each([403, 401])("notices that answer %i are could_not_read, and the rest is answered", async (status) => {
  const { announce, simulator, ask, health, call } = await quietEstate();
  simulator.inject({ operation: "getNotifications", status, times: ALWAYS });
  const unread = { partial: true, could_not_read: [{ error: "forbidden_by_account" }] };
  expect(await ask()).toMatchObject({ ...unread, maintenance: "unknown" });
  announce("payments-aws-pri", "confirmed", 10, 14);
  const maintenance = [{ hits: ["payments-aws-pri"] }];
  expect(await ask()).toMatchObject({ ...unread, maintenance });
  // Asking again would not help, and maintenance is not what these ask about.
  const [checked, reviewed] = [await health(), await call("fabric_check_resilience")];
  expect(checked).toMatchObject({ could_not_read: unread.could_not_read, maintenance });
  expect(reviewed).toMatchObject({ could_not_read: unread.could_not_read });
  expect([checked.partial, reviewed.partial]).toEqual([undefined, undefined]);
});

test("notices that fail for now make every answer partial", async () => {
  const { simulator, health, call } = await quietEstate();
  simulator.inject({ operation: "getNotifications", status: 200, body: { unexpected: true }, times: ALWAYS });
  for (const answer of [await health(), await call("fabric_check_resilience")])
    expect(answer).toMatchObject({ partial: true, could_not_read: [{ error: "fabric_unavailable" }] });
});

test("many notices for whole IBXs take few reads, and every window and finding is on some short page", async () => {
  const { notify, simulator, parts } = await quietEstate({ connections: 300 });
  const ibxs = [...new Set(simulator.estate.ports.map(({ location }) => location.ibx))];
  for (let day = 30; day < 60; day++) notify([ibxs[day % ibxs.length]], 24 * day, 24 * day + 4);
  const { result: pages, operations } = await during(simulator, () => parts(...ASK));
  const [{ counts, finding_counts, notes }] = pages;

  // Four reads for each of 20 pairs, and for the pair that Equinix names.
  expect(operations.filter((name) => name === "searchMetrics")).toHaveLength(84);
  expect(counts.services.survives).toBeLessThanOrEqual(20);
  expect(counts.services.room_not_checked).toBeGreaterThan(50);
  expect(notes.join()).toContain("if_down");
  for (const page of pages) expect(countTokens(JSON.stringify(page))).toBeLessThan(4000);
  const windows = pages.flatMap(({ maintenance = [] }) => maintenance).filter((row) => typeof row !== "string");
  expect(new Set(windows.map(({ reference }) => reference)).size).toBe(counts.windows.total);
  expect(windows).toHaveLength(counts.windows.total);
  expect(pages.flatMap(({ findings = [] }) => findings)).toHaveLength(finding_counts.total);
  expect((await during(simulator, () => parts(...ASK))).operations).toEqual([]);
});

test("with no finding, later windows are still paged, and an export has them all", async () => {
  const { announce, parts, simulator } = await quietEstate();
  for (let day = 1; day <= 12; day++)
    announce("payments-aws-pri", "confirmed", 24 * day, 24 * day + 4, { id: `w${day}` });
  const [first, second, ...more] = await parts(...ASK);
  expect([first.maintenance.at(-1), second.maintenance.length, more]).toEqual(["and 4 more", 4, []]);
  expect([second.partial, second.findings]).toEqual([undefined, undefined]);
  const file = await (await exporter(simulator)).exported({ tool: ASK[0], arguments: ASK[1] }, "json");
  expect(JSON.parse(file.text).maintenance).toHaveLength(12);
});

test("an export is whole without the notices that the account may not read", async () => {
  const { simulator } = await quietEstate();
  simulator.inject({ operation: "getNotifications", status: 403, times: ALWAYS });
  const { result } = await (await exporter(simulator)).exported({ tool: "fabric_check_health" }, "json");
  expect([result.partial, result.could_not_read.length]).toEqual([undefined, 1]);
});

describe("a drain", () => {
  test("is proposed before work on a router, and says when the partner's work starts", async () => {
    const { announce, ask, at, simulator, row } = await quietEstate();
    announce("dc-router-1", "confirmed", 10, 14);
    announce("prod-aws-sec", "confirmed", 14, 18);
    const finding = findingOf(await ask(), "drain_first", "dc-router-1");
    expect(finding).toMatchObject({
      from: at(10),
      moves: ["prod-aws-pri"],
      next_step: expect.stringContaining(`before ${at(14)}`),
      propose: { change_type: "traffic_drain", spec: { resource: row("dc-router-1").uuid } },
    });
    const { propose, call } = withBroker(await connect(simulator, brokerOptions()));
    expect((await propose(finding.propose)).summary).toMatch(/^Drain 1 of/);
    const reviewed = findingOf(await call("fabric_check_resilience"), "maintenance", "prod-aws-sec");
    expect(reviewed.propose.spec).toEqual({ resource: row("prod-aws-sec").uuid });
  });

  test("is not proposed for a layer-2 link, work under way, or legs that are hit together", async () => {
    const { announce, ask } = await quietEstate();
    announce("payments-aws-pri", "confirmed", 10, 14);
    announce("prod-aws-pri", "in_progress", -1, 1, { id: "now" });
    for (const name of ["prod-aws-pri", "prod-aws-sec"]) announce(name, "confirmed", 20, 24);
    const { findings } = await ask();
    expect(findings).toMatchObject([{ kind: "down", name: "prod-aws-pri" }]);
    expect(findings[0].propose).toBeUndefined();
  });
});

test("under a project list, a notice is shown only for a place that the list has, and without its text", async () => {
  const { simulator, row } = await insightSetup();
  const notice = (notificationNumber, ibxs) =>
    simulator.estate.add("notifications", {
      id: notificationNumber,
      notificationNumber,
      type: "NETWORK_MAINTENANCE",
      status: "SCHEDULED",
      createdDateTime: new Date(simulator.now()).toISOString(),
      summary: "Affects da-port-1 and se-port-1",
      ibxs,
    });
  const [inside, outside] = ["se-port-1", "fr-port-1"].map((name) => row(name).location.ibx);
  notice("both", [inside, outside]);
  notice("nowhere", []);
  const { call } = await connect(simulator, { env: { EQUINIX_MCP_PROJECTS: simulator.ids.projects.analytics } });
  for (const answer of [await call(...ASK), await call("fabric_check_health")]) {
    expect(answer.maintenance).toMatchObject([{ reference: "both", ibxs: [inside] }]);
    expect(JSON.stringify(answer)).not.toMatch(/da-port|fr-port|CHG01|5-2001|nowhere/);
  }
});
