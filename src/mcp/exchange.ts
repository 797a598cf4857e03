import type {
  ClientCapabilities,
  ElicitRequestParams,
  Progress,
  Server,
  ServerContext,
} from "@modelcontextprotocol/server";

/** How a 2025-era client is asked a question where the SDK cannot do it alone: over stateless HTTP. */
export interface QuestionRelay {
  /** What the client declared at `initialize`, if that can be established. */
  capabilities: ClientCapabilities | undefined;
  clientName: string | undefined;
  /**
   * Resolves with the client's raw result. Rejects with an `SdkError` of code `RequestTimeout` when the time runs out,
   * with an error named `AbortError` when the call was cancelled, and with any other error when the client failed.
   */
  ask(exchange: Exchange, params: ElicitRequestParams, timeoutMs: number): Promise<unknown>;
}

/** The SDK's side of a tool call that may ask a person. */
export interface Exchange {
  era: "legacy" | "modern";
  server: Server;
  context: ServerContext;
  relay?: QuestionRelay;
}

/** What joins a running call to whoever made it. */
export interface Channel {
  /** Aborted by a cancellation, and by the call's deadline. They share it because a signal is dear to make. */
  controller: AbortController;
  notify(progress: Progress): void;
  /** Absent for a plain call. */
  exchange?: Exchange;
}
