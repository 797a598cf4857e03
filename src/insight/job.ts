import pLimit from "p-limit";
import type { Reader } from "../fabric/client/reader.ts";
import type { Access } from "../policy/access.ts";
import { digestOf } from "../query/cursor.ts";
import type { Estate, EstateScope } from "../query/estate.ts";
import { withheldNote } from "../query/project-list.ts";
import { type Result, Rows } from "../query/result.ts";
import { openEstate } from "../resources/index.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import { groupBy } from "../util/lists.ts";
import { type Finding, type Named, rankOf, sample, shown, tally } from "./findings.ts";
import { cursorAt, type Position, positionOf } from "./position.ts";
import { mayPropose, withinAccess } from "./suggestion-access.ts";

export interface JobContext extends EstateScope {
  reader: Pick<Reader, "read">;
  /** Fires when the job has to stop reading. */
  budget: AbortSignal;
  progress(done: number, total: number): void;
  access: Access;
  now(): Promise<number>;
}

// Enough to keep the account's requests in flight, and few enough that another call is not queued behind them all.
const UNITS_AT_ONCE = 24;
const PROGRESS_STEPS = 50;
// A first answer stays short. Whoever asks for more gets as much as fits.
const FIRST_FINDINGS = 25;
const BEFORE_EVERY_KEY = "0";
const OUT_OF_TIME = "out_of_time";

interface Unread {
  what: string;
  error: string;
  message: string;
  subject?: Named;
}

const outOfTime = () =>
  new Failure(OUT_OF_TIME, "Fabric did not answer within the time that one call may take.", {
    next: "Try again shortly, or ask about less.",
  });

/** One call of an insight tool: its reads, what failed among them, its time budget and its cursor. */
export class Job {
  readonly estate: Estate;
  /** Fires on cancellation, when the budget is spent, and when the job is over. */
  readonly signal: AbortSignal;
  readonly surroundings: JobContext;
  readonly #query: unknown;
  readonly #position: Position;
  readonly #over = new AbortController();
  readonly #unread: Unread[] = [];
  readonly #notes = new Set<string>();
  #stopped: { at: string; left: number } | undefined;

  private constructor(surroundings: JobContext, query: unknown, position: Position) {
    const { reader, projects, signal, budget, now } = surroundings;
    this.surroundings = surroundings;
    this.#query = query;
    this.#position = position;
    this.signal = AbortSignal.any([budget, this.#over.signal, ...(signal ? [signal] : [])]);
    this.estate = openEstate(reader, { projects, now, signal: this.signal });
  }

  /** `query` is whatever a cursor must not be used without. */
  static async run(
    surroundings: JobContext,
    { query, cursor }: { query: unknown; cursor?: string },
    work: (job: Job) => Promise<Result>,
  ): Promise<Result> {
    const position = cursor === undefined ? { now: await surroundings.now() } : positionOf(query, cursor);
    const job = new Job(surroundings, query, position);
    try {
      return await work(job);
    } catch (error) {
      throw job.#reasonFor(error);
    } finally {
      job.#over.abort();
    }
  }

  /** Fabric's time when the first part began. */
  get now(): number {
    return this.#position.now;
  }

  /** What needs no sweep is reported in the first part alone. */
  get isFirstPart(): boolean {
    return this.#position.from === undefined;
  }

  /** Whether this answer holds all of the work. Known once the sweep has ended. */
  get isWhole(): boolean {
    return this.isFirstPart && this.#reached === undefined;
  }

  /** The key that this part of the work ends at, unless it is the last. */
  get #reached(): string | undefined {
    return this.#stopped?.at ?? this.#position.until;
  }

  #reasonFor(error: unknown): unknown {
    const { signal, budget } = this.surroundings;
    return budget.aborted && !signal?.aborted ? outOfTime() : error;
  }

  /** A read that the answer can do without. If it fails, the result says so and this gives `undefined`. */
  async attempt<T>(what: string, reading: Promise<T>, subject?: Named): Promise<T | undefined> {
    try {
      return await reading;
    } catch (error) {
      this.surroundings.signal?.throwIfAborted();
      const reason = this.#reasonFor(error);
      if (!(reason instanceof Failure) || reason.code === "credentials_refused") throw reason;
      this.#unread.push({ what, error: reason.code, message: reason.message, subject });
      return undefined;
    }
  }

  note(text: string): void {
    this.#notes.add(text);
  }

  /** Waits for all of these, and reports progress as they end. */
  watch<T>(tasks: Promise<T>[]): Promise<T[]> {
    const step = Math.ceil(tasks.length / PROGRESS_STEPS);
    let done = 0;
    const counted = (result: T) => {
      if (++done % step === 0 || done === tasks.length) this.surroundings.progress(done, tasks.length);
      return result;
    };
    return Promise.all(tasks.map((task) => task.then(counted)));
  }

