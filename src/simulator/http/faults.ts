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
  /** With "after", the work is done and then the fault strikes. Default "before". */
  when?: "before" | "after";
  status?: number;
  /** Text is sent as it is, anything else as JSON. Default: a Fabric error. */
  body?: unknown;
  headers?: Record<string, string>;
  reset?: boolean;
  hang?: boolean;
  delayMs?: number;
  /** The request waits for this, then goes on. */
  gate?: Promise<unknown>;
}

function applies({ operation, dryRun, match }: Fault, request: LoggedRequest): boolean {
  if (operation === undefined ? !match && request.operation === "token" : operation !== request.operation) return false;
  return (dryRun === undefined || dryRun === request.dryRun) && (match?.(request) ?? true);
}

export class Faults {
  #armed: { fault: Fault; left: number }[] = [];

  constructor(private readonly random: Random) {}

  inject(fault: Fault): void {
    this.#armed.push({ fault, left: fault.times ?? (fault.probability === undefined ? 1 : Infinity) });
  }

  clear(): void {
    this.#armed = [];
  }

  /** Uses up the earliest fault that strikes this request. */
  take(request: LoggedRequest): Fault | undefined {
    const armed = this.#armed.find(
      ({ fault, left }) => left > 0 && applies(fault, request) && this.random.next() < (fault.probability ?? 1),
    );
    if (armed) armed.left--;
    return armed?.fault;
  }
}
