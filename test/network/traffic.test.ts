import { expect, test } from "vitest";
import { loadOf, trafficOf } from "../../src/network/traffic.ts";
import { seriesOf } from "../../src/resources/metrics/model.ts";
import { exampleRows } from "../support/example-rows.ts";
import { HAS_DOCUMENTS } from "../support/openapi.ts";

test("samples with no value, or in one direction only, do not make a link idle", () => {
  const series = (direction: string, value: unknown) =>
    seriesOf({ name: `equinix.fabric.connection.bandwidth_${direction}.usage`, datapoints: [{ value }] });
  const load = (rx: unknown, tx: unknown) => loadOf(trafficOf([series("rx", rx), series("tx", tx)]).usage, 1000);
  expect([load(null, null), load(0, null), load(0, 0), load(0, "900000000")]).toEqual([
    "unmeasured",
    "unmeasured",
    "idle",
    "hot",
  ]);
});

test.skipIf(!HAS_DOCUMENTS)("Equinix's example metrics are read", () => {
  for (const row of exampleRows("searchMetrics", "getMetricByName")) {
    expect(seriesOf(row).points.filter(({ time }) => time > 0)).toHaveLength(row.datapoints.length);
  }
  expect(trafficOf(exampleRows("searchMetrics").map(seriesOf)).usage?.p95Mbps).toBeGreaterThan(0);
});
