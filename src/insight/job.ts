import { setImmediate as nextTurn } from "node:timers/promises";
import pMap from "p-map";
import { isForbidden, isUnauthenticated } from "../fabric/client/errors.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type { Estate } from "../query/estate.ts";
import { NotArrived } from "../query/reuse.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Finding, Named } from "./findings.ts";
import { type JobAnswer, Report, type UnreadPart } from "./report.ts";

// Enough to keep the account's requests in flight, and few enough that a unit's second read is soon served.
const UNITS_AT_ONCE = 24;

export interface Sweep {
  total: number;
  /** In the order in which they ended. */
  finished: { index: number; outcome: unknown }[];
}

/** What a tool has come to so far. Its previews read this, and add nothing to it. */
export interface JobRecord {
  notes: Set<string>;
  unread: UnreadPart[];
  sweeps: Map<string, Sweep>;
}

export interface JobContext {
  estate: Estate;
  /** Its replies are never reused. */
  reader: Pick<Reader, "read">;
  signal: AbortSignal;
  now: number;
  isFresh: boolean;
  isForFile?: boolean;
  record: JobRecord;
  onUnitDone(): void;
  conclude(job: Job, result: JsonRecord | Report): Promise<JobAnswer>;
}

/**
 * What an insight tool works with. The tool runs once, to its end. For an answer before then, it is run again as a
 * preview, which sends nothing and sees only what has arrived.
 */
export class Job {
  readonly estate: Estate;
  /** Fires when the job stops or ends. */
  readonly signal: AbortSignal;
  /** Fabric's time when the question was first asked. */
  readonly now: number;
  /** Whether nothing that was read earlier may be used. */
  readonly isFresh: boolean;
  /** False in a preview. */
  readonly isWhole: boolean;
  readonly surroundings: JobContext;
  readonly notes: Set<string>;

  constructor(context: JobContext, { isWhole }: { isWhole: boolean }) {
    this.surroundings = context;
    this.estate = context.estate;
    this.signal = context.signal;
    this.now = context.now;
    this.isFresh = context.isFresh;
    this.isWhole = isWhole;
    this.notes = isWhole ? context.record.notes : new Set(context.record.notes);
  }

  /** A read that the answer can do without. If it fails, the result says so and this gives `undefined`. */
  attempt<T>(what: string, reading: Promise<T>, subject?: Named): Promise<T | undefined> {
    return this.#attempt(reading, () => ({ what, subject }));
  }

  /**
   * As `attempt`, for a source that is beside the question. If the account may not read it, asking again would not help,
   * so the result says so and still counts as whole.
   */
  attemptAside<T>(what: string, reading: Promise<T>): Promise<T | undefined> {
    return this.#attempt(reading, (error) => ({ what, leavesWhole: isForbidden(error) }));
  }

  async #attempt<T>(reading: Promise<T>, describe: (error: Failure) => Omit<UnreadPart, "error" | "message">) {
    try {
      return await reading;
    } catch (error) {
      this.signal.throwIfAborted();
      if (!(error instanceof Failure) || isUnauthenticated(error)) throw error;
      const part = { ...describe(error), error: error.code, message: error.message };
      if (error instanceof NotArrived) this.note(`Not read yet: ${part.what}.`);
      else if (this.isWhole) this.surroundings.record.unread.push(part);
      return undefined;
    }
  }

  /** How many of something to list: `usual` for a model, and all of them for a file or a shell. */
  most(usual: number): number {
    return this.surroundings.isForFile ? Number.POSITIVE_INFINITY : usual;
  }

  note(text: string): void {
    this.notes.add(text);
  }

  /**
   * Examines each unit of work once, in the order given, so put first what matters most. A preview gets the outcomes of
   * those that have ended. Each sweep of a tool needs a name of its own.
   */
  async sweep<Unit, Outcome>(
    units: Iterable<readonly [id: string, unit: Unit]>,
    examine: (unit: Unit) => Promise<Outcome>,
    name = "checks",
  ): Promise<Outcome[]> {
    const { record, onUnitDone } = this.surroundings;
    if (this.isWhole) {
      if (record.sweeps.has(name)) throw new Error(`Two sweeps are called ${name}.`);
      const due = [...units];
      const sweep: Sweep = { total: due.length, finished: [] };
      record.sweeps.set(name, sweep);
      const examineOne = async ([, unit]: readonly [string, Unit], index: number) => {
        // Units whose readings are all at hand would otherwise hold up every other caller until the last is done.
        await nextTurn();
        this.signal.throwIfAborted();
        sweep.finished.push({ index, outcome: await examine(unit) });
        onUnitDone();
      };
      await pMap(due, examineOne, { concurrency: UNITS_AT_ONCE });
    }
    const finished = record.sweeps.get(name)?.finished ?? [];
    return finished.toSorted((a, b) => a.index - b.index).map(({ outcome }) => outcome as Outcome);
  }

  /** A tool's result with its findings ranked, and with what the job has noted and could not read. */
  conclude(result: JsonRecord | Report): Promise<JobAnswer> {
    return this.surroundings.conclude(this, result);
  }

  /** The answer: `head`, then the findings worst first. */
  report(head: JsonRecord, findings: Finding[]): Report {
    return new Report(head, findings);
  }
}
