import { demand } from "../errors.ts";
import { numberAt, pick, type Row, textAt } from "../json.ts";
import { iso } from "../state/clock.ts";
import type { Actor, Organisation } from "../state/organisation.ts";

const TAGS: Record<string, string[]> = { DOT1Q: ["vlanTag"], QINQ: ["vlanSTag", "vlanCTag"], UNTAGGED: [] };

const holderOf = (vlan: Row): string => textAt(vlan, "/asset/uuid") || textAt(vlan, "/serviceToken/uuid");

function covers(vlan: Row, field: string, tag: unknown): boolean {
  if (vlan[field] !== undefined) return vlan[field] === tag;
  // A reservation that names no inner tag holds them all.
  if (vlan[`${field}Min`] === undefined) return true;
  return Number(tag) >= numberAt(vlan, `/${field}Min`) && Number(tag) <= numberAt(vlan, `/${field}Max`);
}

/** Refuses tags that do not suit the port, or that anything but `holders` has reserved on it. */
export function demandFreeVlan(
  org: Organisation,
  port: Row,
  link: Row,
  property: string,
  holders: unknown[] = [],
): void {
  const encapsulation = textAt(port, "/encapsulation/type");
  demand((link.type ?? "UNTAGGED") === encapsulation, property, `The port's encapsulation is ${encapsulation}`);
  const fields = TAGS[encapsulation] ?? [];
  for (const field of fields) {
    const tag = link[field];
    demand(
      Number.isInteger(tag) && Number(tag) >= 2 && Number(tag) <= 4092,
      `${property}/${field}`,
      "Must be from 2 to 4092",
    );
  }
  const taken = org.store.vlans
    .under(port)
    .some(
      (vlan) =>
        vlan.state === "RESERVED" &&
        fields.every((field) => covers(vlan, field, link[field])) &&
        !holders.includes(holderOf(vlan)),
    );
  demand(
    !taken,
    property,
    fields.length > 0 ? "The VLAN is already in use on this port" : "The port is already in use",
  );
}

/** `holder` is `{asset}` for a connection or `{serviceToken}` for a token. */
export function reserveVlan({ org, now }: Actor, port: Row, link: Row, holder: Row = {}): Row {
  const changeLog = { createdDateTime: iso(now) };
  return org.store.vlans.add(
    { uuid: org.random.uuid(), state: "RESERVED", type: "UNTAGGED", ...link, ...holder, changeLog },
    port,
  );
}

export function releaseVlans(org: Organisation, port: Row, holderUuid: unknown): void {
  for (const vlan of org.store.vlans.under(port)) {
    if (holderOf(vlan) === holderUuid) org.store.vlans.update(vlan, { state: "RELEASED" });
  }
}

export const referenceTo = (row: Row): Row => pick(row, "href", "uuid", "type");
