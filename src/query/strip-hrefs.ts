import { isRecord, type JsonRecord } from "../util/json.ts";

const OWN_ADDRESS = /\/v\d\/\w+\/([^/?]+)$/;

function repeatsId(record: JsonRecord, key: string): boolean {
  if (key !== "href" && key !== "metroHref") return false;
  return [record.uuid, record.code, record.metroCode].includes(OWN_ADDRESS.exec(String(record[key]))?.[1] ?? false);
}

/** Drops each address that only repeats the id beside it. One that names a parent stays. */
export function withoutAddresses(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutAddresses);
  if (!isRecord(value)) return value;
  const copy: JsonRecord = {};
  for (const key in value) {
    if (key !== "__proto__" && !repeatsId(value, key)) copy[key] = withoutAddresses(value[key]);
  }
  return copy;
}
