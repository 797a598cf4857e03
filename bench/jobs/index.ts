import type { Planted } from "../../src/simulator/index.ts";
import type { JsonRecord } from "../../src/util/json.ts";
import type { Upstream } from "../rig/upstream.ts";
import * as script from "./peer-scripts.ts";
import type { Transcript } from "./transcript.ts";

export interface Job {
  tool: string;
  args?: JsonRecord;
  onPeer(peer: Transcript): Promise<unknown>;
  /** What a right answer names, from the faults that the simulator planted. Both servers are held to it. */
  names: string[];
  /** A kind of finding that ours has to report. The peer gives only data. */
  verdict?: string;
}

export function jobsOn({ ids, planted }: Upstream): Job[] {
  const namesOf = (...kinds: Planted["kind"][]) =>
    kinds.flatMap((kind) => {
      const names = planted.flatMap((fault) => (fault.kind === kind && fault.name) || []);
      if (names.length === 0) throw new Error(`The simulator planted no ${kind}.`);
      return names;
    });
  const prefix = "10.20.0.0/16";
  const ports = [ids.port, ids.secondPort];
  return [
    { tool: "fabric_check_health", onPeer: script.health, names: namesOf("bgp_down", "stuck", "link_down") },
    { tool: "fabric_check_capacity", onPeer: script.capacity, names: namesOf("hot", "port_errors") },
    {
      tool: "fabric_check_resilience",
      onPeer: script.inventoryWithBgp,
      names: namesOf("shared_port", "dead_secondary"),
    },
    { tool: "fabric_check_monitoring", onPeer: script.monitoring, names: namesOf("not_attached", "no_rule") },
    { tool: "fabric_estimate_cost", onPeer: script.cost, names: namesOf("unpriced") },
    {
      tool: "fabric_explain_route",
      args: { prefix, resource: ids.routerConnection },
      onPeer: (peer) => script.route(peer, ids, prefix),
      names: [prefix, ids.routeFilter],
    },
    { tool: "fabric_find_vlan", args: { ports }, onPeer: (peer) => script.vlan(peer, ports), names: ports },
    {
      tool: "fabric_get_latency",
      args: { metro: "LD", to: "FR" },
      onPeer: (peer) => script.latency(peer, "LD", "FR"),
      names: ["LD", "FR"],
      verdict: "slow",
    },
    {
      tool: "fabric_list_changes",
      onPeer: (peer) => script.changes(peer, ids),
      names: namesOf("user_change", "failed_change"),
    },
    { tool: "fabric_draw_topology", onPeer: script.inventoryWithBgp, names: ["DC", "LD"] },
  ];
}

export function checkAnswer({ tool, names }: Job, texts: string[], whose: string): void {
  const missing = names.filter((name) => !texts.some((text) => text.includes(name)));
  if (missing.length) throw new Error(`${whose} answer for ${tool} does not name ${missing.join(", ")}.`);
}
