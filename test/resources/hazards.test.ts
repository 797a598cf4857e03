import { expect, test } from "vitest";
import { plan, step } from "../broker/plan/plans.ts";
import { brokerSetup } from "../support/broker.ts";
import { workingChange } from "./working-specs.ts";

const bgpOf = ({ estate }, connection: string) =>
  estate.under("routingProtocols", connection).find((row) => row.type === "BGP");
const bgpUpdate = (simulator, connection_uuid: string, fields: any) => ({
  change_type: "routing_protocol_update",
  spec: { connection_uuid, uuid: bgpOf(simulator, connection_uuid).uuid, ...fields },
});
const IPV4_OFF = { ipv4: { enabled: false } };

test("a partner with only IPv6 up is no cover for IPv4", async () => {
  const { simulator, change, propose } = await brokerSetup({}, { healthy: true });
  const second = bgpUpdate(simulator, simulator.ids.secondRouterConnection, IPV4_OFF);
  expect((await propose(second)).risk).toBe("caution");
  await change(bgpUpdate(simulator, simulator.ids.routerConnection, IPV4_OFF));
  expect((await propose(second)).impact[0]).toMatchObject({ kind: "prefixes_lost", risk: "outage" });
});

test("a plan that takes down both legs says so before anyone approves it", async () => {
  const { simulator, propose } = await brokerSetup({}, { healthy: true });
  const [a, b] = [simulator.ids.routerConnection, simulator.ids.secondRouterConnection];
  const { impact } = await propose(
    plan(
      step("contacts", "connection_update", { uuid: b, notification_emails: ["new@example.com"] }),
      { id: "a", ...bgpUpdate(simulator, a, IPV4_OFF) },
      { id: "b", ...bgpUpdate(simulator, b, IPV4_OFF) },
    ),
  );
  expect(impact[0]).toMatchObject({ step: "b", kind: "prefixes_lost", risk: "outage" });
});

test("a plan stops when an update is accepted and then fails", async () => {
  const { simulator, propose, confirm } = await brokerSetup({}, { healthy: true });
  const legs = [simulator.ids.routerConnection, simulator.ids.secondRouterConnection];
  const proposal = await propose(
    plan(...legs.map((uuid, index) => step(`leg${index}`, "connection_update", { uuid, bandwidth_mbps: 2000 }))),
  );
  simulator.estate.update("connections", legs[0], { change: { status: "FAILED" } });
  simulator.inject({ operation: "updateConnectionByUuid", dryRun: false, status: 202, body: {} });
  expect(await confirm(proposal)).toMatchObject({ cause: "not_settled", billing: { steps: [] } });
  expect(simulator.writes()).toHaveLength(1);
});

test("a term is not committed to at a price that has gone stale", async () => {
  const { simulator, propose, confirm, change } = await brokerSetup({}, { healthy: true });
  const update = (fields) => ({
    change_type: "connection_update",
    spec: { uuid: simulator.ids.routerConnection, ...fields },
  });
  const term = await propose(update({ term_months: 36 }));
  expect((await change(update({ bandwidth_mbps: 2000 }))).executed).toBe(true);
  expect(await confirm(term)).toMatchObject({ error: "before_moved", executed: false });
});

test("widening an outbound filter names the prefixes that would start to be advertised", async () => {
  const { simulator, propose } = await brokerSetup();
  const filter = simulator.estate.routeFilters.find((row) => row.name === "to-cloud");
  const proposal = await propose({
    change_type: "route_filter_rule_create",
    spec: { route_filter_uuid: filter.uuid, prefix: "0.0.0.0/0" },
  });
  expect(proposal.notes.join()).toMatch(/newly let through \([^)]*10\.20\.0\.0\/16/);
  expect(proposal.warnings.join()).toContain("held back today can start to pass");
});

test("a plan cannot add a rule after attaching its filter, unseen", async () => {
  const { simulator, refused } = await brokerSetup();
  const filter = { route_filter_uuid: "@filter.uuid" };
  const given = plan(
    step("filter", "route_filter_create", {
      type: "BGP_IPv4_PREFIX_FILTER",
      name: "late",
      project_id: simulator.ids.projects.production,
    }),
    step("attach", "route_filter_attach", {
      ...filter,
      connection_uuid: simulator.ids.routerConnection,
      direction: "OUTBOUND",
    }),
    step("rule", "route_filter_rule_create", { ...filter, prefix: "0.0.0.0/0" }),
  );
  expect(await refused("fabric_propose_change", given)).toMatchObject({ error: "check_failed", step: "rule" });
});

test("a proposal does not confirm a guess at a stored key", async () => {
  const { simulator, propose } = await brokerSetup();
  const name = bgpOf(simulator, simulator.ids.routerConnection).bgpAuthKey;
  expect((await propose(bgpUpdate(simulator, simulator.ids.routerConnection, { name }))).after).toEqual({ name });
});

test("a body that names a second project, outside the list, is refused", async () => {
  const { ids } = (await brokerSetup()).simulator;
  const { simulator, refused, propose } = await brokerSetup({ env: { EQUINIX_MCP_PROJECTS: ids.projects.production } });
  const { change_type, spec } = await workingChange(simulator, "service_profile_create");
  const inProject = (projectId) => ({
    change_type,
    spec: { body: { ...spec.body, project: { projectId: ids.projects.production }, projectId } },
  });
  await propose(inProject(ids.projects.production));
  expect((await refused("fabric_propose_change", inProject(ids.projects.staging))).error).toBe("refused_by_guard_rail");
});

test("settings that a new alert method drops are named", async () => {
  const { simulator, propose } = await brokerSetup();
  const { change_type, spec } = await workingChange(simulator, "alert_rule_update");
  const proposal = await propose({
    change_type,
    spec: { stream_uuid: spec.stream_uuid, uuid: spec.uuid, method: "OUTLIER" },
  });
  expect(proposal.warnings.join()).toMatch(/dropped: .*detectionMethod\.operand/);
});
