import { demand, demandFields } from "../errors.ts";
import { isRow, mergeInto, omit, pick, type Row, rowAt, textAt, uuidOf } from "../json.ts";
import { iso } from "./clock.ts";
import { ROOT } from "./collection.ts";
import { recordEvent, stateInEvents } from "./events.ts";
import { type CollectionName, KINDS, type Kind } from "./kinds.ts";
import type { Actor } from "./organisation.ts";

/** What is particular to one kind of resource. The life cycle around it is the same for all. */
export interface Rules {
  name: CollectionName;
  required?: string[];
  /** The patches it takes, each as "op /path". */
  patches?: string[];
  /** Checks a create or a replace and returns the row's fields. It changes nothing, so dry runs stop here. */
  draft?(actor: Actor, body: Row, parent: Row, existing?: Row): Row;
  /** Checks a patched copy and returns what should be stored. It changes nothing. */
  revise?(actor: Actor, next: Row, existing: Row, parent: Row): Row;
  /** Refuses a deletion that cannot be made now. */
  checkDeletion?(actor: Actor, row: Row, parent: Row): void;
  /** Takes (1) or gives back (-1) what the row uses elsewhere: VLANs, bandwidth, counts. */
  occupy?(actor: Actor, row: Row, parent: Row, sign: 1 | -1): void;
  /** Runs when a create or an update has settled. */
  settle?(actor: Actor, row: Row, parent: Row, created: boolean): void;
}

const FABRIC_OWNED = ["href", "uuid", "state", "attachmentStatus", "change", "changeLog", "changelog"];

export const isGone = (row: Row): boolean => row.state === "DEPROVISIONED" || row.state === "DELETED";

const isChanging = (row: Row): boolean =>
  textAt(row, "/state").endsWith("PROVISIONING") ||
  ["REQUESTED", "SUBMITTED_FOR_APPROVAL"].includes(textAt(row, "/change/status"));

export function demandSettled(name: CollectionName, row: Row, code = KINDS[name].busy ?? "EQ-3040055"): void {
  demand(!isGone(row), "/state", "It has been deleted", "EQ-3142509");
  demand(!isChanging(row), "/state", "It is in a transient state: an earlier change has not finished", code);
}

export function draft(actor: Actor, rules: Rules, body: Row, parent = ROOT, existing?: Row): Row {
  if (rules.required) demandFields(body, rules.required);
  const projectId = textAt(body, "/project/projectId");
  if (projectId) actor.org.referenced("projects", projectId, "/project/projectId");
  return rules.draft?.(actor, body, parent, existing) ?? body;
}

/** A request's own fields, without those that only Fabric sets. */
export const requested = (body: Row): Row => omit(body, ...FABRIC_OWNED);

/** As much of a change log as this kind of resource shows. */
function logOf(name: CollectionName, fields: Row): Row {
  const { log = "changeLog", stamps } = KINDS[name];
  return stamps?.length === 0 ? {} : { [log]: stamps ? pick(fields, ...stamps) : fields };
}

export function create(actor: Actor, rules: Rules, body: Row, parent = ROOT): Row {
  const { org, user = "equinix" } = actor;
  const { path = rules.name, stages } = KINDS[rules.name];
  const fields = draft(actor, rules, body, parent);
  const uuid = textAt(fields, "/uuid") || org.random.uuid();
  const row: Row = { href: `${parent.href}/${path}/${uuid}`, uuid, ...fields };
  mergeInto(row, stages?.creating ?? stages?.ready ?? {});
  const time = iso(actor.now);
  mergeInto(row, logOf(rules.name, { createdBy: user, createdDateTime: time, updatedBy: user, updatedDateTime: time }));

  const collection = org.store[rules.name];
  collection.add(row, parent);
  actor.lag?.(collection, row);
  rules.occupy?.(actor, row, parent, 1);
  begin(actor, rules, row, "CREATION", stages?.ready, body);
  return row;
}

/** Patches as an event repeats them: each with the value that it replaces, and both values as text. */
function withPreviousValues(row: Row, data: unknown): Row[] {
  const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return [data]
    .flat()
    .filter(isRow)
    .filter(({ path }) => typeof path === "string" && path !== "/")
    .map(({ op, path, value }) => ({
      op,
      path,
      value: asText(value),
      // Paths come from callers here, so they are not handed to `at`, which remembers each one.
      previousValue: asText(
        String(path)
          .split("/")
          .slice(1)
          .reduce<unknown>((inner, field) => (isRow(inner) ? inner[field] : undefined), row),
      ),
    }));
}

