import { expect, test } from "vitest";
import { alertRuleOf, thresholdMbpsOf } from "../../../src/resources/streams/alert-rules.ts";
import { subscriptionOf } from "../../../src/resources/streams/model.ts";
import { exampleRows } from "../../support/example-rows.ts";
import { HAS_DOCUMENTS } from "../../support/openapi.ts";
import { changeSetup } from "../support.ts";
import { workingChange } from "../working-specs.ts";

test("a subscription that has delivered since its last error is working", () => {
  const delivery = (lastSuccessfulDeliveryDateTime: string | undefined, dateTime: string | undefined) =>
    subscriptionOf({ operation: { lastSuccessfulDeliveryDateTime, errors: [{ dateTime }] } }).delivery;
  expect(delivery("2026-01-03T00:00:00Z", "2026-01-02T00:00:00Z")).toBe("working");
  expect(delivery("2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z")).toBe("failing");
  expect(delivery("2026-01-01T00:00:00Z", undefined)).toBe("working");
  expect(delivery(undefined, undefined)).toBe("failing");
});

test.skipIf(!HAS_DOCUMENTS)("Equinix's example alert rules and subscriptions are read", () => {
  for (const row of exampleRows("getStreamAlertRules")) {
    const rule = alertRuleOf(row);
    expect([rule.enabled, thresholdMbpsOf(rule, 1000)]).toEqual([true, row.detectionMethod.warningThreshold / 1e6]);
  }
  for (const row of exampleRows("getStreamSubscriptions")) expect(subscriptionOf(row).delivery).toBe("working");
});

test("a usage threshold is given as a share of the link when a wildcard selects the metric", async () => {
  const { simulator, make } = await changeSetup();
  const { spec } = workingChange(simulator, "alert_rule_create");
  const { form } = await make("alert_rule_create", {
    ...spec,
    metrics: ["equinix.fabric.connection.bandwidth_*.usage"],
  });
  expect(JSON.stringify(form)).toContain("The warning threshold is 800 Mbps, 80% of the 1000 Mbps");
});
