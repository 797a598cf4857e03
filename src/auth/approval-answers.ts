import type { Level } from "../policy/access.ts";
import type { Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import type { ApprovedClient } from "./grants.ts";
import { LIFETIME } from "./lifetimes.ts";
import { recordKey } from "./records.ts";

/** What a person answered to a client's authorization request. */
export interface ApprovalAnswer {
  person: string;
  /** The browser that answered. No other is told the answer, or given the code. */
  browser: string;
  client: ApprovedClient;
  /** Absent if they refused. `ends` has the earlier grants that they chose to end. */
  approved?: { level: Level; newGrantId: string; ends: string[] };
}

/** Where the provider sent the browser with that answer. */
interface Redirect {
  address: string;
  grantId: string | undefined;
}

export type ApprovalAnswers = ReturnType<typeof createApprovalAnswers>;

/** The provider forgets a request once it is answered. These records let a second click, or Back, be told the truth. */
export function createApprovalAnswers(db: Db, sealer: Sealer) {
  async function find<Value>(kind: string, uid: string): Promise<Value | undefined> {
    const row = await db
      .selectFrom("oauth_records")
      .select(["id_hash", "payload"])
      .where("id_hash", "=", recordKey(kind, uid))
      .executeTakeFirst();
    return row && sealer.open<Value>(row.payload, row.id_hash);
  }

  async function keepFirst(kind: string, uid: string, value: object): Promise<void> {
    const id_hash = recordKey(kind, uid);
    await db
      .insertInto("oauth_records")
      .values({ id_hash, kind, payload: sealer.seal(value, id_hash), expires_at: Date.now() + LIFETIME.endedGrant })
      .onConflict((conflict) => conflict.column("id_hash").doNothing())
      .execute();
  }

  return {
    /** A request takes one answer, so this does nothing if it already has one. */
    record: (uid: string, answer: ApprovalAnswer) => keepFirst("ApprovalAnswer", uid, answer),
    answerTo: (uid: string) => find<ApprovalAnswer>("ApprovalAnswer", uid),
    recordRedirect: (uid: string, redirect: Redirect) => keepFirst("ApprovalRedirect", uid, redirect),
    redirectOf: (uid: string) => find<Redirect>("ApprovalRedirect", uid),
  };
}
