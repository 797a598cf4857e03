// What becomes of each service when some links fail, by the same assessment as a proposal gets.

import type { Alteration } from "../change/alteration.ts";
import { mayBeInService } from "../fabric/status.ts";
import { compareStep, layer2Note } from "../network/assess.ts";
import { momentOf, type ServiceChange } from "../network/comparison.ts";
import { type Impact, riskOf, worstFirst } from "../network/impact.ts";
import type { Inventory } from "../network/inventory.ts";
import { type LegStatus, statusOf } from "../network/leg-status.ts";
import { readTouched } from "../network/read-network.ts";
import type { Connection } from "../resources/connections/model.ts";
import { type Finding, named } from "./findings.ts";
import type { Job } from "./job.ts";
import { legShown, servicesInScope } from "./services.ts";

export const IBX_NOTE =
  "Fabric does not say which IBX a Cloud Router or a provider's side is in, so those are taken to go on working.";

const OUTCOMES = {
  down: ["critical", "Give it a working leg that does not depend on this, and that carries all its routes."],
  degraded: ["warning", "What is left is too small or impaired. fabric_check_capacity proposes a size."],
  unknown: ["warning", "Settle what is unknown before relying on the other leg."],
} as const;

export type Outcome = keyof typeof OUTCOMES | "survives";

function outcomeOf({ after: { network, legs } }: ServiceChange, impacts: Impact[]): Outcome {
  const has = (state: LegStatus["state"]) => legs.some((leg) => statusOf(network, leg).state === state);
  const outages = impacts.filter(({ risk }) => risk === "outage");
  if (outages.some(({ kind }) => kind !== "overloaded") || !(has("up") || has("impaired") || has("unknown")))
    return "down";
  if (outages.length) return "degraded";
  if (riskOf(impacts) === "unknown" || !(has("up") || has("impaired"))) return "unknown";
  return has("up") ? "survives" : "degraded";
}

/** One service after a failure. */
export interface Assessed {
  id: string;
  change: ServiceChange;
  impacts: Impact[];
  outcome: Outcome;
}

export function findingOf({ change, impacts }: Assessed, kind: keyof typeof OUTCOMES): Finding {
  const { network, legs } = change.after;
  const serving = legs.filter(({ connection }) => mayBeInService(connection));
  const [{ connection: about } = legs[0], ...alsoLost] = serving.filter(({ failed }) => failed === "surely");
  const [severity, next] = OUTCOMES[kind];
  const serious = worstFirst(impacts).filter(({ risk }) => risk !== "caution");
  const evidence = {
    bandwidth_mbps: about.bandwidthMbps,
    impact: serious.length ? serious : undefined,
    also_lost: alsoLost.length ? alsoLost.map(({ connection }) => named(connection)) : undefined,
    left: serving.filter(({ failed }) => failed !== "surely").map((leg) => legShown(network, leg)),
  };
  return { severity, kind, about, evidence, next };
}

interface StruckOptions {
  sweep?: string;
  hasEveryConnection?: boolean;
  /** The legs whose traffic is not to be read. */
  unmeasured?: Connection[];
}

/** Reads what the services in scope rest on, wherever `failureOf` strikes a leg. Any of those failures can then be assessed. */
export async function readStruck(
  job: Job,
  inventory: Inventory,
  failureOf: (leg: Connection) => Alteration[],
  { sweep, hasEveryConnection, unmeasured = [] }: StruckOptions = {},
) {
  const { reader, services } = servicesInScope(job, inventory);
  if (hasEveryConnection) reader.knowMembers(inventory.all.connections);
  for (const { uuid } of unmeasured) reader.unmeasured.add(uuid);
  const struck = services
    .map(([id, legs]) => [id, legs.flatMap(failureOf)] as const)
    .filter(([, alters]) => alters.length > 0);
  // An answer that is given before the sweep ends sees only its outcomes, so each names the reader that holds its reads.
  const read = await job.sweep(
    struck,
    (alters) => readTouched(reader, [{ alters }]).then(() => ({ alters, reader })),
    sweep,
  );
  const network = (read[0]?.reader ?? reader).network();
  const now = momentOf(network);
  const asked = new Set(
    read.flatMap((each) => each.alters).flatMap((each) => ("connection" in each ? each.connection.uuid : [])),
  );

  function assess(alters: Alteration[]): { assessed: Assessed[]; notes: string[] } {
    const compared = compareStep(now, { alters });
    const assessed = compared.services
      .filter(({ change: { after }, impacts }) =>
        after.legs.some(({ failed }) => failed)
          ? after.legs.some(({ connection }) => asked.has(connection.uuid))
          : impacts.some(({ risk }) => risk !== "caution") &&
            after.legs.some(({ connection }) => inventory.covers(connection)),
      )
      .map((service) => ({ ...service, outcome: outcomeOf(service.change, service.impacts) }));
    return {
      assessed,
      notes: [...compared.notes, ...assessed.flatMap(({ change, impacts }) => layer2Note(change, impacts))],
    };
  }
  return { network, assess, notReadYet: struck.length - read.length };
}
