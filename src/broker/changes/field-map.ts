import { at, isRecord, type JsonRecord, listAt, textAt } from "../../text/json.ts";

/** Where a spec's field stands in Fabric's JSON, and how its value is spelled there if that differs. */
export interface Place {
  path: string;
  /** `current` is what the resource holds there now. */
  toFabric?(value: unknown, current?: unknown): unknown;
  fromFabric?(value: unknown): unknown;
  /** Where a reply shows it, if not at `path`. */
  shownAt?: string;
}

/** By the spec's field names, with dots for nested ones. It serves creates, patches, replaces and the way back. */
export type FieldMap = Record<string, string | Place>;

export const stepsIn = (path: string) => path.split(/[/.]/).filter(Boolean);

export function placesIn(map: FieldMap): (Place & { name: string })[] {
  return Object.entries(map).map(([name, place]) => ({
    name,
    ...(typeof place === "string" ? { path: place } : place),
  }));
}

/** The fields of the map that the spec sets. */
export function givenIn(map: FieldMap, spec: unknown) {
  return placesIn(map).flatMap((place) => {
    const value = at(spec, ...stepsIn(place.name));
    return value === undefined ? [] : [{ ...place, value }];
  });
}

/** Objects merge and lists do not. An object of another `type` is another thing, and takes nothing over. */
export function merged(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (!isRecord(base) || !isRecord(over) || (base.type && over.type && base.type !== over.type)) return over;
  const keys = Object.keys({ ...base, ...over });
  return Object.fromEntries(keys.map((key) => [key, merged(base[key], over[key])]));
}

/** One object that holds each value at its path. */
export function assembled(entries: [path: string, value: unknown][], base: JsonRecord = {}): JsonRecord {
  const nested = ([path, value]: [string, unknown]) =>
    stepsIn(path).reduceRight((inner, step) => ({ [step]: inner }), value);
  return entries
    .filter(([, value]) => value !== undefined)
    .map(nested)
    .reduce(merged, base) as JsonRecord;
}

export const inFabric = ({ toFabric }: Place, value: unknown, current?: unknown) =>
  toFabric ? toFabric(value, current) : value;

export function inSpec({ fromFabric }: Place, value: unknown): unknown {
  if (value === undefined || value === null) return undefined;
  return fromFabric ? fromFabric(value) : value;
}

/** Fabric's body for a spec. `fixed` holds what every such body says. */
export function bodyFrom(map: FieldMap, spec: unknown, fixed?: JsonRecord): JsonRecord {
  return assembled(
    givenIn(map, spec).map((field) => [field.path, inFabric(field, field.value)]),
    fixed,
  );
}

/** What a body says of the map's fields, as a spec. */
export function specFrom(map: FieldMap, body: unknown): JsonRecord {
  return assembled(placesIn(map).map((place) => [place.name, inSpec(place, at(body, ...stepsIn(place.path)))]));
}

export function currentValue(place: Place, row: unknown): unknown {
  return inSpec(place, at(row, ...stepsIn(place.shownAt ?? place.path)));
}

/** An object that Fabric takes whole. */
export function objectOf(path: string, map: FieldMap, fixed?: JsonRecord): Place {
  return { path, toFabric: (value) => bodyFrom(map, value, fixed), fromFabric: (value) => specFrom(map, value) };
}

/** A list whose entries have fields of their own. */
export function listOf(path: string, map: FieldMap, fixed?: JsonRecord): Place {
  return {
    path,
    toFabric: (entries) => listAt(entries).map((entry) => bodyFrom(map, entry, fixed)),
    fromFabric: (entries) => listAt(entries).map((entry) => specFrom(map, entry)),
  };
}

/** A number that Fabric declares as text. */
export const numberAsText = (path: string): Place => ({ path, toFabric: String, fromFabric: Number });

/** The addresses that get one type of notification. Those that get other types stay as they are. */
export function emailsFor(type: string): Place {
  const isIt = (entry: unknown) => textAt(entry, "type") === type;
  return {
    path: "/notifications",
    toFabric: (emails, current) => [{ type, emails }, ...listAt(current).filter((entry) => !isIt(entry))],
    fromFabric: (entries) => listAt(entries).flatMap((entry) => (isIt(entry) ? listAt(entry, "emails") : [])),
  };
}
