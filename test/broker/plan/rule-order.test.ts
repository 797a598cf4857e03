import { expect, test } from "vitest";
import { impactSetup } from "../../network/support.ts";
import { ended, plan, step } from "./plans.ts";

test.each([
  ["route_filter", "route_filter_rule_create"],
  ["route_filter", "route_filter_rules_create"],
  ["route_aggregation", "route_aggregation_rule_create"],
])("a plan that attaches a %s before its %s is told to put the rule first, and then runs", async (kind, addRule) => {
  const broker = await impactSetup({ healthy: true });
  const isFilter = kind === "route_filter";
  const policy = { [`${kind}_uuid`]: "@new.uuid" };
  const create = step("new", `${kind}_create`, {
    type: isFilter ? "BGP_IPv4_PREFIX_FILTER" : "BGP_IPv4_PREFIX_AGGREGATION",
    name: "partner",
    project_id: broker.simulator.ids.projects.production,
  });
  const attach = step("attach", `${kind}_attach`, {
    ...policy,
    connection_uuid: broker.id("prod-aws-sec"),
    ...(isFilter && { direction: "INBOUND" }),
  });
  const prefix = { prefix: "10.0.0.0/8" };
  const rule = step("rule", addRule, { ...policy, ...(addRule.includes("rules") ? { rules: [prefix] } : prefix) });

  const refusal = await broker.refused("fabric_propose_change", plan(create, attach, rule));
  expect(refusal.message).toMatch(/^Step rule: It adds a rule to what step attach attaches\./);
  expect(refusal.message.includes("the filter would drop the routes")).toBe(isFilter);
  expect(refusal.next_step).toBe("Put the rule first: move this step before step attach, and propose the plan again.");
  expect((await ended(broker, await broker.change(plan(create, rule, attach)))).state).toBe("executed");
});

test("a changed rule is refused on either side of a detachment, so it is to be proposed alone", async () => {
  const { refused, id, simulator } = await impactSetup({ healthy: true });
  const route_filter_uuid = id("to-cloud");
  const uuid = simulator.ids.routeFilterRule;
  const edit = step("edit", "route_filter_rule_update", { route_filter_uuid, uuid, prefix: "10.99.0.0/16" });
  const detach = step("detach", "route_filter_detach", { route_filter_uuid, connection_uuid: id("prod-aws-sec") });
  for (const change of [plan(edit, detach), plan(detach, edit)])
    expect((await refused("fabric_propose_change", change)).next_step).toContain("the rule alone first");
});
