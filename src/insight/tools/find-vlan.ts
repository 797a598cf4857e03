import * as z from "zod";
import { badArgument } from "../../query/columns.ts";
import type { Port } from "../../resources/ports/model.ts";
import { PORTS } from "../../resources/ports/search.ts";
import {
  checkTag,
  firstFreeTag,
  freeRanges,
  isQinq,
  linkProtocolOf,
  tagsIn,
  takenOn,
  takesTags,
  VALID_TAGS,
} from "../../resources/ports/vlans.ts";
import { quoted } from "../../util/escape.ts";
import { byUuid } from "../../util/lists.ts";
import { sample } from "../findings.ts";
import { defineInsight, text } from "../insight-tool.ts";
import type { Job } from "../job.ts";
import { rowNamer } from "../projects.ts";

const MOST_RANGES = 10;

async function readPort(job: Job, nameOrId: string, outerTag: number | undefined) {
  const port = await job.estate.find(PORTS, nameOrId);
  const name = quoted(port.name ?? port.uuid);
  if (port.dead) throw badArgument(`The port ${name} is ${port.status}.`, "Name a port that is in use.");
  if (!takesTags(port)) {
    throw badArgument(
      `The port ${name} takes no VLAN tags: it is ${port.encapsulation ?? "of no known encapsulation"}.`,
      "Leave it out.",
    );
  }
  const { taken, listed, total } = await takenOn(job.estate, port, outerTag);
  if (listed < total)
    job.note(`Fabric listed ${listed} of the ${total} reservations of ${name}, so the free ranges may be too wide.`);
  return { port, taken };
}

async function isAccepted(job: Job, port: Port, tag: number, outerTag: number | undefined): Promise<boolean> {
  const { isFree, refusal } = await checkTag(job.estate, port, tag, outerTag);
  if (refusal) job.note(refusal);
  return isFree;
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
  isAboutOne: () => true,
  async run(job, { ports: names, lowest = VALID_TAGS[0], s_tag }) {
    const [row, ...found] = await Promise.all([
      rowNamer(job),
      ...[...new Set(names)].map((name) => readPort(job, name, s_tag)),
    ]);
    const ports = [...byUuid(found.map(({ port }) => port)).values()];
    if (s_tag !== undefined && !ports.some(isQinq))
      throw badArgument("s_tag is for QINQ ports, and none of these is one.");
    const taken = found.flatMap((each) => each.taken);

    let validated = false;
    const accepts = async (tag: number) => {
      const checks = Promise.all(ports.map((port) => isAccepted(job, port, tag, s_tag)));
      const verdicts = await job.attempt("Fabric's check of the tag", checks);
      validated = verdicts !== undefined;
      return !verdicts?.includes(false);
    };
    const { tag, refused } = await firstFreeTag(taken, accepts, lowest);
    const choice = tag === undefined ? undefined : { tag, validated };
    const free = freeRanges([...taken, ...refused.map((tag) => [tag, tag] as const)], lowest);
    if (choice) job.note("The tag is not held. Anyone can take it until a connection or a token does.");
    else if (free.length) job.note("Fabric refused each tag that was tried. Try a higher `lowest`.");
    else job.note("No tag is free on all of these ports.");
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
        ...row(port),
        metro: port.metro,
        status: port.status,
        encapsulation: port.encapsulation,
        available_mbps: port.availableMbps,
        link_protocol: choice && linkProtocolOf(port, choice.tag, s_tag),
      })),
    };
  },
});
