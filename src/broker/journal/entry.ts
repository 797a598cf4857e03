import type { ChangeType } from "../../change/change-type.ts";
import type { ChangedFields } from "../../change/reversal.ts";
import type { Price } from "../../pricing/price.ts";
import { idsIn } from "../../resources/addresses.ts";
import type { WriteSummary } from "../../resources/write-summary.ts";
import type { Tables } from "../../store/tables.ts";
import type { HumanConfirmation } from "../approval/approval.ts";
import type { Lease } from "../lease.ts";
import type { PlannedStep } from "../plan/outline.ts";
import type { RecipeRecord, Step } from "../propose/proposal.ts";
import { fingerprintOf, maskedFor, requestForModel } from "../propose/shown.ts";
import type { Problem } from "../states.ts";

/** The journal belongs to a person at an API endpoint, across grants and processes. */
export interface Owner {
  person: string;
  endpoint: string;
}

export const AFTER_FAILURE =
  "Tell the person, and find out why with fabric_check_health. Do not repeat the change before that: this server has not removed what failed, and cannot tell whether Equinix bills for it.";

/** The body of a journal entry. This is a stored format, and it holds no secret. */
export interface JournalRecord {
  target: string;
  client?: string;
  human: HumanConfirmation;
  resource?: string;
  kind?: ChangeType["kind"];
  request?: { method: string; path: string; body?: unknown };
  /** What `undo` needs, for an update, an attachment or a detachment. Release 0.1.0 did not record it. */
  fields?: ChangedFields;
  /** The recipe whose plan this write is a step of. */
  recipeName?: string;
  price?: Price;
  result?: WriteSummary;
  problem?: Problem;
  /** No reply came, and the resource was found afterwards. */
  found?: boolean;
  /** For a create: by Fabric's clock, whatever is older than this existed before it. Earlier releases did not record it. */
  notCreatedBefore?: number;
  steps?: PlannedStep[];
  /** For a plan that a recipe wrote. */
  recipe?: RecipeRecord;
  /** Why the next step of a running plan is not yet safe to send. */
  heldUp?: string;
}

export interface JournalEntry extends Owner {
  changeId: string;
  planId: string | null;
  changeType: string;
  state: Tables["journal"]["state"];
  fingerprint: string | null;
  resourceId: string | null;
  sentAt: number;
  /** Once it lapses, a write that is still `sending` reads as `outcome_unknown`, and a plan as `stopped`. */
  lease: Lease;
  record: JournalRecord;
}

/** The journal entry for a step that is about to leave, or may have. */
export function entryFor(
  step: Step,
  head: Owner & Pick<JournalEntry, "changeId" | "planId" | "lease">,
  approval: Pick<JournalRecord, "human" | "client" | "recipeName">,
): JournalEntry {
  const { changeType, resource, kind, price, spec, before, after } = step;
  const fields = before && after && maskedFor(step, { spec, before, after });
  const shown = { target: maskedFor(step, step.target), request: requestForModel(step) };
  const record = { ...approval, resource, kind, ...shown, fields, price };
  const fingerprint = fingerprintOf(step);
  // Known before it leaves, so that a write whose sender dies is still found under its resource.
  const resourceId = kind === "create" ? null : (idsIn(shown.request.path).at(-1) ?? null);
  return { ...head, changeType, state: "sending", fingerprint, resourceId, sentAt: Date.now(), record };
}

/** An earlier create that asked for the same. Fabric has no idempotency key, so a person decides. */
export function duplicateNotice({ changeId, state, sentAt, resourceId, record: { target } }: JournalEntry) {
  return { change_id: changeId, target, state, sent_at: new Date(sentAt).toISOString(), uuid: resourceId ?? undefined };
}
