import { quoted } from "../util/escape.ts";
import type { Compiled } from "./change-type.ts";
import { changesAny } from "./patch.ts";

type Phrase = (before: unknown, after: unknown) => string;

/** For the fields that connections and routers both have. */
export const USUAL_PHRASES: Record<string, Phrase> = {
  term_months: (before, after) => `change term ${before ?? 1} to ${after} months`,
  name: (_, after) => `rename to ${quoted(String(after))}`,
  notification_emails: () => "change who is notified",
};

/** What an update does, as one phrase for each field that moves, in the order of `phrases`. */
export function updateAction(update: Pick<Compiled, "before" | "after">, phrases: Record<string, Phrase>): string {
  const words = Object.entries(phrases)
    .filter(([name]) => changesAny(update, name))
    .map(([name, phrase]) => phrase(update.before?.[name], update.after?.[name]))
    .join(", ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
