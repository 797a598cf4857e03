import type { Call } from "../fabric/catalogue.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import { asNumber, asText } from "../fabric/reply.ts";
import { changeLogOf } from "../query/item.ts";
import { at, isRecord, rowsOf } from "../util/json.ts";
import { leavesOf } from "../util/walk-json.ts";
import { readAt } from "./addresses.ts";
import { summaryOf, type WriteSummary } from "./write-summary.ts";

interface CreateRequest {
  path: string;
  body?: unknown;
}

/** A resource that agrees with a create's request, and so may be what it made. */
export interface Lookalike {
  summary: WriteSummary;
  /** As Fabric wrote it, which can be in whole seconds. */
  createdAt: string | undefined;
}

const PAGE = 100;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT/;

const fieldsOf = (value: unknown): { name?: Reply.Scalar; pagination?: Reply.Pagination } =>
  isRecord(value) ? value : {};
const nameOf = (value: unknown) => asText(fieldsOf(value).name);

/** What tells one created resource from another. Contacts, order details and an expiry counted from now do not. */
export function identifyingFields(body: unknown) {
  return [...leavesOf(body)].filter(
    ([path, value]) => !["notifications", "order"].includes(String(path[0])) && !TIMESTAMP.test(String(value)),
  );
}

/** The read that lists everything that a create could have made. */
function searchFor({ path, body }: CreateRequest): Call | undefined {
  const name = nameOf(body);
  const filter = { and: [{ property: "/name", operator: "=", values: [name] }] };
  const search = name && readAt("POST", `${path}/search`, { body: { filter, pagination: { offset: 0, limit: PAGE } } });
  if (search) return search;
  const list = readAt("GET", path, { query: { limit: PAGE } });
  // Without a name, only a short list under a parent is narrow enough to match on the other fields.
  return Object.keys(list?.path ?? {}).length ? list : undefined;
}

export const canFindCreated = (request: CreateRequest) => searchFor(request) !== undefined;

function agrees(row: unknown, body: unknown): boolean {
  if (nameOf(body) !== undefined && nameOf(row) !== nameOf(body)) return false;
  return identifyingFields(body).every(([path, sent]) => {
    const seen = at(row, ...path);
    return seen === undefined || String(seen).toLowerCase() === String(sent).toLowerCase();
  });
}

/** Everything that a create could have made. It gives none if they cannot all be seen, lest one pass for the only one. */
export async function findLookalikes(
  reader: Pick<Reader, "read">,
  resource: string | undefined,
  request: CreateRequest,
  signal?: AbortSignal,
): Promise<Lookalike[]> {
  const search = searchFor(request);
  const reply = search && (await reader.read(search, signal));
  if ((asNumber(fieldsOf(reply).pagination?.total) ?? 0) > PAGE) return [];
  return rowsOf(reply)
    .filter((row) => agrees(row, request.body))
    .map((row) => ({ summary: summaryOf(resource, row), createdAt: changeLogOf(row).createdAt }));
}
