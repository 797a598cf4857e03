// Shared by the server and the page.
import type { ViewItem, ViewState } from "./data.ts";

/** Worst first. */
export const STATE_NAMES: Record<ViewState, string> = {
  fault: "faulty",
  warning: "to look at",
  unknown: "unknown",
  pending: "in progress",
  inactive: "not in service",
  up: "up",
};
const STATES = Object.keys(STATE_NAMES);

export function worstFirst<Item extends Pick<ViewItem, "state">>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => STATES.indexOf(a.state ?? "up") - STATES.indexOf(b.state ?? "up"));
}

/** One of our own codes as words: `bgp_down` is "BGP down". */
export function titleOf(code: string): string {
  const words = code.replaceAll("_", " ").replace(/\b(bgp|asn|ip|ibx)\b/g, (word) => word.toUpperCase());
  return words.replace(/\bmbps\b/, "Mbps").replace(/^(?!p95)./, (letter) => letter.toUpperCase());
}
