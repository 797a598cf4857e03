import type { Db } from "../store/database.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import type { AllowList } from "./allow-list.ts";
import type { CredentialVault, Identity, StoredCredential } from "./credentials.ts";
import { LIFETIME } from "./lifetimes.ts";
import { randomSecret } from "./random.ts";

export type SignIns = ReturnType<typeof createSignIns>;

/** The browsers that are signed in. Only a cookie finds one; an MCP access token never does. */
export const createSignIns = (db: Db, vault: CredentialVault, isAllowed: AllowList) => ({
  /** Gives the value for the browser's cookie. */
  async start(identity: Identity): Promise<string> {
    const { person } = identity;
    if (!isAllowed(person)) {
      throw new Failure("not_allowed", `The Equinix user ${quoted(person)} may not use this server.`, {
        next: "Its operator can add that name to EQUINIX_MCP_ALLOWED_USERS.",
      });
    }
    const cookie = randomSecret();
    await vault.store(identity, (db, credential_id) =>
      db
        .insertInto("sign_ins")
        .values({ cookie_hash: sha256(cookie), person, credential_id, expires_at: Date.now() + LIFETIME.signIn })
        .execute(),
    );
    return cookie;
  },

  async find(cookie: string): Promise<StoredCredential | undefined> {
    const credential = await db
      .selectFrom("sign_ins")
      .innerJoin("credentials", "credentials.id", "sign_ins.credential_id")
      .select(["person", "credential_id", "sealed"])
      .where("cookie_hash", "=", sha256(cookie))
      .where("expires_at", ">", Date.now())
      .executeTakeFirst();
    const account = credential && isAllowed(credential.person) && vault.accountOf(credential);
    if (!account) return undefined;
    // A refused credential ends the sign-in. An outage at Equinix does not, since people must still be able to revoke.
    await account.userName().catch(() => {});
    if (!account.credentialsRefused) return credential;
    await vault.retire(credential);
    return undefined;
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
