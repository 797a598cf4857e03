// The change that puts back what an update, an attachment or a detachment changed.
import { HIDDEN } from "../fabric/secrets.ts";
import { isUuid } from "../util/ids.ts";
import { at, isRecord, type JsonRecord } from "../util/json.ts";
import { pathText, splitPath } from "../util/paths.ts";
import { leavesOf } from "../util/walk-json.ts";
import type { ChangeType } from "./change-type.ts";
import { assembled } from "./field-map.ts";

/** What a write was asked, and the values that it found and left, all masked. This is a stored format. */
export interface ChangedFields {
  spec: JsonRecord;
  before: JsonRecord;
  after: JsonRecord;
}

export interface Reversal {
  /** Absent if nothing can be put back. */
  step?: { change_type: string; spec: JsonRecord };
  /** The values that the write left, which must still be there. */
  expects: JsonRecord;
  /** What cannot be put back, and why. */
  stays?: string;
}

/** What Fabric does where these are not set. No other field can be put back once it has a value. */
const WHEN_UNSET: JsonRecord = {
  enabled: true,
  "ipv4.enabled": true,
  "ipv6.enabled": true,
  "ipv4.prepend_count": 0,
  "ipv6.prepend_count": 0,
  bfd_enabled: false,
  as_override: false,
  lag_enabled: false,
  metrics_enabled: false,
};

const DATE_TIME = /^\d{4}-\d\d-\d\dT/;

function isSameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== "string" || typeof b !== "string") return a === b;
  if (isUuid(a)) return a.toLowerCase() === b.toLowerCase();
  return a === b || (DATE_TIME.test(a) && Date.parse(a) === Date.parse(b));
}

/** Whether a value still says all that was written. Fabric adds fields of its own, and can reorder a list. */
export function stillHolds(now: unknown, written: unknown): boolean {
  if (Array.isArray(written)) {
    const isThere = (entry: unknown) => Array.isArray(now) && now.some((other) => stillHolds(other, entry));
    return Array.isArray(now) && now.length === written.length && written.every(isThere);
  }
  if (!isRecord(written)) return isSameValue(now, written);
  return isRecord(now) && Object.entries(written).every(([name, value]) => stillHolds(now[name], value));
}

/** The fields whose values a write moved. */
export const movedBy = ({ before, after }: ChangedFields) =>
  Object.keys({ ...before, ...after }).filter(
    (name) => !stillHolds(before[name], after[name]) || !stillHolds(after[name], before[name]),
  );

/** The fields of a spec that say what it acts on. */
function subjectIn({ spec, after }: ChangedFields): JsonRecord {
  const settings = ["body", ...Object.keys(after).map((name) => name.split(".")[0])];
  return Object.fromEntries(Object.entries(spec).filter(([name]) => !settings.includes(name)));
}

/** Values as a change type's spec takes them: as a JSON Patch, as Fabric's own body, or as its own fields. */
function settingsFor({ example }: ChangeType, values: [string, unknown][]): JsonRecord {
  const body = at(example, "body");
  if (Array.isArray(body)) return { body: values.map(([path, value]) => ({ op: "replace", path, value })) };
  return body ? { body: Object.fromEntries(values) } : assembled(values);
}

function reversedSettings(type: ChangeType, fields: ChangedFields): Reversal {
  const { before, after } = fields;
  const moved = movedBy(fields);
  const earlier = (name: string) => before[name] ?? WHEN_UNSET[name];
  // `given_anew` lists the secrets that a replace set.
  if (after.given_anew || JSON.stringify(moved.map(earlier)).includes(HIDDEN))
    return {
      expects: {},
      stays: "It changed a secret, and the journal keeps none. Propose the old settings yourself.",
    };
  if (moved.includes("term_months")) return { expects: {}, stays: "A term is a commitment, and cannot be taken back." };

  const restored = moved.filter((name) => earlier(name) !== undefined);
  const unset = moved.flatMap((name) => {
    if (!restored.includes(name)) return name;
    const inner = isRecord(after[name]) ? [...leavesOf(after[name])].map(([path]) => path) : [];
    const added = inner.filter(
      (path) => path.every((step) => typeof step === "string") && at(before[name], ...path) === undefined,
    );
    return added.map((path) => pathText([...splitPath(name), ...path]));
  });
  const values = restored.map((name): [string, unknown] => [name, earlier(name)]);
  const spec = { ...subjectIn(fields), ...settingsFor(type, values) };
  return {
    step: restored.length ? { change_type: type.name, spec } : undefined,
    expects: Object.fromEntries(["attached", ...restored].map((name) => [name, after[name]])),
    stays: unset.length ? `${unset.join(", ")} had no value before, and an update cannot remove one.` : undefined,
  };
}

/** `typeNamed` finds the change type that detaches what another attaches, and the other way round. */
export function reversalOf(
  type: ChangeType,
  fields: ChangedFields,
  typeNamed: (name: string) => ChangeType | undefined,
): Reversal {
  const { before, after } = fields;
  // An attachment that was there already only had its settings changed, so detaching it would go too far.
  if (type.kind === "update" || (type.kind === "attach" && before.attached)) return reversedSettings(type, fields);
  const opposite = typeNamed(type.name.replace(/(at|de)tach$/, type.kind === "attach" ? "detach" : "attach"));
  if (!opposite) return { expects: {}, stays: "No change type reverses it." };
  const settings = Object.entries(before).filter(([name]) => name !== "attached");
  const spec = { ...subjectIn(fields), ...(type.kind === "detach" && settingsFor(opposite, settings)) };
  return { step: { change_type: opposite.name, spec }, expects: after };
}
