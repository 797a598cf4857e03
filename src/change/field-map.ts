import { at, isRecord, type JsonRecord, listAt, textAt } from "../util/json.ts";
import { type Path, splitPath } from "../util/paths.ts";
import type { BodyPath, DeepPartial, SpecField } from "./body-paths.ts";

/** Whether a spec keeps one value of a body, has no field for it, or would say something else there. */
type Fit = "kept" | "no_field" | "contradicts";

/** Where a spec's field stands in Fabric's JSON, and how its value is spelled there if that differs. */
export interface Place<Paths extends string = string> {
  path: Paths;
  /** `current` is what the resource holds there now. */
  toFabric?(value: unknown, current?: unknown): unknown;
  fromFabric?(value: unknown): unknown;
  /** For a `fromFabric` that keeps only some of Fabric's value: whether it keeps the leaf at this path in it. */
  fit?(value: unknown, leaf: Path): Fit;
  /** Where a reply shows it, if not at `path`. */
  shownAt?: Paths;
  /** What the body also says when this field is given, unless another field says it. */
  implies?: readonly (readonly [path: Paths, value: unknown])[];
}

/** By the spec's field names, with dots for nested ones. It serves creates, patches, replaces and the way back. */
export type FieldMap = Record<string, string | Place>;

declare const BODY: unique symbol;
type Makes<Body> = { readonly [BODY]?: Body };
type PlaceIn<Body> = BodyPath<Body> | Place<BodyPath<Body>>;

/** A field map whose paths the compiler checks against one of Fabric's bodies, and its names against `Spec`. */
export type FieldMapOf<Body, Spec = unknown> = Makes<Body> &
  (unknown extends Spec ? Record<string, PlaceIn<Body>> : { [Name in SpecField<Spec>]?: PlaceIn<Body> });

/** Every path that a map's entries write. A nested map passes them up, to be checked with the map that holds it. */
type PathsOf<Entry> = Entry extends string ? Entry : Entry extends Place<infer Paths> ? Paths : never;
type NestedPaths<Map, Fixed> = PathsOf<Map[keyof Map & string]> | BodyPath<Fixed>;

export function placesIn(map: FieldMap): (Place & { name: string })[] {
  return Object.entries(map).map(([name, place]) => ({
    name,
    ...(typeof place === "string" ? { path: place } : place),
  }));
}

