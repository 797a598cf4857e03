import { type Adapter, type AdapterPayload, errors } from "oidc-provider";
import type { Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { inSeconds, LIFETIME } from "./lifetimes.ts";
import { recordKey } from "./records.ts";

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
