import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumber, asText, asTexts } from "../../fabric/reply.ts";
import { phaseOf } from "../../fabric/status.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { distinct } from "../../query/resource.ts";

/** What a stream holds, named as change types name their resources. */
export type StreamPart = "stream_asset" | "alert_rule" | "stream_subscription";

export type Stream = ReturnType<typeof streamOf>;
export type StreamAsset = ReturnType<typeof streamAssetOf>;
export type Subscription = ReturnType<typeof subscriptionOf>;

export function streamOf(row: Reply.Stream) {
  const counts = {
    stream_asset: asNumber(row.assetsCount),
    alert_rule: asNumber(row.alertRulesCount),
    stream_subscription: asNumber(row.streamSubscriptionsCount),
  };
  return { ...itemOf(row), counts };
}

/** The word for each kind of asset in Fabric's addresses, and the types that its rows have. */
export const ASSET_TYPES = {
  ports: /_PORT$/,
  connections: /_VC$/,
  routers: /_ROUTER$/,
  metros: /_METRO$/,
  organizations: /^ORGANIZATION$/,
  projects: /^PROJECT$/,
  networkEdgeDevices: /^(VIRTUAL_DEVICE|DATA|MGMT|SSH|FAB|CTRL)$/,
  companyProfiles: /^COMPANY_PROFILE$/,
};

export const assetTypeOf = ({ type = "" }: Item) =>
  Object.entries(ASSET_TYPES).find(([, types]) => types.test(type))?.[0];

/** One asset on one stream. `uuid` is the asset's, and `status` the attachment's. */
export function streamAssetOf(row: Reply.StreamSearchAsset) {
  // After a spread V8 would give each row a class of its own, which is half a kilobyte.
  return Object.assign(itemOf(row), {
    streamUuid: asText(row.streamUuid),
    metricsEnabled: asFlag(row.metricsEnabled),
    /** A project brings the events of everything in it, but no metrics. */
    isProject: row.type === "PROJECT",
  });
}

/** The ids by which something can be on a stream: its own, and its project's. */
export const assetIdsOf = ({ uuid, projectId }: Pick<Item, "uuid" | "projectId">) =>
  distinct(uuid.toLowerCase(), projectId);

export function subscriptionOf(row: Reply.StreamSubscription) {
  const item = itemOf(row);
  const { operation, eventSelector } = row;
  const lastDeliveredAt = asText(operation?.lastSuccessfulDeliveryDateTime);
  const lastDelivery = timeOf(lastDeliveredAt);
  // An error with no date counts only if nothing was ever delivered.
  const error = asList(operation?.errors).find(({ dateTime }) => !lastDelivery || timeOf(dateTime) > lastDelivery);

  function delivery(): "working" | "unknown" | "failing" | "disabled" {
    if (row.enabled === false) return "disabled";
    if (phaseOf(item.status) === "failed" || error || timeOf(operation?.suspendedDateTime) > lastDelivery)
      return "failing";
    return item.status || lastDelivery ? "working" : "unknown";
  }

  return {
    ...item,
    streamUuid: asText(row.href)?.match(/\/streams\/([^/]+)/)?.[1],
    enabled: asFlag(row.enabled),
    sinkType: asText(row.sink?.type),
    delivery: delivery(),
    lastDeliveredAt,
    /** What has gone wrong since the last delivery. */
    error: asText(error?.errorMessage),
    /** The types of event that it takes. An empty `include` takes them all. */
    events: { include: asTexts(eventSelector?.include), except: asTexts(eventSelector?.except) },
  };
}

/** A time that is missing counts as 0, before every other. */
const timeOf = (value: Reply.Scalar | undefined) => Date.parse(asText(value) ?? "") || 0;

export const takesEvent = ({ events: { include, except } }: Subscription, type: string) =>
  (include.length === 0 || anySelects(include, type)) && !anySelects(except, type);

/** Whether text fits a selector, in which `*` stands for anything. */
export function selects(pattern: string, text: string): boolean {
  const [first = "", ...parts] = pattern.toLowerCase().split("*");
  const last = parts.pop();
  const whole = text.toLowerCase();
  if (last === undefined) return whole === first;
  if (!whole.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = whole.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return whole.endsWith(last) && at <= whole.length - last.length;
}

export const anySelects = (patterns: string[], text: string) => patterns.some((pattern) => selects(pattern, text));
