import { hasChangeFailed } from "../../fabric/status.ts";
import { settling } from "../../resources/read-back.ts";
import { type JsonRecord, textAt } from "../../util/json.ts";
import type { JournalRecord } from "../proposal.ts";

// NOT_PROVISIONED is not among these: from a provider, it means that the customer has yet to accept.
const PROVIDER_FAILED = /FAILED|REJECTED|ERROR|OUT_OF_BANDWIDTH/;
const DELETION = /DEPROVISION|DELET/;

export const AFTER_FAILURE =
  "Tell the person, and find out why with fabric_check_health. Do not repeat the change before that: this server has not removed what failed, and cannot tell whether Equinix bills for it.";

/** Whether somebody has deleted the resource, or tried to. `summary` is from `summaryOf`, here and below. */
export const isDeleted = (summary: JsonRecord | undefined) => DELETION.test(textAt(summary, "state") ?? "");

/** An update that fails leaves the resource as it was. */
export const wasNotApplied = (kind: JournalRecord["kind"], summary: JsonRecord | undefined) =>
  kind === "update" && hasChangeFailed(textAt(summary, "change_status"));

/** How a write that Fabric accepted went wrong afterwards, if it did. */
export function failureOf(kind: JournalRecord["kind"], summary: JsonRecord | undefined): string | undefined {
  if (isDeleted(summary)) return undefined;
  if (wasNotApplied(kind, summary)) return `Fabric did not apply it (${textAt(summary, "change_status")})`;
  const [state, providerStatus = ""] = [textAt(summary, "state"), textAt(summary, "provider_status")];
  if (settling({ state }) === "failed") return `its state is ${state}`;
  // The provider's side of a connection that was only updated can have failed long before.
  return kind !== "update" && PROVIDER_FAILED.test(providerStatus)
    ? `the provider's side is ${providerStatus}`
    : undefined;
}
