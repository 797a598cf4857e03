import type { Call, OperationId } from "../../fabric/catalogue.ts";
import { itemOf } from "../../query/item.ts";
import { count, plainResource, type, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { type Clause, getBy, property, searchBy } from "../../query/resource.ts";
import { textAt } from "../../util/json.ts";

const NO_HISTORY = ["created", "created_by", "updated", "updated_by"];

const ANY_STATE = { or: ["=", "!="].map((operator) => ({ property: "/state", operator, values: ["DEPROVISIONED"] })) };

/** These searches leave deleted rows out unless the filter names their state. */
function withDeleted(operation: OperationId): (clauses: Clause[]) => Call {
  const namesState = (clause: Clause) => "property" in clause && clause.property === "/state";
  return (clauses) => searchBy(operation)(clauses.some(namesState) ? clauses : [...clauses, ANY_STATE]);
}

export const STREAMS = plainResource(
  {
    name: "streams",
    noun: "stream",
    list: withDeleted("searchStreams"),
    dialect: USUAL_FILTERS,
    get: getBy("getStreamByUuid", "streamId"),
  },
  {
    assets: count("/assetsCount"),
    subscriptions: count("/streamSubscriptionsCount"),
    alert_rules: count("/alertRulesCount"),
  },
);

export const STREAM_SUBSCRIPTIONS = plainResource(
  {
    name: "stream_subscriptions",
    noun: "stream subscription",
    keywords: "sink splunk datadog webhook",
    list: withDeleted("searchStreamSubscriptions"),
    dialect: { properties: { uuid: "/uuid", name: "/name", status: "/state", stream_uuid: "/streamUuid" } },
  },
  {
    enabled: property("/enabled", "flag"),
    sink: property("/sink/type", "code"),
    stream_uuid: { kind: "id", read: (_, row) => textAt(row, "href")?.match(/\/streams\/([^/]+)/)?.[1] },
    last_delivery: property("/operation/lastSuccessfulDeliveryDateTime", "time"),
  },
  ["project_id"],
);

export const STREAM_ASSETS = plainResource(
  {
    name: "stream_assets",
    noun: "stream asset",
    list: searchBy("searchStreamAssets"),
    dialect: { properties: { uuid: "/uuid", stream_uuid: "/streamUuid" }, equalsOnly: true },
    view(row) {
      const state = textAt(row, "attachmentStatus");
      return { ...itemOf(row), state, status: state, dead: state === "DETACHED" };
    },
  },
  { type, stream_uuid: property("/streamUuid", "id"), metrics: property("/metricsEnabled", "flag") },
  ["name", ...NO_HISTORY],
);
