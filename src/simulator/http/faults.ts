import type { Random } from "../state/random.ts";
import type { LoggedRequest, RequestPredicate } from "./request-log.ts";

export interface Fault {
  /** With neither this nor `match`, the fault applies to every request but those for a token. */
  operation?: string;
  dryRun?: boolean;
  match?: RequestPredicate;
  /** Default 1; or no limit when `probability` is given. */
  times?: number;
  probability?: number;
  /** How many matching requests are spared first. */
  skip?: number;
  /** With "after", the work is done and then the fault strikes. Default "before". */
  when?: "before" | "after";
  status?: number;
  /** Text is sent as it is, anything else as JSON. Default: a Fabric error. */
  body?: unknown;
  headers?: Record<string, string>;
  /** The body stops halfway, in a reply that is otherwise in order. */
  truncate?: boolean;
  /** The body is a gateway's HTML page, with status 200 unless `status` is given. */
  html?: boolean;
  reset?: boolean;
  hang?: boolean;
  delayMs?: number;
  /** The request waits for this, then goes on. */
  gate?: Promise<unknown>;
  /** Runs just before the request is answered. */
  beforeReply?(request: LoggedRequest): void;
}

function applies({ operation, dryRun, match }: Fault, request: LoggedRequest): boolean {
  if (operation === undefined ? !match && request.operation === "token" : operation !== request.operation) return false;
  return (dryRun === undefined || dryRun === request.dryRun) && (match?.(request) ?? true);
}

export class Faults {
  #armed: { fault: Fault; left: number; toSkip: number }[] = [];

  constructor(private readonly random: Random) {}

  inject(fault: Fault): void {
    const left = fault.times ?? (fault.probability === undefined ? 1 : Infinity);
    this.#armed.push({ fault, left, toSkip: fault.skip ?? 0 });
  }

  clear(): void {
    this.#armed = [];
  }

  /** Uses up the earliest fault that strikes this request. */
  take(request: LoggedRequest): Fault | undefined {
    const armed = this.#armed.find((each) => {
      const { fault, left } = each;
      if (left <= 0 || !applies(fault, request) || each.toSkip-- > 0) return false;
      return this.random.next() < (fault.probability ?? 1);
    });
    if (armed) armed.left--;
    return armed?.fault;
  }
}
