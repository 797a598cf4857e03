import { abortable } from "../../util/abortable.ts";
import type { Failure } from "../../util/failure.ts";
import { callTo } from "../call.ts";
import type { FabricClock } from "./clock.ts";
import type { Endpoint } from "./endpoint.ts";
import { ifReadable } from "./errors.ts";
import { Reader } from "./reader.ts";
import { Readings } from "./readings.ts";
import { type Credentials, Tokens } from "./tokens.ts";
import { Transport, transportOf, transports } from "./transport.ts";

export type { CompanyNetwork } from "./dispatcher.ts";
export { Endpoint } from "./endpoint.ts";
export { TokenService } from "./token-service.ts";
export type { ApiApplication, Credentials } from "./tokens.ts";

/** One set of Equinix credentials, with its own token, pace and readings. */
export class Account {
  readonly reader: Reader;
  readonly readings = new Readings();
  readonly endpointUrl: string;
  readonly clock: FabricClock;
  readonly #tokens: Tokens;

  constructor(endpoint: Endpoint, credentials: Credentials, concurrency: number) {
    this.#tokens = new Tokens(endpoint, credentials);
    const transport = new Transport(endpoint, this.#tokens, concurrency);
    transports.set(this, transport);
    this.reader = new Reader(transport);
    this.endpointUrl = endpoint.url;
    this.clock = endpoint.clock;
  }

  /** Fabric's time. Use it for anything that is compared with a time in Fabric's data. */
  async now(signal?: AbortSignal): Promise<number> {
    if (this.clock.isSet) return this.clock.now();
    // The token request is the first reply, and so sets the clock.
    await abortable(this.#tokens.get(), signal);
    // A ready-made or exchanged token does not come from this endpoint, so a small read stands in for it.
    if (!this.#tokens.isFromEndpoint && !this.clock.isSet)
      await ifReadable(this.reader.read(callTo("getMetros", { query: { limit: 1 } }), signal));
    return this.clock.now();
  }

  /** Who Equinix says the credentials belong to. Throws `credentials_refused` if it does not accept them. */
  async userName(): Promise<string | undefined> {
    return (await this.#tokens.get()).userName;
  }

  /** True if there is no token yet, or it is time for a new one. */
  get isTokenDue(): boolean {
    return this.#tokens.isDue;
  }

  /** Throws if that leaves no token that is still valid. */
  renewTokenIfDue(): Promise<void> {
    return this.#tokens.renewIfDue();
  }

  /** What has kept this account's requests waiting since a time by `performance.now()`, if anything. */
  holdUpSince(since: number): string | undefined {
    return transportOf(this).holdUpSince(since);
  }

  /** How much longer Fabric has told this account to wait, or 0. */
  get pausedForMs(): number {
    return transportOf(this).throttle.paused?.leftMs ?? 0;
  }

  /** True once Equinix, or the company's provider, has refused the credentials. They are not sent again. */
  get credentialsRefused(): boolean {
    return this.refusal !== undefined;
  }

  get refusal(): Failure | undefined {
    return this.#tokens.refusal;
  }
}
