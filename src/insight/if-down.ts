// What the failure of one thing takes down.

import { mayBeInService } from "../fabric/status.ts";
import { dependsOn } from "../network/elements.ts";
import { failureOf, findFailedElement } from "../network/failed-element.ts";
import { riskOf } from "../network/impact.ts";
import type { Inventory } from "../network/inventory.ts";
import { byUuid } from "../util/lists.ts";
import { findingOf, IBX_NOTE, readStruck } from "./failures.ts";
import { tally } from "./findings.ts";
import { scopeShown } from "./inventory.ts";
import type { Job } from "./job.ts";

export async function assessFailure(job: Job, inventory: Inventory, text: string) {
  const failed = await findFailedElement(job.estate, inventory.all, text);
  const ports = byUuid(inventory.all.ports);
  const { network, assess, notReadYet } = await readStruck(job, inventory, (leg) => failureOf(leg, failed, ports));
  // A leg outside the scope fails too, and takes the routes that it brings with it.
  const { assessed, notes } = assess(
    [...network.legs.values()].flatMap(({ connection }) => failureOf(connection, failed, ports)),
  );
  const findings = assessed.flatMap((service) =>
    service.outcome === "survives" ? [] : findingOf(service, service.outcome),
  );

  for (const note of notes) job.note(note);
  if (failed.kind === "ibx") job.note(IBX_NOTE);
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
  const isOpen = hasHidden || notReadYet > 0 || assessed.some(({ outcome }) => outcome === "unknown");
  const risk = isOpen && worst !== "outage" ? "unknown" : worst;
  const counts = {
    services: tally([
      ...assessed.map(({ outcome }) => outcome),
      ...Array.from({ length: notReadYet }, () => "not_read_yet"),
    ]),
  };
  return job.report({ risk, scope: scopeShown(inventory), if_down: failed, counts }, findings);
}