/** Stores `next` in place of the row's fields. `data` is what the change record repeats. */
export function update(actor: Actor, rules: Rules, row: Row, next: Row, data?: unknown): Row {
  const collection = actor.org.store[rules.name];
  const { stages } = collection.kind;
  const parent = collection.parentOf(row);
  const patches = withPreviousValues(row, data);
  rules.occupy?.(actor, row, parent, -1);
  collection.replace(row, { ...next, ...pick(row, ...FABRIC_OWNED) });
  rules.occupy?.(actor, row, parent, 1);
  touch(actor, rules.name, row, stages?.updating);
  begin(actor, rules, row, "UPDATE", stages?.updating && stages.ready, data, patches);
  return row;
}

export function destroy(actor: Actor, rules: Rules, row: Row): Row {
  const collection = actor.org.store[rules.name];
  const { stages } = collection.kind;
  const parent = collection.parentOf(row);
  rules.checkDeletion?.(actor, row, parent);
  rules.occupy?.(actor, row, parent, -1);
  touch(actor, rules.name, row, stages?.deleting ?? stages?.deleted);
  begin(actor, { name: rules.name }, row, "DELETION", stages?.deleted);
  if (!stages?.deleted) actor.later(() => collection.remove(row));
  return row;
}

/** Changes some fields and says so in the row's change log. */
export function touch({ org, user, now }: Actor, name: CollectionName, row: Row, changes: Row = {}): Row {
  const stamp = user ? { updatedBy: user, updatedDateTime: iso(now) } : { updatedDateTime: iso(now) };
  return org.store[name].update(row, { ...changes, ...logOf(name, stamp) });
}

/** What a change record repeats of its request. Each kind of resource has its own way. */
function repeated({ repeats, history }: Kind, verb: string, sent: unknown): unknown {
  if (verb === "UPDATE") return repeats ? [sent].flat() : sent;
  if (verb === "DELETION" || !history || repeats === "operations") return undefined;
  return repeats === "fields" ? sent : { op: "add", path: "/", value: sent };
}

/** Notes a change on the row, and returns its entry in the row's history if it has one. */
function noteChange({ org, user, now }: Actor, kind: Kind, row: Row, verb: string, sent: unknown): Row | undefined {
  if (!kind.change && !kind.history) return undefined;
  const name = { uuid: org.random.uuid(), type: `${kind.change ?? row.type}_${verb}` };
  const change = { ...name, status: "REQUESTED", createdDateTime: iso(now), data: repeated(kind, verb, sent) };
  if (!kind.history) {
    // Fabric has no such change type.
    if (name.type !== "ROUTER_CREATION") row.change = change;
    return undefined;
  }
  const href = `${row.href}/changes/${name.uuid}`;
  row.change = { href, ...name };
  return org.store.changes.add({ href, ...change, createdBy: kind.change === "NETWORK" ? undefined : user }, row);
}

/** Records a change as requested, and as completed once it has settled. */
function begin(
  actor: Actor,
  rules: Rules,
  row: Row,
  verb: string,
  outcome: Row = {},
  sent?: unknown,
  patches: Row[] = [],
): void {
  const { store, versions } = actor.org;
  const collection = store[rules.name];
  const { event, stages } = collection.kind;
  const parent = collection.parentOf(row);
  const report = (by: Actor, type: string, what: string, details?: Row) => {
    if (event && !by.quiet)
      recordEvent(by, row, {
        type: `${event}.${type}`,
        message: `${row.name ?? uuidOf(row)} ${what}`,
        owner: parent,
        details,
      });
  };
  const stateOf = () => String(row.attachmentStatus ?? row.state);
  const reportState = (by: Actor) => {
    const state = stages?.creating ? stateInEvents(stateOf()) : stateOf().toLowerCase();
    report(by, `state.${state}`, `is now ${state}`);
  };

  const record = noteChange(actor, collection.kind, row, verb, sent);
  if (verb === "UPDATE") versions.set(row, (versions.get(row) ?? 0) + 1);
  if (verb === "UPDATE" && !stages?.updating && !row.attachmentStatus)
    report(
      actor,
      "attribute.changed",
      "was updated",
      patches.length ? { change: { ...pick(rowAt(row, "/change"), "uuid", "type"), data: patches } } : {},
    );
  else reportState(actor);

  const changeUuid = rowAt(row, "/change").uuid;
  actor.later((system) => {
    const done = { status: "COMPLETED", updatedDateTime: iso(system.now) };
    if (record) store.changes.update(record, done);
    // A deletion that overtook this change has the last word.
    if (rowAt(row, "/change").uuid !== changeUuid) return;
    const stateBefore = stateOf();
    touch(system, rules.name, row, changeUuid && !record ? { ...outcome, change: done } : outcome);
    rules.settle?.(system, row, parent, verb === "CREATION");
    if (stateOf() !== stateBefore) reportState(system);
  });
}

/** Keeps a count on another row in step. */
export function count({ org }: Actor, name: CollectionName, row: Row, field: string, sign: number): void {
  org.store[name].update(row, { [field]: Number(row[field] ?? 0) + sign });
}
