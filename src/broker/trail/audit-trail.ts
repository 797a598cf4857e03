import type { Db } from "../../store/database.ts";
import type { Tables } from "../../store/tables.ts";
import type { Log } from "../../util/log.ts";
import type { Owner } from "../journal/entry.ts";
import type { Move } from "../propose/proposal-store.ts";
import { type ChangeFilter, listChanges } from "./listing.ts";
import { type AskedQuestion, asOf, questionOf } from "./question.ts";
import type { ChangeSummary } from "./summary.ts";

export interface KeptQuestion extends AskedQuestion, Owner {
  changeId: string;
  askedAt: number;
  summary: ChangeSummary;
}

const columnsOf = ({ state, deadline, answer }: AskedQuestion) => ({ state, deadline, answer: JSON.stringify(answer) });

function searchTextOf({ title, client, steps }: ChangeSummary): string {
  const words = [title, client, ...steps.flatMap((step) => [step.title, step.target, ...(step.ends ?? [])])];
  return [...new Set(words)].join("\n").toLowerCase();
}

function keptQuestionOf(row: Tables["questions"], readAt: number): KeptQuestion {
  const { change_id: changeId, asked_at: askedAt, person, endpoint, state, deadline } = row;
  const question = asOf(readAt, { state, deadline, answer: JSON.parse(row.answer) });
  return { ...question, changeId, person, endpoint, askedAt, summary: JSON.parse(row.summary) };
}

/** Every change that a person was asked about, with their answer, kept for good. It records, and decides nothing. */
export class AuditTrail {
  readonly #db: Db;
  readonly #log: Pick<Log, "error">;

  constructor(db: Db, log: Pick<Log, "error">) {
    this.#log = log;
    this.#db = db;
  }

  /** Of several calls with one token, the first to arrive is recorded. */
  async add({ changeId, person, endpoint, askedAt, summary, ...question }: KeptQuestion): Promise<void> {
    const described = { search_text: searchTextOf(summary), summary: JSON.stringify(summary) };
    await this.#db
      .insertInto("questions")
      .values({ change_id: changeId, person, endpoint, asked_at: askedAt, ...columnsOf(question), ...described })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** Records a proposal's move. The move has happened, so a failure here must not be taken for its failure. */
  async follow(changeId: string, { to, approval, lease }: Move): Promise<void> {
    if (to === "asked") return;
    await this.#db
      .updateTable("questions")
      .set(columnsOf(questionOf(to, approval, lease)))
      .where("change_id", "=", changeId)
      .where("state", "in", ["waiting", "running"])
      .execute()
      .catch((error) => this.#log.error({ err: error, change_id: changeId }, "could not record an answer"));
  }

  async get({ person, endpoint }: Owner, changeId: string): Promise<KeptQuestion | undefined> {
    const theirs = this.#all().where("person", "=", person).where("endpoint", "=", endpoint);
    return (await this.#read(theirs.where("change_id", "=", changeId)))[0];
  }

  list(owner: Owner, filter: ChangeFilter) {
    return listChanges(this.#db, owner, filter);
  }

  /** Everyone's, newest first. */
  latest(limit: number): Promise<KeptQuestion[]> {
    return this.#read(this.#all().orderBy("asked_at", "desc").limit(limit));
  }

  #all() {
    return this.#db.selectFrom("questions").selectAll();
  }

  async #read(query: { execute(): Promise<Tables["questions"][]> }): Promise<KeptQuestion[]> {
    const readAt = Date.now();
    return (await query.execute()).map((row) => keptQuestionOf(row, readAt));
  }
}
