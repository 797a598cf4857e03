import type { Endpoint } from "../fabric/client/account.ts";
import type { Level } from "../policy/access.ts";
import type { Database } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { allowListOf } from "./allow-list.ts";
import { createApprovalAnswers } from "./approval-answers.ts";
import type { Company } from "./company/company.ts";
import { createCompanySignIn } from "./company/company-sign-in.ts";
import { CredentialVault, type StoredCredential } from "./credentials.ts";
import { identifyAtEquinix } from "./equinix-identity.ts";
import { type ApprovedClient, Grants } from "./grants.ts";
import { LIFETIME } from "./lifetimes.ts";
import { dropSurplusClients, extendRegistration } from "./records.ts";
import { createSignIns } from "./sign-ins.ts";

interface AuthorityOptions {
  levels: readonly Level[];
  sealer: Sealer;
  database: Database;
  endpoint: Endpoint;
  concurrency: number;
  allowedUsers: readonly string[] | undefined;
  company: Company | undefined;
  /** Set in practice mode only. */
  boundTo: string | undefined;
}

export type Authority = ReturnType<typeof createAuthority>;

/** Everything that decides who may call. `levels` are those that a person may pick. */
export function createAuthority(options: AuthorityOptions) {
  const { database, sealer, endpoint, levels, company, boundTo } = options;
  const { db } = database;
  const isAllowed = allowListOf(options.allowedUsers);
  const vault = new CredentialVault(database, sealer, endpoint, options.concurrency, { company, boundTo });
  const grants = new Grants(db, vault, isAllowed);
  return {
    identify: identifyAtEquinix(db, endpoint, vault),
    companySignIn: company && createCompanySignIn(company, { db, sealer, vault, isAllowed }),
    signIns: createSignIns(db, vault, isAllowed),
    grants,
    answers: createApprovalAnswers(db, sealer),
    /** The Fabric account of someone who is signed in. */
    accountOf: (credential: StoredCredential) => vault.accountOf(credential),
    levels,
    /** Gives the id of the grant. */
    async approve(credential: StoredCredential, client: ApprovedClient, level: Level, newGrantId: string) {
      await extendRegistration(db, client.id);
      return grants.approve(credential, client, level, newGrantId);
    },
    /** Removes what has expired, and the credentials that nothing needs any more. */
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
