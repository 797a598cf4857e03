import { withoutAccents } from "../../util/accents.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { capped, quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { isUuid } from "../../util/ids.ts";
import type { JsonRecord } from "../../util/json.ts";
import { isoText } from "../../util/time.ts";
import type { Estate } from "../estate.ts";
import { type Condition, heldBy, meets } from "../evaluate.ts";
import type { Item } from "../item.ts";
import type { Resource, Searchable } from "../resource.ts";
import { Selection } from "../selection.ts";
import { folded, providerWord } from "../spelling.ts";

const MOST_SHOWN = 12;
const MOST_NAMES = 5;
const LARGEST_SAMPLE = 1000;

interface Sample {
  rows: { view: Item; row: JsonRecord }[];
  isWhole: boolean;
}

/** Rows of the resource with no filter: all of a short list, or the first of a long one. */
async function sampleOf(estate: Estate, resource: Resource): Promise<Sample> {
  const selection = await Selection.of(estate, resource, { includeDead: true });
  const sources = await selection.open();
  const [{ rows = [], total = 0 } = {}] = sources.map(({ firstPage }) => firstPage);
  // Only a scan holds rows to the project list.
  if (total > LARGEST_SAMPLE && !estate.scope.projects) {
    return { rows: rows.map((row) => ({ view: selection.viewOf(row), row })), isWhole: false };
  }
  let count = 0;
  const { kept } = await selection.scan((view, row) => (++count > LARGEST_SAMPLE ? [] : { view, row }), sources);
  return { rows: kept.flat(), isWhole: count <= LARGEST_SAMPLE };
}

const typedIn = ({ values }: Condition) => values.filter((value) => typeof value === "string");
const commaList = (values: unknown[], most: number) =>
  values
    .slice(0, most)
    .map((value) => capped(String(value), 60))
    .join(", ");

/** The values that hold every typed word in any order, however the words are joined. */
function similarValues(condition: Condition, seen: string[]): string[] {
  const squeezed = (text: string) => folded(withoutAccents(text)).replace(/[^\p{L}\p{N}]/gu, "");
  const wordsOf = (typed: string) => typed.split(/[\s_.*%-]+/).map((word) => squeezed(providerWord(word) ?? word));
  const spellings = typedIn(condition).map(wordsOf);
  return seen.filter((value) => spellings.some((words) => words.every((word) => squeezed(value).includes(word))));
}

/** Says which other column matches what was typed, as `link` does for the status DOWN and `z_name` for the name AWS. */
function otherMatchingColumn(resource: Searchable, condition: Condition, { rows }: Sample): string | undefined {
  const typed = typedIn(condition);
  const values = [...typed, ...typed.flatMap((text) => providerWord(text) ?? [])];
  const [found] =
    Object.entries(resource.columns).find(([name, column]) => {
      const isCandidate = column.kind === "code" || (column.kind === undefined && condition.name === "name");
      const test: Condition = { name, column, operator: column.kind ? "eq" : "contains", values };
      return isCandidate && name !== condition.name && rows.some(({ view, row }) => meets(test, view, row));
    }) ?? [];
  return found && `The column ${found} has a match for ${quoted(typed[0] ?? "")}.`;
}

function explainTimeMiss(conditions: Condition[], times: number[]): string {
  const readings = conditions.map(({ operator, values }) => {
    const shown = values.map((value) =>
      typeof value === "number" ? isoText(value) : value && typeof value === "object" ? isoText(value.from) : value,
    );
    return `${operator} ${commaList(shown, 3)}`;
  });
  const range = `${isoText(Math.min(...times))} to ${isoText(Math.max(...times))}`;
  return `${conditions[0]?.name} was read as ${readings.join(" and ")}, and other rows have ${range}.`;
}

/** Why no row meets the conditions on one column. */
function explainMiss(resource: Searchable, conditions: Condition[], sample: Sample): (string | undefined)[] {
  const [condition] = conditions;
  if (!condition) return [];
  const { name, column } = condition;
  const cells = sample.rows.map(({ view, row }) => heldBy(column, view, row));
  const seen = [...new Set(cells.flat().map(String))];
  // A column of lists that are all empty is known to hold nothing.
  if (seen.length === 0 && sample.rows.every(({ view, row }) => Array.isArray(column.read(view, row)))) return [];
  if (seen.length === 0) return [`No row has a value for ${name}, so it is unknown. See a row with fabric_get.`];
  const times = column.kind === "time" ? seen.map((time) => Date.parse(time)).filter(Number.isFinite) : [];
  if (times.length) return [explainTimeMiss(conditions, times)];
  if (column.kind === "id" || column.kind === "handle") {
    const isName = column.kind === "id" && typedIn(condition).some((typed) => !isUuid(typed) && !/^\d+$/.test(typed));
    return [isName ? `${name} takes an id, and not a name.` : `No row has that ${name}.`];
  }

  const similar = column.kind ? [] : similarValues(condition, seen);
  const elsewhere = otherMatchingColumn(resource, condition, sample);
  if (similar.length) {
    const hint = condition.operator === "eq" ? ' For part of a name, write {"contains": ...}.' : "";
    return [`Similar values of ${name}: ${commaList(similar, MOST_NAMES)}.${hint}`, elsewhere];
  }
  if (name === "name") {
    const unseen = sample.isWhole ? undefined : "If the name may be spelt otherwise, search for one word of it.";
    return [didYouMean(typedIn(condition)[0] ?? "", seen).trim(), elsewhere, unseen];
  }
  if (column.kind === "number") seen.sort((a, b) => Number(a) - Number(b));
  const blank = cells.filter((cell) => cell.length === 0).length;
  return [
    `Values of ${name} in other rows include ${commaList(seen, MOST_SHOWN)}.`,
    blank ? `Fabric gives no ${name} for some rows.` : undefined,
    elsewhere,
  ];
}

/**
 * Why a search may have found nothing. A healthy router is PROVISIONED and a healthy port ACTIVE, so a bare 0 for the
 * wrong word would read as an account without any.
 */
export async function nearMisses(estate: Estate, resource: Resource, conditions: Condition[]): Promise<string[]> {
  if (conditions.length === 0) return [];
  const sample = await sampleOf(estate, resource).catch((error) => {
    if (!(error instanceof Failure)) throw error;
  });
  if (!sample) return ["The rows that do not match could not be read, so the filter's spelling is unchecked."];
  return explainMisses(resource, conditions, sample);
}

export const idleExclusionNote = ({ name, values }: Condition) =>
  `ne left nothing out: none of these rows has the ${name} ${quoted(String(values[0]))}.`;

export function explainMisses(resource: Searchable, conditions: Condition[], sample: Sample): string[] {
  if (sample.rows.length === 0) return [];
  const unmet = [...new Set(conditions.map(({ name }) => name))]
    .map((name) => conditions.filter((condition) => condition.name === name))
    .filter((own) => !sample.rows.some(({ view, row }) => own.every((condition) => meets(condition, view, row))));
  if (unmet.length === 0) return ["Each filter matches some rows, but no row matches them all."];
  return unmet.flatMap((own) => explainMiss(resource, own, sample)).flatMap((sentence) => sentence || []);
}
