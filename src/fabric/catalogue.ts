import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { isUuid } from "../util/ids.ts";
import { OPERATIONS } from "./generated/operations.ts";

export interface Operation {
  kind: "read" | "probe" | "write";
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  /** What each path parameter holds: a UUID, a short code, or one of a list. */
  parameters?: Record<string, "id" | "code" | readonly string[]>;
  /** Query lists that are sent as `a,b` rather than repeated. */
  commaLists?: readonly string[];
  dryRun?: boolean;
  jsonPatch?: boolean;
}

export type OperationId = keyof typeof OPERATIONS;
type Scalar = string | number | boolean;

declare const BUILT: unique symbol;

/** A request to Fabric. `callTo` makes one, so that its parts are checked against the operation's types. */
export interface Call<Id extends OperationId = OperationId> {
  readonly [BUILT]: true;
  operation: Id;
  path?: Record<string, string>;
  query?: Record<string, Scalar | readonly Scalar[] | undefined>;
  body?: unknown;
  ifMatch?: string;
}

/** A call as it goes on the wire. */
export interface WireRequest {
  method: Operation["method"];
  path: string;
  body?: string;
}

export const OPERATION_IDS = Object.keys(OPERATIONS) as OperationId[];

export function isOperationId(name: string): name is OperationId {
  return Object.hasOwn(OPERATIONS, name);
}

export function operationOf(id: OperationId): Operation {
  if (!isOperationId(id)) throw new Failure("unknown_operation", `${quoted(id)} is not in the operation catalogue.`);
  return OPERATIONS[id];
}

// Starts with a letter or digit, so that `.` and `..` cannot pass.
const CODE = /^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$/;

function pathValue(operation: Operation, name: string, call: Call): string {
  const value = call.path?.[name];
  const rule = operation.parameters?.[name] ?? "id";
  if (typeof value === "string") {
    // Streams and events name metros and projects as assets, and those ids are not UUIDs.
    const isCode =
      rule === "code" || (name === "assetId" && /^(metros|projects|organizations)$/.test(call.path?.asset ?? ""));
    if (typeof rule !== "string" ? rule.includes(value) : isCode ? CODE.test(value) : isUuid(value)) return value;
  }
  const expected = rule === "id" ? "a UUID" : rule === "code" ? "a short code" : `one of ${rule.join(", ")}`;
  throw new Failure("invalid_arguments", `${call.operation} needs ${name} to be ${expected}.`, {
    next: "Find the resource with fabric_search and use its uuid.",
  });
}

function queryText(operation: Operation, query: Call["query"]): string {
  if (!query) return "";
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) continue;
    const values = [value].flat();
    for (const item of operation.commaLists?.includes(name) ? [values.join(",")] : values)
      search.append(name, String(item));
  }
  return search.size ? `?${search}` : "";
}

/** The one place where a call becomes bytes: what is hashed, shown and sent all come from here. */
export function toWire(call: Call): WireRequest {
  const operation = operationOf(call.operation);
  const path = operation.path.replace(/\{(\w+)\}/g, (_, name: string) => pathValue(operation, name, call));
  const body = call.body === undefined ? undefined : JSON.stringify(call.body);
  return { method: operation.method, path: path + queryText(operation, call.query), body };
}
