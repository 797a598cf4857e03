import { HANDLE_SOURCE, isTokenHandle, isUuid } from "../util/ids.ts";
import { at, isRecord, type JsonRecord } from "../util/json.ts";
import type { Call } from "./catalogue.ts";
import { isSecretProperty, isTokenProperty, secretRefusal } from "./secrets.ts";

// A search of all fields at once is harmless only where rows hold no secret.
const NO_SECRETS = /^search(CloudRouter|Router|Networks|Interconnects|Connection\w+Routes|Route|App|Streams$)/;
const HANDLE = new RegExp(HANDLE_SOURCE);

const isWholeToken = (text: string) => isUuid(text) || isTokenHandle(text);

/** Every part of a body that names a property: filter expressions and sort keys alike. */
function expressionsIn(value: unknown): JsonRecord[] {
  if (typeof value !== "object" || value === null) return [];
  return [...(isRecord(value) && "property" in value ? [value] : []), ...Object.values(value).flatMap(expressionsIn)];
}

/** Whether matching an event's subject against this could tell part of a service token's UUID. */
function probesSubject(pattern: string): boolean {
  const [, collection, rest = ""] = /^\/fabric\/v4\/([a-z]+)\/(.*)$/is.exec(pattern) ?? [];
  if (!collection) return /[*%_]./s.test(pattern) || /serviceTokens\/[^*%]/i.test(pattern);
  if (collection.toLowerCase() !== "servicetokens") return HANDLE.test(pattern);
  return !/^[*%]$/.test(rest) && !isWholeToken(rest.replace(/[/*%].*/s, ""));
}

function isRefused({ operation }: Call, expression: JsonRecord): boolean {
  const property = String(expression.property);
  const operator = String(expression.operator).toUpperCase();
  const values = [expression.values ?? []].flat().map(String);
  if (isTokenProperty(property) || (operation === "searchServiceTokens" && /^\/?(uuid|href)$/i.test(property))) {
    return !/^(=|IN)$/.test(operator) || !values.every(isWholeToken);
  }
  if (/^\/?subject$/i.test(property)) return !/^(!?=|(NOT )?(IN|I?LIKE))$/.test(operator) || values.some(probesSubject);
  // Checking a provider's key is what this operation is for, and it searches nothing.
  if (operation === "validateConnections" && operator === "=") return false;
  return (
    isSecretProperty(property) ||
    /change\W+data/i.test(property) ||
    (property.includes("*") && !NO_SECRETS.test(operation)) ||
    // The handle would be sent as its UUID, which could then be compared with known text.
    (!/^(=|IN)$/.test(operator) && values.some((value) => HANDLE.test(value)))
  );
}

/** Masking a reply is not enough: which rows come back, and in what order, can spell out a secret. */
export function assertNoSecretQuery(call: Call): void {
  const sorts = [at(call.query, "sort") ?? []].flat().map((property) => ({ property }));
  const refused = [...expressionsIn(call.body), ...sorts].find((expression) => isRefused(call, expression));
  if (refused) throw secretRefusal(String(refused.property));
}
