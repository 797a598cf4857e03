import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type Account, type AccountName, SIMULATED_ACCOUNTS } from "./accounts.ts";
import { type Estate, estateOf } from "./estate.ts";
import { type Churn, type Churned, churn, isLaterConnectionPage } from "./http/churn.ts";
import type { World } from "./http/dispatch.ts";
import { type Fault, Faults } from "./http/faults.ts";
import { type RequestLimit, RequestLimiter } from "./http/request-limit.ts";
import { type LoggedRequest, type RequestCounts, RequestLog, type RequestPredicate } from "./http/request-log.ts";
import { createFabricServer, type Services } from "./http/server.ts";
import { TokenExchange, type TrustedProvider } from "./http/token-exchange.ts";
import { Tokens } from "./http/tokens.ts";
import { type SampleCall, sampleCall } from "./samples.ts";
import type { Planted } from "./seed/faults/truth.ts";
import { type Ids, seedMain, seedOther } from "./seed/index.ts";
import { type RandomEstate, seedRandom } from "./seed/random-estate.ts";
import { Clock } from "./state/clock.ts";
import type { Organisation } from "./state/organisation.ts";
import { Random } from "./state/random.ts";

export { SECRET_MARKER, SIMULATED_ACCOUNTS } from "./accounts.ts";
export { EXCHANGE_SCOPE } from "./http/token-exchange.ts";
export { lostPrefixes, type Reachability } from "./resources/reachability.ts";
export { RANDOM_PREFIXES } from "./seed/random-estate.ts";
export type {
  AccountName,
  Estate,
  Fault,
  Ids,
  LoggedRequest,
  Planted,
  RandomEstate,
  RequestCounts,
  RequestLimit,
  SampleCall,
};

export const MAX_CONNECTIONS = 50_000;

/** Reply times as users of the real API meet them. */
export const SLOW_FABRIC = { latencyMs: 300, priceLatencyMs: [5000, 12_000] } satisfies SimulatorOptions;

