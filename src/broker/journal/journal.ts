import type { Database, Db } from "../../store/database.ts";
import type { Tables } from "../../store/tables.ts";
import { Lease } from "../lease.ts";
import { PLAN } from "../propose/proposal.ts";
import { canMove } from "../states.ts";
import type { JournalEntry, JournalRecord, Owner } from "./entry.ts";

const DUPLICATE_WINDOW_MS = 24 * 3_600_000;

type Row = Tables["journal"];
/** Without an endpoint, a person's entries at any. */
type Whose = { person: string; endpoint?: string } | "everyone";

/** Its sender may be another process, so only the lease shows that it has died. */
const isOverdue = (row: Row, readAt: number) => row.state === "sending" && new Lease(row.deadline).hasLapsed(readAt);

function entryOf(row: Row, readAt: number): JournalEntry {
  return {
    changeId: row.change_id,
    planId: row.plan_id,
    person: row.person,
    endpoint: row.endpoint,
    changeType: row.change_type,
    state: row.change_type !== PLAN && isOverdue(row, readAt) ? "outcome_unknown" : row.state,
    fingerprint: row.fingerprint,
    resourceId: row.resource_id,
    sentAt: row.sent_at,
    lease: new Lease(row.deadline),
    record: JSON.parse(row.record),
  };
}

function rowsOf(db: Db, owner: Whose) {
  const all = db.selectFrom("journal").selectAll().orderBy("sent_at", "desc").orderBy("change_id", "desc");
  if (owner === "everyone") return all;
  const theirs = all.where("person", "=", owner.person);
  return owner.endpoint === undefined ? theirs : theirs.where("endpoint", "=", owner.endpoint);
}

function duplicateRows(db: Db, owner: Owner, fingerprints: string[]) {
  return rowsOf(db, owner)
    .where("fingerprint", "in", fingerprints)
    .where("state", "!=", "rejected")
    .where((where) =>
      where.or([where("state", "!=", "executed"), where("sent_at", ">", Date.now() - DUPLICATE_WINDOW_MS)]),
    );
}

