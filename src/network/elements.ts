import type { Connection, End } from "../resources/connections/model.ts";
import type { Port } from "../resources/ports/model.ts";
import { endIdsOf, endsOf } from "./links.ts";
import { ifRead, type Read } from "./state.ts";

/** Narrowest first. A switch is Equinix's, and a virtual device the account's. */
const ELEMENT_KINDS = ["port", "router", "virtual_device", "switch", "ibx", "metro"] as const;

/** Something whose failure takes a connection down. */
export interface Element {
  kind: (typeof ELEMENT_KINDS)[number];
  id: string;
  name?: string;
}

type Ports = ReadonlyMap<string, Read<Port>>;

function elementsAt(end: End, ports: Ports): Element[] {
  const { kind, uuid, name, portUuid } = end;
  const port = ifRead(ports.get(portUuid ?? ""));
  const candidates: Partial<Element>[] = [
    { kind: "port", id: portUuid, name: kind === "port" ? (name ?? port?.name) : undefined },
    { kind: "router", id: kind === "router" ? uuid : undefined, name },
    { kind: "virtual_device", id: kind === "device" ? uuid : undefined, name },
    { kind: "switch", id: end.device ?? port?.device },
    { kind: "ibx", id: end.ibx ?? port?.ibx },
    { kind: "metro", id: end.metro ?? port?.metro },
  ];
  return candidates.filter((element): element is Element => element.id !== undefined);
}

export const elementsOf = (connection: Connection, ports: Ports) =>
  endsOf(connection).flatMap((end) => elementsAt(end, ports));

export const dependsOn = (connection: Connection, id: string, ports: Ports) =>
  connection.uuid === id ||
  endIdsOf(connection).includes(id) ||
  elementsOf(connection, ports).some((element) => element.id === id);

/** Whether it is on a switch, or in an IBX, of this metro that Fabric does not name. */
export function hasUnnamed(kind: "switch" | "ibx", metro: string, connection: Connection, ports: Ports): boolean {
  return endsOf(connection).some(
    (end) =>
      end.metro === metro &&
      (end.kind === "port" || (kind === "ibx" && end.kind === "device")) &&
      !elementsAt(end, ports).some((element) => element.kind === kind),
  );
}

/** What all of these connections depend on, narrowest first. */
export function sharedBy([first, ...others]: Connection[], ports: Ports): Element[] {
  if (!first || others.length === 0) return [];
  const shared = elementsOf(first, ports).filter(({ id }) => others.every((other) => dependsOn(other, id, ports)));
  const distinct = [...new Map(shared.map((element) => [element.id, element])).values()];
  return distinct.sort((a, b) => ELEMENT_KINDS.indexOf(a.kind) - ELEMENT_KINDS.indexOf(b.kind));
}
