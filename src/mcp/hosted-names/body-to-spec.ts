import { extraProblems, type OrderBody } from "../../change/extra.ts";
import { assembled, bodyFrom, type FieldMap, inFabric, inSpec, placesIn, specFrom } from "../../change/field-map.ts";
import { refused } from "../../policy/allowed-writes.ts";
import { newToken } from "../../resources/service-tokens/create.ts";
import { capped, quoted } from "../../util/escape.ts";
import { at, isRecord, type JsonRecord, leavesOf, pathText, textAt } from "../../util/json.ts";
import { invalid } from "../../util/validation-problems.ts";

function notCarried(problems: string[]) {
  const next =
    "Leave those fields out. fabric_describe lists what the change type takes; the rest is for the Equinix portal.";
  return invalid("invalid_arguments", "The request", problems, next);
}

const isSame = (a: unknown, b: unknown) => String(a).toLowerCase() === String(b).toLowerCase();

/** Going to a spec and back must give every value again. Whatever does not is refused, so that nothing is dropped. */
function assertWhole(given: unknown, rebuilt: unknown, root: string): void {
  const lost = [...leavesOf(given)].filter(
    ([path, value]) => typeof value !== "object" && !isSame(at(rebuilt, ...path), value),
  );
  if (lost.length)
    throw notCarried(
      lost.map(([path]) => `${capped(pathText([root, ...path]), 200)}: cannot be carried over into a proposal`),
    );
}

/** Fabric's body as a spec. `implied` is what the change type will send without being told. */
export function carried(body: unknown, map: FieldMap, implied: JsonRecord = {}): JsonRecord {
  const spec = specFrom(map, body);
  assertWhole(body, bodyFrom(map, spec, implied), "request");
  return spec;
}

/** A JSON Patch list as a spec. */
export function carriedPatch(operations: JsonRecord[], map: FieldMap): JsonRecord {
  const entries = operations.map((operation, index): [string, unknown] => {
    const [op, path] = [textAt(operation, "op"), textAt(operation, "path")];
    const place = placesIn(map).find((each) => each.path === path);
    if (op !== "replace" || !place) throw refused(`The patch ${quoted(`${op} ${path}`)}`);
    const value = inSpec(place, operation.value);
    if (value === undefined) throw refused(`The patch ${quoted(`${op} ${path}`)} with an empty value`);
    if (operations.findIndex((other) => other.path === path) < index)
      throw notCarried([`operations[${index}]: repeats a path`]);
    assertWhole(operation, { op, path, value: inFabric(place, value) }, `operations[${index}]`);
    return [place.name, value];
  });
  return assembled(entries);
}

/** What `given` says and `rebuilt` does not. A list keeps its positions. */
function remainder(given: unknown, rebuilt: unknown): unknown {
  if (rebuilt === undefined) return given;
  if (Array.isArray(given)) {
    const entries = given.map((entry, index) => remainder(entry, at(rebuilt, index)));
    return entries.some((entry) => entry !== undefined) ? entries.map((entry) => entry ?? {}) : undefined;
  }
  if (!isRecord(given)) return isSame(given, rebuilt) ? undefined : given;
  const fields = Object.entries(given)
    .map(([key, child]) => [key, remainder(child, at(rebuilt, key))])
    .filter(([, child]) => child !== undefined);
  return fields.length ? Object.fromEntries(fields) : undefined;
}

/** Fabric's body for an order as a spec, with what has no field of its own in `extra`. */
export function carriedOrder(body: unknown, { map, fixed }: OrderBody): JsonRecord {
  const spec = specFrom(map, body);
  const rebuilt = bodyFrom(map, spec, fixed);
  const extra = remainder(body, rebuilt);
  const problems = extraProblems(extra, rebuilt, map, "request");
  if (problems.length) throw notCarried(problems);
  return extra ? { ...spec, extra } : spec;
}

export function tokenSpec(body: unknown): JsonRecord {
  const issuer_side = at(body, "connection", "aSide") ? "a_side" : "z_side";
  return { issuer_side, ...carriedOrder(body, newToken(issuer_side)) };
}
