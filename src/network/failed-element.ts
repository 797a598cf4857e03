// One thing that fails or is taken out of service, and the connections that go with it.
import type { Alteration } from "../change/alteration.ts";
import { isNotFound } from "../fabric/client/errors.ts";
import { mayBeInService } from "../fabric/status.ts";
import type { Estate } from "../query/estate.ts";
import { type Connection, refOf } from "../resources/connections/model.ts";
import { isMetroCode } from "../resources/metros/model.ts";
import { METROS } from "../resources/metros/search.ts";
import type { Port } from "../resources/ports/model.ts";
import { dependsOn, hasUnnamed } from "./elements.ts";
import { focusIn, matchesIn, type ResourceLists } from "./inventory.ts";
import { endsOf } from "./links.ts";

export interface FailedElement {
  kind: string;
  id: string;
  name?: string;
  /** For a switch or an IBX, its metro. */
  metro?: string;
}

export async function findFailedElement(estate: Estate, all: ResourceLists, text: string): Promise<FailedElement> {
  if (isMetroCode(text) || matchesIn(all, text).length === 0) {
    const places = [...(all.ports ?? []), ...all.connections.flatMap(endsOf)];
    const onSwitch = places.find(({ device }) => device?.toLowerCase() === text.toLowerCase());
    if (onSwitch?.device) return { kind: "switch", id: onSwitch.device, metro: onSwitch.metro };
    const inIbx = places.find(({ ibx }) => ibx?.toLowerCase() === text.toLowerCase());
    if (inIbx?.ibx) return { kind: "ibx", id: inIbx.ibx, metro: inIbx.metro };
    const metro = await estate.find(METROS, text).catch((error) => {
      if (!isNotFound(error)) throw error;
    });
    if (metro) return { kind: "metro", id: metro.code, name: metro.name };
  }
  const { kind, uuid, name } = focusIn(all, text);
  return { kind, id: uuid, name };
}

/** A leg on an unnamed switch, or in an unnamed IBX, of the same metro may fail with it. */
export function failureOf(
  connection: Connection,
  { kind, id, metro }: FailedElement,
  ports: Map<string, Port>,
): Extract<Alteration, { kind: "fail" }>[] {
  if (!mayBeInService(connection)) return [];
  if (dependsOn(connection, id, ports)) return [{ kind: "fail", connection: refOf(connection) }];
  const possibly = (kind === "switch" || kind === "ibx") && !!metro && hasUnnamed(kind, metro, connection, ports);
  return possibly ? [{ kind: "fail", connection: refOf(connection), possibly }] : [];
}
