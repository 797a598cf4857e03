import { demand } from "../errors.ts";
import { omit, pick, type Row, textAt } from "../json.ts";
import { iso } from "../state/clock.ts";
import type { Actor, Organisation } from "../state/organisation.ts";

const TAGS: Record<string, string[]> = { DOT1Q: ["vlanTag"], QINQ: ["vlanSTag", "vlanCTag"], UNTAGGED: [] };
const [LOWEST, HIGHEST] = [2, 4092];

const holderOf = (vlan: Row): string => textAt(vlan, "/asset/uuid") || textAt(vlan, "/serviceToken/uuid");

/** The first and last tag that a link or a reservation names in one field. */
function rangeOf(link: Row, field: string): unknown[] | undefined {
  if (link[field] !== undefined) return [link[field], link[field]];
  return link[`${field}Min`] === undefined ? undefined : [link[`${field}Min`], link[`${field}Max`]];
}

/** One that names no tag in a field holds them all. */
function overlaps(a: Row, b: Row, field: string): boolean {
  const [first, second] = [rangeOf(a, field), rangeOf(b, field)];
  return !first || !second || (Number(first[0]) <= Number(second[1]) && Number(second[0]) <= Number(first[1]));
}

/** Equinix's Terraform examples give a DOT1Q port's one tag as the outer tag. */
export const normalised = (link: Row): Row =>
  link.type === "DOT1Q" && link.vlanSTag !== undefined ? { vlanTag: link.vlanSTag, ...omit(link, "vlanSTag") } : link;

/** Refuses a link that shares a tag with anything that is reserved on the port, unless `holders` reserved it. */
export function demandUnreserved(org: Organisation, port: Row, link: Row, property: string, holders: unknown[]): void {
  const fields = TAGS[textAt(link, "/type")] ?? [];
  const taken = org.store.vlans
    .under(port)
    .some(
      (vlan) =>
        vlan.state === "RESERVED" &&
        fields.every((field) => overlaps(vlan, link, field)) &&
        !holders.includes(holderOf(vlan)),
    );
  demand(
    !taken,
    property,
    fields.length > 0 ? "The VLAN is already in use on this port" : "The port is already in use",
  );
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
  for (const field of TAGS[encapsulation] ?? []) {
    const tags = rangeOf(link, field) ?? (field === "vlanCTag" ? [] : [undefined]);
    demand(
      tags.every((tag) => Number.isInteger(tag) && Number(tag) >= LOWEST && Number(tag) <= HIGHEST),
      `${property}/${field}`,
      `Must be from ${LOWEST} to ${HIGHEST}`,
    );
  }
  demandUnreserved(org, port, link, property, holders);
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