  /**
   * Examines units of work until the budget is spent. The cursor goes on from the first one that was not finished, or
   * that `isLate` for a budget of its own. If the very first is late, another call would do no better, so all stand.
   */
  async sweep<Unit, Outcome>(
    units: Iterable<readonly [id: string, unit: Unit]>,
    examine: (unit: Unit) => Promise<Outcome>,
    isLate: (outcome: Outcome) => boolean = () => false,
  ): Promise<Outcome[]> {
    const { from, until, after } = this.#position;
    const due = [...units]
      .map(([id, unit]) => ({ key: digestOf(id), unit }))
      .filter(({ key }) => key > (from ?? "") && (until === undefined || key <= until))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
    const limit = pLimit(UNITS_AT_ONCE);
    const inTime = async (unit: Unit) => {
      const outcome = this.signal.aborted ? [] : [await examine(unit)];
      return this.signal.aborted ? [] : outcome;
    };
    const outcomes = await this.watch(due.map(({ unit }) => limit(inTime, unit)));
    this.surroundings.signal?.throwIfAborted();
    const canPutOff = !outcomes[0]?.some(isLate);
    const finished = outcomes.findIndex((outcome) => outcome.length === 0 || (canPutOff && outcome.some(isLate)));
    if (finished === -1) return outcomes.flat(1) as Outcome[];
    // A cursor that does not move would be followed for ever.
    if (finished === 0 && (from ?? after) !== undefined) throw outOfTime();
    this.#stopped = { at: due[finished - 1]?.key ?? BEFORE_EVERY_KEY, left: due.length - finished };
    return outcomes.slice(0, finished).flat(1) as Outcome[];
  }

  /** What every answer ends with: when it was read, what it lacks, and where it goes on. */
  caveats(): JsonRecord {
    const reached = this.#reached;
    // What a sweep had no time for is still to come.
    const unread = this.#unread.filter(({ error, subject }) => !(error === OUT_OF_TIME && subject && this.#stopped));
    const could_not_read = [...groupBy(unread, ({ what, error }) => `${what} ${error}`).values()].map((group) => {
      const [{ what, error, message }] = group;
      const subjects = group.flatMap(({ subject }) => (subject ? [subject.name ?? subject.uuid] : []));
      return { what, error, message, of: subjects.length ? sample(subjects, 20) : undefined };
    });
    if (this.estate.scope.projects) this.note("Only the projects in EQUINIX_MCP_PROJECTS were read.");
    if (this.estate.withheldUnknown) this.note(withheldNote);
    if (this.#stopped) this.note(`Time ran out with ${this.#stopped.left} checks to go.`);
    if (!this.isWhole && !this.#position.after)
      this.note("Counts and totals cover this part of the work only. Add those of the other parts.");

    return {
      as_of: new Date(this.now).toISOString(),
      partial: unread.length > 0 || reached !== undefined || undefined,
      could_not_read: unread.length ? could_not_read : undefined,
      notes: this.#notes.size ? [...this.#notes] : undefined,
      next_cursor: reached && cursorAt(this.#query, { now: this.now, from: reached }),
    };
  }

  /** The answer: `head`, then the findings worst first, cut by whole findings. */
  async report(head: JsonRecord, found: Finding[]): Promise<Rows> {
    const findings = await withinAccess(found, this.surroundings.access);
    const { now, from, after } = this.#position;
    const due = findings
      .map((finding) => ({ finding, rank: rankOf(finding) }))
      .filter(({ rank }) => rank > (after ?? ""))
      .sort((a, b) => (a.rank < b.rank ? -1 : 1));
    if (findings.some(({ propose }) => propose) && !mayPropose(this.surroundings.access))
      this.note("`propose` is for fabric_propose_change, and needs a toolset or a level that is off here.");
    const caveats = this.caveats();
    // More findings of the same work come without its counts, which would otherwise be added twice.
    const summary = after ? {} : { ...head, finding_counts: tally(findings.map(({ kind }) => kind)) };
    return new Rows(Math.min(due.length, after ? 500 : FIRST_FINDINGS), (kept) => ({
      ...summary,
      findings: due.slice(0, kept).map(({ finding }) => shown(finding)),
      ...caveats,
      ...(kept < due.length && {
        partial: true,
        next_cursor: cursorAt(this.#query, { now, from, until: this.#reached, after: due[kept - 1]?.rank }),
      }),
    }));
  }
}
