import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type Account, type AccountName, SIMULATED_ACCOUNTS } from "./accounts.ts";
import { type Estate, estateOf } from "./estate.ts";
import type { World } from "./http/dispatch.ts";
import { type Fault, Faults } from "./http/faults.ts";
import { type LoggedRequest, RequestLog, type RequestPredicate } from "./http/request-log.ts";
import { createFabricServer, type Services } from "./http/server.ts";
import { Tokens } from "./http/tokens.ts";
import { type SampleCall, sampleCall } from "./samples.ts";
import type { Planted } from "./seed/faults/truth.ts";
import { type Ids, seedMain, seedOther } from "./seed/index.ts";
import { Clock } from "./state/clock.ts";
import type { Organisation } from "./state/organisation.ts";
import { Random } from "./state/random.ts";

export { SECRET_MARKER, SIMULATED_ACCOUNTS } from "./accounts.ts";
export type { AccountName, Estate, Fault, Ids, LoggedRequest, Planted, SampleCall };

export const MAX_CONNECTIONS = 50_000;

export interface SimulatorOptions {
  /** Default: any free port. */
  port?: number;
  /** How many rows the connection search holds, dead ones included. Default 40. */
  connections?: number;
  seed?: number;
  /** Leaves out the planted faults, and the dead and stuck rows. */
  healthy?: boolean;
  latencyMs?: number;
  /** How long a change stays under way. Default 1500; with 0 it has settled by the next request. */
  settleMs?: number;
  /** How long a new row is missing from searches. Default 0. */
  searchLagMs?: number;
  tokenSeconds?: number;
  /** Logs no new event for an asset that is on no stream, as Equinix documents. Default false. */
  eventsNeedStream?: boolean;
  /** Default true. Switch it off for long runs, as the log only grows. */
  logRequests?: boolean;
}

export interface Simulator {
  url: string;
  accounts: Record<AccountName, Account>;
  issueToken(account?: AccountName): string;
  expireTokens(): void;
  /** Its tokens and its credentials stop working. */
  disableAccount(account: AccountName): void;
  /** Every request, logged on receipt. */
  requests: LoggedRequest[];
  /** The requests that were real writes, accepted or not. */
  writes(): LoggedRequest[];
  inject(fault: Fault): void;
  clearFaults(): void;
  /** The first request that matches, whether it has arrived already or is still to come. */
  waitFor(predicate: RequestPredicate): Promise<LoggedRequest>;
  setLatency(ms: number): void;
  /** Moves the simulator's clock on: changes settle, tokens expire, searches catch up. */
  advance(ms: number): void;
  now(): number;
  estate: Estate;
  /** The estate of the `other` account. */
  readonly otherEstate: Estate;
  ids: Ids;
  /** Every fault in the estate. All other rows are healthy. */
  planted: Planted[];
  /** Rows that resemble a fault and are none. */
  decoys: Planted[];
  /** A call of this read operation that succeeds and returns at least one row. */
  sampleCall(operationId: string): SampleCall;
  close(): Promise<void>;
}

/** Starts a stateful Fabric on 127.0.0.1. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const {
    port = 0,
    connections = 40,
    seed = 1,
    healthy = false,
    latencyMs = 0,
    settleMs = 1500,
    searchLagMs = 0,
  } = options;
  if (!Number.isInteger(connections) || connections < 0 || connections > MAX_CONNECTIONS) {
    throw new RangeError(`The simulator holds from 0 to ${MAX_CONNECTIONS} connections, not ${connections}`);
  }
  const clock = new Clock();
  const { org, ...truth } = seedMain({ connections, seed, healthy, now: clock.now() });
  org.eventsNeedStream = options.eventsNeedStream ?? false;
  let other: Organisation | undefined;
  const organisationOf = (account: AccountName): Organisation => {
    if (account !== "other") return org;
    other ??= seedOther(seed, org.startedAt);
    return other;
  };

  const world: World = { clock, organisationOf, settleMs, searchLagMs };
  const tokens = new Tokens(clock, options.tokenSeconds ?? 3599);
  const faults = new Faults(new Random(seed));
  const log = new RequestLog(options.logRequests ?? true);
  const services: Services = { world, tokens, faults, log, latencyMs };
  const server = createFabricServer(services).listen(port, "127.0.0.1");
  await once(server, "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    accounts: SIMULATED_ACCOUNTS,
    issueToken: (account = "admin") => tokens.issue(account),
    expireTokens: () => tokens.expireAll(),
    disableAccount: (account) => tokens.disable(account),
    requests: log.requests,
    writes: () => log.writes(),
    inject: (fault) => faults.inject(fault),
    clearFaults: () => faults.clear(),
    waitFor: (predicate) => log.waitFor(predicate),
    setLatency(ms) {
      services.latencyMs = ms;
    },
    advance: (ms) => clock.advance(ms),
    now: () => clock.now(),
    estate: estateOf(org, clock),
    get otherEstate() {
      return estateOf(organisationOf("other"), clock);
    },
    ...truth,
    sampleCall: (operationId) => sampleCall(world, truth.ids, operationId),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
