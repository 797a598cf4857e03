import { Failure } from "../../util/failure.ts";
import { type Call, operationOf } from "../catalogue.ts";
import type { Account } from "./account.ts";
import { isSuccess, jsonOf } from "./endpoint.ts";
import { NoAnswer } from "./errors.ts";
import { assertRead } from "./reader.ts";
import { type Transport, transportOf } from "./transport.ts";

export type WriteOutcome =
  | { kind: "accepted"; body: unknown }
  /** Fabric said no, or the request never left. Nothing changed. */
  | { kind: "rejected"; failure: Failure }
  | { kind: "unknown"; failure: Failure };

function assertWrite(call: Call): void {
  if (operationOf(call.operation).kind !== "write") throw new Error(`${call.operation} is not a write.`);
}

/** The only client that can change an account, or see its secrets. Only the broker imports it. */
export class Writer {
  readonly #account: Account;
  readonly #transport: Transport;

  constructor(account: Account) {
    this.#account = account;
    this.#transport = transportOf(account);
  }

  /** How long to allow a write: its request, and one replay after a 401. */
  get sendLimitMs(): number {
    return this.#transport.endpoint.timeoutMs * 2;
  }

  /** A read with its secrets left in, for a replace that has to keep them. */
  async readRaw(call: Call, signal?: AbortSignal): Promise<{ body: unknown; etag?: string }> {
    assertRead(call);
    const reply = await this.#transport.retrying(call, signal);
    return { body: reply.body, etag: reply.headers.etag?.toString() };
  }

  async dryRun(call: Call, signal?: AbortSignal): Promise<unknown> {
    assertWrite(call);
    // An operation that does not know the flag may ignore it and perform the write.
    if (!operationOf(call.operation).dryRun) throw new Error(`${call.operation} has no dry run.`);
    // Guard: a dry run says that it is one.
    const trial = { ...call, query: { ...call.query, dryRun: true } };
    return (await this.#transport.retrying(trial, signal)).body;
  }

  /** Waits out a short pause and the account's pace. It is apart from `send` so that the last checks follow the wait. */
  async waitForTurn(call: Call, signal: AbortSignal): Promise<void> {
    await this.#transport.waitForTurn(call, signal);
  }

  /**
   * Sends a real write, once, and nothing after `deadline`. It takes no signal: a write that has left cannot be
   * called back.
   */
  async send(call: Call, deadline: number): Promise<WriteOutcome> {
    assertWrite(call);
    const limit = AbortSignal.timeout(Math.max(0, deadline - Date.now()));
    let unanswered = false;
    try {
      const reply = await this.#transport.authorised(call, async (token) => {
        if (Date.now() >= deadline)
          throw new Failure("too_late", "The time to send the change ran out before it left.");
        const { paused } = this.#transport.throttle;
        if (paused) throw paused;
        unanswered = true;
        const answer = await this.#transport.send(call, token, limit, true);
        unanswered = false;
        this.#transport.throttle.observe(answer);
        return answer;
      });
      const body = jsonOf(reply);
      // A page of HTML with status 200 came from a gateway, and says nothing about the write.
      if (isSuccess(reply) && (body !== undefined || reply.text.trim() === "")) return { kind: "accepted", body };
      // Guard: a 5xx is not a refusal.
      const refused = reply.status >= 400 && reply.status < 500 && reply.status !== 408;
      return { kind: refused ? "rejected" : "unknown", failure: this.#transport.failureOf(call, reply) };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      // Guard: a reset is not a refusal.
      const mayHaveArrived = unanswered && error instanceof NoAnswer && error.started;
      return { kind: mayHaveArrived ? "unknown" : "rejected", failure: error };
    } finally {
      this.#account.readings.drop(call);
    }
  }
}
