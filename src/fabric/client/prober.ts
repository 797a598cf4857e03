import { type Call, type OperationId, operationOf } from "../catalogue.ts";
import type { ReplyTo } from "../reply.ts";
import { maskInPlace } from "../secrets.ts";
import type { Account } from "./account.ts";
import { bodyOf, transportOf } from "./transport.ts";

/** Starts a route refresh, a ping or a traceroute, and can send nothing else. */
export async function startProbe<Id extends OperationId>(account: Account, call: Call<Id>, signal?: AbortSignal) {
  if (operationOf(call.operation).kind !== "probe") throw new Error(`${call.operation} is not a probe.`);
  return maskInPlace(bodyOf(call, await transportOf(account).once(call, signal))) as ReplyTo<Id> | undefined;
}
