import { LEVELS, type Level } from "../policy/access.ts";
import type { Db } from "../store/database.ts";
import { LIFETIME } from "./lifetimes.ts";
import { recordKey } from "./records.ts";

const KIND = "AskedLevel";

/** The highest level that a client named in its `scope`. */
export function levelAskedFor(scope: unknown): Level | undefined {
  const named = String(scope).split(" ");
  return LEVELS.findLast((level) => named.includes(level));
}

/** Keeps what a client asked for beside its grant, which holds what the person picked. */
export async function noteAskedLevel(db: Db, grantId: string, level: Level | undefined): Promise<void> {
  const id_hash = recordKey(KIND, grantId);
  if (!level) return void (await db.deleteFrom("oauth_records").where("id_hash", "=", id_hash).execute());
  const row = { kind: KIND, grant_id: grantId, payload: level, expires_at: Date.now() + LIFETIME.grant };
  await db
    .insertInto("oauth_records")
    .values({ id_hash, ...row })
    .onConflict((conflict) => conflict.column("id_hash").doUpdateSet(row))
    .execute();
}

export async function askedLevelOf(db: Db, grantId: string): Promise<Level | undefined> {
  const row = await db
    .selectFrom("oauth_records")
    .select("payload")
    .where("id_hash", "=", recordKey(KIND, grantId))
    .executeTakeFirst();
  return levelAskedFor(row?.payload);
}
