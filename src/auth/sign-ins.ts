import type { Db } from "../store/database.ts";
import { sha256 } from "../util/hash.ts";
import { checkAccess } from "./access-check.ts";
import { type AllowList, assertAllowed } from "./allow-list.ts";
import type { CredentialVault, Identity, StoredCredential } from "./credentials.ts";
import { LIFETIME } from "./lifetimes.ts";

export type SignIns = ReturnType<typeof createSignIns>;

/** The browsers that are signed in. Only a cookie finds one; an MCP access token never does. */
export const createSignIns = (db: Db, vault: CredentialVault, isAllowed: AllowList) => ({
  /** Signs in whoever holds `cookie`, which must be new and secret. */
  async start(identity: Identity, cookie: string): Promise<void> {
    const { person } = identity;
    assertAllowed(isAllowed, identity);
    await vault.store(identity, (db, credential_id) =>
      db
        .insertInto("sign_ins")
        .values({ cookie_hash: sha256(cookie), person, credential_id, expires_at: Date.now() + LIFETIME.signIn })
        .execute(),
    );
  },

  async find(cookie: string): Promise<StoredCredential | undefined> {
    const credential = await db
      .selectFrom("sign_ins")
      .innerJoin("credentials", "credentials.id", "sign_ins.credential_id")
      .leftJoin("people", "people.person", "sign_ins.person")
      .select(["sign_ins.person", "address", "credential_id", "sealed"])
      .where("cookie_hash", "=", sha256(cookie))
      .where("expires_at", ">", Date.now())
      .executeTakeFirst();
    const account = credential && isAllowed(credential) && vault.accountOf(credential);
    if (!account) return undefined;
    if (account.credentialsRefused) {
      await vault.retire(credential);
      return undefined;
    }
    // This check is not waited for, since people must be able to revoke while Equinix or the provider hangs.
    // If retiring fails, the next page finds the refusal above and tries again.
    account
      .userName()
      .catch(() => (account.credentialsRefused ? vault.retire(credential) : undefined))
      .catch(() => {});
    return credential;
  },

  /** Waits for the check that `find` starts, and gives the reason if it did not pass. It may have ended the sign-in. */
  async check(credential: StoredCredential): Promise<string | undefined> {
    const account = vault.accountOf(credential);
    return account ? checkAccess(account) : "This sign-in can no longer be read.";
  },

  async end(cookie: string): Promise<void> {
    const { numDeletedRows } = await db
      .deleteFrom("sign_ins")
      .where("cookie_hash", "=", sha256(cookie))
      .executeTakeFirst();
    // Erasing takes a lock that every sign-in needs, and anyone can post a sign-out.
    if (numDeletedRows) await vault.eraseUnused();
  },
});
