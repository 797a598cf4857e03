import { isInService } from "../../fabric/status.ts";
import type { Inventory } from "../../network/inventory.ts";
import { endIdsOf } from "../../network/links.ts";
import type { Port } from "../../resources/ports/model.ts";
import type { Router } from "../../resources/routers/model.ts";
import { ownProfiles } from "../../resources/service-profiles/search.ts";
import { SERVICE_TOKENS } from "../../resources/service-tokens/search.ts";
import { groupBy } from "../../util/lists.ts";
import { namesOf } from "../findings.ts";
import type { Job } from "../job.ts";
import type { Cut } from "./cut.ts";
import type { Line, Lines } from "./lines.ts";
import { termCatch } from "./terms.ts";

export const REMOVE = "If its owner agrees, remove it in the Equinix portal.";

/** Gives the ways in which somebody else can still connect to a port. What could not be read is said too. */
async function readOffers(job: Job) {
  const [tokens, profiles] = await Promise.all([
    job.attemptAside("service_tokens", job.estate.all(SERVICE_TOKENS, { includeDead: true })),
    job.attemptAside("the account's own service profiles", ownProfiles(job.estate)),
  ]);
  return ({ uuid }: Port): Cut["catches"] => {
    const isPromised = tokens?.some(({ dead, status, end }) => !dead && status !== "EXPIRED" && end.uuid === uuid);
    const backed = profiles?.filter(({ dead, portUuids }) => !dead && portUuids.includes(uuid)) ?? [];
    return [
      isPromised && "A service token lets somebody connect to it.",
      backed.length > 0 &&
        `It backs your service profile ${namesOf(backed).join(" and ")}, which customers order through.`,
      !(tokens && profiles) && "Whether a service token or a service profile of yours names it is unknown.",
    ];
  };
}

/** The ports and routers that are in service with no connection on them. */
export async function unusedCuts(job: Job, { all }: Inventory, lines: Lines): Promise<Cut[]> {
  const inUse = new Set(all.connections.filter(({ dead }) => !dead).flatMap(endIdsOf));
  // Fabric's own count has the connections of other projects and other customers too, which the list can lack.
  const countIfNotGiven = job.estate.scope.projects ? undefined : 0;
  const isUnused = ({ item }: { item: Port | Router }) =>
    isInService(item) && !inUse.has(item.uuid) && (item.connectionCount ?? countIfNotGiven) === 0;
  const cutOf = (line: Line, reason: Cut["reason"], catches: Cut["catches"]): Cut => ({
    line,
    reason,
    evidence: { basis: line.product.basis, connections: 0, ordered: line.item.changeLog.createdAt?.slice(0, 10) },
    catches: [...catches, termCatch(job, line)],
    next: REMOVE,
  });

  // A port of another service, such as Internet Exchange, carries traffic with no connection.
  const ports = lines.ports
    .filter(({ item: { serviceCode = "CX", usedMbps } }) => serviceCode === "CX" && !usedMbps)
    .filter(isUnused);
  const offersOf = ports.length ? await readOffers(job) : undefined;
  const pairs = groupBy(all.ports?.filter(({ dead }) => !dead) ?? [], (port) => port.redundancyGroup ?? port.uuid);
  function cutOfPort(line: Line<Port>): Cut {
    const { uuid, redundancyGroup = uuid } = line.item;
    const partner = pairs.get(redundancyGroup)?.find((other) => other.uuid !== uuid);
    const [name, isSpareToo] = [partner?.name ?? partner?.uuid, partner && isUnused({ item: partner })];
    return cutOf(line, "unused_port", [
      partner && (isSpareToo ? `It is paired with ${name}, which is unused too.` : `It is the standby of ${name}.`),
      ...(offersOf?.(line.item) ?? []),
    ]);
  }
  return [
    ...ports.map(cutOfPort),
    ...lines.routers
      .filter(isUnused)
      .map((line) => cutOf(line, "unused_router", ["It may be waiting for planned links."])),
  ];
}
