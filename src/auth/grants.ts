import type { CompiledQuery } from "kysely";
import type { Account } from "../fabric/client/account.ts";
import { isCompanyPerson } from "../fabric/id-token.ts";
import type { Level } from "../policy/access.ts";
import type { AuthTables } from "../store/auth-tables.ts";
import type { Db } from "../store/database.ts";
import { checkAccess } from "./access-check.ts";
import type { AllowList } from "./allow-list.ts";
import type { CredentialVault, StoredCredential } from "./credentials.ts";
import { approvalLifetime, LIFETIME } from "./lifetimes.ts";
import { isPublished } from "./published.ts";
import { recordKey } from "./records.ts";
import type { TokenRefusal } from "./refused-tokens.ts";

export type Grant = AuthTables["grants"];

/** A grant that is in force, and the Equinix account that it calls as. */
export interface GrantHolder {
  grant: Grant & StoredCredential;
  account: Account;
}

/** `unusable` is a grant that has not ended, but whose credential cannot be read with the server's present settings. */
export type ListedGrant = Grant & { standing: "granted" | "unusable" | "revoked" | "ended" };

export interface ApprovedClient {
  id: string;
  name: string;
}

/** `sealed` is null once the credential has been erased. */
type GrantRow = Grant & { sealed: string | null; address: string | null };
type TokenRow = GrantRow & { audience: string | null; token_expires_at: number };

const LAST_CALLED_PRECISION_MS = 60_000;

const withCredential = (db: Db) =>
  db
    .selectFrom("grants")
    .leftJoin("credentials", "credentials.id", "grants.credential_id")
    .leftJoin("people", "people.person", "grants.person")
    .selectAll("grants")
    .select(["sealed", "address"]);

export class Grants {
  readonly #db: Db;
  readonly #vault: CredentialVault;
  readonly #isAllowed: AllowList;
  readonly #byToken: CompiledQuery<TokenRow>;

  constructor(db: Db, vault: CredentialVault, isAllowed: AllowList) {
    this.#db = db;
    this.#vault = vault;
    this.#isAllowed = isAllowed;
    // Every call runs this, so its SQL is built once. Its answer is never kept.
    this.#byToken = withCredential(db)
      .innerJoin("oauth_records", "oauth_records.grant_id", "grants.id")
      .select(["audience", "oauth_records.expires_at as token_expires_at"])
      .where("id_hash", "=", "")
      .compile();
  }

