import { describe, expect, test } from "vitest";
import { alertRuleOf, destinationOf } from "../../src/network/alert-coverage.ts";
import { latencyOf } from "../../src/network/latency.ts";
import { waitOf } from "../../src/network/orders.ts";
import { loadOf, trafficOf } from "../../src/network/traffic.ts";
import { eventOf, isChange } from "../../src/resources/events/model.ts";
import { seriesOf } from "../../src/resources/metrics/model.ts";
import { freeRanges, takenBy } from "../../src/resources/ports/vlans.ts";
import { routeOf } from "../../src/resources/routes/model.ts";
import { changesIn, sessionsOf } from "../../src/resources/routing-protocols/model.ts";
import { exampleReplies, HAS_DOCUMENTS } from "../support/openapi.ts";

test("the steps of one BGP handshake are not flapping", () => {
  const events = (...states: string[]) =>
    states.map((state) => eventOf({ type: `equinix.fabric.connection.bgpipv4_session_status.${state}` }));
  expect(changesIn(events("idle", "connect", "open_sent", "open_confirm", "established"), 4)).toBe(2);
  expect(changesIn(events("idle", "established", "idle"), 4)).toBe(3);
  expect(changesIn(events("idle", "established", "idle"), 6)).toBe(0);
});

test("an order is stuck after 30 minutes, a deletion after 20, and a failure at once", () => {
  const changeLog = { updatedAt: new Date(0).toISOString() };
  const isStuck = (status: string, minutes: number) =>
    waitOf({ uuid: "", dead: false, status, changeLog }, minutes * 60_000)?.stuck;
  expect([29, 30].map((minutes) => isStuck("PROVISIONING", minutes))).toEqual([false, true]);
  expect([19, 20].map((minutes) => isStuck("DEPROVISIONING", minutes))).toEqual([false, true]);
  expect([isStuck("NOT_PROVISIONED", 0), isStuck("PROVISIONED", 99)]).toEqual([true, undefined]);
});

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

test("one slow sample is no incident, and old samples say nothing about now", () => {
  const latency = (values: number[], now = values.length) =>
    latencyOf({ name: "", points: values.map((value, time) => ({ time, value })) }, now);
  expect(latency([10, 10, 10, 10, 90])).toEqual({ nowMs: 10, baselineMs: 10 });
  expect(latency([10, 10, 90, 10, 30, 30, 30])).toEqual({ nowMs: 30, baselineMs: 10, slowSince: 4 });
  expect(latency([10, 10, 10], 86_400_000)).toBeUndefined();
});

test("a destination that has delivered since its last error is working", () => {
  const operation = (lastSuccessfulDeliveryDateTime: string) => ({
    operation: { lastSuccessfulDeliveryDateTime, errors: [{ dateTime: "2026-01-02T00:00:00Z" }] },
  });
  expect(destinationOf(operation("2026-01-03T00:00:00Z"))?.state).toBe("working");
  expect(destinationOf(operation("2026-01-01T00:00:00Z"))?.state).toBe("failing");
});

describe.skipIf(!HAS_DOCUMENTS)("Equinix's example replies", () => {
  function rows(...operations: string[]): any[] {
    const found = exampleReplies()
      .filter((example) => operations.includes(example.operation) && example.status < 300)
      .flatMap((example) => example.body.data);
    expect(found.length).toBeGreaterThan(0);
    return found;
  }

  test("metrics", () => {
    for (const row of rows("searchMetrics", "getMetricByName")) {
      expect(seriesOf(row).points.filter(({ time }) => time > 0)).toHaveLength(row.datapoints.length);
    }
    expect(trafficOf(rows("searchMetrics").map(seriesOf)).usage?.p95Mbps).toBeGreaterThan(0);
  });

  test("events", () => {
    const events = rows("searchCloudEvents").map(eventOf);
    for (const { owner, time } of events)
      expect([owner, time > 0]).toEqual([expect.stringMatching(/^connections\/[\w-]+$/), true]);
    expect(events.map((event) => [isChange(event), event.user?.includes("@")])).toEqual([
      [false, undefined],
      [true, true],
      [true, undefined],
    ]);
  });

  test("routing protocols and routes", () => {
    for (const row of rows("getConnectionRoutingProtocols")) {
      expect(sessionsOf(row).map(({ peerIp }) => peerIp)).toEqual(
        [row.bgpIpv4, row.bgpIpv6].flatMap((one) => one?.customerPeerIp ?? []),
      );
    }
    for (const row of rows(
      "searchCloudRouterRoutes",
      "searchConnectionReceivedRoutes",
      "searchConnectionAdvertisedRoutes",
    )) {
      expect(routeOf(row)).toMatchObject({ text: row.prefix, nextHop: row.nextHop, updatedAt: expect.any(String) });
    }
  });

  test("VLANs", () => {
    for (const row of rows("getVlans").filter(({ state, type }) => state === "RESERVED" && /DOT1Q|QINQ/.test(type))) {
      expect(freeRanges(takenBy([row]))[0]).toEqual([2, (row.vlanTag ?? row.vlanTagMin ?? row.vlanSTag) - 1]);
    }
  });

  test("alert rules and subscriptions", () => {
    for (const row of rows("getStreamAlertRules")) {
      expect(alertRuleOf(row)).toMatchObject({
        enabled: true,
        thresholdMbps: row.detectionMethod.warningThreshold / 1e6,
      });
    }
    for (const row of rows("getStreamSubscriptions")) expect(destinationOf(row)?.state).toBe("working");
  });
});

test("events are known by the names that Fabric gives them now", () => {
  const event = (type: string) => eventOf({ type: `equinix.fabric.${type}`, authtype: "user" });
  const flaps = ["idle", "established", "idle"].map((state) => event(`connection_bgpipv4_session.status.${state}`));
  expect([changesIn(flaps, 4), changesIn(flaps, 6)]).toEqual([3, 0]);
  const types = [
    "router_command.state.failed",
    "router_action.state.succeeded",
    "routing_protocol_action.state.succeeded",
  ];
  expect(types.map((type) => isChange(event(type)))).toEqual([false, false, true]);
});
