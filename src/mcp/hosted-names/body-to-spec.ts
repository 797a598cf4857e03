import { type AnyOrder, extraProblems } from "../../change/extra.ts";
import { assembled, type FieldMap, fitAt, fitIn, inSpec, placesIn, specFrom } from "../../change/field-map.ts";
import { refused } from "../../policy/allowed-writes.ts";
import { newToken } from "../../resources/service-tokens/create.ts";
import { capped, quoted } from "../../util/escape.ts";
import { at, type JsonRecord, textAt } from "../../util/json.ts";
import { type Path, pathText } from "../../util/paths.ts";
import { invalid } from "../../util/validation-problems.ts";
import { leavesOf } from "../../util/walk-json.ts";

function refuseIfAny(problems: string[]): void {
  const next =
    "Leave those fields out. fabric_describe lists what the change type takes; the rest is for the Equinix portal.";
  if (problems.length) throw invalid("invalid_arguments", "The request", problems, next);
}

/** Refuses each value that the spec would not keep, so that nothing is dropped unseen. */
function assertAllKept(given: unknown, root: string, isKept: (leaf: Path) => boolean): void {
  const lost = [...leavesOf(given)].filter(([leaf, value]) => typeof value !== "object" && !isKept(leaf));
  const places = lost.map(([leaf]) => capped(pathText([root, ...leaf]), 200));
  refuseIfAny(places.map((place) => `${place}: cannot be carried over into a proposal`));
}

/** Fabric's body as a spec. `fixed` is what the change type will send without being told. */
export function specOfBody(body: unknown, map: FieldMap, fixed?: JsonRecord): JsonRecord {
  assertAllKept(body, "request", (leaf) => fitIn(map, body, leaf, fixed) === "kept");
  return specFrom(map, body);
}

/** A JSON Patch list as a spec. */
export function specOfPatch(operations: JsonRecord[], map: FieldMap): JsonRecord {
  const entries = operations.map((operation, index): [string, unknown] => {
    const [op, path] = [textAt(operation, "op"), textAt(operation, "path")];
    const place = placesIn(map).find((each) => each.path === path);
    if (op !== "replace" || !place) throw refused(`The patch ${quoted(`${op} ${path}`)}`);
    const value = inSpec(place, operation.value);
    if (value === undefined) throw refused(`The patch ${quoted(`${op} ${path}`)} with an empty value`);
    if (operations.findIndex((other) => other.path === path) < index)
      refuseIfAny([`operations[${index}]: repeats a path`]);
    assertAllKept(operation, `operations[${index}]`, ([key, ...leaf]) =>
      key === "value" ? fitAt(place, operation.value, leaf) === "kept" : key === "op" || key === "path",
    );
    return [place.name, value];
  });
  return assembled(entries);
}

/** `whole` with one more leaf. Earlier places in a list are filled with `{}`, since `extra` joins lists by position. */
function withLeaf(whole: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const child = withLeaf(at(whole, step), rest, value);
  if (typeof step === "string") return { ...(whole as JsonRecord), [step]: child };
  return Array.from({ length: step + 1 }, (_, index) => (index === step ? child : (at(whole, index) ?? {})));
}

/** Fabric's body for an order as a spec, with what has no field of its own in `extra`. */
export function specOfOrder(body: unknown, { map, fixed }: AnyOrder): JsonRecord {
  let extra: unknown;
  let contradicted: unknown = {};
  for (const [leaf, value] of leavesOf(body)) {
    const fit = fitIn(map, body, leaf, fixed);
    if (fit !== "kept") extra = withLeaf(extra, leaf, value);
    if (fit === "contradicts") contradicted = withLeaf(contradicted, leaf, true);
  }
  refuseIfAny(extraProblems(extra, contradicted as JsonRecord, map, "request"));
  const spec = specFrom(map, body);
  return extra ? { ...spec, extra } : spec;
}

export function specOfToken(body: unknown): JsonRecord {
  const issuer_side = at(body, "connection", "aSide") ? "a_side" : "z_side";
  return { issuer_side, ...specOfOrder(body, newToken(issuer_side)) };
}
