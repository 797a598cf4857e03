import type { Database } from "../../store/database.ts";
import type { Sealer } from "../../store/sealer.ts";
import type { Tables } from "../../store/tables.ts";
import { sha256 } from "../../util/hash.ts";
import type { Approval } from "../approval/approval.ts";
import { Lease } from "../lease.ts";
import type { ChangeState, Transition } from "../states.ts";
import type { Proposal } from "./proposal.ts";

type Row = Tables["proposals"];

export interface StoredProposal {
  changeId: string;
  grantId: string;
  person: string;
  /** It holds only while the journal has no entry for the change. */
  state: Extract<ChangeState, "proposed" | "asked" | "sending" | "not_executed">;
  /** Whether it is `asked` on a review page, and not in the client. */
  onPage: boolean;
  /** Once it lapses, the change reads as `not_executed`. */
  lease: Lease;
  /** Just before the row was read, which is when to judge its lease. */
  readAt: number;
  createdAt: number;
  expiresAt: number;
  /** Absent if the row was altered. */
  content: Proposal | undefined;
  approval: Approval | undefined;
}

type State = StoredProposal["state"];

export type Move = Transition<State> & {
  to: State;
  /** Where the question is put, for a move to or from `asked`. */
  onPage?: boolean;
  approval: Approval;
  /** The one-time value to hand out with a question. Every move spends the one before. */
  issueNonce?: string;
  /** The move happens only if this is the value that was handed out. */
  redeemNonce?: string;
  /** For a move to `sending`. */
  lease?: Lease;
};

type AfterMove = (changeId: string, move: Move) => Promise<void>;

// The table has two words of its own, and only these two functions know them.

function columnFor(state: State, onPage = false): Row["state"] {
  if (state === "asked" && onPage) return "waiting";
  return state === "not_executed" ? "done" : state;
}

function stateIn(column: Row["state"]): Pick<StoredProposal, "state" | "onPage"> {
  if (column === "waiting") return { state: "asked", onPage: true };
  return { state: column === "done" ? "not_executed" : column, onPage: false };
}

// Long enough to explain a late confirm and to resume a stopped plan.
const KEPT_AFTER_EXPIRY_MS = 24 * 3_600_000;

/** Everything that decides who may confirm a proposal, and until when, is under its seal. */
type Binding = Pick<Row, "change_id" | "token_hash" | "grant_id" | "person" | "created_at" | "expires_at">;

function bindingOf({ change_id, token_hash, grant_id, person, created_at, expires_at }: Binding): string {
  return JSON.stringify(["proposal", change_id, token_hash, grant_id, person, created_at, expires_at]);
}

export class ProposalStore {
  readonly #database: Database;
  readonly #sealer: Sealer;
  readonly #afterMove: AfterMove | undefined;

  constructor(database: Database, sealer: Sealer, afterMove?: AfterMove) {
    this.#afterMove = afterMove;
    this.#database = database;
    this.#sealer = sealer;
  }

  /** Stores a proposal, unless its grant already has `most` waiting. */
  add(
    proposal: Pick<StoredProposal, "changeId" | "grantId" | "person" | "createdAt" | "expiresAt" | "content">,
    token: string,
    most: number,
  ): Promise<boolean> {
    const { changeId, grantId, person, createdAt, expiresAt, content } = proposal;
    const ids = { change_id: changeId, token_hash: sha256(token), grant_id: grantId };
    const row: Binding = { ...ids, person, created_at: createdAt, expires_at: expiresAt };
    return this.#database.exclusively(`proposals ${grantId}`, async (db) => {
      const { pending } = await db
        .selectFrom("proposals")
        .select(db.fn.countAll<number>().as("pending"))
        .where("person", "=", person)
        .where("expires_at", ">", Date.now())
        .where("grant_id", "=", grantId)
        .where("state", "in", ["proposed", "asked", columnFor("asked", true)])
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
    const query = this.#all()
      .where("token_hash", "=", sha256(token))
      // Guard: a token belongs to one grant.
      .where("grant_id", "=", grantId);
    return (await this.#read(query))[0];
  }

  async byId(changeId: string, person: string) {
    return (await this.#read(this.#all().where("change_id", "=", changeId).where("person", "=", person)))[0];
  }

  /** Newest first. */
  ofPerson(person: string, limit: number) {
    return this.#read(this.#all().where("person", "=", person).orderBy("expires_at", "desc").limit(limit));
  }

  /** Those with a question that was put, and has not been answered: one person's, or everyone's. */
  asked(person?: string) {
    const open = this.#all()
      .where("state", "in", ["asked", columnFor("asked", true)])
      .where("expires_at", ">", Date.now());
    return this.#read(person === undefined ? open : open.where("person", "=", person));
  }

  /** One atomic step of the life cycle. Of any number of callers making the same move, one gets `true`. */
  async move(changeId: string, move: Move): Promise<boolean> {
    const { from, to, onPage, approval, issueNonce, redeemNonce, lease } = move;
    const { numUpdatedRows } = await this.#database.db
      .updateTable("proposals")
      .set({
        state: columnFor(to, onPage),
        progress: this.#sealer.seal(approval, `progress ${changeId}`),
        nonce_hash: issueNonce === undefined ? null : sha256(issueNonce),
        lease_until: lease?.until ?? null,
      })
      .where("change_id", "=", changeId)
      // Guard: each move is conditional.
      .where("state", "=", columnFor(from, onPage))
      // Guard: an answer carries its question's nonce.
      .$if(redeemNonce !== undefined, (update) => update.where("nonce_hash", "=", sha256(redeemNonce ?? "")))
      .executeTakeFirst();
    if (numUpdatedRows === 1n) await this.#afterMove?.(changeId, move);
    return numUpdatedRows === 1n;
  }

  /** Adds to what is known of a change that has been claimed. Its state stays as it is. */
  async amend(changeId: string, approval: Approval): Promise<void> {
    await this.#database.db
      .updateTable("proposals")
      .set({ progress: this.#sealer.seal(approval, `progress ${changeId}`) })
      .where("change_id", "=", changeId)
      .where("state", "=", "sending")
      .execute();
  }

  async sweep(): Promise<void> {
    const keptSince = Date.now() - KEPT_AFTER_EXPIRY_MS;
    await this.#database.db.deleteFrom("proposals").where("expires_at", "<", keptSince).execute();
  }

  #all() {
    return this.#database.db.selectFrom("proposals").selectAll();
  }

  async #read(query: { execute(): Promise<Row[]> }): Promise<StoredProposal[]> {
    const readAt = Date.now();
    return (await query.execute()).map((row) => {
      const { state, onPage } = stateIn(row.state);
      const approval =
        row.progress === null ? undefined : this.#sealer.open<Approval>(row.progress, `progress ${row.change_id}`);
      const leaseEnds = { proposed: row.expires_at, asked: approval?.answerBy, sending: row.lease_until };
      return {
        changeId: row.change_id,
        grantId: row.grant_id,
        person: row.person,
        state,
        onPage,
        lease: new Lease(state === "not_executed" ? 0 : (leaseEnds[state] ?? 0)),
        readAt,
        createdAt: row.created_at,
        expiresAt: row.expires_at,
        content: this.#sealer.open<Proposal>(row.sealed, bindingOf(row)),
        approval,
      };
    });
  }
}
