import * as z from "zod";
import { callTo } from "../../fabric/call.ts";
import { endsOf } from "../../network/links.ts";
import { badArgument } from "../../query/columns.ts";
import { pageOf } from "../../query/pager.ts";
import { CONNECTIONS } from "../../resources/connections/search.ts";
import type { Port } from "../../resources/ports/model.ts";
import { PORTS } from "../../resources/ports/search.ts";
import { freeRanges, tagsIn, takenBy, VALID_TAGS } from "../../resources/ports/vlans.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { listAt, textAt } from "../../util/json.ts";
import { named, sample } from "../findings.ts";
import { defineInsight, text } from "../insight-tool.ts";
import type { Job } from "../job.ts";

const MOST_TRIES = 5;
const MOST_RANGES = 10;

interface Question {
  ports: string[];
  lowest?: number;
  /** On QINQ ports, look for an inner tag under this outer one. */
  s_tag?: number;
}

const isQinq = (port: Port) => port.encapsulation === "QINQ";

async function readPort(job: Job, nameOrId: string) {
  const port = await job.estate.find(PORTS, nameOrId);
  const name = quoted(port.name ?? port.uuid);
  if (port.dead) throw badArgument(`The port ${name} is ${port.status}.`, "Name a port that is in use.");
  if (port.encapsulation !== "DOT1Q" && !isQinq(port)) {
    throw badArgument(
      `The port ${name} takes no VLAN tags: it is ${port.encapsulation ?? "of no known encapsulation"}.`,
      "Leave it out.",
    );
  }
  const call = callTo("getVlans", { path: { portUuid: port.uuid } });
  const { rows, total = 0 } = pageOf(call, await job.estate.read(call));
  if (total <= rows.length) return { port, reservations: rows };

  // Fabric documents no way to ask for the rest, and its example shows such a list.
  job.note(`Fabric listed ${rows.length} of the ${total} reservations of ${name}, so the free ranges may be too wide.`);
  const connections = await job.estate.all(CONNECTIONS, { where: { port_uuid: port.uuid } });
  const ends = connections.flatMap(endsOf).filter(({ portUuid, vlan }) => portUuid === port.uuid && vlan);
  return {
    port,
    reservations: [...rows, ...ends.map(({ vlan, innerVlan }) => ({ vlanSTag: vlan, vlanCTag: innerVlan }))],
  };
}

/** As a connection's spec takes it. Under a wholly free outer tag, any inner tag will do. */
function linkProtocolOf(port: Port, tag: number, outerTag: number | undefined) {
  if (!isQinq(port)) return { type: "dot1q", vlan_tag: tag };
  return { type: "qinq", vlan_s_tag: outerTag ?? tag, vlan_c_tag: tag };
}

async function isAccepted(job: Job, port: Port, link: ReturnType<typeof linkProtocolOf>): Promise<boolean> {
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
    const reply = await job.estate.read({ operation: "validateConnections", body: { filter: { and } } });
    return !listAt(reply, "additionalInfo").some((info) =>
      /\b(not |un)available|in use/i.test(textAt(info, "value") ?? ""),
    );
  } catch (error) {
    if (!(error instanceof Failure && error.code === "fabric_refused")) throw error;
    job.note(error.message);
    return false;
  }
}

async function findVlan(job: Job, { ports: names, lowest = VALID_TAGS[0], s_tag }: Question) {
  const found = await Promise.all([...new Set(names)].map((name) => readPort(job, name)));
  const ports = [...new Map(found.map(({ port }) => [port.uuid, port])).values()];
  if (s_tag !== undefined && !ports.some(isQinq))
    throw badArgument("s_tag is for QINQ ports, and none of these is one.");
  const taken = found.flatMap(({ port, reservations }) => takenBy(reservations, isQinq(port) ? s_tag : undefined));

  const refused: number[] = [];
  let choice: { tag: number; validated: boolean } | undefined;
  for (const tag of tagsIn(freeRanges(taken, lowest))) {
    const checks = Promise.all(ports.map((port) => isAccepted(job, port, linkProtocolOf(port, tag, s_tag))));
    const verdicts = await job.attempt("Fabric's check of the tag", checks);
    if (verdicts?.includes(false)) refused.push(tag);
    else choice = { tag, validated: verdicts !== undefined };
    if (choice || refused.length === MOST_TRIES) break;
  }
  const free = freeRanges([...taken, ...refused.map((tag) => [tag, tag] as const)], lowest);
  if (choice) job.note("The tag is not held. Anyone can take it until a connection or a token does.");
  else
    job.note(
      free.length
        ? "Fabric refused each tag that was tried. Try a higher `lowest`."
        : "No tag is free on all of these ports.",
    );
  return {
    tag: choice?.tag ?? null,
    validated: choice?.validated,
    refused_by_fabric: refused.length ? refused : undefined,
    free_tags: [...tagsIn(free)].length,
    free_ranges: sample(
      free.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)),
      MOST_RANGES,
    ),
    ports: ports.map((port) => ({
      ...named(port),
      metro: port.metro,
      status: port.status,
      encapsulation: port.encapsulation,
      available_mbps: port.availableMbps,
      link_protocol: choice && linkProtocolOf(port, choice.tag, s_tag),
    })),
    ...job.caveats(),
  };
}

const tag = z.int().min(VALID_TAGS[0]).max(VALID_TAGS[1]);

export default defineInsight({
  name: "fabric_find_vlan",
  title: "Find a free VLAN",
  description: "A tag that is free on all these ports, checked by Fabric.",
  input: {
    ports: z.array(text).min(1).max(20).describe("Names or UUIDs"),
    lowest: tag.optional(),
    s_tag: tag.optional().describe("QINQ: find an inner tag under this"),
  },
  run: findVlan,
});
