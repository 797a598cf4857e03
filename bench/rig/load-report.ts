import type { Load } from "./load.ts";
import { figures, relative, type Target } from "./report.ts";

export const OURS = "Ours";
export const PEER = "Peer";
export const DIRECT = "Direct to the simulator";

/** Each contender's figures, by the number of clients. */
export type Loads = Map<number, Partial<Record<string, Load>>>;

export function loadTable(loads: Loads): string {
  return figures(
    ["Clients", "Server", "Calls a second", "CPU a call, ms", "p50, ms", "p99, ms"],
    [...loads].flatMap(([clients, all]) =>
      Object.entries(all).map(([name, load]) => [
        clients,
        name,
        load?.rate,
        load?.cpu || undefined,
        load?.p50,
        load?.p99,
      ]),
    ),
  );
}

export function loadTargets(loads: Loads): Target[] {
  const [alone, busy] = [loads.get(1), loads.get(16)];
  const added = (load?: Load) => load && load.p50 - (alone?.[DIRECT]?.p50 ?? 0);
  return [
    relative(
      "Latency added to a direct call (p50, 1 client), against the peer",
      added(alone?.[OURS]),
      added(alone?.[PEER]),
      0.5,
    ),
    relative("CPU a call (16 clients), against the peer", busy?.[OURS]?.cpu, busy?.[PEER]?.cpu, 0.5),
  ];
}
