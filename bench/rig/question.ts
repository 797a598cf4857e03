import assert from "node:assert/strict";
import type { JsonRecord } from "../../src/util/json.ts";
import type { Upstream } from "./upstream.ts";

/** What a person asks, and the one call that answers it. Each file in `bench/questions` exports a list as its default. */
export interface Question {
  asks: string;
  tool: string;
  arguments?: (upstream: Upstream) => JsonRecord | Promise<JsonRecord>;
  /** The answer is a long list, of which the first page is measured. */
  isPaged?: boolean;
  /** Throws unless the answer agrees with what the simulator holds. */
  check(answer: JsonRecord, upstream: Upstream): void | Promise<void>;
}

export function plantedOf(list: Upstream["planted"], kind: string) {
  const found = list.find((each) => each.kind === kind);
  assert(found, `The simulator plants no ${kind}.`);
  return found;
}
