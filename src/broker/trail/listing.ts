// A person's changes as one list: each question, and each change that the journal has with no question on record.
import { sql } from "kysely";
import type { Db } from "../../store/database.ts";
import type { JournalEntry, Owner } from "../journal/entry.ts";
import { PLAN } from "../propose/proposal.ts";
import { type QuestionState, WHEN_LAPSED } from "./question.ts";

export const SENT_OUTCOMES = {
  sending: "running",
  executed: "sent",
  rejected: "rejected",
  outcome_unknown: "unknown",
  stopped: "stopped",
} as const satisfies Record<JournalEntry["state"], string>;

/** What became of a change, as far as this server's own records say. */
export type RecordedOutcome = QuestionState | (typeof SENT_OUTCOMES)[JournalEntry["state"]];

export interface ChangeFilter {
  outcome?: RecordedOutcome;
  /** Part of a name, of the client's name or of the change's id. */
  text?: string;
  /** From 1. */
  page: number;
}

export const CHANGES_PER_PAGE = 20;

/** The outcome in SQL, for filtering and counting. The journal has the last word, and a lapsed lease ends a state. */
function outcomeAt(now: number) {
  const sent = Object.entries(SENT_OUTCOMES).map(
    ([state, outcome]) => sql`when journal.state = ${sql.lit(state)} then ${sql.lit(outcome)}`,
  );
  const lapsed = Object.entries(WHEN_LAPSED).map(
    ([state, outcome]) =>
      sql`when questions.state = ${sql.lit(state)} and questions.deadline <= ${now} then ${sql.lit(outcome)}`,
  );
  return sql<RecordedOutcome>`case
    when journal.state = 'sending' and journal.deadline <= ${now}
      then case when journal.change_type = ${sql.lit(PLAN)} then 'stopped' else 'unknown' end
    ${sql.join([...sent, ...lapsed], sql` `)}
    else questions.state end`.as("outcome");
}

function changesOf(db: Db, { person, endpoint }: Owner, text = "") {
  const outcome = outcomeAt(Date.now());
  const pattern = `%${text.toLowerCase().replace(/[!%_]/g, "!$&")}%`;
  const holdsText = (id: string, words: string) =>
    sql<boolean>`lower(${sql.ref(id)} || ' ' || ${sql.ref(words)}) like ${pattern} escape '!'`;
  const asked = db
    .selectFrom("questions")
    .leftJoin("journal", "journal.change_id", "questions.change_id")
    .select(["questions.change_id as id", "asked_at as at", outcome])
    .where("questions.person", "=", person)
    .where("questions.endpoint", "=", endpoint)
    .$if(text !== "", (query) => query.where(holdsText("questions.change_id", "search_text")));
  const unasked = db
    .selectFrom("journal")
    .leftJoin("questions", "questions.change_id", "journal.change_id")
    .select(["journal.change_id as id", "sent_at as at", outcome])
    .where("journal.person", "=", person)
    .where("journal.endpoint", "=", endpoint)
    .where("questions.change_id", "is", null)
    // A plan is one row, so its steps are left out.
    .where((where) => where.or([where("plan_id", "is", null), where("change_type", "=", PLAN)]))
    .$if(text !== "", (query) => query.where(holdsText("journal.change_id", "record")));
  return db.selectFrom(asked.unionAll(unasked).as("changes"));
}

/** One page of ids, with those that are waiting first and then the newest, and how many there are of each outcome. */
export async function listChanges(db: Db, owner: Owner, { outcome, text, page }: ChangeFilter) {
  const changes = changesOf(db, owner, text);
  const [rows, counts] = await Promise.all([
    (outcome ? changes.where("outcome", "=", outcome) : changes)
      .select("id")
      .orderBy(sql`outcome = 'waiting'`, "desc")
      .orderBy("at", "desc")
      .orderBy("id")
      .limit(CHANGES_PER_PAGE)
      .offset((page - 1) * CHANGES_PER_PAGE)
      .execute(),
    changes
      .select(["outcome", db.fn.countAll<number>().as("count")])
      .groupBy("outcome")
      .execute(),
  ]);
  return { ids: rows.map(({ id }) => id), counts: new Map(counts.map(({ outcome, count }) => [outcome, count])) };
}
