import { isInService } from "../../fabric/status.ts";
import type { Inventory } from "../../network/inventory.ts";
import { endIdsOf } from "../../network/links.ts";
import type { Port } from "../../resources/ports/model.ts";
import type { Router } from "../../resources/routers/model.ts";
import { groupBy } from "../../util/lists.ts";
import type { Job } from "../job.ts";
import type { Cut } from "./cut.ts";
import type { Line, Lines } from "./lines.ts";
import { termCatch } from "./terms.ts";

export const REMOVE = "If its owner agrees, remove it in the Equinix portal.";

/** The ports and routers that are in service with no connection on them. This needs no read beyond the lists. */
export function unusedCuts(job: Job, { all }: Inventory, lines: Lines): Cut[] {
  const inUse = new Set(all.connections.filter(({ dead }) => !dead).flatMap(endIdsOf));
  // Fabric's own count has the connections of other projects and other customers too, which the list can lack.
  const countIfNotGiven = job.estate.scope.projects ? undefined : 0;
  const isUnused = ({ item }: Line<Port | Router>) =>
    isInService(item) && !inUse.has(item.uuid) && (item.connectionCount ?? countIfNotGiven) === 0;
  const cutOf = (line: Line, reason: Cut["reason"], catches: Cut["catches"]): Cut => ({
    line,
    reason,
    evidence: { basis: line.product.basis, connections: 0, ordered: line.item.changeLog.createdAt?.slice(0, 10) },
    catches: [...catches, termCatch(job, line)],
    next: REMOVE,
  });

  const pairs = groupBy(all.ports?.filter(({ dead }) => !dead) ?? [], (port) => port.redundancyGroup ?? port.uuid);
  const tokens = all.service_tokens?.filter(({ dead, status }) => !dead && status !== "EXPIRED");
  const promised = new Set(tokens?.map(({ end }) => end.uuid));
  function cutOfPort(line: Line<Port>): Cut {
    const { uuid, redundancyGroup = uuid } = line.item;
    const partner = pairs.get(redundancyGroup)?.find((other) => other.uuid !== uuid);
    return cutOf(line, "unused_port", [
      partner && `It is the standby of ${partner.name ?? partner.uuid}.`,
      promised.has(uuid) && "A service token lets somebody connect to it.",
    ]);
  }
  // A port of another service, such as Internet Exchange, carries traffic with no connection.
  const fabricPorts = lines.ports.filter(
    ({ item: { serviceCode = "CX", usedMbps } }) => serviceCode === "CX" && !usedMbps,
  );
  return [
    ...fabricPorts.filter(isUnused).map(cutOfPort),
    ...lines.routers
      .filter(isUnused)
      .map((line) => cutOf(line, "unused_router", ["It may be waiting for planned links."])),
  ];
}
