import { expect, test } from "vitest";
import { latencyOf } from "../../src/network/latency.ts";

test("one slow sample is no incident, and old samples say nothing about now", () => {
  const latency = (values: number[], now = values.length) =>
    latencyOf({ name: "", points: values.map((value, time) => ({ time, value })) }, now);
  expect(latency([10, 10, 10, 10, 90])).toEqual({ nowMs: 10, baselineMs: 10 });
  expect(latency([10, 10, 90, 10, 30, 30, 30])).toEqual({ nowMs: 30, baselineMs: 10, slowSince: 4 });
  expect(latency([10, 10, 10], 86_400_000)).toBeUndefined();
});
