import { checkFailed } from "../../../change/fields.ts";
import { named } from "../../../change/subject.ts";
import { ifReadable } from "../../../fabric/client/errors.ts";
import { hasFailed, isGone } from "../../../fabric/status.ts";
import type { Connection } from "../../../resources/connections/model.ts";
import { CONNECTIONS } from "../../../resources/connections/search.ts";
import { takenOn } from "../../../resources/ports/vlans.ts";
import { compareCloudKey, type Likeness } from "../../../resources/stored-secrets.ts";
import { quoted } from "../../../util/escape.ts";
import { byUuid } from "../../../util/lists.ts";
import type { Origin, OwnEnd } from "./origin.ts";
import { type Draft, keysIn, LEG_IDS, legCountOf } from "./spec.ts";

// A second run would pick other VLANs and subnets, so a job is found by its legs' names, and then checked by its key.

const SEARCH_LAG_MS = 10 * 60_000;

/** The same for the same job, and short enough for Fabric's 24 characters with -pri after it. */
export function jobNameOf({ spec, provider }: Draft, { metro }: Origin): string {
  const word = provider.cloud?.word ?? /[a-z\d]{1,10}/i.exec(provider.name)?.[0] ?? "link";
  return spec.name ?? `${word}-${metro}-${spec.bandwidth_mbps}`.toLowerCase();
}

export const legName = ({ spec }: Draft, name: string, index: number) =>
  legCountOf(spec) === 2 ? `${name}-${LEG_IDS[index]}` : name;

const leadsTo = ({ provider }: Draft, { z, status, dead }: Connection) =>
  !dead && !isGone(status) && provider.profiles.some(({ uuid }) => uuid === z.uuid);

/** The account's connections to the provider from around this metro, or under this name from anywhere. */
export async function linksToProvider(draft: Draft, { metro }: Origin, name: string): Promise<Connection[]> {
  const profile_uuid = draft.provider.profiles.map(({ uuid }) => uuid);
  const lists = await Promise.all([
    draft.estate.all(CONNECTIONS, { where: { profile_uuid, a_metro: metro } }),
    draft.estate.all(CONNECTIONS, { name, where: { profile_uuid } }),
  ]);
  return [...byUuid(lists.flat()).values()].filter((connection) => leadsTo(draft, connection));
}

/** Connections to the provider that are too new for the search. A port's VLAN list has them at once. */
export async function justOrderedOn(draft: Draft, ends: OwnEnd[], now: number): Promise<Connection[]> {
  const { estate } = draft;
  const ports = ends.filter((end) => end.kind === "port");
  const holders = (await Promise.all(ports.map((port) => takenOn(estate, port)))).flatMap((each) => each.holders);
  const recent = holders.filter(({ since }) => now - since < SEARCH_LAG_MS);
  const connections = await Promise.all(recent.map(({ uuid }) => ifReadable(estate.get(CONNECTIONS, uuid))));
  return connections.filter((each) => each !== undefined).filter((each) => leadsTo(draft, each));
}

/** A leg that an earlier run ordered, and whether it has the key that is given now. */
export type BuiltLeg = Connection & { key: Likeness };

async function withKeyCompared({ spec, provider, readRaw }: Draft, leg: Connection, index: number): Promise<BuiltLeg> {
  const keys = keysIn(spec);
  const key = keys[index] ?? (provider.cloud?.key.isPerLeg ? undefined : keys[0]);
  return { ...leg, key: key && provider.cloud ? await compareCloudKey(readRaw, leg.uuid, key) : "unknown" };
}

/** The legs that an earlier run ordered, primary first. `undefined`, with a question, if the name is another job's. */
export async function builtLegs(draft: Draft, links: Connection[], origin: Origin, name: string, projectId?: string) {
  const { spec, estate, questions } = draft;
  const askForName = (link: Connection, difference: string) =>
    void questions.push({
      field: "name",
      question: `The ${named("connection", link)} exists, ${difference}. What should the new one be called?`,
    });
  const all = [...byUuid(links).values()];
  const primaries = all.filter((link) => link.name === name || link.name === `${name}-pri`);
  const [primary] = primaries;
  const group = primary?.redundancyGroup;
  const partners = all.filter((link) => link !== primary && group !== undefined && link.redundancyGroup === group);
  const stray = all.find((link) => link.name === `${name}-sec` && !partners.includes(link));
  if (stray) return askForName(stray, "without the primary that this job would give it");
  if (!primary) return [];
  // The search can lag behind a connection's status.
  const legs = await Promise.all(
    [primary, ...partners]
      .slice(0, legCountOf(spec))
      .map(async ({ uuid }, index) => withKeyCompared(draft, await estate.get(CONNECTIONS, uuid), index)),
  );
  const foreign = legs.find(({ key }) => key === "different");
  if (foreign) return askForName(foreign, "with another key, so it leads to another account or circuit");
  const isThisJob = (leg: Connection, index: number) =>
    leg.bandwidthMbps === spec.bandwidth_mbps &&
    leg.a.uuid === (origin.ends[index] ?? leg.a).uuid &&
    leg.projectId === (projectId ?? leg.projectId) &&
    leg.z.metro === (spec.provider_metro ?? leg.z.metro) &&
    leg.z.sellerRegion === (spec.region ?? leg.z.sellerRegion);
  if (primaries.length > 1 || primary.a.metro !== origin.metro || !legs.every(isThisJob))
    return askForName(primary, "with another size, end, metro, region or project");
  const failed = legs.find(({ status }) => hasFailed(status));
  if (failed) {
    throw checkFailed(
      `The ${named("connection", failed)} was ordered before, and is ${quoted(failed.status ?? "")}.`,
      "fabric_check_health says why, and proposes a retry. For a new order, give another name.",
    );
  }
  return legs;
}
