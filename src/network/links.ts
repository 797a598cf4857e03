import { distinct } from "../query/resource.ts";
import { type Connection, routerEnd } from "../resources/connections/model.ts";
import { groupBy } from "../util/lists.ts";

export const endsOf = ({ a, z }: Connection) => [a, z];

/** The ids of what a connection ends on. */
export const endIdsOf = ({ a, z }: Connection) => distinct(a.uuid, a.portUuid, z.uuid, z.portUuid);

export const routerUuidOf = (connection: Connection) => routerEnd(connection)?.uuid;

/** Connections that back each other up, primary first. Only Fabric's redundancy group says so, and never a name. */
export function servicesOf(connections: readonly Connection[]) {
  const isSecondary = ({ redundancyPriority }: Connection) => Number(redundancyPriority === "SECONDARY");
  const ordered = connections.toSorted((a, b) => isSecondary(a) - isSecondary(b));
  return groupBy(ordered, ({ redundancyGroup, uuid }) => redundancyGroup ?? uuid);
}
