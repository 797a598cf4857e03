import type { BrokerDeps } from "../deps.ts";
import type { Step } from "../propose/proposal.ts";
import { fingerprintOf } from "../propose/shown.ts";
import type { JournalEntry, Owner } from "./entry.ts";

/** Earlier creates that asked for the same as one of these steps. Fabric has no idempotency key, so a person decides. */
export async function duplicatesOf(deps: BrokerDeps, owner: Owner, steps: Step[]): Promise<JournalEntry[]> {
  const fingerprints = steps.flatMap((step) => fingerprintOf(step) ?? []);
  return (await Promise.all(fingerprints.map((fingerprint) => deps.journal.duplicates(owner, fingerprint)))).flat();
}

export function duplicateNotice({ changeId, state, sentAt, resourceId, record }: JournalEntry) {
  return {
    change_id: changeId,
    target: record.target,
    state,
    sent_at: new Date(sentAt).toISOString(),
    uuid: resourceId ?? undefined,
  };
}
