// What the pages call each state, and our other messages as they are said to the person that they are about.
import { waitingText } from "../../broker/journal/waiting.ts";
import type { ChangeOutcome } from "../../broker/trail/report.ts";
import type { StepReport, StepState } from "../../broker/trail/step-report.ts";
import type { Risk } from "../../network/impact.ts";
import { asSentence } from "../../util/escape.ts";
import type { Tone } from "../layout.tsx";

export const STATE_WORDS: Record<ChangeOutcome | StepState | "queued", [word: string, tone: Tone]> = {
  waiting: ["Waiting for you", "info"],
  running: ["Running", "info"],
  settling: ["Being set up", "info"],
  held: ["Not ready yet", "warning"],
  sent: ["Sent", "success"],
  done: ["Done", "success"],
  removed: ["Removed since", "neutral"],
  failed: ["Failed", "danger"],
  down: ["Link down", "danger"],
  rejected: ["Rejected", "danger"],
  stopped: ["Stopped", "danger"],
  unknown: ["Outcome unknown", "warning"],
  blocked: ["Blocked", "warning"],
  declined: ["Declined", "neutral"],
  expired: ["Expired", "neutral"],
  withdrawn: ["Withdrawn", "neutral"],
  unanswered: ["Not answered", "neutral"],
  queued: ["Queued", "neutral"],
  unsent: ["Not sent", "neutral"],
};

export const RISK_WORDS: Record<Risk, { word: string; verdict: string; tone: Tone }> = {
  outage: { word: "Outage", verdict: "This will cause an outage", tone: "danger" },
  unknown: { word: "Risk unknown", verdict: "The risk could not be ruled out", tone: "warning" },
  caution: { word: "Caution", verdict: "This needs care", tone: "warning" },
  none: { word: "No risk found", verdict: "No risk to the network was found", tone: "success" },
};

/** Fabric's PENDING_APPROVAL as `pending approval`. */
export const plainState = (state: string) => state.toLowerCase().replaceAll("_", " ").replace("bgp", "BGP");

export const QUOTED_NAME = /("(?:[^"\\]|\\.)*")/;
const RISK_LABEL = /\b(OUTAGE|UNKNOWN|CAUTION): /g;
const OPERATION_NAME = /(?<=\banswer(ed)?) [a-z]+[A-Z]\w*/g;
const RAW_STATE = /\b((NOT|OUT|PENDING|AUTO)_[A-Z_]+|(DE|RE)?PROVISION(ED|ING)|FAILED|REJECTED|CANCELLED|DELETED)\b/g;

/** A message that was written for the assistant, as it is said to the person. Quoted names stay as they are. */
export function forReader(message: string): string {
  const reworded = (text: string) =>
    text
      .replace(RISK_LABEL, "")
      .replace(OPERATION_NAME, "")
      .replace(/with (connection_action|alert_rule_update)/, "through your assistant")
      .replace("propose undo with this change_id", "ask your assistant to undo this")
      .replace(/propose service_upgrade again/, "ask your assistant for the upgrade again")
      .replace("name it in include", "tell your assistant to include it")
      .replace("Named in include", "Asked for by name")
      .replace("fabric_check_resilience with if_down says", "Your assistant can check")
      .replace(/propose \w+_detach/, "ask your assistant to detach it")
      .replace(RAW_STATE, plainState)
      .replaceAll("the person was", "you were")
      .replace(/ with refresh_routes/g, " by asking your assistant to refresh the routes");
  const parts = message.replace(/^Step [\w-]+: /, "").split(QUOTED_NAME);
  return asSentence(parts.map((part, index) => (index % 2 ? part : reworded(part))).join(""));
}

export const waitingWords = ({ current }: StepReport) =>
  current?.waiting ? forReader(waitingText(current.waiting)) : "";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function ageOf(at: number): string {
  const ms = Date.now() - at;
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(-Math.floor(ms / size), unit) : "just now";
}
