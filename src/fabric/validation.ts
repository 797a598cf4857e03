import { once } from "../util/once.ts";
import type { Call } from "./catalogue.ts";

const checker = once(() => import("./validation-rules.ts"));

/**
 * Everything wrong with a call's query and body by Equinix's API documents, one sentence each and with no value
 * repeated. Unknown fields are refused. The schemas load on first use.
 */
export async function requestProblems(call: Call): Promise<string[]> {
  return (await checker()).problemsWith(call);
}
