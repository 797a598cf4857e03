/** Price searches take many seconds, so they have slots of their own. */
export type Lane = "prices" | "others";

export interface Queued {
  lane: Lane;
  /** Requests that share a signal belong to one call or job. When it fires, those that are waiting fail. */
  signal: AbortSignal | undefined;
  fail(reason: unknown): void;
}

/** One call's or job's requests in one lane. */
interface Caller<Request> extends Pick<Queued, "lane" | "signal"> {
  inFlight: number;
  /** In the order of arrival. */
  waiting: Set<Request>;
  onAbort(): void;
}

/** Shares an account's slots between its calls and jobs: the one with the fewest requests in flight goes next. */
export class RequestQueue<Request extends Queued> {
  /** Whoever had a turn last is last. */
  readonly #callers = new Set<Caller<Request>>();
  readonly #inFlight: Record<Lane, number> = { prices: 0, others: 0 };

  get hasWaiting(): boolean {
    return [...this.#callers].some(({ waiting }) => waiting.size > 0);
  }

  add(request: Request): void {
    this.#callerOf(request).waiting.add(request);
  }

  /** The request whose turn it is, if it has a slot. It holds that slot until it is given to `release`. */
  take(slotsFor: (lane: Lane, callerInFlight: number) => number): Request | undefined {
    let next: Caller<Request> | undefined;
    for (const caller of this.#callers) {
      const isReady = caller.waiting.size > 0 && this.#inFlight[caller.lane] < slotsFor(caller.lane, caller.inFlight);
      if (isReady && (!next || caller.inFlight < next.inFlight)) next = caller;
    }
    if (!next) return undefined;
    const [request] = next.waiting;
    next.waiting.delete(request as Request);
    next.inFlight++;
    this.#inFlight[next.lane]++;
    this.#callers.delete(next);
    this.#callers.add(next);
    return request;
  }

  release(request: Request): void {
    const caller = this.#callerOf(request);
    caller.inFlight--;
    this.#inFlight[caller.lane]--;
    this.#dropIfIdle(caller);
  }

  failWaiting(applies: (request: Request) => boolean, reason: unknown): void {
    for (const caller of this.#callers) {
      for (const request of [...caller.waiting].filter(applies)) {
        caller.waiting.delete(request);
        request.fail(reason);
      }
      this.#dropIfIdle(caller);
    }
  }

  #callerOf({ lane, signal }: Request): Caller<Request> {
    for (const caller of this.#callers) if (caller.lane === lane && caller.signal === signal) return caller;
    const onAbort = () => this.failWaiting((request) => request.signal === signal, signal?.reason);
    const caller = { lane, signal, inFlight: 0, waiting: new Set<Request>(), onAbort };
    signal?.addEventListener("abort", onAbort);
    this.#callers.add(caller);
    return caller;
  }

  #dropIfIdle(caller: Caller<Request>): void {
    if (caller.inFlight || caller.waiting.size) return;
    caller.signal?.removeEventListener("abort", caller.onAbort);
    this.#callers.delete(caller);
  }
}
