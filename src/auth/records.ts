import { type Adapter, type AdapterPayload, errors } from "oidc-provider";
import type { Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { sha256 } from "../text/ids.ts";
import { inSeconds, LIFETIME } from "./lifetimes.ts";

const MOST_UNAPPROVED_CLIENTS = 10_000;

/** A token is its record's id, so only a hash of the id is stored. */
export const recordKey = (kind: string, id: string) => sha256(`${kind} ${id}`);

/** Stores nothing and finds nothing. */
export const NO_RECORDS: Adapter = {
  async upsert() {},
  async find() {},
  async findByUid() {},
  async findByUserCode() {},
  async consume() {},
  async destroy() {},
  async revokeByGrantId() {},
};

/** The provider's storage for one kind of record. `onReuse` hears of a code or token that was spent twice at once. */
export function recordsOf(kind: string, db: Db, sealer: Sealer, onReuse: (grantId: string) => Promise<void>): Adapter {
  const rowOf = (id: string) =>
    db
      .selectFrom("oauth_records")
      .selectAll()
      .where("id_hash", "=", recordKey(kind, id))
      .where("expires_at", ">", Date.now())
      .executeTakeFirst();

  return {
    ...NO_RECORDS,

    async upsert(id, { jti: _, ...payload }, expiresIn) {
      const id_hash = recordKey(kind, id);
      // A registration that holds no secret is left readable, so that it outlives a change of the server's own.
      const isPublic = kind === "Client" && !payload.client_secret;
      const row = {
        kind,
        grant_id: payload.grantId,
        audience: payload.aud?.toString(),
        payload: isPublic ? JSON.stringify(payload) : sealer.seal(payload, id_hash),
        expires_at: Date.now() + (expiresIn === undefined ? LIFETIME.unapprovedClient : expiresIn * 1000),
      };
      await db
        .insertInto("oauth_records")
        .values({ id_hash, ...row })
        .onConflict((conflict) => conflict.column("id_hash").doUpdateSet(row))
        .execute();
    },

    async find(id) {
      const row = await rowOf(id);
      if (!row) return undefined;
      if (kind === "Client" && row.payload.startsWith("{")) return JSON.parse(row.payload);
      const payload = sealer.open<AdapterPayload>(row.payload, row.id_hash);
      if (!payload || kind === "Client") return payload;
      return { ...payload, jti: id, consumed: row.consumed_at && inSeconds(row.consumed_at) };
    },

    // The provider checks and consumes in two steps, which parallel requests would all pass.
    async consume(id) {
      const consumed = await db
        .updateTable("oauth_records")
        .set({ consumed_at: Date.now() })
        .where("id_hash", "=", recordKey(kind, id))
        .where("consumed_at", "is", null)
        .returning("kind")
        .executeTakeFirst();
      if (consumed) return;
      const grantId = (await rowOf(id))?.grant_id;
      if (grantId) await onReuse(grantId);
      throw new errors.InvalidGrant("already used");
    },

    async destroy(id) {
      await db.deleteFrom("oauth_records").where("id_hash", "=", recordKey(kind, id)).execute();
    },

    async revokeByGrantId(grantId) {
      await db.deleteFrom("oauth_records").where("grant_id", "=", grantId).where("kind", "=", kind).execute();
    },
  };
}

/** A registration that somebody has approved outlasts those that nobody has. */
export async function keepClient(db: Db, clientId: string): Promise<void> {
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
