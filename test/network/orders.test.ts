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

test.each([
  ["PROVISIONED", "PENDING_APPROVAL", { status: "PENDING_APPROVAL", waitingOn: "provider", failed: false }],
  ["PROVISIONED", "PENDING_BGP", { waitingOn: "us", failed: false }],
  ["PROVISIONED", "PROVISIONING", { waitingOn: "provider", failed: false }],
  ["PROVISIONED", "FAILED", { waitingOn: "provider", failed: true }],
  ["PROVISIONED", "OUT_OF_BANDWIDTH", { waitingOn: "provider", failed: true }],
  ["PROVISIONED", "NOT_PROVISIONED", { waitingOn: "us", failed: false, step: expect.stringMatching(/^Accept/) }],
  ["NOT_PROVISIONED", "N/A", { waitingOn: "us", failed: true }],
  ["NOT_DEPROVISIONED", "N/A", { waitingOn: "equinix", failed: true }],
  ["REPROVISIONING", "PROVISIONED", { waitingOn: "equinix", failed: false }],
  ["PROVISIONED", "NOT_AVAILABLE", undefined],
  ["PROVISIONED", "AVAILABLE", undefined],
])("what a connection that is %s at Equinix and %s at its provider waits for", (status, providerStatus, expected) => {
  const wait = waitOf({ uuid: "", dead: false, status, providerStatus, changeLog: {} }, 0);
  expect(wait).toEqual(expected && expect.objectContaining(expected));
});
