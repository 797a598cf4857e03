import type { CompileContext } from "../change/change-type.ts";
import { callTo } from "../fabric/call.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import { asText } from "../fabric/reply.ts";
import { isSecretProperty, isStarred } from "../fabric/secrets.ts";
import { at, type JsonRecord } from "../util/json.ts";
import { leavesOf } from "../util/walk-json.ts";

type ReadRaw = CompileContext["readRaw"];

/** `unknown` where a value may not be compared, or Fabric leaves it out or puts asterisks in its place. */
export type Likeness = "same" | "different" | "unknown";

function likenessOf(stored: string, given: string): Likeness {
  return !stored || isStarred(stored) ? "unknown" : stored === given ? "same" : "different";
}

/** Whether a connection was ordered with this key of a cloud. Those are ids, in either letter case, and too long to guess. */
export async function compareCloudKey(readRaw: ReadRaw, connectionId: string, key: string): Promise<Likeness> {
  const { body } = await readRaw(callTo("getConnectionByUuid", { path: { connectionId } }));
  const stored = asText((body as Reply.Connection).zSide?.accessPoint?.authenticationKey) ?? "";
  return likenessOf(stored.toLowerCase(), key.toLowerCase());
}

/** Whether a subscription delivers to this sink. No secret but its whole address is compared, lest the answer confirm a guess. */
export async function compareSink(
  readRaw: ReadRaw,
  streamId: string,
  subscriptionId: string,
  sink: JsonRecord,
): Promise<Likeness> {
  const { body } = await readRaw(callTo("getStreamSubscriptionByUuid", { path: { streamId, subscriptionId } }));
  const each = [...leavesOf({ sink })].map(([path, value]) => {
    const place = path.join("/");
    const mayCompare = place === "sink/uri" || !isSecretProperty(place);
    return mayCompare ? likenessOf(String(at(body, ...path) ?? ""), String(value)) : "unknown";
  });
  return each.includes("different") ? "different" : each.includes("unknown") ? "unknown" : "same";
}
