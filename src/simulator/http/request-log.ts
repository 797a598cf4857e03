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

export class RequestLog {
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

  writes(): LoggedRequest[] {
    return this.requests.filter((request) => this.#writes.has(request));
  }

  async waitFor(predicate: RequestPredicate): Promise<LoggedRequest> {
    return this.requests.find(predicate) ?? new Promise((resolve) => this.#waiting.add({ predicate, resolve }));
  }
}
