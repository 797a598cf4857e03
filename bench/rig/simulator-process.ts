// The simulator as a child of the benchmark, so that its work is not counted as anybody else's.
import {
  type Fault,
  type LoggedRequest,
  type SampleCall,
  type Simulator,
  startSimulator,
} from "../../src/simulator/index.ts";
import { at, textAt } from "../../src/util/json.ts";
import { isAlive } from "./truth.ts";

const simulator = await startSimulator({ ...JSON.parse(process.argv[2] ?? "{}"), logRequests: false, settleMs: 0 });
let received = 0;
let recorded: LoggedRequest[] | undefined;
/** When each request arrived, once `refuseFor` has been asked for. */
let arrivals: { request: LoggedRequest; time: number }[] | undefined;
let faultsStruck = 0;
// A wait that never ends sees every request, and keeps none.
void simulator.waitFor((request) => {
  received++;
  recorded?.push(request);
  arrivals?.push({ request, time: performance.now() });
  return false;
});

const isPlanted = (text: string) => simulator.planted.some(({ uuid }) => text.includes(uuid));

function bgpProtocols() {
  const { estate } = simulator;
  const connectionOf = (protocol: unknown) => estate.get("connections", textAt(protocol, "connection", "uuid") ?? "");
  return estate.routingProtocols.filter((protocol) => protocol.type === "BGP" && isAlive(connectionOf(protocol)));
}

const controls = {
  facts: () => {
    const { url, ids, planted, decoys } = simulator;
    return { url, ids, planted, decoys, token: simulator.issueToken() };
  },
  rows: (collection: "connections" | "ports" | "routers") => simulator.estate[collection],
  sampleCall: (operation: string): SampleCall => simulator.sampleCall(operation),
  setLatency: (ms: number) => simulator.setLatency(ms),
  received: () => received,
  counts: () => simulator.counts(),
  setLimit: (limit: Parameters<Simulator["setLimit"]>[0]) => simulator.setLimit(limit),
  churn: (change: Parameters<Simulator["churn"]>[0]) => void simulator.churn(change),
  inject: (fault: Omit<Fault, "match" | "gate" | "beforeReply">) =>
    simulator.inject({ ...fault, beforeReply: () => faultsStruck++ }),
  faultsStruck: () => faultsStruck,
  otherConnection: () => String(simulator.otherEstate.connections[0]?.uuid),
  liveConnections: () => simulator.estate.connections.filter(isAlive).length,
  bgpSessions: () => bgpProtocols().flatMap((protocol) => [protocol.bgpIpv4, protocol.bgpIpv6].filter(Boolean)).length,
  /** Leaves an account that has never had a stream. */
  removeStreams() {
    for (const list of ["alertRules", "streamAssets", "streamSubscriptions", "streams"] as const)
      for (const { uuid } of simulator.estate[list]) simulator.estate.remove(list, String(uuid));
  },
  /** Takes this many healthy IPv4 sessions down. */
  breakSessions(count: number) {
    for (const { uuid } of bgpProtocols().slice(-count))
      simulator.estate.update("routingProtocols", String(uuid), {
        bgpIpv4: { operation: { operationalStatus: "DOWN" } },
      });
  },
  /** The first healthy, IPv4-only connection whose BGP is asked for never answers, however often it is asked. */
  stallOneBgpRead() {
    const candidates = new Set(
      bgpProtocols().flatMap((protocol) => (protocol.bgpIpv6 ? [] : [at(protocol, "connection", "uuid")])),
    );
    let stalled: string | undefined;
    const match = ({ path }: LoggedRequest) => {
      if (candidates.has(path.split("/")[4]) && !isPlanted(path)) stalled ??= path;
      if (path === stalled) faultsStruck++;
      return path === stalled;
    };
    simulator.inject({ operation: "getConnectionRoutingProtocols", match, hang: true, times: Infinity });
  },
  refuseFor({ seconds, after }: { seconds: number; after: number }) {
    arrivals = [];
    simulator.refuseFor(seconds, after);
  },
  /** The refused requests that arrived more than `graceMs` after the first one, and so were not already on their way. */
  refusedLate(graceMs: number) {
    const times = (arrivals ?? []).filter(({ request }) => request.status === 429).map(({ time }) => time);
    return times.filter((time) => time > (times[0] ?? 0) + graceMs).length;
  },
  /** The requests since this was last asked. */
  recording: () => {
    const sinceThen = recorded ?? [];
    recorded = [];
    return sinceThen;
  },
};
export type Controls = typeof controls;

process.on("message", ([name, argument]: [keyof Controls, never]) => process.send?.([controls[name](argument)]));
process.on("disconnect", () => process.exit());
process.send?.("ready");
