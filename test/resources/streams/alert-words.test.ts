import { expect, test } from "vitest";
import { movesBetween } from "../../../src/broker/trail/move-words.ts";
import { thresholdWords } from "../../../src/resources/streams/alert-words.ts";
import { changeSetup } from "../support.ts";
import { workingChange } from "../working-specs.ts";

test.each([
  ["fabric.connection.bandwidth_tx.usage", 800_000_000, "800 Mbps"],
  ["fabric.port.bandwidth_*.usage", 8_500_000_001, "8.500000001 Gbps"],
  ["network_edge.device_interface.bandwidth_rx.usage", 800, "800 bit/s"],
  ["fabric.connection.bandwidth_rx.utilization", 82.5, "82.5%"],
  ["fabric.router.installed_routes_ipv4.utilization", 90, "90%"],
  ["fabric.metro.sv_dc.latency", 75, "75 ms"],
  ["fabric.metro.*.jitter_avg", 1500, "1,500 microseconds"],
  ["fabric.port.packets_erred_rx.count", 1, "1 packet"],
  ["fabric.connection.packets_dropped_tx_aside_rateexceeded.count", 5000, "5,000 packets"],
  ["fabric.connection.byte_rx.count", 1e6, "1,000,000 bytes"],
  ["fabric.applink.egress_responses.latency", 0.25, "0.25 seconds"],
  ["fabric.applink.egress_requests_queued.count", 20, "20 requests"],
  ["fabric.connection.*", 5000, "5,000 in the metric's own unit"],
])("a threshold on %s of %d is %s", (metric, value, words) => {
  expect(thresholdWords(value, [`equinix.${metric}`])).toBe(words);
});

test("a threshold that serves metrics of two units is given in both", () => {
  const metrics = ["rx.usage", "tx.usage", "rx.utilization"].map((name) => `equinix.fabric.port.bandwidth_${name}`);
  expect(thresholdWords(80, metrics)).toBe("80 bit/s or 80%");
});

test("a new rule says when it fires, and an update gives each side in the unit that it had", async () => {
  const { simulator, make } = await changeSetup();
  const { spec } = workingChange(simulator, "alert_rule_create");
  const { form, outcome } = await make("alert_rule_create", spec);
  expect(form).toContain("Alerts above 800 Mbps (warning) and above 900 Mbps (critical), over 15 minutes, for ");
  const updated = await make("alert_rule_update", {
    stream_uuid: spec.stream_uuid,
    uuid: outcome.result.uuid,
    metrics: ["equinix.fabric.connection.bandwidth_tx.utilization"],
    warning_threshold: 80,
    window: "PT1H",
  });
  expect(updated.form).toContain("warning threshold: 800 Mbps → 80%");
  expect(updated.form).toContain("window: 15 minutes → 1 hour");
  // The threshold that was left alone now means something else, and the person sees that.
  expect(updated.form).toContain("above 900,000,000% (critical)");
  expect(updated.form).toContain("The critical threshold is over 100%, so it will not be reached.");
  expect(updated.form).not.toContain("The warning threshold is over");
});

test("a page's sentence has the units too", () => {
  const inWords = { before: { warning_threshold: "8 Gbps" }, after: { warning_threshold: "700 Mbps" } };
  expect(movesBetween({ warning_threshold: 8e9 }, { warning_threshold: 7e8 }, inWords)).toEqual([
    "Changes the warning threshold from 8 Gbps to 700 Mbps.",
  ]);
  expect(movesBetween({ "/bandwidthCommit": 100 }, { "/bandwidthCommit": 2000 })).toEqual([
    "Changes the bandwidth commit from 100 Mbps to 2,000 Mbps.",
  ]);
});
