// What a change did to each field. Fabric tells it as JSON patches, in an event or in a record of the change.

import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import { HIDDEN, isSecretProperty, masked } from "../../fabric/secrets.ts";
import { isRecord } from "../../util/json.ts";
import { splitPath } from "../../util/paths.ts";

export interface FieldValue {
  /** Such as `bgpIpv4/enabled`. */
  field: string;
  /** `null` for a field that was removed. */
  value: unknown;
  /** Absent unless Fabric gave it. */
  previous?: unknown;
}

export interface Patches {
  fields: FieldValue[];
  /** Every field of the resource was sent, whether or not it changed. */
  isWhole: boolean;
}

/** An event gives each value as text, and a secret inside JSON text has not been masked yet. */
function parsed(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function leavesOf(path: string[], value: unknown): [string, unknown][] {
  if (!isRecord(value)) return [[path.join("/"), value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf([...path, name], inner));
}

function valuesAt(path: string, given: unknown): Map<string, unknown> {
  if (given === undefined) return new Map();
  const { value } = masked({ path, value: parsed(given) });
  const leaves = leavesOf(splitPath(path), value);
  return new Map(leaves.map(([field, leaf]) => [field, isSecretProperty(field) && leaf !== null ? HIDDEN : leaf]));
}

type Patch = Reply.ConnectionChangeOperation & { previousValue?: unknown };

function fieldsOf(patch: Patch): FieldValue[] {
  const path = asText(patch.path) ?? "";
  const [values, previous] = [valuesAt(path, patch.value), valuesAt(path, patch.previousValue)];
  const isRemoval = /^remove$/i.test(asText(patch.op) ?? "");
  const named = [...new Set([...values.keys(), ...previous.keys()])];
  return (named.length ? named : [splitPath(path).join("/")]).map((field) => ({
    field,
    value: isRemoval ? null : (values.get(field) ?? null),
    // What is removed from a list is given as the patch's value.
    previous: previous.get(field) ?? (isRemoval ? values.get(field) : undefined),
  }));
}

/** `data` is one patch, a list of them, or the fields that a resource was made with. */
export function patchesOf(data: unknown): Patches | undefined {
  const patches = [data]
    .flat()
    .filter(isRecord)
    .map((each): Patch => ("path" in each ? each : { path: "/", value: each }));
  const fields = patches.flatMap(fieldsOf).filter(({ field }) => field);
  const isWhole = patches.some((patch) => splitPath(asText(patch.path) ?? "").length === 0);
  return fields.length ? { fields, isWhole } : undefined;
}
