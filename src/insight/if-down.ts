// What the failure of one thing takes down, by the same assessment as a proposal gets.

import { mayBeInService } from "../fabric/status.ts";
import { compareStep, layer2Note } from "../network/assess.ts";
import { momentOf, type ServiceChange } from "../network/comparison.ts";
import { dependsOn } from "../network/elements.ts";
import { failureOf, findFailedElement } from "../network/failed-element.ts";
import { type Impact, riskOf, worstFirst } from "../network/impact.ts";
import { type LegStatus, statusOf } from "../network/leg-status.ts";
import { readTouched } from "../network/read-network.ts";
import { byUuid } from "../util/lists.ts";
import { type Finding, named, tally } from "./findings.ts";
import { type Inventory, scopeShown } from "./inventory.ts";
import type { Job } from "./job.ts";
import { legShown, servicesInScope } from "./services.ts";

const OUTCOMES = {
  down: ["critical", "Give it a working leg that does not depend on this, and that carries all its routes."],
  degraded: ["warning", "What is left is too small or impaired. fabric_check_capacity proposes a size."],
  unknown: ["warning", "Settle what is unknown before relying on the other leg."],
} as const;

type Outcome = keyof typeof OUTCOMES | "survives";

function outcomeOf({ after: { network, legs } }: ServiceChange, impacts: Impact[]): Outcome {
  const has = (state: LegStatus["state"]) => legs.some((leg) => statusOf(network, leg).state === state);
  const outages = impacts.filter(({ risk }) => risk === "outage");
  if (outages.some(({ kind }) => kind !== "overloaded") || !(has("up") || has("impaired") || has("unknown")))
    return "down";
  if (outages.length) return "degraded";
  if (riskOf(impacts) === "unknown" || !(has("up") || has("impaired"))) return "unknown";
  return has("up") ? "survives" : "degraded";
}

function findingOf(
  { after: { network, legs } }: ServiceChange,
  impacts: Impact[],
  kind: keyof typeof OUTCOMES,
): Finding {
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

export async function assessFailure(job: Job, inventory: Inventory, text: string) {
  const failed = await findFailedElement(job.estate, inventory.all, text);
  const ports = byUuid(inventory.all.ports);
  const { reader, services } = servicesInScope(job, inventory);
  const struck = services
    .map(([id, legs]) => [id, legs.flatMap((leg) => failureOf(leg, failed, ports))] as const)
    .filter(([, alters]) => alters.length > 0);
  // An answer that is given before the sweep ends sees only its outcomes, so each names the reader that holds its reads.
  const read = await job.sweep(struck, (alters) => readTouched(reader, [{ alters }]).then(() => ({ alters, reader })));
  const network = (read[0]?.reader ?? reader).network();
  // A leg outside the scope fails too, and takes the routes that it brings with it.
  const alters = [...network.legs.values()].flatMap(({ connection }) => failureOf(connection, failed, ports));
  const compared = compareStep(momentOf(network), { alters });

  const asked = new Set(
    read.flatMap((each) => each.alters).flatMap((each) => ("connection" in each ? each.connection.uuid : [])),
  );
  const assessed = compared.services
    .filter(({ change: { after }, impacts }) =>
      after.legs.some(({ failed }) => failed)
        ? after.legs.some(({ connection }) => asked.has(connection.uuid))
        : impacts.some(({ risk }) => risk !== "caution") &&
          after.legs.some(({ connection }) => inventory.covers(connection)),
    )
    .map((service) => ({ ...service, outcome: outcomeOf(service.change, service.impacts) }));
  const findings = assessed.flatMap(({ change, impacts, outcome }) =>
    outcome === "survives" ? [] : findingOf(change, impacts, outcome),
  );

  for (const note of [...compared.notes, ...assessed.flatMap(({ change, impacts }) => layer2Note(change, impacts))])
    job.note(note);
  if (failed.kind === "ibx")
    job.note(
      "Fabric does not say which IBX a Cloud Router or a provider's side is in, so those are taken to go on working.",
    );
  const ordered = inventory.scoped.connections.filter(
    (each) => !each.dead && !mayBeInService(each) && dependsOn(each, failed.id, ports),
  );
  if (ordered.length)
    job.note(`${ordered.length} more depend on it and are not in service yet. fabric_check_health lists them.`);
  const holder = [...(inventory.all.ports ?? []), ...(inventory.all.routers ?? [])].find(
    ({ uuid }) => uuid === failed.id,
  );
  const listed = inventory.all.connections.filter((each) => !each.dead && dependsOn(each, failed.id, ports));
  const hasHidden = network.hasProjectList && (holder?.connectionCount ?? 0) > listed.length;
  if (hasHidden) job.note("It also carries connections of other projects, which fail with it and were not assessed.");
  const worst = riskOf(assessed.flatMap(({ impacts }) => impacts));
  const isOpen = hasHidden || read.length < struck.length || assessed.some(({ outcome }) => outcome === "unknown");
  const risk = isOpen && worst !== "outage" ? "unknown" : worst;
  const counts = {
    services: tally([
      ...assessed.map(({ outcome }) => outcome),
      ...struck.slice(read.length).map(() => "not_read_yet"),
    ]),
  };
  return job.report({ risk, scope: scopeShown(inventory), if_down: failed, counts }, findings);
}
