import { uncheckedCall } from "../fabric/call.ts";
import { type Call, OPERATION_IDS, type Operation, operationOf } from "../fabric/catalogue.ts";
import { ANY_UUID } from "../util/ids.ts";

/** A call's path with its values filled in and left unchecked, so handles pass. Not for sending. */
export function addressOf(call: Call): string {
  return operationOf(call.operation).path.replace(/\{(\w+)\}/g, (_, name: string) => call.path?.[name] ?? "");
}

/** The catalogue's read at an address, if it has one. */
export function readAt(
  method: Operation["method"],
  address: string,
  parts: Pick<Call, "query" | "body"> = {},
): Call | undefined {
  const segments = address.split("/");
  for (const operation of OPERATION_IDS) {
    const { kind, method: itsMethod, path: template, parameters } = operationOf(operation);
    const expected = template.split("/");
    if (kind !== "read" || itsMethod !== method || expected.length !== segments.length) continue;
    const path: Record<string, string> = {};
    const fits = expected.every((segment, index) => {
      const [name, value = ""] = [/^\{(\w+)\}$/.exec(segment)?.[1], segments[index]];
      if (!name) return segment === value;
      path[name] = value;
      const rule = parameters?.[name];
      return typeof rule === "string" || rule?.includes(value);
    });
    if (fits) return uncheckedCall({ operation, path, ...parts });
  }
  return undefined;
}

/** The list that a create adds to. */
export const collectionAt = (address: string) => address.replace(/\/bulk$/, "");

/** Every UUID in an address, a call or a spec, in lower case. */
export function idsIn(value: unknown): string[] {
  return JSON.stringify(value).toLowerCase().match(ANY_UUID) ?? [];
}
