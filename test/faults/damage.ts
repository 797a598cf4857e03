import fc from "fast-check";

export const FUZZ = {
  seed: Number(process.env.FAULTS_SEED ?? 1),
  /** Multiplies each property's own number of runs. */
  effort: Number(process.env.FAULTS_FUZZ_EFFORT ?? 1),
};

export const runs = (count: number, salt = 0) => ({ seed: FUZZ.seed * 1000 + salt, numRuns: count * FUZZ.effort });

const NAMES = ["__proto__", "constructor", "toString", "length", "", "0", "-", "/", "a.b", "uuid", "and", "or", "gte"];
const TEXTS = [
  ...NAMES,
  ...["..", "../..", "%", "%zz", "%00", "*", "(", "[", "\\", "$&", "{}", "[]", "null", " ", "\ud800", "\u202e", "\0"],
  ...["1e999", "-1", "0x10", "NaN", "99999999999999999999d", "+999999999d", "2026-02-30", "275761-01-01T00:00:00Z"],
  ...[
    "0.0.0.0/0",
    "10.0.0.1/33",
    "::/129",
    "::ffff:10.0.0.1/104",
    "1.2.3",
    "10.0.0.0/",
    "http://",
    "https://[/",
    "a@b",
  ],
  ...["@first.uuid", "@.uuid", "@first.", "<kept>", "st-00000000000000000000", "00000000-0000-0000-0000-000000000000"],
];
const NUMBERS = [0, -1, 0.5, 4095, 2 ** 31, 2 ** 53, 1e308, -1e308];

export const awkwardText = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...TEXTS) },
  fc.string({ unit: "binary", maxLength: 20 }),
);

export const awkwardValue = fc.oneof(
  { weight: 4, arbitrary: awkwardText },
  fc.constantFrom<unknown>(...NUMBERS),
  fc.constantFrom<unknown>(null, true, [], {}, [null], [[]], [{}], { toString: 1 }, [{ toString: 1 }]),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(value: any, path: string[] = []): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[...path, key], ...placesIn(child, [...path, key])]);
}

const edit = fc.record({
  place: fc.noBias(fc.nat()),
  other: fc.noBias(fc.nat()),
  kind: fc.constantFrom("replace", "replace", "replace", "remove", "add", "copy", "wrap", "append", "cut"),
  name: fc.constantFrom(...NAMES),
  value: awkwardValue,
});

/** A valid input with one to three edits. Being nearly right, it gets past the first check, as noise would not. */
export function damaged(valid: object, moreNames: string[] = []): fc.Arbitrary<any> {
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const root = structuredClone(valid);
    const valueAt = (path: string[]) => path.reduce((holder: any, key) => holder[key], root);
    for (const { place, other, kind, name, value } of edits) {
      const places = placesIn(root);
      const path = places[place % places.length] ?? [name];
      const [holder, key] = [valueAt(path.slice(0, -1)), path.at(-1)!];
      // By definition and not by assignment, so that `__proto__` becomes a field as it does in JSON.
      const put = (at: string, given: unknown, target = holder) =>
        Object.defineProperty(target, at, {
          value: structuredClone(given),
          enumerable: true,
          writable: true,
          configurable: true,
        });
      const text = JSON.stringify(holder[key])?.replaceAll('"', "") ?? "";
      if (kind === "add" && moreNames.length && other % 4) put(moreNames[place % moreNames.length]!, value, root);
      else if (kind === "add") put(Array.isArray(holder) ? String(holder.length) : name, value);
      else if (kind === "replace" || !places.length) put(key, value);
      else if (kind === "remove") Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key];
      else if (kind === "copy") put(key, valueAt(places[other % places.length]!));
      else if (kind === "wrap") put(key, [holder[key], holder[key]]);
      else if (kind === "append") put(key, text + (typeof value === "string" ? value : "0"));
      else put(key, text.slice(0, other % (text.length + 1)));
    }
    return root;
  });
}

/** A valid text with pieces cut out and others put in. */
export function damagedText(valid: string, pieces: string[] = []): fc.Arbitrary<string> {
  const piece = fc.oneof(awkwardText, fc.constantFrom("", ...pieces), fc.constantFrom("", ...pieces));
  const splice = fc.tuple(fc.noBias(fc.nat(valid.length)), fc.nat(6), piece);
  return fc
    .array(splice, { minLength: 1, maxLength: 4 })
    .map((splices) => splices.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), valid));
}
