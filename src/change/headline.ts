import type { Compiled } from "./change-type.ts";
import { changesAny } from "./patch.ts";

type Phrase = (before: unknown, after: unknown) => string;

export const termPhrase: Phrase = (before, after) => `change term ${before ?? 1} to ${after} months`;

/** What an update does, as one phrase for each field that moves, in the order of `phrases`. */
export function updateAction(update: Pick<Compiled, "before" | "after">, phrases: Record<string, Phrase>): string {
  const words = Object.entries(phrases)
    .filter(([name]) => changesAny(update, name))
    .map(([name, phrase]) => phrase(update.before?.[name], update.after?.[name]))
    .join(", ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
