import type { CompileContext } from "../change/change-type.ts";
import { callTo } from "../fabric/call.ts";
import type { Call } from "../fabric/catalogue.ts";
import { isStarred } from "../fabric/secrets.ts";
import { at, type JsonRecord } from "../util/json.ts";
import { leavesOf } from "../util/walk-json.ts";

type ReadRaw = CompileContext["readRaw"];

/** `unknown` where Fabric leaves a value out of its reply, or puts asterisks in its place. */
export type Likeness = "same" | "different" | "unknown";

/** Only whole values are compared, and never a password, so that the answer is of no use for guessing one. */
async function compareWithStored(readRaw: ReadRaw, read: Call, given: JsonRecord): Promise<Likeness> {
  const { body } = await readRaw(read);
  const each = [...leavesOf(given)].map(([path, value]): Likeness => {
    const stored = String(at(body, ...path) ?? "");
    if (path.at(-1) === "password" || !stored || isStarred(stored)) return "unknown";
    return stored.toLowerCase() === String(value).toLowerCase() ? "same" : "different";
  });
  return each.includes("different") ? "different" : each.includes("unknown") ? "unknown" : "same";
}

/** Whether a connection was ordered with this provider key. */
export const compareProviderKey = (readRaw: ReadRaw, connectionId: string, authenticationKey: string) =>
  compareWithStored(readRaw, callTo("getConnectionByUuid", { path: { connectionId } }), {
    zSide: { accessPoint: { authenticationKey } },
  });

/** Whether a subscription delivers to this sink. */
export const compareSink = (readRaw: ReadRaw, streamId: string, subscriptionId: string, sink: JsonRecord) =>
  compareWithStored(readRaw, callTo("getStreamSubscriptionByUuid", { path: { streamId, subscriptionId } }), { sink });
