import type { Db } from "../store/database.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import type { AllowList } from "./allow-list.ts";
import type { CredentialVault, Identity, StoredCredential } from "./credentials.ts";
import { LIFETIME } from "./lifetimes.ts";
import { randomSecret } from "./random.ts";

/** The browsers that are signed in. Only a cookie finds one; an MCP access token never does. */
export class SignIns {
  readonly #db: Db;
  readonly #vault: CredentialVault;
  readonly #isAllowed: AllowList;

  constructor(db: Db, vault: CredentialVault, isAllowed: AllowList) {
    this.#db = db;
    this.#vault = vault;
    this.#isAllowed = isAllowed;
  }

  /** Gives the value for the browser's cookie. */
  async start(identity: Identity): Promise<string> {
    const { person } = identity;
    if (!this.#isAllowed(person)) {
      throw new Failure("not_allowed", `The Equinix user ${quoted(person)} may not use this server.`, {
        next: "Its operator can add that name to EQUINIX_MCP_ALLOWED_USERS.",
      });
    }
    const cookie = randomSecret();
    await this.#vault.store(identity, (db, credential_id) =>
      db
        .insertInto("sign_ins")
        .values({ cookie_hash: sha256(cookie), person, credential_id, expires_at: Date.now() + LIFETIME.signIn })
        .execute(),
    );
    return cookie;
  }

  async find(cookie: string): Promise<StoredCredential | undefined> {
    const credential = await this.#db
      .selectFrom("sign_ins")
      .innerJoin("credentials", "credentials.id", "sign_ins.credential_id")
      .select(["person", "credential_id", "sealed"])
      .where("cookie_hash", "=", sha256(cookie))
      .where("expires_at", ">", Date.now())
      .executeTakeFirst();
    const account = credential && this.#isAllowed(credential.person) && this.#vault.accountOf(credential);
    if (!account) return undefined;
    // A refused credential ends the sign-in. An outage at Equinix does not, since people must still be able to revoke.
    await account.userName().catch(() => {});
    if (!account.credentialsRefused) return credential;
    await this.#vault.retire(credential);
    return undefined;
  }

  async end(cookie: string): Promise<void> {
    const { numDeletedRows } = await this.#db
      .deleteFrom("sign_ins")
      .where("cookie_hash", "=", sha256(cookie))
      .executeTakeFirst();
    // Erasing takes a lock that every sign-in needs, and anyone can post a sign-out.
    if (numDeletedRows) await this.#vault.eraseUnused();
  }
}
