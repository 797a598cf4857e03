import type { Owner } from "../../store/journal.ts";
import type { BrokerDeps, Entry, Step } from "../proposal.ts";
import { fingerprintOf } from "../shown.ts";

/** Earlier creates that asked for the same as one of these steps. Fabric has no idempotency key, so a person decides. */
export async function twinsOf(parts: BrokerDeps, owner: Owner, steps: Step[]): Promise<Entry[]> {
  const fingerprints = steps.flatMap((step) => fingerprintOf(step) ?? []);
  return (await Promise.all(fingerprints.map((fingerprint) => parts.journal.twins(owner, fingerprint)))).flat();
}

export function twinNotice({ changeId, state, sentAt, resourceId, record }: Entry) {
  return {
    change_id: changeId,
    target: record.target,
    state,
    sent_at: new Date(sentAt).toISOString(),
    uuid: resourceId ?? undefined,
  };
}
