import { expect, test } from "vitest";
import { refreshOf, refreshTimesOf } from "../../../src/resources/probes/model.ts";
import { routeOf, snapshotTimeOf } from "../../../src/resources/routes/model.ts";
import { exampleRows } from "../../support/example-rows.ts";
import { HAS_DOCUMENTS } from "../../support/openapi.ts";

const day = (number: number) => `2026-01-0${number}T00:00:00Z`;

test("a table is as new as its newest route or refresh, and a route that was never updated counts from its creation", () => {
  const routes = [{ createdDateTime: day(1), updatedDateTime: day(2) }, { createdDateTime: day(3) }, {}].map(
    (changeLog) => routeOf({ prefix: "10.0.0.0/8", changeLog })!,
  );
  expect(snapshotTimeOf(routes)).toBe(Date.parse(day(3)));
  expect(snapshotTimeOf(routes, [day(4)])).toBe(Date.parse(day(4)));
  expect(snapshotTimeOf([])).toBeUndefined();
});

test("only a refresh of that table, on that connection, that succeeded, dates it", () => {
  const refreshes = [
    ["RECEIVED_ROUTE_ENTRY_UPDATE", "ours", "SUCCEEDED"],
    ["RECEIVED_ROUTE_ENTRY_UPDATE", "other", "SUCCEEDED"],
    ["RECEIVED_ROUTE_ENTRY_UPDATE", "ours", "FAILED"],
    ["ROUTE_TABLE_ENTRY_UPDATE", undefined, "SUCCEEDED"],
  ].flatMap(
    ([type, uuid, state], index) =>
      refreshOf({ type, state, connection: { uuid }, changeLog: { createdDateTime: day(index + 1) } }) ?? [],
  );
  expect(refreshTimesOf(refreshes, "received", "ours")).toEqual([day(1)]);
  expect(refreshTimesOf(refreshes, "advertised", "ours")).toEqual([]);
  expect(refreshTimesOf(refreshes, "active", "router")).toEqual([day(4)]);
});

test.skipIf(!HAS_DOCUMENTS)("Equinix's example routes have a prefix, a next hop and a time", () => {
  for (const row of exampleRows(
    "searchCloudRouterRoutes",
    "searchConnectionReceivedRoutes",
    "searchConnectionAdvertisedRoutes",
  )) {
    expect(routeOf(row)).toMatchObject({ text: row.prefix, nextHop: row.nextHop, updatedAt: expect.any(String) });
  }
});
