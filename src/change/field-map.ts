import { at, isRecord, type JsonRecord, listAt, textAt } from "../util/json.ts";
import type { PathIn } from "../util/types.ts";

/** Where a spec's field stands in Fabric's JSON, and how its value is spelled there if that differs. */
export interface Place<Path extends string = string> {
  path: Path;
  /** `current` is what the resource holds there now. */
  toFabric?(value: unknown, current?: unknown): unknown;
  fromFabric?(value: unknown): unknown;
  /** Where a reply shows it, if not at `path`. */
  shownAt?: string;
  /** What the body also says when this field is given, by path, unless another field says it. */
  implies?: JsonRecord;
}

/** By the spec's field names, with dots for nested ones. It serves creates, patches, replaces and the way back. */
export type FieldMap<Path extends string = string> = Record<string, Path | Place<Path>>;

/** A field map whose paths the compiler checks against one of Fabric's bodies. */
export type FieldMapOf<Body> = FieldMap<PathIn<Body>>;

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

/** Objects merge and lists do not. An object of another `type` or `uuid` is another thing, and takes nothing over. */
export function merged(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (!isRecord(base) || !isRecord(over)) return over;
  if (["type", "uuid"].some((key) => base[key] && over[key] && base[key] !== over[key])) return over;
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
  const given = givenIn(map, spec);
  const entries = given.flatMap((field): [string, unknown][] => [
    ...Object.entries(field.implies ?? {}).filter(([path]) => !given.some((other) => other.path === path)),
    [field.path, inFabric(field, field.value)],
  ]);
  return assembled(entries, fixed);
}

/** A map moved under one field of the spec and one path of the body. An empty `field` leaves the names alone. */
export function under(field: string, root: string, map: FieldMap): FieldMap {
  return Object.fromEntries(
    placesIn(map).map(({ name, path, implies = {}, ...place }) => [
      field ? `${field}.${name}` : name,
      {
        ...place,
        path: root + path,
        implies: Object.fromEntries(Object.entries(implies).map(([other, value]) => [root + other, value])),
      },
    ]),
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
export function objectOf<const Path extends string>(path: Path, map: FieldMap, fixed?: JsonRecord): Place<Path> {
  return { path, toFabric: (value) => bodyFrom(map, value, fixed), fromFabric: (value) => specFrom(map, value) };
}

/** A list whose entries have fields of their own. */
export function listOf<const Path extends string>(path: Path, map: FieldMap, fixed?: JsonRecord): Place<Path> {
  return {
    path,
    toFabric: (entries) => listAt(entries).map((entry) => bodyFrom(map, entry, fixed)),
    fromFabric: (entries) => listAt(entries).map((entry) => specFrom(map, entry)),
  };
}

/** A number that Fabric declares as text. */
export const numberAsText = <const Path extends string>(path: Path): Place<Path> => ({
  path,
  toFabric: String,
  fromFabric: Number,
});

/** The addresses of a new resource's first notification. Any others are left for `extra`. */
export const recipients = (type: string): Place => ({
  path: "/notifications",
  toFabric: (emails) => [{ type, emails }],
  fromFabric: (entries) => (textAt(entries, 0, "type") === type ? at(entries, 0, "emails") : undefined),
});

/** The addresses that get one type of notification. Those that get other types stay as they are. */
export function emailsFor(type: string): Place<"/notifications"> {
  const isIt = (entry: unknown) => textAt(entry, "type") === type;
  return {
    path: "/notifications",
    toFabric: (emails, current) => [{ type, emails }, ...listAt(current).filter((entry) => !isIt(entry))],
    fromFabric: (entries) => listAt(entries).flatMap((entry) => (isIt(entry) ? listAt(entry, "emails") : [])),
  };
}
