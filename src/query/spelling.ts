import type { Scalar } from "./resource.ts";

/** A value as it is compared: case, surrounding space and the form of an accent do not matter. */
export const folded = (value: Scalar = "") => String(value).normalize().trim().toLowerCase();

/** Whether `typed` is in `text` at this place. A typed space also stands for a hyphen, an underscore or a dot. */
function isAt(text: string, typed: string, place: number): boolean {
  return typed.split("").every((letter, index) => {
    const held = text.charAt(place + index);
    return letter === held || (letter === " " && /[-_.]/.test(held));
  });
}

export function spellsWhole(text: string, typed: string): boolean {
  return text === typed || (text.length === typed.length && isAt(text, typed, 0));
}

export function spellsPart(text: string, typed: string): boolean {
  if (!typed.includes(" ")) return text.includes(typed);
  for (let place = 0; place + typed.length <= text.length; place++) if (isAt(text, typed, place)) return true;
  return false;
}

/** Whether the pieces between a pattern's wildcards all occur in order. No LIKE is more lenient than this. */
export function spellsLike(text: string, pattern: string): boolean {
  let from = 0;
  return pattern.split(/[%*_\\]/).every((piece) => {
    const index = text.indexOf(piece, from);
    from = index + piece.length;
    return index >= 0;
  });
}

/** Fabric's codes join their words with underscores, all but a few. */
export const asCode = (typed: string) => typed.replace(/[\s-]+/g, "_");

const PROVIDER_WORDS: [said: RegExp, inFabric: string][] = [
  [/^amazon( web services| aws)?$/, "aws"],
  [/^(microsoft( azure)?|ms azure)$/, "azure"],
  [/^(gcp|google cloud platform)$/, "google"],
  [/^(oci|oracle cloud( infrastructure)?)$/, "oracle"],
];

/** The word in a cloud provider's profiles, for another name of that provider. */
export const providerWord = (typed: string) => PROVIDER_WORDS.find(([said]) => said.test(typed))?.[1];

const MBPS_PER_UNIT: Record<string, number> = { m: 1, g: 1000, t: 1_000_000 };

/** A number, which may be written "10,000". */
export const numberOf = (typed: string) => Number(typed.replace(/(?<=\d),(?=\d{3}\b)/g, "") || Number.NaN);

/** A bandwidth such as "500", "500M", "1G" or "2.5 Gbps". */
export function mbpsOf(typed: string): number {
  const [, amount, unit = ""] = /^([\d.,]+) ?([mgt])(?:b|bps|bit|b\/s|bit\/s|ig|be|e)?$/.exec(typed) ?? [];
  return amount ? Math.round(numberOf(amount) * (MBPS_PER_UNIT[unit] ?? Number.NaN)) : numberOf(typed);
}
