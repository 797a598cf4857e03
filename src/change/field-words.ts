// A field's name and value as an engineer reads them. The exact ones are in the request.
import { literal } from "../util/escape.ts";
import { isRecord } from "../util/json.ts";

const ABBREVIATION = /\b(as|asn|bfd|bgp|id|ip|lag|med|ntp|ptp|uri|url|uuid|vlan)(?=s?\b)/g;
const UNITS: Record<string, string> = { mbps: "Mbps", ms: "ms", months: "months", seconds: "seconds" };
// Fabric's own bodies give these in Mbps without saying so.
const IN_MBPS = /\bbandwidth(s| commit| limit)?$/;

/** `bgp_ipv4.customer_peer_ip` as "BGP IPv4 customer peer IP". A unit at the end goes with the values. */
export function nameAndUnit(field: string): { name: string; unit?: string } {
  const words = field
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? [field];
  const unit = words.length > 1 ? UNITS[words.at(-1) ?? ""] : undefined;
  const name = (unit ? words.slice(0, -1) : words)
    .join(" ")
    .replace(ABBREVIATION, (letters) => letters.toUpperCase())
    .replace(/\bipv/g, "IPv")
    .replace(
      /\b([az]) (?=side|VLAN|port|virtual)(side)?/g,
      (_, side, said) => `${side.toUpperCase()} side${said ? "" : " "}`,
    );
  return { name, unit: IN_MBPS.test(name) ? "Mbps" : unit };
}

export function valueWords(value: unknown, unit?: string): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (typeof value === "number" && unit)
    return `${value.toLocaleString("en")} ${value === 1 ? unit.replace(/(month|second)s/, "$1") : unit}`;
  if (Array.isArray(value)) return value.map((each) => valueWords(each, unit)).join(", ") || "none";
  if (!isRecord(value)) return literal(value);
  const fields = Object.entries(value).map(([field, inner]) => {
    const { name, unit } = nameAndUnit(field);
    return `${name} ${valueWords(inner, unit)}`;
  });
  return `(${fields.join(", ")})`;
}
