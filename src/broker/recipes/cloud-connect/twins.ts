// Connections under other names that may be what the person is asking for.
import { checkFailed } from "../../../change/fields.ts";
import { listed } from "../../../change/subject.ts";
import type { Connection } from "../../../resources/connections/model.ts";
import { compareCloudKey, type Likeness } from "../../../resources/stored-secrets.ts";
import { quoted } from "../../../util/escape.ts";
import { byUuid } from "../../../util/lists.ts";
import { nameOf } from "../legs.ts";
import type { OwnEnd } from "./origin.ts";
import { type Draft, keysIn } from "./spec.ts";

// Each takes a request, and a metro can have hundreds of connections to one cloud.
const MOST_COMPARED = 30;
const MOST_NAMED = 4;

const namesOf = (links: Connection[]) => listed(links.slice(0, MOST_NAMED).map((link) => quoted(nameOf(link))));

async function likenessOf({ spec, provider, readRaw }: Draft, { uuid }: Connection): Promise<Likeness> {
  // Another provider's key can be a short password.
  if (!provider.cloud) return "unknown";
  const each = await Promise.all(keysIn(spec).map((key) => compareCloudKey(readRaw, uuid, key)));
  return each.includes("same") ? "same" : (each[0] ?? "unknown");
}

/** Refuses a circuit that is connected already, and tells of links to the same account, or that may be. */
export async function checkTwins(draft: Draft, others: Connection[], ends: OwnEnd[]): Promise<void> {
  const { spec, provider, decisions } = draft;
  const isAlike = ({ a, bandwidthMbps }: Connection) =>
    bandwidthMbps === spec.bandwidth_mbps && ends.some(({ uuid }) => uuid === a.uuid);
  const newestFirst = others.toSorted((a, b) =>
    String(b.changeLog.createdAt).localeCompare(String(a.changeLog.createdAt)),
  );
  const links = [...byUuid([...newestFirst.filter(isAlike), ...newestFirst]).values()]
    .slice(0, MOST_COMPARED)
    .sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const likenesses = await Promise.all(links.map((link) => likenessOf(draft, link)));
  const twins = links.filter((_, index) => likenesses[index] === "same");
  const possible = links.filter((link, index) => likenesses[index] === "unknown" && isAlike(link));

  const [twin] = twins;
  if (twin && provider.cloud?.key.isForOneCircuit) {
    throw checkFailed(
      `This ${provider.name} key is in use already, by ${namesOf(twins)}. A second order needs a new circuit's key.`,
      `To add what that connection lacks, propose this with the name ${quoted(nameOf(twin).replace(/-(pri|sec)$/, ""))} and its size. service_upgrade resizes it.`,
    );
  }
  const note = (some: Connection[], reason: string) =>
    some.length && decisions.unshift({ choice: `A new order, beside ${namesOf(some)}`, reason });
  note(
    possible,
    "Same ends, provider and size. No key can be compared, so it may be the same account: tell the person.",
  );
  note(twins, "They have this same key, so that account is connected already: tell the person.");
}
