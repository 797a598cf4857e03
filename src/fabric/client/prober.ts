import { type Call, operationOf } from "../catalogue.ts";
import { maskInPlace } from "../secrets.ts";
import type { Account } from "./account.ts";
import { bodyOf, transportOf } from "./transport.ts";

/** Starts a route refresh, a ping or a traceroute, and can send nothing else. */
export async function startProbe(account: Account, call: Call, signal?: AbortSignal): Promise<unknown> {
  if (operationOf(call.operation).kind !== "probe") throw new Error(`${call.operation} is not a probe.`);
  return maskInPlace(bodyOf(call, await transportOf(account).once(call, signal)));
}