/** The fields of the map that the spec sets. */
export function givenIn(map: FieldMap, spec: unknown) {
  return placesIn(map).flatMap((place) => {
    const value = at(spec, ...splitPath(place.name));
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
export function assembled(entries: (readonly [path: string, value: unknown])[], base: JsonRecord = {}): JsonRecord {
  const nested = ([path, value]: readonly [string, unknown]) =>
    splitPath(path).reduceRight((inner, step) => ({ [step]: inner }), value);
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

/** What the given fields make the body say at other paths. */
function impliedBy(given: Place[]) {
  return given.flatMap(({ implies = [] }) => implies).filter(([path]) => !given.some((other) => other.path === path));
}

/** Fabric's body for a spec. `fixed` holds what every such body says. */
export function bodyFrom<Body = JsonRecord>(
  map: FieldMap & Makes<Body>,
  spec: unknown,
  fixed?: NoInfer<DeepPartial<Body>>,
): NoInfer<Body> {
  const given = givenIn(map, spec);
  const values = given.map((field) => [field.path, inFabric(field, field.value)] as const);
  return assembled([...impliedBy(given), ...values], fixed as JsonRecord) as Body;
}

type Under<Field extends string, Root extends string, Map> = {
  [Name in keyof Map & string as Field extends "" ? Name : `${Field}.${Name}`]: Place<`${Root}${PathsOf<Map[Name]>}`>;
};

/**
 * A map moved under one field of the spec and one path of the body. An empty `field` leaves the names alone. Declare
 * the map `as const`, or its paths cannot be checked.
 */
export function under<Field extends string, Root extends string, const Map extends FieldMap>(
  field: Field,
  root: Root,
  map: Map,
) {
  return Object.fromEntries(
    placesIn(map).map(({ name, path, implies = [], ...place }) => [
      field ? `${field}.${name}` : name,
      { ...place, path: root + path, implies: implies.map(([other, value]) => [root + other, value]) },
    ]),
  ) as unknown as NoInfer<Under<Field, Root, Map>>;
}

/** What a body says of the map's fields, as a spec. */
export function specFrom(map: FieldMap, body: unknown): JsonRecord {
  return assembled(placesIn(map).map((place) => [place.name, inSpec(place, at(body, ...splitPath(place.path)))]));
}

export function currentValue(place: Place, row: unknown): unknown {
  return inSpec(place, at(row, ...splitPath(place.shownAt ?? place.path)));
}

const isSameText = (a: unknown, b: unknown) => String(a).toLowerCase() === String(b).toLowerCase();

/** Whether the place's field keeps one leaf of the value that Fabric has there. */
export function fitAt(place: Place, value: unknown, leaf: Path): Fit {
  if (!place.fromFabric) return "kept";
  if (place.fit && leaf.length > 0) return place.fit(value, leaf);
  const converted = place.fromFabric(value);
  if (leaf.length > 0) return leaf.length === 1 && Array.isArray(converted) ? "kept" : "contradicts";
  if (typeof value === "object") return converted === undefined ? "no_field" : "kept";
  return isSameText(converted, value) ? "kept" : "contradicts";
}

/** Whether `specFrom` keeps one leaf of a body. What the body would say anyway, fixed or implied, counts as kept. */
export function fitIn(map: FieldMap, body: unknown, leaf: Path, fixed?: JsonRecord): Fit {
  const given = placesIn(map).filter(({ path }) => at(body, ...splitPath(path)) !== undefined);
  const place = given.find(({ path }) => `/${leaf.join("/")}/`.startsWith(`/${splitPath(path).join("/")}/`));
  if (place) {
    const steps = splitPath(place.path);
    return fitAt(place, at(body, ...steps), leaf.slice(steps.length));
  }
  const said = at(assembled(impliedBy(given), fixed), ...leaf);
  if (said === undefined) return "no_field";
  const value = at(body, ...leaf);
  return isSameText(said, value) || value === null ? "kept" : "contradicts";
}

/** An object that Fabric takes whole. */
export function objectOf<Root extends string, const Map extends FieldMap, Fixed extends JsonRecord = never>(
  path: Root,
  map: Map,
  fixed?: Fixed,
): NoInfer<Place<Root | `${Root}${NestedPaths<Map, Fixed>}`>> {
  return {
    path,
    toFabric: (value) => bodyFrom<JsonRecord>(map, value, fixed),
    fromFabric: (value) => specFrom(map, value),
    fit: (value, leaf) => fitIn(map, value, leaf, fixed),
  };
}

/** A list whose entries have fields of their own. */
export function listOf<Root extends string, const Map extends FieldMap, Fixed extends JsonRecord = never>(
  path: Root,
  map: Map,
  fixed?: Fixed,
): NoInfer<Place<Root | `${Root}/0${NestedPaths<Map, Fixed>}`>> {
  return {
    path,
    toFabric: (entries) => listAt(entries).map((entry) => bodyFrom<JsonRecord>(map, entry, fixed)),
    fromFabric: (entries) => listAt(entries).map((entry) => specFrom(map, entry)),
    fit: (entries, [index, ...leaf]) =>
      typeof index === "number" ? fitIn(map, at(entries, index), leaf, fixed) : "no_field",
  };
}

/** An object that Fabric takes as the first entry of a list. */
export function firstOf<Root extends string, const Map extends FieldMap>(
  path: Root,
  map: Map,
): NoInfer<Place<Root | `${Root}/0${NestedPaths<Map, never>}`>> {
  return {
    path,
    toFabric: (value) => [bodyFrom(map, value)],
    fromFabric: (entries) => specFrom(map, at(entries, 0)),
    fit: (entries, [index, ...leaf]) => (index === 0 ? fitIn(map, at(entries, 0), leaf) : "no_field"),
  };
}

/** A number that Fabric declares as text. */
export const numberAsText = <Root extends string>(path: Root): NoInfer<Place<Root>> => ({
  path,
  toFabric: String,
  fromFabric: Number,
});

/** The addresses of a new resource's first notification. Any others are left for `extra`. */
export function recipients(type: string): Place<"/notifications"> {
  const emailsIn = (entries: unknown) => (textAt(entries, 0, "type") === type ? at(entries, 0, "emails") : undefined);
  return {
    path: "/notifications",
    toFabric: (emails) => [{ type, emails }],
    fromFabric: emailsIn,
    fit: (entries, [index, field]) =>
      emailsIn(entries) && index === 0 && (field === "type" || field === "emails") ? "kept" : "no_field",
  };
}

/** The addresses that get one type of notification. Those that get other types stay as they are. */
export function emailsFor(type: string): Place<"/notifications"> {
  const hasType = (entry: unknown) => textAt(entry, "type") === type;
  return {
    ...recipients(type),
    toFabric: (emails, current) => [{ type, emails }, ...listAt(current).filter((entry) => !hasType(entry))],
    fromFabric: (entries) => listAt(entries).flatMap((entry) => (hasType(entry) ? listAt(entry, "emails") : [])),
  };
}
