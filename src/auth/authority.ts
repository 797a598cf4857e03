import type { Endpoint } from "../fabric/client/account.ts";
import type { Level } from "../policy/access.ts";
import type { Database } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { allowListOf } from "./allow-list.ts";
import { CredentialVault, type StoredCredential } from "./credentials.ts";
import { type Identify, identifyAtEquinix } from "./equinix-identity.ts";
import { type ApprovedClient, Grants } from "./grants.ts";
import { LIFETIME } from "./lifetimes.ts";
import { dropSurplusClients, extendRegistration } from "./records.ts";
import { SignIns } from "./sign-ins.ts";

interface AuthorityOptions {
  levels: readonly Level[];
  sealer: Sealer;
  database: Database;
  endpoint: Endpoint;
  concurrency: number;
  allowedUsers: readonly string[] | undefined;
}

/** Everything that decides who may call. */
export interface Authority {
  identify: Identify;
  signIns: SignIns;
  grants: Grants;
  /** The levels that a person may pick. */
  levels: readonly Level[];
  /** Gives the id of the grant. */
  approve(credential: StoredCredential, client: ApprovedClient, level: Level): Promise<string>;
  /** Removes what has expired, and the credentials that nothing needs any more. */
  sweep(): Promise<void>;
}

export function createAuthority(options: AuthorityOptions): Authority {
  const { database, sealer, endpoint, levels } = options;
  const { db } = database;
  const isAllowed = allowListOf(options.allowedUsers);
  const vault = new CredentialVault(database, sealer, endpoint, options.concurrency);
  const grants = new Grants(db, vault, isAllowed);
  return {
    identify: identifyAtEquinix(db, endpoint, vault),
    signIns: new SignIns(db, vault, isAllowed),
    grants,
    levels,
    async approve(credential, client, level) {
      await extendRegistration(db, client.id);
      return grants.approve(credential, client, level);
    },
    async sweep() {
      const now = Date.now();
      for (const table of ["oauth_records", "sign_ins", "sign_in_attempts"] as const) {
        await db.deleteFrom(table).where("expires_at", "<=", now).execute();
      }
      await dropSurplusClients(db);
      const endedBy = (time: number) => db.selectFrom("grants").select("id").where("expires_at", "<=", time);
      await db.deleteFrom("oauth_records").where("grant_id", "in", endedBy(now)).execute();
      await db
        .deleteFrom("grants")
        .where("id", "in", endedBy(now - LIFETIME.endedGrant))
        .execute();
      await vault.eraseUnused();
    },
  };
}
