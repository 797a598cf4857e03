import { isDeepStrictEqual } from "node:util";
import { uncheckedCall } from "../fabric/call.ts";
import type { OperationId } from "../fabric/catalogue.ts";
import { at, type JsonRecord } from "../util/json.ts";
import { splitPath } from "../util/paths.ts";
import type { Compiled } from "./change-type.ts";
import { currentValue, type FieldMap, givenIn, inFabric } from "./field-map.ts";
import { checkFailed } from "./fields.ts";
import { detailsOf, type Subject } from "./subject.ts";

/** The fields that a spec sets, as they are and as they will be. */
export function compared(map: FieldMap, spec: unknown, row: unknown) {
  const fields = givenIn(map, spec).map((field) => ({ ...field, was: currentValue(field, row) }));
  const before: JsonRecord = Object.fromEntries(fields.map(({ name, was }) => [name, was]));
  const after: JsonRecord = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  return { fields, before, after };
}

/** Whether an update moves any of these fields. */
export function changesAny({ before, after }: Pick<Compiled, "before" | "after">, ...names: string[]): boolean {
  return names.some((name) => !isDeepStrictEqual(before?.[name], after?.[name]));
}

/** An update by PATCH. A field that is already as asked is shown, and not sent: Fabric can refuse or bill for it. */
export function patched(subject: Subject, operation: OperationId, map: FieldMap, spec: unknown): Compiled {
  const { fields, before, after } = compared(map, spec, subject.row);
  const moving = fields.filter(({ name }) => changesAny({ before, after }, name));
  // With nothing moving, the broker refuses the whole update as a no-op.
  const body = (moving.length ? moving : fields).map((field) => ({
    op: "replace",
    path: field.path,
    value: inFabric(field, field.value, at(subject.row, ...splitPath(field.path))),
  }));
  return { ...detailsOf(subject), call: uncheckedCall({ operation, path: subject.read.path, body }), before, after };
}

/** A PATCH of one field. Equinix's own clients never send a connection or a router more, so what more would do is unknown. */
export function patchedOneField(subject: Subject, operation: OperationId, map: FieldMap, spec: unknown): Compiled {
  const update = patched(subject, operation, map, spec);
  const moving = Object.keys(map).filter((name) => changesAny(update, name));
  if (moving.length < 2) return update;
  throw checkFailed(
    `An update of the ${subject.words} changes one field, and this one changes ${moving.join(" and ")}.`,
    'Propose them one after another, or under one approval: fabric_propose_change with change_type "plan" and a step for each field.',
  );
}
