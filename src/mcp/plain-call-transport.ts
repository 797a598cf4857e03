import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { at } from "../util/json.ts";
import { capabilitiesIn } from "./app/extension.ts";
import type { CallOptions } from "./call.ts";
import type { Exchange } from "./exchange.ts";
import { plainCallOf, type RunningCall, runPlainCall } from "./plain-call.ts";

/** One client's connection. It answers plain calls itself, and passes every other message to the SDK. */
export class PlainCallTransport implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  onerror: Transport["onerror"];
  /** Set once the SDK has settled on an era. Until then it gets every message. */
  era: Exchange["era"] | undefined;
  /** What the client last declared. The SDK makes its server before it reads that, and the server depends on it. */
  clientCapabilities: unknown;
  readonly #wire: Transport;
  readonly #options: CallOptions;
  // Not a Map: V8 would keep each call that passed through it until a full garbage collection.
  readonly #running: Record<string, RunningCall> = {};

  constructor(wire: Transport, options: CallOptions) {
    this.#wire = wire;
    this.#options = options;
  }

  start(): Promise<void> {
    this.#wire.onmessage = (message) => this.#receive(message);
    this.#wire.onerror = (error) => this.onerror?.(error);
    this.#wire.onclose = () => {
      for (const call of Object.values(this.#running)) call.cancel();
      this.onclose?.();
    };
    return this.#wire.start();
  }

  send(message: JSONRPCMessage): Promise<void> {
    return this.#wire.send(message);
  }

  close(): Promise<void> {
    return this.#wire.close();
  }

  #receive(message: JSONRPCMessage): void {
    const call = plainCallOf(message);
    if (!call || call.era !== this.era) {
      if (at(message, "method") === "notifications/cancelled")
        this.#running[JSON.stringify(at(message, "params", "requestId"))]?.cancel();
      this.clientCapabilities = capabilitiesIn(message) ?? this.clientCapabilities;
      this.onmessage?.(message);
      return;
    }
    const key = JSON.stringify(call.id);
    const running = runPlainCall(call, this.#options, (reply) => this.send(reply).catch(this.#wire.onerror));
    this.#running[key] = running;
    void running.ended.then(() => this.#running[key] === running && delete this.#running[key]);
  }
}
