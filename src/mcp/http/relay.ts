import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ClientCapabilities,
  type ElicitRequestParams,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/server";
import type { Grant } from "../../auth/grants.ts";
import type { Mailbox } from "../../store/mailbox.ts";
import type { Sealer } from "../../store/sealer.ts";
import { at, isRecord, textAt } from "../../util/json.ts";
import { APP_CAPABILITY, rendersApps } from "../app/extension.ts";
import type { Exchange, QuestionRelay } from "../exchange.ts";

const POLL_MS = 100;
// The name travels in a header of every request.
const LONGEST_NAME = 64;
// Longer than any wait for a person.
const CANCELLATION_LIFETIME_MS = 2 * 3_600_000;

/**
 * A 2025-era session without server state. Its id carries what the client declared, sealed, and the client's
 * answers and cancellations, which arrive as requests of their own at any replica, pass through the database.
 */
export class LegacySession implements QuestionRelay {
  readonly #mailbox: Mailbox;
  readonly #sealer: Sealer;
  readonly #grant: Grant;
  readonly #id: string;

  constructor(mailbox: Mailbox, sealer: Sealer, grant: Grant, id = "") {
    this.#mailbox = mailbox;
    this.#sealer = sealer;
    this.#grant = grant;
    this.#id = id;
  }

  /** The id for a session that starts with these `initialize` parameters. No two are the same. */
  newId(params: unknown): string {
    const elicitation = at(params, "capabilities", "elicitation");
    const [form, url] = ["form", "url"].map((mode) => (at(elicitation, mode) ? {} : undefined));
    // Before there were modes, an empty object meant forms.
    const capabilities = isRecord(elicitation) ? { elicitation: { form: url ? form : {}, url } } : {};
    const clientName = textAt(params, "clientInfo", "name")?.slice(0, LONGEST_NAME);
    const apps = rendersApps(at(params, "capabilities")) && APP_CAPABILITY;
    return this.#sealer.seal({ ...capabilities, ...apps, clientName }, this.#owner);
  }

  get capabilities(): ClientCapabilities | undefined {
    return this.#sealer.open(this.#id, this.#owner);
  }

  get clientName(): string | undefined {
    return textAt(this.#sealer.open(this.#id, this.#owner), "clientName");
  }

  /** Names a request of this grant and session, and of no other. */
  keyOf(kind: "call" | "question", requestId: unknown): string {
    return JSON.stringify([this.#grant.id, this.#id, kind, requestId]);
  }

  async answer(response: unknown): Promise<void> {
    await this.#mailbox.fill(this.keyOf("question", at(response, "id")), JSON.stringify(response));
  }

  /** Kept even if no question is open, since the call may be about to ask one. */
  async cancel(requestId: unknown): Promise<void> {
    await this.#mailbox.open(this.keyOf("call", requestId), CANCELLATION_LIFETIME_MS, "cancelled");
  }

  async ask({ server, context }: Exchange, params: ElicitRequestParams, timeoutMs: number): Promise<unknown> {
    const { id: relatedRequestId, signal } = context.mcpReq;
    const id = randomUUID();
    const keys = [this.keyOf("call", relatedRequestId), this.keyOf("question", id)] as const;
    await this.#mailbox.open(keys[1], timeoutMs);
    const deadline = Date.now() + timeoutMs;
    await server.transport?.send({ jsonrpc: "2.0", id, method: "elicitation/create", params }, { relatedRequestId });

    while (Date.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal });
      const [cancelled, answer] = await this.#mailbox.read([...keys]);
      if (cancelled || signal.aborted) throw new DOMException("The call was cancelled.", "AbortError");
      if (!answer) continue;
      const response: unknown = JSON.parse(answer);
      if (at(response, "error")) throw new Error(textAt(response, "error", "message") ?? "The client failed.");
      return at(response, "result");
    }
    // Lets the host take its form down.
    await context.mcpReq.notify({ method: "notifications/cancelled", params: { requestId: id } }).catch(() => {});
    throw new SdkError(SdkErrorCode.RequestTimeout, "Nobody answered in time.");
  }

  // Not the grant: a host that signs in again carries on with its session.
  get #owner(): string {
    return `session of ${this.#grant.person}`;
  }
}
