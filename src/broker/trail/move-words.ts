// The fields that a step moves, as sentences. The exact names and values are in its request.

import { isDeepStrictEqual } from "node:util";
import { nameAndUnit, valueWords } from "../../change/field-words.ts";
import { KEPT } from "../../change/spec.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import type { Step } from "../propose/proposal.ts";
import { maskedFor } from "../propose/shown.ts";

const without = (list: unknown[], others: unknown[]) =>
  list.filter((entry) => !others.some((other) => isDeepStrictEqual(entry, other)));

function sentencesFor(field: string, before: unknown, after: unknown, inWords?: Step["inWords"]): string[] {
  if (after === KEPT || isDeepStrictEqual(before, after)) return [];
  if (isRecord(after) && (isRecord(before) || before === undefined))
    return movesBetween(before, after, inWords, `${field}.`);
  if (field === "attached") return [after ? "Attaches it." : "Detaches it."];
  if (field === "given_anew") return [`Gives a new secret for ${valueWords(after)}.`];
  const { name, unit } = nameAndUnit(field);
  const switched = name.replace(/ ?enabled$/, "") || "it";
  if (typeof after === "boolean") return [`Switches ${switched} ${valueWords(after)}.`];
  if (typeof before === "boolean" && after === undefined) return before ? [`Switches ${switched} off.`] : [];
  const [was, willBe] = [
    inWords?.before[field] ?? valueWords(before, unit),
    inWords?.after[field] ?? valueWords(after, unit),
  ];
  if (after === undefined) return [`Clears the ${name}, which was ${was}.`];
  if (before === undefined) return [`Sets the ${name} to ${willBe}.`];
  if (Array.isArray(before) && Array.isArray(after)) {
    const [added, removed] = [without(after, before), without(before, after)];
    const moves = [
      ...(added.length ? [`Adds ${valueWords(added, unit)} to the ${name}.`] : []),
      ...(removed.length ? [`Removes ${valueWords(removed, unit)} from the ${name}.`] : []),
    ];
    if (moves.length) return moves;
  }
  return [`Changes the ${name} from ${was} to ${willBe}.`];
}

export function movesBetween(
  before: JsonRecord = {},
  after: JsonRecord = {},
  inWords?: Step["inWords"],
  within = "",
): string[] {
  const fields = Object.keys({ ...before, ...after });
  return fields.flatMap((field) =>
    sentencesFor(within + field, before[field] ?? undefined, after[field] ?? undefined, inWords),
  );
}

export function moveSentences(step: Step): string[] {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  return movesBetween(before, after, step.inWords);
}
