import { expect, test } from "vitest";
import { waitOf } from "../../src/network/orders.ts";

test("an order is stuck after 30 minutes, a deletion after 20, and a failure at once", () => {
  const changeLog = { updatedAt: new Date(0).toISOString() };
  const isStuck = (status: string, minutes: number) =>
    waitOf({ uuid: "", dead: false, status, changeLog }, minutes * 60_000)?.stuck;
  expect([29, 30].map((minutes) => isStuck("PROVISIONING", minutes))).toEqual([false, true]);
  expect([19, 20].map((minutes) => isStuck("DEPROVISIONING", minutes))).toEqual([false, true]);
  expect([isStuck("NOT_PROVISIONED", 0), isStuck("PROVISIONED", 99)]).toEqual([true, undefined]);
});
