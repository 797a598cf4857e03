// A new service token's UUID is a credential. Only the browser that approved it is shown it, and not for long.
import { sha256 } from "../../util/hash.ts";
import type { BrokerDeps } from "../deps.ts";
import type { ChangeStatus } from "../journal/status.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import type { ChangeReport } from "../trail/report.ts";
import type { Approval } from "./approval.ts";

const SHOWN_MS = 30_000;

/** The page that follows the click can come from any replica, so the UUID waits for it under the proposal's seal. */
export async function keepNewToken({ proposals }: BrokerDeps, stored: StoredProposal, { result }: ChangeStatus) {
  const approval = result?.handle && (await proposals.byId(stored.changeId, stored.person))?.approval;
  if (!approval) return;
  const newToken = { uuid: result.uuid, shownUntil: Date.now() + SHOWN_MS };
  await proposals.amend(stored.changeId, { ...approval, newToken });
}

/** It has no `uuid` while that is still to come: the journal has the outcome a moment before it is kept. */
export function newTokenFor(browser: string, { steps: [step] }: ChangeReport, approval: Approval | undefined) {
  const entry = step?.entry;
  if (entry?.changeType !== "service_token_create" || approval?.answeredIn !== sha256(browser)) return undefined;
  const { uuid, shownUntil = entry.lease.until } = approval.newToken ?? {};
  return Date.now() < shownUntil ? { uuid } : undefined;
}
