import { callTo } from "../../fabric/call.ts";
import { isGone, phaseOf } from "../../fabric/status.ts";
import type { Estate } from "../../query/estate.ts";
import {
  type Clause,
  distinct,
  getBy,
  ITEM_COLUMNS,
  ITEM_PROPERTIES,
  type Resource,
  searchBy,
} from "../../query/resource.ts";
import { alertRuleOf } from "./alert-rules.ts";
import {
  assetTypeOf,
  type Stream,
  type StreamAsset,
  type Subscription,
  streamAssetOf,
  streamOf,
  subscriptionOf,
} from "./model.ts";

const STATE = ITEM_PROPERTIES.status;
const ANY_STATE = { or: ["=", "!="].map((operator) => ({ property: STATE, operator, values: ["DEPROVISIONED"] })) };
const namesState = (clause: Clause) => "property" in clause && clause.property === STATE;

/** These searches leave deleted rows out unless the filter names their state. */
const withDeleted = (operation: "searchStreams" | "searchStreamSubscriptions") => (clauses: Clause[]) =>
  searchBy(operation)(clauses.some(namesState) ? clauses : [...clauses, ANY_STATE]);

export const STREAMS: Resource<Stream> = {
  name: "streams",
  noun: "stream",
  list: withDeleted("searchStreams"),
  dialect: { properties: ITEM_PROPERTIES },
  get: getBy("getStreamByUuid", "streamId"),
  view: streamOf,
  columns: {
    ...ITEM_COLUMNS,
    assets: { kind: "number", read: ({ counts }) => counts.stream_asset },
    subscriptions: { kind: "number", read: ({ counts }) => counts.stream_subscription },
    alert_rules: { kind: "number", read: ({ counts }) => counts.alert_rule },
  },
  shown: ["uuid", "name", "status", "assets", "subscriptions", "alert_rules"],
};

const { project_id, ...COLUMNS_WITHOUT_PROJECT } = ITEM_COLUMNS;

export const STREAM_SUBSCRIPTIONS: Resource<Subscription> = {
  name: "stream_subscriptions",
  collections: ["subscriptions"],
  noun: "stream subscription",
  keywords: "sink splunk datadog webhook",
  list: withDeleted("searchStreamSubscriptions"),
  dialect: { properties: { uuid: "/uuid", name: "/name", status: "/state", stream_uuid: "/streamUuid" } },
  view: subscriptionOf,
  columns: {
    ...COLUMNS_WITHOUT_PROJECT,
    enabled: { kind: "flag", read: ({ enabled }) => enabled },
    sink: { kind: "code", read: ({ sinkType }) => sinkType },
    stream_uuid: { kind: "id", read: ({ streamUuid }) => streamUuid },
    last_delivery: { kind: "time", read: ({ lastDeliveredAt }) => lastDeliveredAt },
  },
  shown: ["uuid", "name", "status", "enabled", "sink", "stream_uuid", "last_delivery"],
};

export const STREAM_ASSETS: Resource<StreamAsset> = {
  name: "stream_assets",
  noun: "stream asset",
  list: searchBy("searchStreamAssets"),
  dialect: { properties: { uuid: "/uuid", stream_uuid: "/streamUuid" }, equalsOnly: true },
  view: streamAssetOf,
  columns: {
    uuid: ITEM_COLUMNS.uuid,
    type: ITEM_COLUMNS.type,
    asset_type: { read: assetTypeOf },
    status: ITEM_COLUMNS.status,
    project_id,
    stream_uuid: { kind: "id", read: ({ streamUuid }) => streamUuid },
    metrics: { kind: "flag", read: ({ metricsEnabled }) => metricsEnabled },
  },
  shown: ["uuid", "status", "type", "stream_uuid", "metrics"],
};

export const readAlertRules = (estate: Estate, streamId: string) =>
  estate.scan(callTo("getStreamAlertRules", { path: { streamId } }), alertRuleOf);

export async function readSubscriptions(estate: Estate, streamId: string): Promise<Subscription[]> {
  const all = await estate.scan(callTo("getStreamSubscriptions", { path: { streamId } }), subscriptionOf);
  return all.filter(({ status }) => !isGone(status));
}

// Up to this many assets, asking for each is quicker than reading every attachment.
const FEW_ASSETS = 8;

/**
 * The attachments that are in force, being made, or listed with no status. Given some assets' ids, it returns at least
 * theirs.
 */
export async function readAttachments(estate: Estate, assetIds?: string[]): Promise<StreamAsset[]> {
  const ids = [...new Set(assetIds)];
  const filters = assetIds && ids.length <= FEW_ASSETS ? ids.map((uuid) => ({ uuid })) : [{}];
  const found = await Promise.all(filters.map((where) => estate.all(STREAM_ASSETS, { where })));
  return found.flat().filter(({ status }) => !status || ["in_service", "provisioning"].includes(phaseOf(status)));
}

/** The ids of the streams that one asset is on. */
export const streamsOf = async (estate: Estate, assetId: string) =>
  distinct(...(await readAttachments(estate, [assetId])).map(({ streamUuid }) => streamUuid));
