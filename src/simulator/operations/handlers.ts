import type { IncomingHttpHeaders } from "node:http";
import { demand, type Reply } from "../errors.ts";
import { at, isRow, listAt, omit, pick, type Row, textAt } from "../json.ts";
import { DIALECTS } from "../query/dialects.ts";
import type { Dialect } from "../query/filter.ts";
import { applyPatch } from "../query/patch.ts";
import { page, select, whole } from "../query/search.ts";
import { iso } from "../state/clock.ts";
import type { CollectionName } from "../state/kinds.ts";
import * as lifecycle from "../state/lifecycle.ts";
import type { Actor } from "../state/organisation.ts";

export interface Call extends Actor {
  params: Record<string, string>;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: unknown;
  dryRun: boolean;
  /** The last row that the path names, and the one before it. */
  row: Row;
  parent: Row;
}

/** What a role must allow. "change" is an update, attachment, detachment or action. */
export type Effect = "read" | "change" | "create" | "delete";

export interface Handler {
  effect: Effect;
  hasDryRun?: boolean;
  mediaTypes?: string[];
  run(call: Call): Reply;
}

/**
 * Operations by id. A path is under /fabric/v4 unless it starts with a slash, and `{name:collection}` is a
 * parameter that is looked up in that collection.
 */
export type Operations = Record<string, [method: string, path: string, handler: Handler]>;

type Rules = lifecycle.Rules;
type Source = CollectionName | ((call: Call) => readonly Row[]);

export const JSON_ONLY = ["application/json"];
const JSON_PATCH = ["application/json-patch+json"];
export const JSON_OR_PATCH = [...JSON_ONLY, ...JSON_PATCH];

const rowsOf = (source: Source, call: Call): readonly Row[] =>
  typeof source === "string" ? call.org.store[source].under(call.row) : source(call);

export function bodyOf({ body = {} }: Pick<Call, "body">): Row {
  demand(isRow(body), "body", "The body must be a JSON object");
  return lifecycle.requested(body);
}

export const answer = (effect: Effect, status: number, body: (call: Call) => unknown): Handler => ({
  effect,
  run: (call) => ({ status, body: body(call) }),
});

export const read = (body: (call: Call) => unknown): Handler => answer("read", 200, body);

export const show = read(({ row }) => row);

/** Keeps the rows whose fields equal the query parameters of the same name, or of the name given. */
export const matching =
  (source: Source, fields: Record<string, string>): Source =>
  (call) =>
    rowsOf(source, call).filter((row) =>
      Object.entries(fields).every(
        ([name, pointer]) => call.query[name]?.split(",").includes(textAt(row, pointer)) ?? true,
      ),
    );

export const list = (source: Source): Handler => read((call) => page(rowsOf(source, call), call.query));

export const listAll = (source: Source): Handler => read((call) => whole(rowsOf(source, call)));

const pagingOf = ({ body, query }: Call): unknown => at(body, "/pagination") ?? query;

export const search = (name: CollectionName, dialectFor?: (call: Call) => Dialect): Handler =>
  read((call) => {
    const key = JSON.stringify([at(call.body, "/filter"), at(call.body, "/sort")]);
    const dialect = dialectFor?.(call) ?? DIALECTS[name] ?? {};
    return page(
      call.org.store[name].search(key, call.row, (rows) => select(rows, call.body, dialect)),
      pagingOf(call),
    );
  });

/** A search over a few rows that are worked out for the call. */
export const searchAmong = (rows: (call: Call) => readonly Row[], dialect: Dialect = {}): Handler =>
  read((call) => page(select(rows(call), call.body, dialect), pagingOf(call)));

interface CreateOptions {
  dryRun?: number;
  effect?: Effect;
  echo?(body: Row, drafted: Row): Row;
  /** Fields that the reply to a real create leaves out. */
  without?: string[];
}

export const create = (rules: Rules, status: number, options: CreateOptions = {}): Handler => ({
  effect: options.effect ?? "create",
  hasDryRun: options.dryRun !== undefined,
  run(call) {
    const body = bodyOf(call);
    if (!call.dryRun)
      return { status, body: omit(lifecycle.create(call, rules, body, call.row), ...(options.without ?? [])) };
    const drafted = lifecycle.draft(call, rules, body, call.row);
    return { status: options.dryRun ?? status, body: options.echo?.(body, drafted) ?? body };
  },
});

