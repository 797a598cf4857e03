import type { JsonRecord } from "../util/json.ts";

const OWN_ADDRESS = /\/v\d\/\w+\/([^/?]+)$/;

/** Whether a field is an address that only repeats the id beside it. One that names a parent does not. */
export function repeatsId(record: JsonRecord, key: string): boolean {
  if (key !== "href" && key !== "metroHref") return false;
  return [record.uuid, record.code, record.metroCode].includes(OWN_ADDRESS.exec(String(record[key]))?.[1] ?? false);
}

/** Fabric's own objects in a result. Their repeated addresses are dropped as the result is written, in the same walk. */
export class WithoutAddresses {
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

export const withoutAddresses = (value: unknown) => new WithoutAddresses(value);
