import * as z from "zod";
import { checkFailed } from "../../change/fields.ts";
import { named } from "../../change/subject.ts";
import { servicesOf } from "../../network/links.ts";
import type { Estate } from "../../query/estate.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { CONNECTIONS } from "../../resources/connections/search.ts";
import type { NonEmpty } from "../../util/lists.ts";

export const eitherLeg = z.string().max(200).describe("The name or UUID of any leg");

export const nameOf = ({ name, uuid }: { name?: string; uuid: string }) => name ?? uuid;

/** The live legs of the service that a connection belongs to, primary first. */
export async function legsOf(estate: Estate, nameOrId: string): Promise<NonEmpty<Connection>> {
  const asked = await estate.find(CONNECTIONS, nameOrId);
  if (asked.dead) throw checkFailed(`The ${named("connection", asked)} is ${asked.status}.`);
  const group = asked.redundancyGroup;
  const found = group ? await estate.all(CONNECTIONS, { where: { redundancy_group: group } }) : [];
  // A search lags behind a write, so each partner is read again by its id.
  const partners = await Promise.all(
    found.filter(({ uuid }) => uuid !== asked.uuid).map(({ uuid }) => estate.get(CONNECTIONS, uuid)),
  );
  return servicesOf([asked, ...partners.filter(({ dead }) => !dead)]).get(group ?? asked.uuid) ?? [asked];
}
