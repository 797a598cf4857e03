import type { Selectable } from "kysely";
import { sha256 } from "../util/ids.ts";
import type { BrokerTables, ProposalState } from "./broker-tables.ts";
import type { Database } from "./database.ts";
import type { Sealer } from "./sealer.ts";

type Row = Selectable<BrokerTables["proposals"]>;

export interface StoredProposal<Content, Progress> {
  changeId: string;
  grantId: string;
  person: string;
  state: ProposalState;
  createdAt: number;
  expiresAt: number;
  leaseUntil: number | null;
  /** Just before the row was read. A deadline that has passed since says nothing of what became of it. */
  readAt: number;
  /** Absent if the row was altered. */
  content: Content | undefined;
  progress: Progress | undefined;
}

interface Move<Progress> {
  from: ProposalState;
  to: ProposalState;
  progress?: Progress;
  /** The one-time state to hand out with a question. Every move spends the one before. */
  issueNonce?: string;
  /** The move happens only if this is the state that was handed out. */
  redeemNonce?: string;
  leaseUntil?: number;
}

// Long enough to explain a late confirm and to resume a stopped plan.
const KEPT_AFTER_EXPIRY_MS = 24 * 3_600_000;

/** Everything that decides who may confirm a proposal, and until when, is under its seal. */
function bindingOf(
  row: Pick<Row, "change_id" | "token_hash" | "grant_id" | "person" | "created_at" | "expires_at">,
): string {
  return JSON.stringify([
    "proposal",
    row.change_id,
    row.token_hash,
    row.grant_id,
    row.person,
    row.created_at,
    row.expires_at,
  ]);
}

export class ProposalStore<Content, Progress> {
  readonly #database: Database;
  readonly #sealer: Sealer;

  constructor(database: Database, sealer: Sealer) {
    this.#database = database;
    this.#sealer = sealer;
  }

  /** Stores a proposal, unless its grant already has `most` waiting. */
  add(
    proposal: Pick<
      StoredProposal<Content, Progress>,
      "changeId" | "grantId" | "person" | "createdAt" | "expiresAt" | "content"
    >,
    token: string,
    most: number,
  ): Promise<boolean> {
    const { changeId, grantId, person, createdAt, expiresAt, content } = proposal;
    const row = {
      change_id: changeId,
      token_hash: sha256(token),
      grant_id: grantId,
      person,
      created_at: createdAt,
      expires_at: expiresAt,
    };
    return this.#database.exclusively(`proposals ${grantId}`, async (db) => {
      const { pending } = await db
        .selectFrom("proposals")
        .select(db.fn.countAll<number>().as("pending"))
        .where("person", "=", person)
        .where("expires_at", ">", Date.now())
        .where("grant_id", "=", grantId)
        .where("state", "in", ["proposed", "asked", "waiting"])
        .executeTakeFirstOrThrow();
      if (pending >= most) return false;
      await db
        .insertInto("proposals")
        .values({ ...row, state: "proposed", sealed: this.#sealer.seal(content, bindingOf(row)) })
        .execute();
      return true;
    });
  }

  async byToken(token: string, grantId: string) {
    return (await this.#read(this.#all().where("token_hash", "=", sha256(token)).where("grant_id", "=", grantId)))[0];
  }

  async byId(changeId: string, person: string) {
    return (await this.#read(this.#all().where("change_id", "=", changeId).where("person", "=", person)))[0];
  }

  /** Newest first. */
  ofPerson(person: string, limit: number) {
    return this.#read(this.#all().where("person", "=", person).orderBy("expires_at", "desc").limit(limit));
  }

  /** One atomic step of the life cycle. Of any number of callers making the same move, one gets `true`. */
  async move(
    changeId: string,
    { from, to, progress, issueNonce, redeemNonce, leaseUntil }: Move<Progress>,
  ): Promise<boolean> {
    const { numUpdatedRows } = await this.#database.db
      .updateTable("proposals")
      .set({
        state: to,
        progress: progress && this.#sealer.seal(progress, `progress ${changeId}`),
        nonce_hash: issueNonce === undefined ? null : sha256(issueNonce),
        lease_until: leaseUntil ?? null,
      })
      .where("change_id", "=", changeId)
      .where("state", "=", from)
      .$if(redeemNonce !== undefined, (update) => update.where("nonce_hash", "=", sha256(redeemNonce ?? "")))
      .executeTakeFirst();
    return numUpdatedRows === 1n;
  }

  async sweep(): Promise<void> {
    await this.#database.db
      .deleteFrom("proposals")
      .where("expires_at", "<", Date.now() - KEPT_AFTER_EXPIRY_MS)
      .execute();
  }

  #all() {
    return this.#database.db.selectFrom("proposals").selectAll();
  }

  async #read(query: { execute(): Promise<Row[]> }): Promise<StoredProposal<Content, Progress>[]> {
    const readAt = Date.now();
    return (await query.execute()).map((row) => ({
      readAt,
      changeId: row.change_id,
      grantId: row.grant_id,
      person: row.person,
      state: row.state,
      createdAt: row.created_at,
      expiresAt: row.expires_at,
      leaseUntil: row.lease_until,
      content: this.#sealer.open<Content>(row.sealed, bindingOf(row)),
      progress:
        row.progress === null ? undefined : this.#sealer.open<Progress>(row.progress, `progress ${row.change_id}`),
    }));
  }
}
