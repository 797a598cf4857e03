export type NonEmpty<T> = [T, ...T[]];

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, NonEmpty<T>> {
  const groups = new Map<string, NonEmpty<T>>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const byUuid = <Row extends { uuid: string }>(rows: readonly Row[] = []) =>
  new Map(rows.map((row) => [row.uuid, row]));

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** The entries that are there. A filtered list has room for 17, which tells when there are thousands, so it is copied. */
export const defined = <T>(items: readonly (T | undefined)[]): T[] =>
  items.filter((item) => item !== undefined).slice();
