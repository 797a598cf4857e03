import { expect, test } from "vitest";
import { ended } from "../broker/plan/plans.ts";
import { brokerOptions, withBroker } from "../support/broker.ts";
import { findingOf, insightSetup } from "./support.ts";

const OUTBOUND = { prefix: "10.20.0.0/16", resource: "prod-aws-pri" };
const INBOUND = { prefix: "172.16.5.0/24", resource: "prod-aws-pri" };

test.each([
  ["fabric_check_capacity", {}, "hot", "service_upgrade"],
  ["fabric_check_capacity", {}, "pair_overloaded", "service_upgrade"],
  ["fabric_check_resilience", {}, "smaller_secondary", "service_upgrade"],
  ["fabric_check_monitoring", {}, "not_attached", "alerts_ensure"],
  ["fabric_check_monitoring", {}, "no_rule", "alerts_ensure"],
  ["fabric_explain_route", OUTBOUND, "filtered_outbound", "routes_allow"],
  ["fabric_explain_route", INBOUND, "filtered_inbound", "routes_allow"],
])("%s %j: %s is closed by the %s that it proposes", async (tool, args, kind, recipe) => {
  const setup = withBroker(await insightSetup({ connections: 20 }, brokerOptions()));
  // The connection that the inbound filter is on waits for a change to be approved.
  const { estate } = setup.simulator;
  for (const { uuid, change } of estate.connections as any[])
    if (change?.status === "SUBMITTED_FOR_APPROVAL") estate.update("connections", uuid, { change: undefined });
  const { propose, name } = findingOf(await setup.call(tool, args), kind);
  expect(propose.change_type).toBe(recipe);
  expect((await ended(setup, await setup.change(propose))).state).toBe("executed");
  estate.refreshRoutes();
  const after = await setup.call(tool, { ...args, fresh: true });
  // A link that was on no stream must not be left with the next gap.
  expect(
    after.findings.filter((one: any) => one.name === name && (one.kind === kind || recipe === "alerts_ensure")),
  ).toEqual([]);
});

test.each(["operate", "provision", "operate,provision"])(
  "with %s, every finding's change can be proposed as it is",
  async (toolsets) => {
    const env = { EQUINIX_MCP_TOOLSETS: `default,${toolsets}` };
    const { call, attempt } = await insightSetup({ connections: 20 }, brokerOptions({ env }));
    const findings = [];
    for (const tool of ["health", "capacity", "resilience", "monitoring"])
      findings.push(...(await call(`fabric_check_${tool}`)).findings);
    for (const args of [OUTBOUND, INBOUND]) findings.push(...(await call("fabric_explain_route", args)).findings);
    const proposals = findings.flatMap(({ propose }) => propose ?? []);
    for (const propose of proposals)
      expect((await attempt("fabric_propose_change", propose)).error, JSON.stringify(propose)).toBeUndefined();
    const has = (name: string) => proposals.some(({ change_type }) => change_type === name);
    expect(["service_upgrade", "alerts_ensure", "routes_allow"].map(has)).toEqual([
      toolsets.includes("operate"),
      toolsets.includes("provision"),
      toolsets === "operate,provision",
    ]);
  },
);

test("a leg that is larger than the service needs is not shrunk by the upgrade of its partner", async () => {
  const { call, simulator, row } = await insightSetup({ connections: 6, healthy: true });
  simulator.estate.update("connections", row("prod-aws-pri").uuid, { bandwidth: 10_000 });
  simulator.estate.setTraffic("connections", row("prod-aws-pri").uuid, { load: 0.02 });
  simulator.estate.setTraffic("connections", row("prod-aws-sec").uuid, { load: 0.95 });
  expect(findingOf(await call("fabric_check_capacity"), "hot").propose).toEqual({
    change_type: "connection_update",
    spec: { uuid: row("prod-aws-sec").uuid, bandwidth_mbps: 2000 },
  });
});
