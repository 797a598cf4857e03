// The fields that a step moves, as sentences. The exact names and values are in its request.
import { isDeepStrictEqual } from "node:util";
import { KEPT } from "../../change/spec.ts";
import { literal } from "../../util/escape.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import type { Step } from "../propose/proposal.ts";
import { maskedFor } from "../propose/shown.ts";

const ABBREVIATION = /\b(as|asn|bfd|bgp|id|ip|med|ntp|ptp|uri|url|uuid|vlan)(?=s?\b)/g;
const UNITS: Record<string, string> = { mbps: "Mbps", ms: "ms", months: "months", seconds: "seconds" };

/** `bgp_ipv4.customer_peer_ip` as "BGP IPv4 customer peer IP". A unit at the end goes with the values. */
function nameAndUnit(field: string): { name: string; unit?: string } {
  const words = field
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? [field];
  const unit = words.length > 1 ? UNITS[words.at(-1) ?? ""] : undefined;
  const name = (unit ? words.slice(0, -1) : words)
    .join(" ")
    .replace(ABBREVIATION, (letters) => letters.toUpperCase())
    .replace(/\bipv/g, "IPv")
    .replace(/\b([az]) side/g, (_, side) => `${side.toUpperCase()} side`);
  // Fabric's own bodies give a bandwidth in Mbps without saying so.
  return { name: name, unit: name === "bandwidth" ? "Mbps" : unit };
}

function valueWords(value: unknown, unit?: string): string {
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

const without = (list: unknown[], others: unknown[]) =>
  list.filter((entry) => !others.some((other) => isDeepStrictEqual(entry, other)));

function sentencesFor(field: string, before: unknown, after: unknown): string[] {
  if (after === KEPT || isDeepStrictEqual(before, after)) return [];
  if (isRecord(after) && (isRecord(before) || before === undefined)) return movesBetween(before, after, `${field}.`);
  if (field === "attached") return [after ? "Attaches it." : "Detaches it."];
  if (field === "given_anew") return [`Gives a new secret for ${valueWords(after)}.`];
  const { name, unit } = nameAndUnit(field);
  const switched = name.replace(/ ?enabled$/, "") || "it";
  if (typeof after === "boolean") return [`Switches ${switched} ${valueWords(after)}.`];
  if (typeof before === "boolean" && after === undefined) return before ? [`Switches ${switched} off.`] : [];
  const [was, willBe] = [valueWords(before, unit), valueWords(after, unit)];
  if (after === undefined) return [`Clears the ${name}, which was ${was}.`];
  if (before === undefined) return [`Sets the ${name} to ${willBe}.`];
  if (Array.isArray(before) && Array.isArray(after)) {
    const [added, removed] = [without(after, before), without(before, after)];
    const moves = [
      ...(added.length ? [`Adds ${valueWords(added, unit)} to the ${name}.`] : []),
      ...(removed.length ? [`Removes ${valueWords(removed, unit)} from the ${name}.`] : []),
    ];
    if (moves.length) return moves;
  }
  return [`Changes the ${name} from ${was} to ${willBe}.`];
}

export function movesBetween(before: JsonRecord = {}, after: JsonRecord = {}, within = ""): string[] {
  const fields = Object.keys({ ...before, ...after });
  return fields.flatMap((field) => sentencesFor(within + field, before[field] ?? undefined, after[field] ?? undefined));
}

export function moveSentences(step: Step): string[] {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  return movesBetween(before, after);
}
