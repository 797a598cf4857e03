import type { Db } from "../store/database.ts";
import { sha256 } from "../util/hash.ts";
import { LIFETIME } from "./lifetimes.ts";

const MOST_UNAPPROVED_CLIENTS = 10_000;

/** A token is its record's id, so only a hash of the id is stored. */
export const recordKey = (kind: string, id: string) => sha256(`${kind} ${id}`);

/** A registration that somebody has approved outlasts those that nobody has. */
export async function extendRegistration(db: Db, clientId: string): Promise<void> {
  await db
    .updateTable("oauth_records")
    .set({ expires_at: Date.now() + LIFETIME.approvedClient })
    .where("id_hash", "=", recordKey("Client", clientId))
    .execute();
}

/** Anyone may register, so only the newest of the registrations that nobody has approved are kept. */
export async function dropSurplusClients(db: Db): Promise<void> {
  const oldestKept = db
    .selectFrom("oauth_records")
    .select("expires_at")
    .where("kind", "=", "Client")
    .where("expires_at", "<=", Date.now() + LIFETIME.unapprovedClient)
    .orderBy("expires_at", "desc")
    .limit(1)
    .offset(MOST_UNAPPROVED_CLIENTS - 1);
  await db.deleteFrom("oauth_records").where("kind", "=", "Client").where("expires_at", "<", oldestKept).execute();
}
