// A rule in bit/s keeps its threshold when its link is resized, and then fires too early or never.
import { thresholdsAt, USUAL_PERCENT, updateRule, watchesOnly } from "../../network/alert-changes.ts";
import { needsRetuning, usageRulesOf } from "../../network/alert-coverage.ts";
import { mbps } from "../../network/comparison.ts";
import type { Estate } from "../../query/estate.ts";
import { distinct } from "../../query/resource.ts";
import type { ChangeRequest } from "../../resources/change-request.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { type AlertRule, thresholdMbpsOf } from "../../resources/streams/alert-rules.ts";
import { readAlertRules, streamsOf } from "../../resources/streams/search.ts";
import { quoted } from "../../util/escape.ts";
import { nameOf } from "./legs.ts";
import type { RecipeNotes } from "./recipe.ts";

type RuleOnStream = AlertRule & { streamUuid: string };

interface SizedLeg {
  leg: Connection;
  toMbps: number;
}

/** The live rules of every stream that these legs are on. */
export async function readRulesOf(estate: Estate, legs: Connection[]): Promise<RuleOnStream[]> {
  const streams = await Promise.all(legs.map(({ uuid }) => streamsOf(estate, uuid)));
  const read = async (streamUuid: string) =>
    (await readAlertRules(estate, streamUuid)).map((rule) => ({ ...rule, streamUuid }));
  return (await Promise.all(distinct(...streams.flat()).map(read))).flat().filter(({ dead }) => !dead);
}

const linkOf = ({ leg, toMbps }: SizedLeg) => ({ uuid: leg.uuid, kind: "connection" as const, bandwidthMbps: toMbps });

/** The rule at the share of the link that it has today. */
function scaled(rule: AlertRule, { leg: { bandwidthMbps }, toMbps }: SizedLeg): AlertRule {
  const factor = bandwidthMbps && !rule.inPercent ? toMbps / bandwidthMbps : 1;
  return {
    ...rule,
    thresholds: rule.thresholds.map(({ level, value }) => ({ level, value: Math.round(value * factor) })),
  };
}

/** The updates that make each usage rule fit the legs' new sizes. Each comes `after` the last leg that its rule watches. */
export function retuneAlerts(legs: SizedLeg[], rules: RuleOnStream[]) {
  const updates: { after: Connection; request: ChangeRequest }[] = [];
  const { decisions, leftOut }: Pick<RecipeNotes, "decisions" | "leftOut"> = { decisions: [], leftOut: [] };
  for (const rule of rules.filter(({ inPercent, thresholds }) => !inPercent && thresholds.length > 0)) {
    const watched = legs.filter((each) => usageRulesOf(linkOf(each), [rule]).length > 0);
    const last = watched.findLast(({ leg, toMbps }) => toMbps !== leg.bandwidthMbps) ?? watched.at(-1);
    if (!last) continue;
    const wasOff =
      rule.enabled &&
      needsRetuning(
        linkOf(last),
        rules.map((each) => scaled(each, last)),
      );
    if (!wasOff && last.toMbps === last.leg.bandwidthMbps) continue;
    const alike = watched.filter(({ toMbps }) => toMbps === last.toMbps).map(({ leg }) => leg);
    if (!watchesOnly(rule, alike)) {
      const reason =
        "This alert rule watches other links too, so it keeps its threshold. alerts_ensure adds one that fits.";
      leftOut.push({ name: nameOf(rule), reason });
      continue;
    }
    const thresholds = wasOff ? thresholdsAt(USUAL_PERCENT, rule, last.toMbps) : scaled(rule, last).thresholds;
    const [from = 0, to = 0] = [rule, { ...rule, thresholds }].map((each) => thresholdMbpsOf(each, last.toMbps));
    updates.push({ after: last.leg, request: updateRule(rule.streamUuid, rule, { thresholds }) });
    decisions.push({
      choice: `Alert on ${quoted(nameOf(last.leg))} at ${mbps(to)}, in place of ${mbps(from)}`,
      reason: wasOff
        ? `That is ${USUAL_PERCENT}% of the link. The old threshold did not fit even its present size.`
        : "That is the same share of the link as today.",
    });
  }
  return { updates, decisions, leftOut };
}
