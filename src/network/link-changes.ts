// The connections that a change concerns, before its first step and after its last, for a person to see at a glance.
import { endName } from "../resources/connections/model.ts";
import { groupBy } from "../util/lists.ts";
import { type Moment, nameOf } from "./comparison.ts";
import { snapshotGap, snapshotsBehind } from "./evidence.ts";
import { type Impact, type LinkChange, type LinkFacts, riskOf } from "./impact.ts";
import { statusOf } from "./leg-status.ts";
import type { Leg, NetworkState } from "./state.ts";

/** What `compareStep` found for one step. */
interface ComparedStep {
  during: NetworkState;
  services: { id: string; impacts: Impact[] }[];
}

/** Routes are counted only where a snapshot that can be relied on shows them today. */
const hasKnownRoutes = ({ network }: Moment, leg: Leg) =>
  snapshotsBehind(network, leg).length > 0 && !snapshotGap(network, leg);

function factsOf({ network, flow }: Moment, leg: Leg, countsRoutes: boolean): LinkFacts {
  const { a, z, bandwidthMbps } = leg.connection;
  const { state, cause } = statusOf(network, leg);
  return {
    name: nameOf(leg),
    ends: [endName(a) ?? "unknown", endName(z) ?? "unknown"],
    mbps: bandwidthMbps,
    state: leg.planned ? "planned" : state,
    cause: cause?.toLowerCase().replaceAll("_", " ").replace("bgp", "BGP"),
    routes: countsRoutes
      ? { received: flow.possible.accepted(leg).length, sent: flow.possible.advertised(leg).length }
      : undefined,
  };
}

export function linkChangesOf(start: Moment, end: Moment, steps: ComparedStep[]): LinkChange[] {
  const concerned = groupBy(
    steps.flatMap(({ services }) => services),
    ({ id }) => id,
  );
  return [...concerned].flatMap(([service, compared]) => {
    const risk = riskOf(compared.flatMap(({ impacts }) => impacts));
    const live = end.services.get(service)?.filter(({ connection }) => !connection.dead) ?? [];
    return live.map((leg): LinkChange => {
      const { uuid } = leg.connection;
      const earlier = start.network.legs.get(uuid);
      const countsRoutes = earlier !== undefined && hasKnownRoutes(start, earlier);
      const before = earlier && factsOf(start, earlier, countsRoutes);
      const after = factsOf(end, leg, countsRoutes);
      const isDownAt = (network: NetworkState) => statusOf(network, network.legs.get(uuid) ?? leg).state === "down";
      const interrupted =
        before && !isDownAt(start.network) && !isDownAt(end.network) && steps.some(({ during }) => isDownAt(during));
      return { risk, before, after, interrupted };
    });
  });
}
