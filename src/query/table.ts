import { badArgument } from "./columns.ts";
import { MOST_ROWS } from "./pager.ts";
import type { Cell, Scalar } from "./resource.ts";

export interface TableRow {
  key: string;
  cells: Cell[];
  /** Its place in Fabric's own list, where that is known. */
  offset?: number;
}

export interface SortKey {
  index: number;
  descending: boolean;
  isTime?: boolean;
}

const collator = new Intl.Collator("en", { numeric: true });

function compare(a: Cell, b: Cell, { descending, isTime }: SortKey): number {
  // Missing values come last in either direction.
  if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
  const apart = isTime
    ? Date.parse(String(a)) - Date.parse(String(b))
    : typeof a === "number" && typeof b === "number"
      ? a - b
      : collator.compare(String(a), String(b));
  return descending ? -apart : apart;
}

/** Ties go by key, so that the order is the same for every page. */
export function sortRows(entries: TableRow[], keys: SortKey[]): void {
  entries.sort((a, b) => {
    for (const key of keys) {
      const apart = compare(a.cells[key.index], b.cells[key.index], key);
      if (apart) return apart;
    }
    return a.key < b.key ? -1 : 1;
  });
}

/** Makes one entry serve every row with the same cells, so that a count holds little for each row. */
export function sharedRows(): (cells: Cell[]) => TableRow {
  const known = new Map<string, TableRow>();
  return (cells) => {
    const key = JSON.stringify(cells);
    const entry = known.get(key) ?? { key, cells };
    known.set(key, entry);
    return entry;
  };
}

/** Counts rows by their cells. A cell that is a list puts its row in a group for each value. */
export function grouped(entries: TableRow[]): { groups: TableRow[]; overlap: boolean } {
  const counts = new Map<string, { values: Cell[]; count: number }>();
  let overlap = false;
  const times = new Map<TableRow, number>();
  for (const entry of entries) times.set(entry, (times.get(entry) ?? 0) + 1);
  for (const [{ cells }, count] of times) {
    let combinations: (Scalar | undefined)[][] = [[]];
    for (const cell of cells) {
      const choices = Array.isArray(cell) ? (cell.length ? [...new Set(cell)] : [undefined]) : [cell];
      combinations = combinations.flatMap((start) => choices.map((choice) => [...start, choice]));
    }
    overlap ||= combinations.length > 1;
    for (const values of combinations) {
      const key = JSON.stringify(values);
      const group = counts.get(key) ?? { values, count: 0 };
      group.count += count;
      counts.set(key, group);
    }
    if (counts.size > MOST_ROWS) throw badArgument("That makes more than 50,000 groups. Group by fewer columns.");
  }
  return {
    groups: [...counts].map(([key, { values, count }]) => ({ key: key + count, cells: [...values, count] })),
    overlap,
  };
}
