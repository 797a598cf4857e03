import { EXPORT_LIMITS, type StoredExports } from "../store/stored-exports.ts";
import type { Destination } from "./destination.ts";

const FOR_THE_PERSON = `Give the person this url. It opens only in their own browser, signed in, for ${EXPORT_LIMITS.keptMs / 60_000} minutes.`;

/** Files in the database, each behind a link under `address`. */
export function linkDestination(stored: StoredExports, address: string): Destination {
  return async ({ person, ...file }) => {
    if (!person) throw new Error("A remote export needs a person.");
    const { id, expiresAt } = await stored.save(person, file);
    return { url: `${address}/${id}`, expires_at: new Date(expiresAt).toISOString(), next_step: FOR_THE_PERSON };
  };
}
