import { callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { pageOf } from "../../query/pager.ts";
import { Failure } from "../../util/failure.ts";
import { CONNECTIONS } from "../connections/search.ts";
import type { Port } from "./model.ts";

/** From the first tag to the last, both included. */
export type Range = readonly [first: number, last: number];

export const VALID_TAGS: Range = [2, 4092];

type Reservation = Reply.LinkProtocolResponse;

function rangeOf(tag?: Reply.Scalar, min?: Reply.Scalar, max?: Reply.Scalar): Range | undefined {
  const [first, last] = [asNumber(min) ?? asNumber(tag), asNumber(max) ?? asNumber(tag)];
  return first === undefined && last === undefined ? undefined : [first ?? VALID_TAGS[0], last ?? VALID_TAGS[1]];
}

/**
 * The tags that a port's reservations hold: outer tags, or with `outerTag` the inner tags under it. A reservation that
 * names no tag holds them all.
 */
export function takenBy(reservations: readonly Reservation[], outerTag?: number): Range[] {
  return reservations.flatMap((row) => {
    if (row.state === "RELEASED") return [];
    const outer = rangeOf(row.vlanSTag) ?? rangeOf(row.vlanTag, row.vlanTagMin, row.vlanTagMax) ?? VALID_TAGS;
    if (outerTag === undefined) return [outer];
    const inner = rangeOf(row.vlanCTag, row.vlanCTagMin, row.vlanCTagMax) ?? VALID_TAGS;
    return outer[0] <= outerTag && outerTag <= outer[1] ? [inner] : [];
  });
}

/** The valid tags from `lowest` up that none of these ranges holds, in order. */
export function freeRanges(taken: readonly Range[], lowest = VALID_TAGS[0]): Range[] {
  const free: Range[] = [];
  let next = Math.max(lowest, VALID_TAGS[0]);
  const beyond: Range = [VALID_TAGS[1] + 1, Number.POSITIVE_INFINITY];
  for (const [first, last] of [...taken, beyond].sort(([a], [b]) => a - b)) {
    if (first > next) free.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return free;
}

export function* tagsIn(ranges: readonly Range[]): Generator<number> {
  for (const [first, last] of ranges) for (let tag = first; tag <= last; tag++) yield tag;
}

export const isQinq = (port: Port) => port.encapsulation === "QINQ";
export const takesTags = (port: Port) => port.encapsulation === "DOT1Q" || isQinq(port);

const MOST_TRIES = 5;

/** The lowest tag that is not taken and that `accepts` agrees to, with those that it refused. It gives up after a few. */
export async function firstFreeTag(
  taken: readonly Range[],
  accepts: (tag: number) => Promise<boolean>,
  lowest?: number,
) {
  const refused: number[] = [];
  for (const tag of tagsIn(freeRanges(taken, lowest))) {
    if (await accepts(tag)) return { tag, refused };
    if (refused.push(tag) === MOST_TRIES) break;
  }
  return { tag: undefined, refused };
}

/** The tags in use on a port, the connections that hold them, and how many of its reservations Fabric listed. `outerTag` applies to QINQ alone. */
export async function takenOn(estate: Estate, port: Port, outerTag?: number) {
  const call = callTo("getVlans", { path: { portUuid: port.uuid } });
  const { rows, total = 0 } = pageOf(call, await estate.read(call));
  // Fabric documents no way to ask for the rest of a partial list, so the port's connections fill in what they can.
  const connections = total > rows.length ? await estate.all(CONNECTIONS, { where: { port_uuid: port.uuid } }) : [];
  const ends = connections.flatMap(({ a, z }) => [a, z]).filter(({ portUuid, vlan }) => portUuid === port.uuid && vlan);
  const reservations = [...rows, ...ends.map(({ vlan, innerVlan }) => ({ vlanSTag: vlan, vlanCTag: innerVlan }))];
  const holders = (rows as Reservation[]).flatMap(({ asset, changeLog }) => {
    const uuid = asText(asset?.uuid);
    return uuid ? { uuid, since: Date.parse(asText(changeLog?.createdDateTime) ?? "") } : [];
  });
  return { taken: takenBy(reservations, isQinq(port) ? outerTag : undefined), holders, listed: rows.length, total };
}

/** As a connection's spec takes it. Under a wholly free outer tag, any inner tag will do. */
export function linkProtocolOf(port: Port, tag: number, outerTag: number | undefined) {
  if (!isQinq(port)) return { type: "dot1q" as const, vlan_tag: tag };
  return { type: "qinq" as const, vlan_s_tag: outerTag ?? tag, vlan_c_tag: tag };
}

/** Asks Fabric whether a tag is free. `refusal` is its reason, if it refused the question itself. */
export async function checkTag(estate: Estate, port: Port, tag: number, outerTag: number | undefined) {
  const link = linkProtocolOf(port, tag, outerTag);
  const values = {
    "port/uuid": port.uuid,
    "linkProtocol/vlanTag": link.vlan_tag,
    "linkProtocol/vlanSTag": link.vlan_s_tag,
    "linkProtocol/vlanCTag": link.vlan_c_tag,
  };
  // Fabric takes the port as the Z side, whichever side it will be.
  const and = Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : { property: `/zSide/accessPoint/${name}`, operator: "=", values: [String(value)] },
  );
  try {
    const reply = await estate.read(callTo("validateConnections", { body: { filter: { and } } }));
    const remarks = asList(reply?.additionalInfo).map(({ value }) => asText(value) ?? "");
    return { isFree: !remarks.some((remark) => /\b(not |un)available|in use/i.test(remark)) };
  } catch (error) {
    if (!(error instanceof Failure && error.code === "fabric_refused")) throw error;
    return { isFree: false, refusal: error.message };
  }
}
