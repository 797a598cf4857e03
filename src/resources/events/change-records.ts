import { callTo } from "../../fabric/call.ts";
import type { Call } from "../../fabric/catalogue.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { isRecord } from "../../util/json.ts";
import { type Patches, patchesOf } from "./patches.ts";

/** A change as its resource keeps it. It has the new values, and never the old ones. */
export interface ChangeRecord {
  uuid?: string;
  time: number;
  isUpdate: boolean;
  status?: string;
  patches?: Patches;
}

/** By an event's subject: the lists of all of a resource's changes. */
const HISTORIES: [subject: RegExp, call: (id: string, childId: string) => Call][] = [
  [
    /^connections\/([^/]+)\/routingProtocols?\/([^/]+)$/,
    (connectionId, routingProtocolId) =>
      callTo("getConnectionRoutingProtocolsChanges", { path: { connectionId, routingProtocolId } }),
  ],
  [/^routeFilters\/([^/]+)$/, (routeFilterId) => callTo("getRouteFilterChanges", { path: { routeFilterId } })],
  [
    /^routeFilters\/([^/]+)\/routeFilterRules\/([^/]+)$/,
    (routeFilterId, routeFilterRuleId) =>
      callTo("getRouteFilterRuleChanges", { path: { routeFilterId, routeFilterRuleId } }),
  ],
  [
    /^routeAggregations\/([^/]+)$/,
    (routeAggregationId) => callTo("getRouteAggregationChanges", { path: { routeAggregationId } }),
  ],
  [
    /^routeAggregations\/([^/]+)\/routeAggregationRules\/([^/]+)$/,
    (routeAggregationId, routeAggregationRuleId) =>
      callTo("getRouteAggregationRuleChanges", { path: { routeAggregationId, routeAggregationRuleId } }),
  ],
  [/^networks\/([^/]+)$/, (networkId) => callTo("getNetworkChanges", { path: { networkId } })],
];

/** These keep only their latest change, in their own record. */
const KEEPS_LATEST = /^(connections|routers|ports)\/([^/]+)$/;

type ChangeRow = Omit<Reply.Change, "data"> & { data?: unknown };

const recordOf = (row: ChangeRow): ChangeRecord => ({
  uuid: asText(row.uuid),
  time: Date.parse(asText(row.createdDateTime) ?? ""),
  isUpdate: !/CREATION|DELETION/.test(asText(row.type) ?? ""),
  status: asText(row.status),
  patches: patchesOf(row.data),
});

/** What Fabric keeps of the changes to an event's subject, oldest first. */
export function readChangeRecords(estate: Estate, subject: string): Promise<ChangeRecord[]> {
  return estate.reuse({ key: ["change records", subject] }, async (source) => {
    for (const [pattern, callFor] of HISTORIES) {
      const [, id, childId = ""] = pattern.exec(subject) ?? [];
      if (id) return (await source.scan(callFor(id, childId), recordOf)).sort((a, b) => a.time - b.time);
    }
    const [, list, id = ""] = KEEPS_LATEST.exec(subject) ?? [];
    const call = list && source.resourceNamed(list).get?.(id);
    const row = call ? await source.read(call) : undefined;
    return isRecord(row) && isRecord(row.change) ? [recordOf(row.change)] : [];
  });
}
