import type { Base } from "../base.ts";
import type { Builder } from "../builder.ts";
import type { Flawed } from "./resilience.ts";
import type { Truth } from "./truth.ts";

export function plantCostCases({ org }: Builder, { named }: Base, flawed: Flawed, truth: Truth): void {
  const { lan, london, londonRouter, redundant, routed, seattlePort, single } = flawed;
  truth.plant("cost", "unpriced", single, { metro: "MI" });
  truth.plant("cost", "term_commitment", london.primary, { termMonths: 24 });
  truth.plant("cost", "term_commitment", londonRouter, { termMonths: 36 });
  truth.decoy("cost", "buyout_port", seattlePort);

  // It was ordered 300 days ago, so about two months are left.
  org.store.connections.update(lan.primary, { order: { termLength: 12 } });
  truth.plant("cost", "term_commitment", lan.primary, { termMonths: 12 });
  truth.plant("cost", "term_ending", lan.primary);
  truth.decoy("cost", "distant_term", londonRouter);

  for (const port of [named.port, named.qinqPort, named.eplPort, named.secondEplPort])
    truth.plant("cost", "saving", port, { reason: "unused_port" });
  // Its connections all end on it, and none starts there.
  truth.decoy("cost", "z_side_port", seattlePort);

  truth.plant("cost", "saving", lan.primary, { reason: "idle_link" });
  truth.decoy("cost", "unmeasured_link", redundant.secondary);

  org.traffic.set(london.primary, { load: 0.18 });
  truth.plant("cost", "saving", london.primary, { reason: "oversized_link", mbps: 500 });
  // Each leg's own traffic would fit in 500 Mbps, and the two together would not.
  for (const leg of [routed.primary, routed.secondary]) org.traffic.set(leg, { load: 0.3 });
  truth.decoy("cost", "needed_for_failover", routed.primary);

  truth.plant("cost", "saving", named.router, { reason: "oversized_router", package: "BASIC" });
  truth.decoy("cost", "router_with_large_link", londonRouter);
}