  /**
   * Records a person's approval, and gives the grant's id, which is `id` if the grant is new.
   * It ends what the same installation had at another level.
   */
  async approve(
    { person, credential_id }: StoredCredential,
    client: ApprovedClient,
    level: Level,
    id: string,
  ): Promise<string> {
    const now = Date.now();
    const term = { created_at: now, expires_at: now + Math.min(LIFETIME.idleGrant, approvalLifetime(client.id)) };
    // A registered client is one installation, so its grant is renewed and keeps its waiting changes.
    // A published id is shared by every installation of a host, so each approval is a new grant.
    if (!isPublished(client.id)) {
      const earlier = await this.#ownedBy(person)
        .where("client_id", "=", client.id)
        .where("revoked_at", "is", null)
        .where("expires_at", ">", now)
        .execute();
      const superseded = earlier.filter((grant) => grant.level !== level);
      await this.revoke(superseded.map(({ id }) => id));
      const same = earlier.find((grant) => grant.level === level && grant.credential_id === credential_id);
      if (same && (await this.#renew(same, term))) return same.id;
    }
    await this.#db
      .insertInto("grants")
      .values({
        id,
        person,
        credential_id,
        level,
        client_id: client.id,
        client_name: client.name,
        ...term,
      })
      // A double click approves twice with one id.
      .onConflict((conflict) => conflict.column("id").doNothing())
      .execute();
    return id;
  }

  /** The holder of an access token, or why the token is refused. */
  async authenticate(token: string, audience: string): Promise<GrantHolder | TokenRefusal> {
    const caller = await this.#holderOf(token, audience);
    if ("reason" in caller || !caller.account.isTokenDue || !isCompanyPerson(caller.grant.person)) return caller;
    // Some calls, such as reading the journal, need no Fabric token, and would never find that the person is disabled.
    // A provider that is down ends nothing, so only what the check has changed counts: a refusal, or a new address.
    await checkAccess(caller.account);
    return this.#holderOf(token, audience);
  }

  async #holderOf(token: string, audience: string): Promise<GrantHolder | TokenRefusal> {
    const { rows } = await this.#db.executeQuery<TokenRow>({
      ...this.#byToken,
      parameters: [recordKey("AccessToken", token)],
    });
    const [row] = rows;
    if (!row) return { reason: "unknown_token" };
    const refused = (reason: TokenRefusal["reason"]) => ({ reason, person: row.person, client: row.client_name });
    const now = Date.now();
    const caller = this.#callerOf(row);
    if (typeof caller === "string") return refused(caller);
    if (row.audience !== audience) return refused("wrong_audience");
    if (row.token_expires_at <= now) return refused("token_expired");
    if ((row.last_called_at ?? 0) < now - LAST_CALLED_PRECISION_MS) await this.#noteCall(row, now);
    return caller;
  }

  async inForce(id: string): Promise<GrantHolder | undefined> {
    const row = await withCredential(this.#db).where("grants.id", "=", id).executeTakeFirst();
    const caller = row && this.#callerOf(row);
    return typeof caller === "string" ? undefined : caller;
  }

  /** Newest first, those that are over included. */
  async of(person: string): Promise<ListedGrant[]> {
    const rows = await withCredential(this.#db)
      .where("grants.person", "=", person)
      .orderBy("created_at", "desc")
      .execute();
    return rows.map((row) => ({ ...row, standing: this.#standingOf(row) }));
  }

  /** Gives how many were in force. With `person`, anyone else's grants are left alone. */
  async revoke(ids: string[], person?: string): Promise<number> {
    if (ids.length === 0) return 0;
    const now = Date.now();
    const revoked = await this.#db
      .updateTable("grants")
      .set({ revoked_at: now, expires_at: now })
      .where("id", "in", ids)
      .where("expires_at", ">", now)
      .where("revoked_at", "is", null)
      .where((eb) => eb.and(person === undefined ? {} : { person }))
      .returning("id")
      .execute();
    await this.#vault.eraseUnused();
    return revoked.length;
  }

  /** Ends every grant and sign-in that uses a credential which Equinix or the provider has refused. */
  retire({ grant }: GrantHolder): Promise<void> {
    return this.#vault.retire(grant);
  }

  #ownedBy(person: string) {
    return this.#db.selectFrom("grants").selectAll().where("person", "=", person);
  }

  #standingOf(row: GrantRow): ListedGrant["standing"] {
    const caller = this.#callerOf(row);
    if (typeof caller !== "string") return "granted";
    if (caller === "grant_revoked") return "revoked";
    return caller === "credential_unreadable" ? "unusable" : "ended";
  }

  #callerOf(row: GrantRow): GrantHolder | TokenRefusal["reason"] {
    // Revoking is judged without a clock, which could differ between replicas.
    if (row.revoked_at !== null) return "grant_revoked";
    if (row.expires_at <= Date.now() || row.sealed === null) return "grant_ended";
    if (!this.#isAllowed(row)) return "user_not_allowed";
    const grant = { ...row, sealed: row.sealed };
    const account = this.#vault.accountOf(grant);
    return account ? { grant, account } : "credential_unreadable";
  }

  /** False if the grant has ended since it was read. */
  async #renew({ id }: Grant, term: Pick<Grant, "created_at" | "expires_at">): Promise<boolean> {
    const renewed = await this.#db
      .updateTable("grants")
      .set(term)
      .where("id", "=", id)
      .where("revoked_at", "is", null)
      .where("expires_at", ">", term.created_at)
      .returning("id")
      .executeTakeFirst();
    return renewed !== undefined;
  }

  async #noteCall(grant: Grant, now: number): Promise<void> {
    // Only a new approval extends a self-registered client's grant.
    const expires_at = isPublished(grant.client_id)
      ? Math.min(now + LIFETIME.idleGrant, grant.created_at + LIFETIME.grant)
      : grant.expires_at;
    await this.#db
      .updateTable("grants")
      .set({ last_called_at: now, expires_at })
      .where("id", "=", grant.id)
      // Unchanged since it was read, so that a late update cannot bring an ended grant back.
      .where("expires_at", "=", grant.expires_at)
      .execute();
  }
}
