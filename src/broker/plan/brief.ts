// Results that stay short however many steps a plan has.
import { listed } from "../../change/subject.ts";
import type { Assessment, Impact } from "../../network/impact.ts";
import type { JsonRecord } from "../../util/json.ts";
import { groupBy } from "../../util/lists.ts";
import type { RecipeNotes } from "../recipes/recipe.ts";

// More steps than this do not fit in a result one by one.
const MOST_STEPS_IN_FULL = 20;
// A recipe's description, proposal and outcome together are to stay under 2,500 tokens. A token is about 3.5 bytes.
export const PROPOSAL_BYTES = 4400;
export const OUTCOME_BYTES = 1600;
// What is left to do, and what went wrong, may fill a result up to this. Ids take a token every two bytes.
export const MOST_BYTES = 5000;
const MOST_LEFT_OUT_APART = 3;

export const isLong = (steps: unknown[]) => steps.length > MOST_STEPS_IN_FULL;

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** Lists that may be cut, and the size that the result is to reach by it. */
type Round = [bytes: number, ...lists: string[]];

/**
 * Cuts lists from their ends, and counts what was cut in `not_listed`. A round's lists are cut longest first, down to
 * one entry each, before the next round is touched.
 */
export function briefly<Result extends JsonRecord>(result: Result, ...rounds: Round[]): Result {
  const brief: JsonRecord = { ...result };
  const notListed: Record<string, number> = {};
  let size = bytesOf(result);
  for (const [mostBytes, ...fields] of rounds) {
    const lists = fields.flatMap((field) => {
      const entries = result[field];
      return Array.isArray(entries) ? { field, entries: [...entries], bytes: bytesOf(entries) } : [];
    });
    while (size > mostBytes) {
      const [longest] = lists.filter(({ entries }) => entries.length > 1).sort((a, b) => b.bytes - a.bytes);
      if (!longest) break;
      const cut = bytesOf(longest.entries.pop()) + 1;
      longest.bytes -= cut;
      size -= cut;
      brief[longest.field] = longest.entries;
      notListed[longest.field] = (notListed[longest.field] ?? 0) + 1;
    }
  }
  return { ...brief, not_listed: Object.keys(notListed).length ? notListed : undefined } as JsonRecord as Result;
}

/**
 * On a router, each session that is shut takes a path from every neighbour, so these cautions grow with the square of the
 * steps. The last for each service says where it ends up.
 */
export function withLastCautions(assessment: Assessment): Assessment {
  const isRepeatable = ({ kind, risk }: Impact) => kind === "redundancy_lost" && risk === "caution";
  const byService = groupBy(assessment.impact.filter(isRepeatable), ({ service }) => service);
  // The loss of a whole leg says more than that of some of its routes, so it is never dropped.
  const isKept = (each: Impact) => each.prefixes === undefined || byService.get(each.service)?.at(-1) === each;
  return { ...assessment, impact: assessment.impact.filter((each) => !isRepeatable(each) || isKept(each)) };
}

/** A recipe's notes under their names in results. Many things that are left out for one reason are one entry. */
export function notesForModel({ decisions, leftOut, remainingWork }: Omit<RecipeNotes, "headline">) {
  const left_out = [...groupBy(leftOut, ({ reason }) => reason)].flatMap(([reason, alike]) =>
    alike.length > MOST_LEFT_OUT_APART
      ? { name: listed(alike.map(({ name }) => name)), count: alike.length, reason }
      : alike,
  );
  return { decisions, left_out, remaining_work: remainingWork };
}
