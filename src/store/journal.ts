import type { Selectable } from "kysely";
import type { BrokerTables, JournalState } from "./broker-tables.ts";
import type { Database, Db } from "./database.ts";

/** The journal belongs to a person at an API endpoint, across grants and processes. */
export interface Owner {
  person: string;
  endpoint: string;
}

export interface JournalEntry<Record> extends Owner {
  changeId: string;
  planId: string | null;
  changeType: string;
  state: JournalState;
  fingerprint: string | null;
  resourceId: string | null;
  sentAt: number;
  deadline: number;
  record: Record;
}

export const PLAN = "plan";
const TWIN_WINDOW_MS = 24 * 3_600_000;

type Row = Selectable<BrokerTables["journal"]>;

/** Its sender may be another process, so only the deadline shows that it has died. */
const isOverdue = (row: Row, readAt: number) => row.state === "sending" && row.deadline < readAt;

function entryOf<Record>(row: Row, readAt: number): JournalEntry<Record> {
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
    deadline: row.deadline,
    record: JSON.parse(row.record),
  };
}

function rowsOf(db: Db, owner: Owner | "everyone") {
  const all = db.selectFrom("journal").selectAll().orderBy("sent_at", "desc").orderBy("change_id", "desc");
  return owner === "everyone" ? all : all.where("person", "=", owner.person).where("endpoint", "=", owner.endpoint);
}

function twinRows(db: Db, owner: Owner, fingerprint: string) {
  return rowsOf(db, owner)
    .where("fingerprint", "=", fingerprint)
    .where("state", "!=", "rejected")
    .where((where) => where.or([where("state", "!=", "executed"), where("sent_at", ">", Date.now() - TWIN_WINDOW_MS)]));
}

export class Journal<Record> {
  /** The plans that this process is running. It knows them to be alive, even when a sleep has made them overdue. */
  readonly runningHere = new Set<string>();
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /**
   * Writes an entry durably, unless it has twins that `allowedTwins` does not name: those are returned instead.
   * The look and the write are one step, so two twins cannot pass each other.
   */
  add(entry: JournalEntry<Record>, allowedTwins: readonly string[] | "any"): Promise<JournalEntry<Record>[]> {
    const { changeId, planId, person, endpoint, changeType, state, fingerprint, resourceId, sentAt, deadline, record } =
      entry;
    return this.#database.exclusively(`journal ${fingerprint ?? changeId}`, async (db) => {
      const twins = fingerprint && allowedTwins !== "any" ? await this.#entries(twinRows(db, entry, fingerprint)) : [];
      const unseen = twins.filter((twin) => !allowedTwins.includes(twin.changeId));
      if (unseen.length) return unseen;
      const names = { change_id: changeId, plan_id: planId, change_type: changeType, resource_id: resourceId };
      await db
        .insertInto("journal")
        .values({
          ...names,
          person,
          endpoint,
          state,
          fingerprint,
          sent_at: sentAt,
          deadline,
          record: JSON.stringify(record),
        })
        .execute();
      return [];
    });
  }

  /** Records how an entry ended. A known outcome is never overwritten, but a plan can add why it was stopped. */
  async settle({ changeId, state, resourceId, record }: JournalEntry<Record>): Promise<void> {
    await this.#database.db
      .updateTable("journal")
      .set({ state, resource_id: resourceId, record: JSON.stringify(record) })
      .where("change_id", "=", changeId)
      .where("state", "in", ["sending", "outcome_unknown", "stopped"])
      .execute();
  }

  /** Extends a running plan's deadline. Gives `false` once another process has marked it as stopped. */
  async extend(changeId: string, deadline: number): Promise<boolean> {
    const { numUpdatedRows } = await this.#database.db
      .updateTable("journal")
      .set({ deadline })
      .where("change_id", "=", changeId)
      .where("state", "=", "sending")
      .executeTakeFirst();
    return numUpdatedRows === 1n;
  }

  /** Earlier creates with the same spec that are recent, in flight or of unknown outcome. */
  async twins(owner: Owner, fingerprint: string): Promise<JournalEntry<Record>[]> {
    return this.#entries(twinRows(this.#database.db, owner, fingerprint));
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

  async get(owner: Owner | "everyone", changeId: string): Promise<JournalEntry<Record> | undefined> {
    return (await this.#entries(rowsOf(this.#database.db, owner).where("change_id", "=", changeId)))[0];
  }

  async stepsOf(plan: JournalEntry<Record>): Promise<JournalEntry<Record>[]> {
    return this.#entries(rowsOf(this.#database.db, plan).where("plan_id", "=", plan.changeId));
  }

  /** Newest first. */
  async list(
    owner: Owner | "everyone",
    { since = 0, limit }: { since?: number; limit: number },
  ): Promise<JournalEntry<Record>[]> {
    return this.#entries(rowsOf(this.#database.db, owner).where("sent_at", ">=", since).limit(limit));
  }

  /** Deadlines are judged as of before the read, since one can be renewed while the rows are on their way. */
  async #entries(query: { execute(): Promise<Row[]> }): Promise<JournalEntry<Record>[]> {
    const readAt = Date.now();
    const rows = await Promise.all((await query.execute()).map((row) => this.#stoppedIfOverdue(row, readAt)));
    return rows.map((row) => entryOf<Record>(row, readAt));
  }

  /**
   * An overdue plan may be dead, or only asleep or cut off from the database. It is marked as stopped before anyone is
   * told so, and then cannot be extended. Until that happens, it can go on.
   */
  async #stoppedIfOverdue(row: Row, readAt: number): Promise<Row> {
    if (row.change_type !== PLAN || !isOverdue(row, readAt) || this.runningHere.has(row.change_id)) return row;
    const { db } = this.#database;
    await db
      .updateTable("journal")
      .set({ state: "stopped" })
      .where("change_id", "=", row.change_id)
      .where("state", "=", "sending")
      .where("deadline", "<", readAt)
      .execute();
    return rowsOf(db, "everyone").where("change_id", "=", row.change_id).executeTakeFirstOrThrow();
  }
}
