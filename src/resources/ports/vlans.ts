import { numberAt, textAt } from "../../util/json.ts";

/** From the first tag to the last, both included. */
export type Range = readonly [first: number, last: number];

export const VALID_TAGS: Range = [2, 4092];

function rangeIn(row: unknown, field: string): Range | undefined {
  const tag = numberAt(row, field);
  const [first, last] = [numberAt(row, `${field}Min`) ?? tag, numberAt(row, `${field}Max`) ?? tag];
  return first === undefined && last === undefined ? undefined : [first ?? VALID_TAGS[0], last ?? VALID_TAGS[1]];
}

/**
 * The tags that a port's reservations hold: outer tags, or with `outerTag` the inner tags under it. A reservation that
 * names no tag holds them all.
 */
export function takenBy(reservations: readonly unknown[], outerTag?: number): Range[] {
  return reservations.flatMap((row) => {
    if (textAt(row, "state") === "RELEASED") return [];
    const outer = rangeIn(row, "vlanSTag") ?? rangeIn(row, "vlanTag") ?? VALID_TAGS;
    if (outerTag === undefined) return [outer];
    return outer[0] <= outerTag && outerTag <= outer[1] ? [rangeIn(row, "vlanCTag") ?? VALID_TAGS] : [];
  });
}

/** The valid tags from `lowest` up that none of these ranges holds, in order. */
export function freeRanges(taken: readonly Range[], lowest = VALID_TAGS[0]): Range[] {
  const free: Range[] = [];
  let next = Math.max(lowest, VALID_TAGS[0]);
  const beyond: Range = [VALID_TAGS[1] + 1, Number.POSITIVE_INFINITY];
  for (const [first, last] of [...taken, beyond].sort(([a], [b]) => a - b)) {
    if (first > next) free.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return free;
}

export function* tagsIn(ranges: readonly Range[]): Generator<number> {
  for (const [first, last] of ranges) for (let tag = first; tag <= last; tag++) yield tag;
}
