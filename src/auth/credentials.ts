import { createHmac } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Account, type Credentials, type Endpoint } from "../fabric/client/account.ts";
import type { Database, Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";

/** Someone whose identity was verified, and the credential that their Fabric calls use. */
export interface Identity {
  person: string;
  credentials: Credentials;
}

/** A stored credential, as a grant or a sign-in finds it. */
export interface StoredCredential {
  person: string;
  credential_id: string;
  sealed: string;
}

const MOST_ACCOUNTS = 1000;
const LOCK = "credentials";

/**
 * Sealed Equinix credentials. A grant keeps the one it was approved with: if it followed the person's newest,
 * replacing a leaked secret would hand the new one to whoever had signed in with the old.
 */
export class CredentialVault {
  readonly #database: Database;
  readonly #sealer: Sealer;
  readonly #endpoint: Endpoint;
  readonly #concurrency: number;
  readonly #accounts = new LRUCache<string, Account>({ max: MOST_ACCOUNTS });

  constructor(database: Database, sealer: Sealer, endpoint: Endpoint, concurrency: number) {
    this.#database = database;
    this.#sealer = sealer;
    this.#endpoint = endpoint;
    this.#concurrency = concurrency;
  }

  /** `addReference` inserts the row that uses the credential. It runs under the same lock, so no sweep erases it first. */
  async store({ person, credentials }: Identity, addReference: (db: Db, credentialId: string) => Promise<unknown>) {
    const id = this.#idOf(credentials);
    const sealed = this.#sealer.seal(credentials, this.#ownerOf(person));
    await this.#database.exclusively(LOCK, async (db) => {
      await db
        .insertInto("credentials")
        .values({ id, sealed })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ sealed }))
        .execute();
      await addReference(db, id);
    });
  }

  async holds(credentials: Credentials): Promise<boolean> {
    const stored = this.#database.db.selectFrom("credentials").select("id").where("id", "=", this.#idOf(credentials));
    return (await stored.executeTakeFirst()) !== undefined;
  }

  /** Gives `undefined` for a credential that was sealed under another secret or for another endpoint. */
  accountOf({ person, sealed }: StoredCredential): Account | undefined {
    const key = `${person} ${sealed}`;
    const known = this.#accounts.get(key);
    if (known) return known;
    const credentials = this.#sealer.open<Credentials>(sealed, this.#ownerOf(person));
    const account = credentials && new Account(this.#endpoint, credentials, this.#concurrency);
    this.#accounts.set(key, account);
    return account;
  }

  /** Erases a credential that Equinix refused, and ends its sign-ins and grants, so that no replica sends it again. */
  async retire({ credential_id, sealed }: StoredCredential): Promise<void> {
    await this.#database.exclusively(LOCK, async (db) => {
      // If `sealed` has changed, a later sign-in showed that the credential works, so it is kept.
      const erased = await db
        .deleteFrom("credentials")
        .where("id", "=", credential_id)
        .where("sealed", "=", sealed)
        .returning("id")
        .executeTakeFirst();
      if (!erased) return;
      const now = Date.now();
      await db.deleteFrom("sign_ins").where("credential_id", "=", credential_id).execute();
      await db
        .updateTable("grants")
        .set({ expires_at: now })
        .where("credential_id", "=", credential_id)
        .where("expires_at", ">", now)
        .execute();
    });
  }

  async eraseUnused(): Promise<void> {
    await this.#database.exclusively(LOCK, (db) => {
      const usedBy = (table: "grants" | "sign_ins") =>
        db.selectFrom(table).select("credential_id").where("expires_at", ">", Date.now());
      return db
        .deleteFrom("credentials")
        .where("id", "not in", usedBy("grants"))
        .where("id", "not in", usedBy("sign_ins"))
        .execute();
    });
  }

  #idOf(credentials: Credentials): string {
    return createHmac("sha256", this.#sealer.keyFor("credential ids"))
      .update(JSON.stringify([this.#endpoint.url, credentials]))
      .digest("hex");
  }

  // With the endpoint in it, a server that is pointed elsewhere cannot send the credential there.
  #ownerOf(person: string): string {
    return `credential of ${person} at ${this.#endpoint.url}`;
  }
}
