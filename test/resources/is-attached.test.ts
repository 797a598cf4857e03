import { expect, test } from "vitest";
import { isAttached } from "../../src/change/attachment.ts";

test("an attachment that Fabric lists with no status counts as attached", () => {
  const rows = [{ uuid: "a" }, undefined, { attachmentStatus: "DETACHED" }, { attachmentStatus: "FAILED" }];
  expect(rows.map(isAttached)).toEqual([true, false, false, false]);
});