export interface SimulatorOptions {
  /** Default: any free port. */
  port?: number;
  /** How many rows the connection search holds, dead ones included. Default 40. */
  connections?: number;
  seed?: number;
  /** Leaves out the planted faults, and the dead and stuck rows. */
  healthy?: boolean;
  /** How many status events that tell of no change the last day holds. Default 0. */
  statusEvents?: number;
  latencyMs?: number;
  /** Each price search takes a seeded time in this range, in place of `latencyMs`. */
  priceLatencyMs?: [least: number, most: number];
  /** Default: none. */
  limit?: RequestLimit;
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
  /** From now on the token service exchanges this provider's id tokens. */
  trustProvider(provider: TrustedProvider): void;
  /** Every request, logged on receipt. */
  requests: LoggedRequest[];
  /** The requests that were real writes, accepted or not. */
  writes(): LoggedRequest[];
  inject(fault: Fault): void;
  clearFaults(): void;
  /** The first request that matches, whether it has arrived already or is still to come. */
  waitFor(predicate: RequestPredicate): Promise<LoggedRequest>;
  setLatency(ms: number): void;
  setLimit(limit: RequestLimit | undefined): void;
  /** Lets `after` more requests through, then answers 429 with Retry-After to everything for `seconds`. */
  refuseFor(seconds: number, after?: number): void;
  counts(): RequestCounts;
  /** Changes the connection list during the next scan. The result fills in as that happens. */
  churn(change: Churn): Churned;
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

type SeedFacts = "ids" | "planted" | "decoys" | "sampleCall";

export interface RandomSimulator extends Omit<Simulator, SeedFacts> {
  /** Replaces the estate with the small routed one of this seed, and empties `requests`. Tokens stay valid. */
  generate(seed: number): RandomEstate;
}

/** Starts a stateful Fabric on 127.0.0.1. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { connections = 40, seed = 1, healthy = false, statusEvents = 0 } = options;
  if (!Number.isInteger(connections) || connections < 0 || connections > MAX_CONNECTIONS) {
    throw new RangeError(`The simulator holds from 0 to ${MAX_CONNECTIONS} connections, not ${connections}`);
  }
  const { org, ...truth } = seedMain({ connections, seed, healthy, statusEvents, now: Date.now() });
  org.eventsNeedStream = options.eventsNeedStream ?? false;
  const { world, controls } = await serve(() => org, options);
  const sampleCallOf = (operationId: string) => sampleCall(world, truth.ids, operationId);
  return Object.assign(controls, truth, { sampleCall: sampleCallOf });
}

/** Starts a Fabric that serves one random estate after another, so that many cases can share one server. */
export async function startRandomSimulator(
  options: Omit<SimulatorOptions, "connections" | "healthy" | "statusEvents" | "eventsNeedStream"> = {},
): Promise<RandomSimulator> {
  let { org } = seedRandom(options.seed ?? 1, Date.now());
  const { controls } = await serve(() => org, options);
  return Object.assign(controls, {
    generate(seed: number) {
      const next = seedRandom(seed, controls.now());
      org = next.org;
      controls.requests.length = 0;
      return next.generated;
    },
  });
}

async function serve(mainOrganisation: () => Organisation, options: SimulatorOptions) {
  const { port = 0, seed = 1, latencyMs = 0, settleMs = 1500, searchLagMs = 0 } = options;
  const clock = new Clock();
  let other: Organisation | undefined;
  const organisationOf = (account: AccountName): Organisation => {
    if (account !== "other") return mainOrganisation();
    other ??= seedOther(seed, mainOrganisation().startedAt);
    return other;
  };

  const estates = new WeakMap<Organisation, Estate>();
  const estateFor = (account: AccountName): Estate => {
    const org = organisationOf(account);
    const estate = estates.get(org) ?? estateOf(org, clock);
    estates.set(org, estate);
    return estate;
  };

  const world: World = { clock, organisationOf, settleMs, searchLagMs };
  const tokens = new Tokens(clock, options.tokenSeconds ?? 3599);
  const exchange = new TokenExchange(tokens, clock);
  const faults = new Faults(new Random(seed));
  const log = new RequestLog(options.logRequests ?? true);
  const limiter = new RequestLimiter(clock, options.limit);
  const services: Services = { world, tokens, exchange, faults, log, limiter, latencyMs };
  if (options.priceLatencyMs) {
    const [least, most] = options.priceLatencyMs;
    const random = new Random(seed);
    services.priceLatencyMs = () => least + (most - least) * random.next();
  }
  const server = createFabricServer(services).listen(port, "127.0.0.1");
  await once(server, "listening");

  const controls: Omit<Simulator, SeedFacts> = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    accounts: SIMULATED_ACCOUNTS,
    issueToken: (account = "admin") => tokens.issue(account),
    expireTokens: () => tokens.expireAll(),
    disableAccount: (account) => tokens.disable(account),
    trustProvider: (provider) => exchange.trust(provider),
    requests: log.requests,
    writes: () => log.writes(),
    inject: (fault) => faults.inject(fault),
    clearFaults: () => faults.clear(),
    waitFor: (predicate) => log.waitFor(predicate),
    setLatency(ms) {
      services.latencyMs = ms;
    },
    setLimit(limit) {
      limiter.limit = limit;
    },
    refuseFor: (seconds, after = 0) => limiter.refuseFor(seconds, after),
    counts: () => structuredClone(log.counts),
    churn(change) {
      const churned: Churned = { inserted: [], removed: [] };
      const beforeReply = (request: LoggedRequest) => churn(mainOrganisation(), request, change, churned);
      faults.inject({ match: isLaterConnectionPage, times: change.times, beforeReply });
      return churned;
    },
    advance: (ms) => clock.advance(ms),
    now: () => clock.now(),
    get estate() {
      return estateFor("admin");
    },
    get otherEstate() {
      return estateFor("other");
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return { world, controls };
}
