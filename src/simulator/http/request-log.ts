import type { IncomingHttpHeaders } from "node:http";

export interface LoggedRequest {
  /** The operationId, "token" for the token endpoint, or "unknown". */
  operation: string;
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  rawBody: string;
  body: unknown;
  /** The user name behind a valid token. */
  user?: string;
  /** Whether it was treated as a dry run. Asking for one where there is none leaves this false. */
  dryRun: boolean;
  /** Set once a reply has been sent. */
  status?: number;
}

export type RequestPredicate = (request: LoggedRequest) => boolean;

/** Requests for a token are not counted. */
export interface RequestCounts {
  /** Let through by the request limit, whatever the reply then was. */
  served: number;
  /** Answered with 429 by the request limit or by `refuseFor`. */
  refused: number;
  servedByOperation: Record<string, number>;
}

export class RequestLog {
  readonly counts: RequestCounts = { served: 0, refused: 0, servedByOperation: {} };
  readonly requests: LoggedRequest[] = [];
  readonly #writes = new WeakSet<LoggedRequest>();
  readonly #waiting = new Set<{ predicate: RequestPredicate; resolve: (request: LoggedRequest) => void }>();

  constructor(private readonly keep: boolean) {}

  record(request: LoggedRequest, isWrite: boolean): void {
    if (this.keep) this.requests.push(request);
    if (isWrite) this.#writes.add(request);
    for (const waiter of this.#waiting) {
      if (!waiter.predicate(request)) continue;
      this.#waiting.delete(waiter);
      waiter.resolve(request);
    }
  }

  count({ operation }: LoggedRequest, outcome: "served" | "refused"): void {
    const { servedByOperation } = this.counts;
    this.counts[outcome]++;
    if (outcome === "served") servedByOperation[operation] = (servedByOperation[operation] ?? 0) + 1;
  }

  writes(): LoggedRequest[] {
    return this.requests.filter((request) => this.#writes.has(request));
  }

  async waitFor(predicate: RequestPredicate): Promise<LoggedRequest> {
    return this.requests.find(predicate) ?? new Promise((resolve) => this.#waiting.add({ predicate, resolve }));
  }
}
