import { Failure } from "../util/failure.ts";

/** The stages of a call's deadline, in milliseconds from its arrival. Hosts give up after 60 seconds. */
const TIME_LIMITS = {
  /** A tool that can give a partial answer stops reading, and says what it has. */
  wrapUp: 45_000,
  /** The call's signal fires, which ends every request, queue and pause. */
  abort: 47_000,
  /** The call is answered without its tool, which is waiting on something that takes no signal. */
  abandon: 49_000,
};

const OUT_OF_TIME = "out_of_time";

const ASK_LESS = "Try again shortly, or ask about less.";
const PROPOSE_LESS =
  "Try a small change again shortly. A large one would read everything again, so split it: fewer steps, or one router, port or connection at a time in place of a metro.";

function outOfTime(isProposal: boolean, cause = "The server was busy, or waiting for its database."): Failure {
  return new Failure(OUT_OF_TIME, `The call did not finish within the time that one call may take. ${cause}`, {
    next: isProposal ? PROPOSE_LESS : ASK_LESS,
  });
}

/** How long a call that arrived at `arrivedAt`, by `performance.now()`, has until a stage of its deadline. */
export function msUntil(stage: keyof typeof TIME_LIMITS, arrivedAt: number): number {
  return Math.max(0, Math.ceil(arrivedAt + TIME_LIMITS[stage] - performance.now()));
}

interface Call {
  arrivedAt: number;
  controller: AbortController;
  isProposal?: boolean;
  /** What Fabric is doing to hold the call up, if anything. */
  holdUp(): string | undefined;
}

/** Gives the result of `work`, or fails in time with the reason why there is none. */
export async function withDeadline<T>(call: Call, work: () => Promise<T>): Promise<T> {
  const { arrivedAt, controller, holdUp, isProposal = false } = call;
  // One timer: `AbortSignal.any` and a signal for each stage cost a fifth of a small call.
  let timer: NodeJS.Timeout | undefined;
  let late: Failure | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      function abort() {
        // The reason is a `Failure`, so a tool that can do without a read treats it as any other read that failed.
        late = outOfTime(isProposal, holdUp());
        timer = setTimeout(reject, msUntil("abandon", arrivedAt));
        controller.abort(late);
      }
      timer = setTimeout(abort, msUntil("abort", arrivedAt));
      work().then(resolve, reject);
    });
  } catch (error) {
    if (late) throw late;
    // A tool that wrapped up with nothing to show does not know why Fabric was slow.
    const cause = error instanceof Failure && error.code === OUT_OF_TIME && holdUp();
    throw cause ? outOfTime(isProposal, cause) : error;
  } finally {
    clearTimeout(timer);
  }
}
