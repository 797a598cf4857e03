// A job outlives its call. This is where it waits for the next one, and where it is stopped if none comes.
import { LRUCache } from "lru-cache";
import { encodeCursor } from "../query/cursor.ts";
import type { Result } from "../query/result.ts";
import { abortable } from "../util/abortable.ts";
import { cursorAt, newPosition, positionOf } from "./position.ts";
import { type JobAnswer, pageOfAnswer } from "./report.ts";
import { type JobOrder, RunningJob } from "./running-job.ts";

export const JOB_LIMITS = {
  /** How long a job reads on with nobody asking after it. */
  unattendedMs: 2 * 60_000,
  /** How long an answer is kept for its next page. */
  keptMs: 5 * 60_000,
  /** How often a job between calls is asked whether it should go on. */
  checkMs: 1000,
};

/** What the jobs that are between calls may hold, for all accounts together. */
export const MOST_JOB_BYTES = 200_000_000;
const MOST_JOBS = 1000;
const PROGRESS = { everyMs: 500, steps: 50 };
const STILL_READING =
  "Still reading: this is only what has been found so far. The next call, with next_cursor, gives the whole anew.";

export interface JobCall extends JobOrder {
  grantId: string;
  /** Whatever a cursor must not be used without. */
  query: unknown;
  cursor?: string;
  /** Cuts an answer into pages. */
  page?: typeof pageOfAnswer;
  /** Fires on cancellation, and soon after `budget`. */
  signal: AbortSignal;
  /** Fires when the call has to say what it has. */
  budget: AbortSignal;
  progress(done: number, total: number): void;
  /** False once the grant has ended or the server is stopping. */
  mayContinue(): Promise<boolean>;
}

const kept = new LRUCache<string, { job: RunningJob }>({ max: MOST_JOBS, maxSize: MOST_JOB_BYTES, ttlAutopurge: true });
const lastAsked = new WeakMap<RunningJob, number>();

export const bytesOfAllJobs = () => kept.calculatedSize;

/** The cache weighs an entry anew only if it is another object. */
function keep(key: string, job: RunningJob, noUpdateTTL = false): void {
  kept.set(key, { job }, { size: job.bytes, ttl: JOB_LIMITS.keptMs, noUpdateTTL });
}

function discard(key: string, job: RunningJob): void {
  job.stop();
  if (kept.peek(key)?.job === job) kept.delete(key);
}

/** Stops a job between calls once it is no longer wanted, allowed or within the bound on memory. */
function supervise(key: string, job: RunningJob, mayContinue: JobCall["mayContinue"]): void {
  const hasCaller = () => job.watchers.size > 0;
  const isKept = () => kept.peek(key)?.job === job;
  const check = async () => {
    const isAllowed = hasCaller() || (await mayContinue().catch(() => false));
    const isForgotten = performance.now() - (lastAsked.get(job) ?? 0) > JOB_LIMITS.unattendedMs;
    if (isKept()) keep(key, job, true);
    if (!job.isRunning) return;
    if (!hasCaller() && (!isAllowed || isForgotten || !isKept())) discard(key, job);
    else setTimeout(check, JOB_LIMITS.checkMs).unref();
  };
  setTimeout(check, JOB_LIMITS.checkMs).unref();
}

/** The job's answer, or a preview of it if the call's time runs out first. */
async function waitFor(job: RunningJob, { account, signal, budget, progress }: JobCall): Promise<JobAnswer> {
  const startedAt = performance.now();
  const before = job.progress;
  let [step, units] = [1, 0];
  const report = () => {
    if (!job.isRunning) return;
    const { done, total } = job.progress;
    step = Math.ceil(total / PROGRESS.steps);
    progress(done, total);
  };
  const onUnitDone = () => ++units % step === 0 && report();
  const timer = setInterval(report, PROGRESS.everyMs);
  job.watchers.add(onUnitDone);
  report();
  try {
    return await abortable(abortable(job.answer, budget), signal);
  } catch (error) {
    if (error !== budget.reason) throw error;
    const answer = await job.preview(signal);
    if (!answer.progress) return answer;
    const isHeldUp = account.pausedForMs > 0 || answer.progress.done === before.done;
    const holdUp = isHeldUp ? account.holdUpSince(startedAt) : undefined;
    return { ...answer, notes: [STILL_READING, ...(holdUp ? [holdUp] : []), ...answer.notes] };
  } finally {
    clearInterval(timer);
    job.watchers.delete(onUnitDone);
    lastAsked.set(job, performance.now());
  }
}

/** Starts a job, or goes on with the cursor's. If this process lacks that one, or a write has outdated it, it starts anew. */
export async function answerCall(call: JobCall): Promise<Result> {
  const { account, grantId, query, cursor, page = pageOfAnswer } = call;
  const given = cursor === undefined ? undefined : positionOf(query, cursor);
  const now = await account.now(call.signal);
  const position = given ?? newPosition(now);
  const key = `${account.readings.prefix}${grantId} ${encodeCursor(query, [position.job])}`;

  const known = kept.get(key)?.job;
  const job = known?.version === account.readings.version ? known : new RunningJob(call, position.now);
  if (known && known !== job && !known.watchers.size) discard(key, known);
  try {
    const answer = await waitFor(job, call);
    if (answer.progress && kept.peek(key)?.job !== job) supervise(key, job, call.mayContinue);
    return page(answer, position.after, (after) => {
      // A job is kept only if a cursor leads to it, and that can depend on how many findings fit.
      keep(key, job);
      return cursorAt(query, { ...position, after });
    });
  } catch (error) {
    if (!job.watchers.size) discard(key, job);
    throw error;
  }
}
