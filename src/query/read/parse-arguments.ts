import { uncheckedCall } from "../../fabric/call.ts";
import { type Call, isOperationId, OPERATION_IDS, type OperationId, operationOf } from "../../fabric/catalogue.ts";
import { assertRead } from "../../fabric/client/reader.ts";
import { PAGING } from "../../fabric/generated/paging.ts";
import type { Schema } from "../../fabric/schema-types.ts";
import { dereferenced, requestSchemasOf } from "../../fabric/schemas.ts";
import { assertNoSecretQuery } from "../../fabric/secret-queries.ts";
import { requestProblems } from "../../fabric/validation.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { at, isRecord, type JsonRecord } from "../../util/json.ts";
import { invalid } from "../../util/validation-problems.ts";
import { badArgument } from "../columns.ts";
import { MOST_FILTER_VALUES } from "../conditions.ts";
import type { Estate } from "../estate.ts";
import { isTimeProperty, leavesIn } from "../fabric-filter.ts";
import { isIdOf, resourceOfParameter } from "../references.ts";
import type { SearchQuirks } from "../resource.ts";
import { queryTime, spellOutTimes } from "./request-times.ts";

export const READ_IDS = OPERATION_IDS.filter((id) => operationOf(id).kind === "read");

// Checking a body takes time and memory for each value in it, and no read needs so many.
const LONGEST_BODY = 40_000;

/** A read, and which of its rows are wanted. Paging is kept apart, since each endpoint takes it in its own way. */
export interface ReadRequest {
  call: Call;
  quirks: SearchQuirks | undefined;
  offset: number;
  limit: number | undefined;
}

export function readOperation(name: string): OperationId {
  if (!isOperationId(name)) {
    throw new Failure("unknown_operation", `${quoted(name)} is not a read.${didYouMean(name, READ_IDS)}`, {
      next: "Find the operation with fabric_describe. Nothing can be deleted, and changes start with fabric_propose_change.",
    });
  }
  assertRead(uncheckedCall({ operation: name }));
  return name;
}

/** A query is text on the wire, so "100" and 100 are the same request. */
function queryValue(value: unknown, declared: Schema): unknown {
  const { type } = dereferenced(declared);
  if (type === "array") return [value].flat();
  if (type === "string" && Number.isSafeInteger(value)) return String(value);
  if (typeof value !== "string") return value;
  if (type === "boolean" && /^(true|false)$/.test(value)) return value === "true";
  return (type === "integer" || type === "number") && /^\d+$/.test(value) ? Number(value) : value;
}

/** Fabric takes filter values as text. */
async function tidyFilter(estate: Estate, filter: unknown): Promise<void> {
  for (const leaf of leavesIn(filter)) {
    if (!Array.isArray(leaf.values)) continue;
    const values = leaf.values.map((value) => {
      // Past the safe range a number has already lost digits, and is left to be refused.
      const isExact = typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
      return isExact || typeof value === "boolean" ? String(value) : value;
    });
    leaf.values = values;
    const isTime = isTimeProperty(String(leaf.property)) && !/LIKE|NULL/.test(String(leaf.operator));
    if (isTime && values.every((value) => typeof value === "string")) await spellOutTimes(estate, leaf, values);
  }
}

function countProblems(name: string, value: unknown, least: number): string[] {
  const isFine = value === undefined || (Number.isInteger(value) && Number(value) >= least && Number(value) <= 1e6);
  return isFine ? [] : [`${name}: must be a whole number from ${least}`];
}

/** Turns `{pathParameter, queryParameter, offset, limit, body}` into a checked read. */
export async function parseRead(estate: Estate, operation: OperationId, given: JsonRecord): Promise<ReadRequest> {
  if (JSON.stringify(given).length > LONGEST_BODY)
    throw badArgument(
      `The arguments of a read can be at most ${LONGEST_BODY} characters of JSON.`,
      "Ask for less at once.",
    );
  const { parameters = {} } = operationOf(operation);
  const schemas = requestSchemasOf(operation);
  const declared = schemas.query?.properties ?? {};
  const present = Object.entries(structuredClone(given)).filter(([, value]) => value !== null && value !== "");
  const { body: givenBody, offset: givenOffset, limit: givenLimit, ...rest } = Object.fromEntries(present);

  const problems: string[] = [];
  const path: Record<string, string> = {};
  const query: JsonRecord = {};
  for (const [name, value] of Object.entries(rest)) {
    const schema = Object.hasOwn(declared, name) ? declared[name] : undefined;
    const isTime = schema && typeof value === "string" && dereferenced(schema).format === "date-time";
    if (schema) query[name] = isTime ? await queryTime(estate, name, value) : queryValue(value, schema);
    else if (!Object.hasOwn(parameters, name)) {
      const known = [...Object.keys(parameters), ...Object.keys(declared), "body", "offset", "limit"];
      const hint = /^(filter|sort|pagination)$/.test(name) ? " It goes inside body." : didYouMean(name, known);
      problems.push(`${quoted(name)} is unknown.${hint}`);
    } else if (typeof value === "string" || Number.isSafeInteger(value)) path[name] = String(value).trim();
  }
  problems.push(...Object.keys(parameters).flatMap((name) => (path[name] ? [] : `${name}: required, as text`)));

  const body = givenBody ?? (schemas.body && {});
  const [offset, limit] = Object.entries({ offset: givenOffset, limit: givenLimit }).map(([name, value]) =>
    queryValue(value ?? at(body, "pagination", name), { type: "integer" }),
  );
  problems.push(...countProblems("offset", offset, 0), ...countProblems("limit", limit, 1));
  if (leavesIn(at(body, "filter")).flatMap((leaf) => [leaf.values].flat()).length > MOST_FILTER_VALUES) {
    problems.push(`body.filter: takes at most ${MOST_FILTER_VALUES} values`);
  }
  await tidyFilter(estate, at(body, "filter"));
  const call = uncheckedCall({ operation, path, query: query as Call["query"], body });
  assertNoSecretQuery(call);
  const quirks = estate.resources.find(({ searchQuirks }) => searchQuirks?.operation === operation)?.searchQuirks;
  // A search that needs a filter can go without one if a plain list answers for it.
  const isPlainList = quirks?.plainList && isRecord(body) && body.filter === undefined;
  problems.push(...(await requestProblems(isPlainList ? { ...call, body: { ...body, filter: {} } } : call)));
  if (problems.length) {
    throw invalid("invalid_arguments", `The call to ${operation}`, problems, `See fabric_describe on ${operation}.`);
  }

  for (const [name, value] of Object.entries(path)) {
    const resource = resourceOfParameter(estate.resources, operation, name, path.asset);
    const id = resource && !isIdOf(resource, value) ? (await estate.find(resource, value)).uuid : value;
    path[name] = /^metro(Code)?$/.test(name) ? id.toUpperCase() : id;
  }
  if (isRecord(body)) {
    if (PAGING[operation]) delete body.pagination;
    if (quirks?.reshapeFilter && isRecord(body.filter)) body.filter = quirks.reshapeFilter(body.filter);
  }
  return { call, quirks, offset: Number(offset ?? 0), limit: limit === undefined ? undefined : Number(limit) };
}
