import { expect, test } from "vitest";
import { eventOf, isChange } from "../../../src/resources/events/model.ts";
import { countStateChanges } from "../../../src/resources/routing-protocols/model.ts";

test("the steps of one BGP handshake are not flapping", () => {
  const events = (...states: string[]) =>
    states.map((state) => eventOf({ type: `equinix.fabric.connection.bgpipv4_session_status.${state}` }));
  expect(countStateChanges(events("idle", "connect", "open_sent", "open_confirm", "established"), 4)).toBe(2);
  expect(countStateChanges(events("idle", "established", "idle"), 4)).toBe(3);
  expect(countStateChanges(events("idle", "established", "idle"), 6)).toBe(0);
});

test("events are known by the names that Fabric gives them now", () => {
  const event = (type: string) => eventOf({ type: `equinix.fabric.${type}`, authtype: "user" });
  const flaps = ["idle", "established", "idle"].map((state) => event(`connection_bgpipv4_session.status.${state}`));
  expect([countStateChanges(flaps, 4), countStateChanges(flaps, 6)]).toEqual([3, 0]);
  const types = [
    "router_command.state.failed",
    "router_action.state.succeeded",
    "routing_protocol_action.state.succeeded",
  ];
  expect(types.map((type) => isChange(event(type)))).toEqual([false, false, true]);
});
