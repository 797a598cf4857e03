import { type RequestLimit, SLOW_FABRIC } from "../../src/simulator/index.ts";
import { connectStdio } from "../rig/clients.ts";
import { oursOnStdio } from "../rig/ours.ts";
import type { Target } from "../rig/report.ts";
import type { Run } from "../rig/section.ts";
import { startUpstream } from "../rig/upstream.ts";
import type { Followed } from "./follow.ts";

export const HEALTH = "fabric_check_health";
export const PER_SECOND = 10;

/** Starts its own simulator and server, and gives the measurement, which waits until every case is ready. */
export type Case = (run: Run) => Promise<() => Promise<Target[]>>;

export interface Conditions {
  connections: number;
  limit?: Omit<RequestLimit, "perSecond">;
  /** Divides the reply times and multiplies the limit. */
  speed?: number;
}

/** A size or a wait, which a brief run cuts to a twentieth. */
export const sized = ({ brief }: Run, whole: number) => (brief ? Math.ceil(whole / 20) : whole);

export function startSlowFabric(run: Run, { connections, limit, speed = 1 }: Conditions) {
  const [least, most] = SLOW_FABRIC.priceLatencyMs;
  return startUpstream({
    seed: run.seed,
    // Below 20 connections the simulator plants no faults, and a list needs more than 100 to have a second page.
    connections: Math.max(120, sized(run, connections)),
    latencyMs: SLOW_FABRIC.latencyMs / speed,
    priceLatencyMs: [sized(run, least) / speed, sized(run, most) / speed],
    limit: limit && { ...limit, perSecond: PER_SECOND * speed },
  });
}

/** A slow Fabric, and our server on stdio in front of it. */
export async function startBoth(run: Run, conditions: Conditions, env?: Record<string, string>) {
  const upstream = await startSlowFabric(run, conditions);
  const command = oursOnStdio(upstream, { env });
  return { upstream, command, client: await connectStdio(command) };
}

export const limitName = ({ kind, retryAfter = true }: Omit<RequestLimit, "perSecond">) =>
  `${kind.replace("-", " ")}, ${retryAfter ? "with" : "no"} Retry-After`;

/** An answer that stops early is quick and cheap, so every other figure counts only beside this one. */
export const mustBeWhole = (what: string, ...jobs: Followed[]): Target => ({
  what: `${what}: answers that are not whole (${jobs.map(({ outcome }) => outcome).join("; ")})`,
  measured: jobs.filter(({ isWhole }) => !isWhole).length,
  atMost: 0,
});
