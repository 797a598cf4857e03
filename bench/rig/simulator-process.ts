// The simulator as a child of the benchmark, so that its work is not counted as anybody else's.
import { type LoggedRequest, type SampleCall, startSimulator } from "../../src/simulator/index.ts";

const simulator = await startSimulator({ ...JSON.parse(process.argv[2] ?? "{}"), logRequests: false, settleMs: 0 });
let received = 0;
let recorded: LoggedRequest[] | undefined;
// A wait that never ends sees every request, and keeps none.
void simulator.waitFor((request) => {
  received++;
  recorded?.push(request);
  return false;
});

const controls = {
  facts: () => {
    const { url, ids, planted } = simulator;
    return { url, ids, planted, token: simulator.issueToken() };
  },
  rows: (collection: "connections" | "ports" | "routers") => simulator.estate[collection],
  sampleCall: (operation: string): SampleCall => simulator.sampleCall(operation),
  setLatency: (ms: number) => simulator.setLatency(ms),
  received: () => received,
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
