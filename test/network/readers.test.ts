import { describe, expect, test } from "vitest";
import { latencyOf } from "../../src/network/latency.ts";
import { eventOf, isChange } from "../../src/resources/events/model.ts";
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

test("one slow sample is no incident, and old samples say nothing about now", () => {
  const latency = (values: number[], now = values.length) =>
    latencyOf({ name: "", points: values.map((value, time) => ({ time, value })) }, now);
  expect(latency([10, 10, 10, 10, 90])).toEqual({ nowMs: 10, baselineMs: 10 });
  expect(latency([10, 10, 90, 10, 30, 30, 30])).toEqual({ nowMs: 30, baselineMs: 10, slowSince: 4 });
  expect(latency([10, 10, 10], 86_400_000)).toBeUndefined();
});

describe.skipIf(!HAS_DOCUMENTS)("Equinix's example replies", () => {
  function rows(...operations: string[]): any[] {
    const found = exampleReplies()
      .filter((example) => operations.includes(example.operation) && example.status < 300)
      .flatMap((example) => example.body.data);
    expect(found.length).toBeGreaterThan(0);
    return found;
  }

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
