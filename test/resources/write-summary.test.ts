import { expect, test } from "vitest";
import { failureOf, isDeleted } from "../../src/resources/write-summary.ts";

test.each([
  [{ state: "PROVISIONED", provider_status: "NOT_PROVISIONED" }, false, undefined],
  [{ state: "PROVISIONED", provider_status: "REJECTED" }, false, "the provider's side is REJECTED"],
  [{ state: "CANCELLED" }, false, "its state is CANCELLED"],
  [{ state: "DETACHED" }, false, undefined],
  [{ state: "DETACHING" }, false, undefined],
  [{ state: "DEPROVISIONED", provider_status: "FAILED" }, true, undefined],
  [{ state: "PENDING_DELETE" }, true, undefined],
  [{ state: "NOT_DEPROVISIONED" }, true, undefined],
])("after a create, %o is deleted: %s, and has failed: %s", (summary, deleted, failure) => {
  expect([isDeleted(summary), failureOf("create", summary)]).toEqual([deleted, failure]);
});