export class Journal {
  /** The plans that this process is running. It knows them to be alive, even when a sleep has made them overdue. */
  readonly runningHere = new Set<string>();
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /**
   * Writes an entry durably, unless it has duplicates that `shownDuplicates` does not name: those are returned instead.
   * The look and the write are one step, so two duplicates cannot pass each other.
   */
  add(entry: JournalEntry, shownDuplicates: readonly string[] | "any"): Promise<JournalEntry[]> {
    const { changeId, planId, person, endpoint, changeType, state, fingerprint, resourceId, record } = entry;
    // Guard: the look for duplicates and the entry are one step.
    return this.#database.exclusively(`journal ${fingerprint ?? changeId}`, async (db) => {
      const duplicates =
        fingerprint && shownDuplicates !== "any" ? await this.#entries(duplicateRows(db, entry, [fingerprint])) : [];
      const unseen = duplicates.filter((duplicate) => !shownDuplicates.includes(duplicate.changeId));
      // Guard: a duplicate that no form showed stops the write.
      if (unseen.length) return unseen;
      const names = { change_id: changeId, plan_id: planId, change_type: changeType, resource_id: resourceId };
      const times = { sent_at: entry.sentAt, deadline: entry.lease.until };
      await db
        .insertInto("journal")
        // Guard: the primary key allows one entry a change.
        .values({ ...names, ...times, person, endpoint, state, fingerprint, record: JSON.stringify(record) })
        .execute();
      return [];
    });
  }

  /** Records how an entry ended, if the table of transitions allows it: a known outcome is never overwritten. */
  async settle({ changeId, state, resourceId, record }: JournalEntry): Promise<void> {
    const before = (["sending", "outcome_unknown", "stopped"] as const).filter((from) => canMove(from, state));
    await this.#database.db
      .updateTable("journal")
      .set({ state, resource_id: resourceId, record: JSON.stringify(record) })
      .where("change_id", "=", changeId)
      .where("state", "in", before)
      .execute();
  }

  /** Replaces the record of a plan that is still running. */
  async annotate(changeId: string, record: JournalRecord): Promise<void> {
    await this.#whileSending(changeId)
      .set({ record: JSON.stringify(record) })
      .execute();
  }

  /** Renews a running plan's lease. Gives `false` once another process has marked it as stopped. */
  async renew(changeId: string, lease: Lease): Promise<boolean> {
    const { numUpdatedRows } = await this.#whileSending(changeId).set({ deadline: lease.until }).executeTakeFirst();
    // Guard: a plan that was reported as stopped cannot renew.
    return numUpdatedRows === 1n;
  }

  /** Earlier creates with the same spec that are recent, in flight or of unknown outcome. */
  async duplicates(owner: Owner, fingerprints: (string | null)[]): Promise<JournalEntry[]> {
    const ofCreates = fingerprints.filter((fingerprint) => fingerprint !== null);
    return ofCreates.length ? this.#entries(duplicateRows(this.#database.db, owner, ofCreates)) : [];
  }

  /** Those of these resources that a journalled create is known to have made, whoever sent it. */
  async createdAmong(resourceIds: string[]): Promise<(string | null)[]> {
    if (resourceIds.length === 0) return [];
    const rows = await rowsOf(this.#database.db, "everyone")
      .where("resource_id", "in", resourceIds)
      .where("fingerprint", "is not", null)
      .execute();
    return rows.map((row) => row.resource_id);
  }

  /** What anyone has written to these resources since a time, or may have, newest first. */
  async writtenTo(endpoint: string, resourceIds: string[], since: number): Promise<JournalEntry[]> {
    if (resourceIds.length === 0) return [];
    const rows = rowsOf(this.#database.db, "everyone").where("endpoint", "=", endpoint).where("sent_at", ">=", since);
    return this.#entries(rows.where("resource_id", "in", resourceIds).where("state", "!=", "rejected"));
  }

  async get(owner: Whose, changeId: string): Promise<JournalEntry | undefined> {
    return (await this.#entries(rowsOf(this.#database.db, owner).where("change_id", "=", changeId)))[0];
  }

  async stepsOf(plan: JournalEntry): Promise<JournalEntry[]> {
    return this.#entries(rowsOf(this.#database.db, plan).where("plan_id", "=", plan.changeId));
  }

  /** Newest first. */
  async list(owner: Whose, { since = 0, limit }: { since?: number; limit: number }): Promise<JournalEntry[]> {
    return this.#entries(rowsOf(this.#database.db, owner).where("sent_at", ">=", since).limit(limit));
  }

  /** Leases are judged as of before the read, since one can be renewed while the rows are on their way. */
  async #entries(query: { execute(): Promise<Row[]> }): Promise<JournalEntry[]> {
    const readAt = Date.now();
    const rows = await Promise.all((await query.execute()).map((row) => this.#stoppedIfOverdue(row, readAt)));
    return rows.map((row) => entryOf(row, readAt));
  }

  /**
   * An overdue plan may be dead, or only asleep or cut off from the database. It is marked as stopped before anyone is
   * told so, and then cannot renew its lease. Until that happens, it can go on.
   */
  async #stoppedIfOverdue(row: Row, readAt: number): Promise<Row> {
    if (row.change_type !== PLAN || !isOverdue(row, readAt) || this.runningHere.has(row.change_id)) return row;
    await this.#whileSending(row.change_id).set({ state: "stopped" }).where("deadline", "<=", readAt).execute();
    return rowsOf(this.#database.db, "everyone").where("change_id", "=", row.change_id).executeTakeFirstOrThrow();
  }

  #whileSending(changeId: string) {
    return this.#database.db.updateTable("journal").where("change_id", "=", changeId).where("state", "=", "sending");
  }
}
