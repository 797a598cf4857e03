import { expect, test } from "vitest";
import { timeOf } from "../../src/util/time.ts";
import { connect, simulate } from "../support/harness.ts";

test("a search that finds nothing for a wrong word says which words there are", async () => {
  const { call } = await connect(await simulate());
  for (const [args, hint] of [
    [{ resource: "routers", status: "ACTIVE" }, "PROVISIONED"],
    [{ resource: "connections", where: { z_name: "AWS" } }, "AWS Direct Connect"],
    [{ resource: "connections", where: { a_metro: "DX" } }, "DA"],
    [{ resource: "ports", where: { uuid: "dc-port-1" } }, "uuid takes an id"],
  ] as const) {
    expect(await call("fabric_search", args)).toMatchObject({ total: 0, note: expect.stringContaining(hint) });
  }
  const rightWords = { resource: "connections", status: "PROVISIONED", name: "no such link" };
  expect(await call("fabric_search", rightWords)).not.toHaveProperty("note");
});

test("connections can be found by their link status", async () => {
  const simulator = await simulate({ healthy: true });
  const uuid = simulator.ids.routerConnection;
  simulator.estate.update("connections", uuid, { operation: { operationalStatus: "DOWN" } });
  const { call } = await connect(simulator);
  const found = await call("fabric_search", { resource: "connections", where: { link: "down" }, fields: ["uuid"] });
  expect(found.rows).toEqual([[uuid]]);
});

test.each([
  ["now", "2026-03-04T10:30:00Z"],
  ["today", "2026-03-04T00:00:00Z"],
  ["Yesterday", "2026-03-03T00:00:00Z"],
  ["Friday", "2026-02-27T00:00:00Z"],
  ["last wednesday", "2026-02-25T00:00:00Z"],
  ["this week", "2026-03-02T00:00:00Z"],
  ["last week", "2026-02-23T00:00:00Z"],
  ["this month", "2026-03-01T00:00:00Z"],
  ["Last month", "2026-02-01T00:00:00Z"],
  ["last year", "2025-01-01T00:00:00Z"],
])("on a Wednesday, %s is %s", (text, time) => {
  expect(timeOf(text, Date.parse("2026-03-04T10:30:00Z"))?.start).toBe(Date.parse(time));
});
