// Controls, format characters (bidi, zero-width, tags), line separators, lone surrogates and blank fillers.
const HIDDEN_CHARACTER = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const PLAIN_ASCII = /^[\x20-\x7e]*$/;

export const hasHiddenCharacter = (text: string) => visible(text) !== text;

/** The same text as JSON escapes, one for each UTF-16 unit. */
export function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Writes each control or invisible character as an escape, so that what a reader sees is all there is. */
export function visible(text: string): string {
  return PLAIN_ASCII.test(text) ? text : text.replace(HIDDEN_CHARACTER, escaped);
}

export function capped(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length)}… (${text.length - length} more characters)`;
}

/** A value as a JSON literal on one line, with nothing invisible in it. */
export function literal(value: unknown): string {
  return visible(JSON.stringify(value) ?? "null");
}

/** Somebody's text, fit to stand inside one of our sentences. */
export function quoted(text: string, length = 80): string {
  return literal(capped(text, length));
}

/** Somebody's text can end without a stop, and would then run into our next sentence. */
export const asSentence = (text: string) => text.trim().replace(/(?<![.!?…])$/, ".");

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
