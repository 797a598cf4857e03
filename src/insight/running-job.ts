import { setMaxListeners } from "node:events";
import type { Account } from "../fabric/client/account.ts";
import type { Access } from "../policy/access.ts";
import { withheldNote } from "../query/project-list.ts";
import { JobReadings, NotArrived } from "../query/reuse.ts";
import { RESOURCES } from "../resources/index.ts";
import { abortable } from "../util/abortable.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import { bytesHeldBy } from "../util/memory-size.ts";
import { sum } from "../util/numbers.ts";
import { Job, type JobContext } from "./job.ts";
import { projectNamer } from "./projects.ts";
import { type JobAnswer, type Progress, Report, ranked } from "./report.ts";
import { mayPropose, withinAccess } from "./suggestion-access.ts";

export interface JobOrder {
  account: Account;
  access: Access;
  projects?: ReadonlySet<string>;
  /** The caller wants everything read again. */
  fresh: boolean;
  isAboutOne: boolean;
  /** The answer goes to a file or a shell, and so need not be short. */
  isForFile?: boolean;
  work(job: Job): Promise<JsonRecord | Report>;
}

/** A tool at work in the background, and then its answer. */
export class RunningJob {
  readonly answer: Promise<JobAnswer>;
  /** The version of the account's readings that it started from. */
  readonly version: number;
  /** Each is called whenever a unit of work ends. */
  readonly watchers = new Set<() => void>();
  readonly #order: JobOrder;
  readonly #context: JobContext;
  readonly #readings: JobReadings;
  readonly #startedAt: number;
  readonly #over = new AbortController();
  #answerBytes = 0;

  /** `now` is when the question was first asked, which is earlier if this job takes the place of another. */
  constructor(order: JobOrder, now: number) {
    const { account, projects, isAboutOne, isForFile } = order;
    const { signal } = this.#over;
    setMaxListeners(0, signal);
    // Whoever asks about one resource is told of a long `Retry-After` at once. A scan sits it out.
    const reader = isAboutOne ? account.reader : account.reader.patient;
    const isFresh = order.fresh || isAboutOne;
    this.version = account.readings.version;
    this.#order = order;
    this.#startedAt = account.clock.now();
    this.#readings = new JobReadings({ account, reader, resources: RESOURCES, projects, signal, isFresh });
    const record = { notes: new Set<string>(), unread: [], sweeps: new Map() };
    const onUnitDone = () => {
      for (const watcher of this.watchers) watcher();
    };
    const conclude = this.#conclude.bind(this);
    this.#context = {
      estate: this.#readings.estate,
      reader,
      signal,
      now,
      isFresh,
      isForFile,
      record,
      onUnitDone,
      conclude,
    };
    this.answer = this.#answerOf(new Job(this.#context, { isWhole: true })).finally(() => this.stop());
    // A job can fail between two calls. The next call reports it.
    this.answer.then(
      (answer) => {
        this.#answerBytes = bytesHeldBy(answer);
      },
      () => {},
    );
  }

  get isRunning(): boolean {
    return !this.#over.signal.aborted;
  }

  /** Pages of lists and units of work. The total grows as the lists show how much there is to do. */
  get progress(): Progress {
    const sweeps = [...this.#context.record.sweeps.values()];
    const parts = [...this.#readings.pages, ...sweeps.map(({ finished, total }) => ({ done: finished.length, total }))];
    const done = sum(parts.map((part) => part.done));
    return { done, total: Math.max(done + 1, sum(parts.map((part) => part.total))) };
  }

  get bytes(): number {
    return this.#answerBytes + this.#readings.bytes + bytesHeldBy(this.#context.record);
  }

  /** Ends its requests, and lets go of everything but its answer. */
  stop(): void {
    this.#over.abort(new Failure("cancelled", "The job was stopped."));
    this.#readings.release();
    this.#context.record.sweeps.clear();
  }

  /** Everything found so far, or only the progress if even that cannot be worked out before `deadline` fires. */
  async preview(deadline: AbortSignal): Promise<JobAnswer> {
    const { progress } = this;
    const reader = { read: () => Promise.reject(new NotArrived()) };
    const job = new Job({ ...this.#context, estate: this.#readings.preview, reader }, { isWhole: false });
    const answer = await abortable(this.#answerOf(job), deadline).catch((error): JobAnswer => {
      // Without its lists a tool can also miss a name that is there. A true failure comes from the job itself.
      if (!(error instanceof Failure)) throw error;
      const notes = [
        deadline.aborted
          ? "The server was too busy to sum up what it has read."
          : "The lists that it starts from have not all arrived, so nothing has been checked yet.",
      ];
      return { head: {}, unread: [], notes, asOf: this.#startedAt };
    });
    return this.isRunning ? { ...answer, progress } : this.answer;
  }

  async #answerOf(job: Job): Promise<JobAnswer> {
    return this.#conclude(job, await this.#order.work(job));
  }

  async #conclude(job: Job, result: JsonRecord | Report): Promise<JobAnswer> {
    const { access, projects } = this.#order;
    const findings = result instanceof Report ? await withinAccess(result.findings, access) : undefined;
    const projectOf = findings?.some(({ about }) => about.projectId) ? await projectNamer(job) : undefined;
    if (findings?.some(({ propose }) => propose) && !mayPropose(access))
      job.note("`propose` is for fabric_propose_change, and needs a toolset or a level that is off here.");
    if (projects) job.note("Only the projects in EQUINIX_MCP_PROJECTS were read.");
    if (this.#readings.withheldUnknown) job.note(withheldNote);
    return {
      head: result instanceof Report ? result.head : result,
      findings: findings && ranked(findings, projectOf),
      layout: result instanceof Report ? result.layout : undefined,
      unread: this.#context.record.unread,
      notes: [...job.notes],
      asOf: Math.min(this.#startedAt, this.#readings.oldest),
    };
  }
}
