import Provider, { type Adapter, type AdapterPayload, errors } from "oidc-provider";
import type { Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { recordsOf } from "./adapter.ts";
import { inSeconds, LIFETIME } from "./lifetimes.ts";
import { recordKey } from "./records.ts";

const KIND = "RefreshToken";

const isMomentsAgo = (seconds: number) => inSeconds(Date.now() - LIFETIME.repeatedRefresh) <= seconds;

/**
 * The provider's storage for clients' refresh tokens. A token that is used again within moments gets a successor of
 * its own, on any replica. The provider ends the grant when it finds a token that was spent longer ago.
 */
export function rotatingTokens(db: Db, sealer: Sealer, onReuse: (grantId: string) => Promise<void>): Adapter {
  const records = recordsOf(KIND, db, sealer, onReuse);

  /**
   * A repeat leaves several successors, of which a host keeps one. The others are spent along with that one, so a thief
   * who repeated a refresh in time is still found out. Those of the last moments stay: the host may yet keep any of them.
   */
  async function spareSuccessors({ grantId = "", iiat: approvedAt }: AdapterPayload): Promise<string[]> {
    const unspent = await db
      .selectFrom("oauth_records")
      .select(["id_hash", "payload"])
      .where("grant_id", "=", grantId)
      .where("kind", "=", KIND)
      .where("consumed_at", "is", null)
      .execute();
    return unspent.flatMap(({ id_hash, payload }) => {
      const token = sealer.open<AdapterPayload>(payload, id_hash);
      return token?.iiat === approvedAt && !isMomentsAgo(token?.iat ?? 0) ? [id_hash] : [];
    });
  }

  return {
    ...records,

    async find(id) {
      // Some hosts repeat the scope that they first asked for, which the provider refuses if the person picked another.
      // It has no setting for this, and looks the token up just before it checks the scope.
      delete Provider.ctx?.oidc.params?.scope;
      const token = await records.find(id);
      return token?.consumed && isMomentsAgo(token.consumed) ? { ...token, consumed: undefined } : token;
    },

    async consume(id) {
      const token = await records.find(id);
      if (!token) throw new errors.InvalidGrant("refresh token not found");
      await db
        .updateTable("oauth_records")
        .set({ consumed_at: Date.now() })
        .where("id_hash", "in", [recordKey(KIND, id), ...(await spareSuccessors(token))])
        // Only the first use is timed, or repeats could keep a token alive for ever.
        .where("consumed_at", "is", null)
        .execute();
    },
  };
}
