import { expect, test } from "vitest";
import { eventOf, isChange } from "../../../src/resources/events/model.ts";
import { exampleRows } from "../../support/example-rows.ts";
import { HAS_DOCUMENTS } from "../../support/openapi.ts";

test.skipIf(!HAS_DOCUMENTS)("Equinix's example events are read", () => {
  const events = exampleRows("searchCloudEvents").map(eventOf);
  for (const { owner, time } of events)
    expect([owner, time > 0]).toEqual([expect.stringMatching(/^connections\/[\w-]+$/), true]);
  expect(events.map((event) => [isChange(event), event.user?.includes("@")])).toEqual([
    [false, undefined],
    [true, true],
    [true, undefined],
  ]);
});
