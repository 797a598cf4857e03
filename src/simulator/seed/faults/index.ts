import type { Base } from "../base.ts";
import type { Builder } from "../builder.ts";
import type { NamedPairs } from "../pairs.ts";
import { refreshRouter, type seedPolicies } from "../routing.ts";
import { plantCostCases } from "./cost.ts";
import { plantStuckOrders, plantTokenFaults } from "./orders.ts";
import { plantWeakPairs } from "./resilience.ts";
import { plantBgpFaults, plantRouteFaults } from "./routing.ts";
import type { Truth } from "./truth.ts";
import { noteRecentChanges, plantCapacityFaults, plantLatency, plantMonitoringGaps } from "./usage.ts";

/** The named connections and the faulty ones come to this many. */
export const CONNECTIONS_FOR_FAULTS = 20;

export function plantFaults(
  builder: Builder,
  base: Base,
  pairs: NamedPairs,
  policies: ReturnType<typeof seedPolicies>,
  truth: Truth,
) {
  const flawed = plantWeakPairs(builder, base, pairs, truth);
  plantBgpFaults(builder, flawed, truth);
  plantRouteFaults(builder, flawed, policies, truth);
  const unroutedConnection = plantStuckOrders(builder, base, flawed, truth);
  plantTokenFaults(builder, base, truth);
  plantCapacityFaults(builder, flawed, truth);
  plantLatency(builder, truth);
  plantCostCases(builder, base, flawed, truth);
  const gaps = plantMonitoringGaps(builder, flawed, truth);
  noteRecentChanges(builder, truth);
  refreshRouter(builder, flawed.labRouter);
  return { frankfurtPort: flawed.frankfurtPort, gaps, unroutedConnection };
}
