import { isRecord } from "../text/json.ts";

const OWN_ADDRESS = /\/v\d\/\w+\/([^/?]+)$/;

/** Drops each address that only repeats the id beside it. One that names a parent stays. */
export function withoutAddresses(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutAddresses);
  if (!isRecord(value)) return value;
  const ids = [value.uuid, value.code, value.metroCode];
  const repeats = ([key, child]: [string, unknown]) =>
    (key === "href" || key === "metroHref") && ids.includes(OWN_ADDRESS.exec(String(child))?.[1] ?? false);
  return Object.fromEntries(
    Object.entries(value)
      .filter((entry) => !repeats(entry))
      .map(([key, child]) => [key, withoutAddresses(child)]),
  );
}
