import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { cpuMs } from "./processes.ts";
import { interleaved, median, quantile, sum } from "./statistics.ts";
import type { Upstream } from "./upstream.ts";

export interface Contender {
  /** The processes whose CPU time is counted. */
  children: ChildProcess[];
  /** One for each client. */
  callers: (() => Promise<unknown>)[];
  /** Set where a call is not meant to reach the simulator. */
  isLocal?: boolean;
}

const ROUNDS = 3;
const ROUND_MS = 800;
// Enough for V8 to have compiled the hot path of the slowest to settle.
const WARM_UP = { calls: 12_000, ms: 15_000, clients: 16 };

/** Each client calls again as soon as it has its answer. Gives the time that each call took. */
export async function drive({ callers }: Contender, clients: number, ms: number, calls = Infinity): Promise<number[]> {
  const latencies: number[] = [];
  const end = performance.now() + ms;
  await Promise.all(
    callers.slice(0, clients).map(async (call) => {
      for (let now = performance.now(); now < end && latencies.length < calls; now = performance.now()) {
        await call();
        latencies.push(performance.now() - now);
      }
    }),
  );
  return latencies;
}

export const warmUp = (contender: Contender) => drive(contender, WARM_UP.clients, WARM_UP.ms, WARM_UP.calls);

async function oneRound(upstream: Upstream, contender: Contender, clients: number) {
  const cpu = () => sum(contender.children.map(cpuMs));
  const { requests, calls, ...measured } = await upstream.counting(async () => {
    const [cpuBefore, started] = [cpu(), performance.now()];
    const latencies = await drive(contender, clients, ROUND_MS);
    const calls = latencies.length;
    const rate = (1000 * calls) / (performance.now() - started);
    return { calls, rate, cpu: (cpu() - cpuBefore) / calls, p50: median(latencies), p99: quantile(latencies, 0.99) };
  });
  assert.ok(contender.isLocal || requests >= calls, `${calls} calls made only ${requests} upstream requests`);
  return measured;
}

export type Load = Awaited<ReturnType<typeof oneRound>>;

/** Every contender's figures with this many clients. */
export function underLoad<Name extends string>(
  upstream: Upstream,
  contenders: Record<Name, Contender | undefined>,
  clients: number,
): Promise<Partial<Record<Name, Load>>> {
  const rounds = {} as Record<Name, (() => Promise<Load>) | undefined>;
  for (const name in contenders) {
    const contender = contenders[name];
    rounds[name] = contender && (() => oneRound(upstream, contender, clients));
  }
  return interleaved(ROUNDS, rounds);
}
