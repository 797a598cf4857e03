import { createHmac } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Account, type ApiApplication, type Credentials, type Endpoint } from "../fabric/client/account.ts";
import type { Database, Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { Failure } from "../util/failure.ts";
import type { Company } from "./company/company.ts";
import { RefreshTokens } from "./company/refresh-tokens.ts";
import { type Person, recordAddress } from "./people.ts";

/** A person at a company's provider, as known to one client there. Their refresh token changes, so it is kept apart. */
interface CompanyCredentials {
  issuer: string;
  audience: string;
  person: string;
}

type SealedCredentials = ApiApplication | CompanyCredentials;

/** Someone whose identity was verified, and the credential that their Fabric calls use. */
export interface Identity extends Person {
  credentials: SealedCredentials;
  refreshToken?: string;
}

interface VaultOptions {
  company?: Company;
  /** What credentials are bound to in place of the endpoint's address, which a simulator changes at every start. */
  boundTo?: string;
}

/** A stored credential, as a grant or a sign-in finds it. */
export interface StoredCredential extends Person {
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
  readonly #boundTo: string;
  readonly #refreshTokens: RefreshTokens | undefined;
  readonly #accounts = new LRUCache<string, { sealed: string; account: Account }>({ max: MOST_ACCOUNTS });

  constructor(
    database: Database,
    sealer: Sealer,
    endpoint: Endpoint,
    concurrency: number,
    { company, boundTo }: VaultOptions = {},
  ) {
    this.#boundTo = boundTo ?? endpoint.url;
    this.#refreshTokens = company && new RefreshTokens(database.db, sealer, company);
    this.#database = database;
    this.#sealer = sealer;
    this.#endpoint = endpoint;
    this.#concurrency = concurrency;
  }

  /** `addReference` inserts the row that uses the credential. It runs under the same lock, so no sweep erases it first. */
  async store(identity: Identity, addReference: (db: Db, credentialId: string) => Promise<unknown>) {
    const { person, address, credentials, refreshToken } = identity;
    const id = this.#idOf(credentials);
    const row = {
      sealed: this.#sealer.seal(credentials, this.#ownerOf(person)),
      refresh_token: refreshToken && this.#refreshTokens?.seal(refreshToken, id),
      refreshing_until: 0,
    };
    await this.#database.exclusively(LOCK, async (db) => {
      await db
        .insertInto("credentials")
        .values({ id, ...row })
        .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
        .execute();
      if (address !== undefined) await recordAddress(db, person, address);
      await addReference(db, id);
    });
  }

  async holds(credentials: ApiApplication): Promise<boolean> {
    const stored = this.#database.db.selectFrom("credentials").select("id").where("id", "=", this.#idOf(credentials));
    return (await stored.executeTakeFirst()) !== undefined;
  }

  /** Gives `undefined` for a credential that was sealed under another secret or for another endpoint. */
  open({ person, sealed }: StoredCredential): SealedCredentials | undefined {
    return this.#sealer.open(sealed, this.#ownerOf(person));
  }

  /** Gives `undefined` for a credential that does not open, or is from a provider that is no longer set. */
  accountOf(stored: StoredCredential): Account | undefined {
    const key = `${stored.person} ${stored.credential_id}`;
    const known = this.#accounts.get(key);
    if (known?.sealed === stored.sealed) return known.account;
    const credentials = this.#usable(stored);
    if (!credentials) return undefined;
    // Each sign-in seals the credential again. The account keeps its token, pace and readings, unless it was refused.
    const isKept = known && !known.account.credentialsRefused;
    const account = isKept ? known.account : new Account(this.#endpoint, credentials, this.#concurrency);
    this.#accounts.set(key, { sealed: stored.sealed, account });
    return account;
  }

  /**
   * A person's new sign-in gives all their grants its refresh token. So if the provider has ended the earlier sign-in,
   * as after a stolen password, those grants must end first.
   */
  async retireIfEnded(credentials: CompanyCredentials): Promise<void> {
    const [id, { person }] = [this.#idOf(credentials), credentials];
    const earlier = await this.#database.db
      .selectFrom("credentials")
      .select("sealed")
      .where("id", "=", id)
      .executeTakeFirst();
    if (!earlier) return;
    await this.#refreshTokens?.freshIdToken(id, person).catch((error) => {
      // The provider has just renewed the new sign-in, so any refusal of the earlier one is final.
      if (!(error instanceof Failure) || error.code === "provider_unavailable") throw error;
      return this.retire({ person, credential_id: id, sealed: earlier.sealed });
    });
  }

  /** Erases a credential that Equinix or the provider refused, and ends its sign-ins and grants, so that no replica sends it again. */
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

  #usable(stored: StoredCredential): Credentials | undefined {
    const [credentials, refreshTokens] = [this.open(stored), this.#refreshTokens];
    if (!credentials || "clientSecret" in credentials) return credentials;
    // One provider's refresh token must never be sent to another.
    if (credentials.issuer !== refreshTokens?.company.issuer || credentials.audience !== refreshTokens.company.clientId)
      return undefined;
    const idToken = () => refreshTokens.freshIdToken(stored.credential_id, stored.person);
    return { tokenService: refreshTokens.company.tokenService, idToken };
  }

  #idOf(credentials: SealedCredentials): string {
    return createHmac("sha256", this.#sealer.keyFor("credential ids"))
      .update(JSON.stringify([this.#boundTo, credentials]))
      .digest("hex");
  }

  // With the endpoint in it, a server that is pointed elsewhere cannot send the credential there.
  #ownerOf(person: string): string {
    return `credential of ${person} at ${this.#boundTo}`;
  }
}
