import { expect, test } from "vitest";
import { hasChangeFailed, hasFailed, isGone, phaseOf, providerPhaseOf } from "../../src/fabric/status.ts";

test.each(
  Object.entries({
    in_service: ["PROVISIONED", "ACTIVE", "ATTACHED"],
    provisioning: ["PROVISIONING", "PENDING_APPROVAL", "ATTACHING", "DRAFT"],
    awaiting_setup: ["PENDING_INTERFACE_CONFIGURATION", "PENDING_BGP_PEERING"],
    updating: ["REPROVISIONING"],
    failed: ["NOT_PROVISIONED", "AUTO_APPROVAL_FAILED", "PENDING_PROVIDER_VLAN_ERROR", "REJECTED_ACK"],
    deleting: ["DEPROVISIONING", "PENDING_DELETE", "PENDING DELETE", "TO_BE_DELETED", "NOT_DEPROVISIONED", "DETACHING"],
    deleted: ["DEPROVISIONED", "CANCELLED", "DETACHED"],
    inactive: ["INACTIVE", "EXPIRED"],
    unknown: ["NOT_AVAILABLE", "N/A", "A_NEW_WORD", undefined],
  }).flatMap(([phase, statuses]) => statuses.map((status) => [status, phase])),
)("%s is %s", (status, phase) => {
  expect(phaseOf(status)).toBe(phase);
});

test("a deletion that failed is both a failure and a deletion", () => {
  expect([hasFailed("NOT_DEPROVISIONED"), isGone("NOT_DEPROVISIONED")]).toEqual([true, true]);
  expect([hasFailed("DEPROVISIONING"), isGone("FAILED")]).toEqual([false, false]);
});

test("a change that failed or was rejected was not applied", () => {
  const statuses = ["FAILED", "REJECTED", "COMPLETED", "REQUESTED"];
  expect(statuses.filter((status) => hasChangeFailed(status))).toEqual(["FAILED", "REJECTED"]);
});

test("NOT_PROVISIONED from a provider is no failure", () => {
  expect(providerPhaseOf("NOT_PROVISIONED")).toBe("awaiting_setup");
});