/** Creates every item of `data`, or none of them. */
export const createMany = (rules: Rules, order: (a: Row, b: Row) => number = () => 0): Handler =>
  answer("create", 202, (call) => {
    const bodies = listAt(call.body, "/data").map((body) => bodyOf({ body }));
    demand(bodies.length > 0, "/data", "Send at least one item");
    bodies.sort(order);
    // Each item is checked against those before it, which are stored for just that long.
    const collection = call.org.store[rules.name];
    const trial: Row[] = [];
    try {
      for (const body of bodies)
        trial.push(collection.add({ ...lifecycle.draft(call, rules, body, call.row) }, call.row));
    } finally {
      for (const row of trial) collection.remove(row);
    }
    return { data: bodies.map((body) => lifecycle.create(call, rules, body, call.row)) };
  });

interface PatchOptions {
  mediaTypes?: string[];
  /** The reply to a dry run, for an operation that has one. */
  dryRun?(next: Row): unknown;
  oneOperation?: boolean;
  /** Stores the change, where that is more than a plain update. */
  commit?(actor: Actor, row: Row, next: Row, data: unknown): Row;
}

export const patch = (rules: Rules, status: number, options: PatchOptions = {}): Handler => ({
  effect: "change",
  hasDryRun: options.dryRun !== undefined,
  mediaTypes: options.mediaTypes ?? JSON_PATCH,
  run(call) {
    const { row, parent, body } = call;
    demand(Array.isArray(body) && body.length > 0, "body", "The body must be a list of operations");
    demand(!options.oneOperation || body.length === 1, "body", "Send one operation at a time");
    lifecycle.demandSettled(rules.name, row);
    const patched = applyPatch(row, body, rules.patches ?? []);
    const next = rules.revise?.(call, patched, row, parent) ?? patched;
    const data = body.length === 1 ? body[0] : body;
    if (!call.dryRun) {
      return {
        status,
        body: options.commit?.(call, row, next, data) ?? lifecycle.update(call, rules, row, next, data),
      };
    }
    const change = row.change && {
      type: textAt(row, "/change/type").replace(/[A-Z]+$/, "UPDATE"),
      createdDateTime: iso(call.now),
      data,
    };
    return { status: 200, body: options.dryRun?.({ ...next, change }) };
  },
});

function replaceWith(call: Call, rules: Rules, row: Row, body: Row): Row {
  lifecycle.demandSettled(rules.name, row);
  const next = lifecycle.draft(call, rules, body, call.parent, row);
  return lifecycle.update(call, rules, row, next, { op: "replace", path: "/", value: body });
}

export const replace = (rules: Rules): Handler =>
  answer("change", 202, (call) => replaceWith(call, rules, call.row, bodyOf(call)));

/** Attaches what `fields` names to `owner`, or replaces the settings of an attachment that is already there. */
export function attachTo(call: Call, rules: Rules, owner: Row, fields: Row): Row {
  const body = { ...bodyOf(call), ...fields };
  const existing = call.org.store[rules.name].find(fields.uuid, owner);
  return existing
    ? replaceWith({ ...call, parent: owner }, rules, existing, body)
    : lifecycle.create(call, rules, body, owner);
}

export const attach = (rules: Rules, status = 202): Handler =>
  answer("change", status, (call) => attachTo(call, rules, call.parent, pick(call.row, "uuid", "type")));

function destroy(call: Call, rules: Rules): Row {
  const { state, attachmentStatus } = call.row;
  const going = lifecycle.isGone(call.row) || state === "DEPROVISIONING" || attachmentStatus === "DETACHING";
  demand(!going, "/state", "It has been deleted already", "EQ-3142509");
  return call.dryRun ? call.row : lifecycle.destroy(call, rules, call.row);
}

export const remove = (rules: Rules, status = 202): Handler => answer("delete", status, (call) => destroy(call, rules));

export const detach = (rules: Rules, status = 202): Handler => ({ ...remove(rules, status), effect: "change" });
