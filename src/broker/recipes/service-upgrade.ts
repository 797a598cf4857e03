import * as z from "zod";
import { OPERATE } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { named, requireSettled } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { mayBeInService } from "../../fabric/status.ts";
import { counted, mbps } from "../../network/comparison.ts";
import { endsOf } from "../../network/links.ts";
import { loadOnOneLeg, type ResizeLimits, readResizeLimits, smallestUpgrade } from "../../network/resizing.ts";
import { HOT_SHARE } from "../../network/traffic.ts";
import { readWeekOfUsage } from "../../network/usage.ts";
import { distinct } from "../../query/resource.ts";
import { changeRequest } from "../../resources/change-request.ts";
import { type Connection, connectionHeadline } from "../../resources/connections/model.ts";
import { PORTS } from "../../resources/ports/search.ts";
import { quoted } from "../../util/escape.ts";
import { eitherLeg, legsOf, nameOf } from "./legs.ts";
import { askAll } from "./questions.ts";
import { defineRecipe, type RecipeContext, type RecipeNotes } from "./recipe.ts";
import { readRulesOf, retuneAlerts } from "./retune-alerts.ts";

const spec = z.strictObject({
  connection: eitherLeg,
  bandwidth_mbps: field.bandwidth
    .min(1)
    .optional()
    .describe("For every leg. Default: the smallest size at which one leg carries the traffic of all"),
});
export type ServiceUpgradeSpec = z.input<typeof spec>;

const sizeOf = ({ bandwidthMbps = 0 }: Connection) => bandwidthMbps;

/** The size that a leg has, or will have once a change that is under way has been applied. */
const comingSizeOf = (leg: Connection) =>
  Number(leg.pendingPatches?.find(({ path }) => path === "/bandwidth")?.value ?? sizeOf(leg));

interface Sizing {
  /** The legs that change, and the size that they get. */
  resized: Connection[];
  size?: number;
  decision?: RecipeNotes["decisions"][number];
}

const sizeAsGiven = (legs: Connection[], size: number): Sizing => ({
  resized: legs.filter((leg) => comingSizeOf(leg) !== size),
  size,
});

/** The legs that are too small to carry last week's traffic alone, and the size that they grow to. */
async function sizeFromTraffic(legs: Connection[], { estate, now }: RecipeContext): Promise<Sizing> {
  const usages = await Promise.all(legs.map(({ uuid }) => readWeekOfUsage(estate, uuid, now)));
  const unmeasured = legs.filter((_, index) => !usages[index]).map((leg) => quoted(nameOf(leg)));
  if (unmeasured.length) {
    const [limits] = await readResizeLimits(estate, legs.slice(0, 1));
    const larger = limits?.profile?.supportedBandwidthsMbps.filter((size) => size > Math.min(...legs.map(sizeOf)));
    const question = `Fabric has no traffic samples of ${unmeasured.join(" and ")}. Which size should every leg have?`;
    askAll([{ field: "bandwidth_mbps", question, candidates: larger?.length ? larger.map(String) : undefined }]);
  }
  const { loadMbps, neededMbps } = loadOnOneLeg(usages.filter((usage) => usage !== undefined));
  const load = `The service carried ${mbps(loadMbps)} at p95 in the last 7 days.`;
  const fits = `one leg carries that at no more than ${100 * HOT_SHARE}% full`;
  const small = legs.filter((leg) => comingSizeOf(leg) < neededMbps);
  if (small.length === 0) return { resized: [], decision: { choice: "Keep the size", reason: `${load} Any ${fits}.` } };

  const portIds = distinct(
    ...small.flatMap(endsOf).map(({ kind, portUuid }) => (kind === "port" ? portUuid : undefined)),
  );
  const [limits, ports] = await Promise.all([
    readResizeLimits(estate, small),
    // The port at the far end can be somebody else's.
    Promise.all(portIds.map((uuid) => ifReadable(estate.get(PORTS, uuid)))),
  ]);
  const upgrade = smallestUpgrade(
    limits,
    neededMbps,
    ports.filter((port) => port !== undefined),
  );
  if ("obstacle" in upgrade) throw field.checkFailed(`${load} ${upgrade.obstacle}`);
  const reason = `${load} This is the smallest size on offer at which ${fits}.`;
  return { resized: small, size: upgrade.mbps, decision: { choice: mbps(upgrade.mbps), reason } };
}

function providersWork(limits: ResizeLimits, size: number): string[] {
  return distinct(
    ...limits.flatMap(({ profile }) => {
      if (!profile) return [];
      const provider = quoted(nameOf(profile));
      return profile.approvesBandwidthItself
        ? `Check that ${provider} shows ${mbps(size)} too. Some providers need the size changed in their own console.`
        : `${provider} has to approve each leg's new size. If the plan stops while it waits, propose service_upgrade again once it has.`;
    }),
  );
}

export const SERVICE_UPGRADE = defineRecipe({
  name: "service_upgrade",
  summary:
    "Resize every leg of a service, one at a time, and retune its alerts. It can pick the size from the traffic.",
  askedAs:
    "upgrade downgrade resize bigger larger smaller faster grow shrink bump boost raise increase decrease double halve reduce lower half size outgrown gig " +
    "scale widen upsize downsize rightsize bandwidth capacity speed headroom hot congested saturated maxed pipe",
  access: [OPERATE],
  spec,
  example: { connection: "dc-to-aws-pri", bandwidth_mbps: 2000 },
  notes: [
    "With no bandwidth_mbps it shrinks nothing, and a leg that is large enough stays as it is.",
    "A connection can be resized once in 24 hours.",
  ],
  async write({ connection, bandwidth_mbps }, context) {
    const { estate } = context;
    const all = await legsOf(estate, connection);
    // A leg that grows goes before one that shrinks, so the service is never smaller on the way than at the end.
    const shrinks = (leg: Connection) => sizeOf(leg) > (bandwidth_mbps ?? Infinity);
    const legs = all.filter(mayBeInService).sort((a, b) => Number(shrinks(a)) - Number(shrinks(b)));
    const first = all.find(mayBeInService);
    if (!first) throw field.checkFailed(`No leg of the ${named("connection", all[0])} is in service yet.`);
    const [{ resized, size = 0, decision }, rules] = await Promise.all([
      bandwidth_mbps === undefined ? sizeFromTraffic(legs, context) : sizeAsGiven(legs, bandwidth_mbps),
      ifReadable(readRulesOf(estate, legs)),
    ]);
    // Two legs are never in flux together, even if one of the changes is not this plan's.
    for (const view of resized.length ? legs : [])
      requireSettled({ view, words: named("connection", view), checks: [] });

    // A run that stopped can have resized a leg and not yet retuned its alerts, so legs of the right size count too.
    const sized = legs
      .filter((leg) => !leg.change?.pending)
      .map((leg) => ({ leg, toMbps: resized.includes(leg) ? size : sizeOf(leg) }));
    const alerts = retuneAlerts(sized, rules ?? []);
    const steps = sized.flatMap(({ leg }, index) => [
      ...(resized.includes(leg)
        ? [{ id: `leg-${index + 1}`, ...changeRequest("connection_update", { uuid: leg.uuid, bandwidth_mbps: size }) }]
        : []),
      ...alerts.updates
        .filter(({ after }) => after === leg)
        .map(({ request }, serial) => ({ id: `leg-${index + 1}-alert-${serial + 1}`, ...request })),
    ]);
    const order = resized.map((leg) => `${quoted(nameOf(leg))} from ${mbps(sizeOf(leg))}`).join(", then ");
    const headline = resized.length
      ? connectionHeadline(`Resize ${counted(resized.length, "leg")} of`, first, `to ${size} Mbps`)
      : connectionHeadline(`Retune ${counted(steps.length, "alert")} on`, first);
    return {
      steps,
      headline,
      decisions: [
        ...(decision ? [decision] : []),
        ...(resized.every(shrinks) ? [] : resized.filter(shrinks)).map((leg) => ({
          choice: `Shrink ${quoted(nameOf(leg))} from ${mbps(sizeOf(leg))}`,
          reason: "Every leg gets the size given. To keep this one's, resize the other alone with connection_update.",
        })),
        ...(resized.length > 1
          ? [
              {
                choice: `Resize ${order}`,
                reason: "They back each other up, so each waits until the last has settled.",
              },
            ]
          : []),
        ...alerts.decisions,
      ],
      leftOut: [
        ...all
          .filter((leg) => !legs.includes(leg))
          .map((leg) => ({ name: nameOf(leg), reason: `It is not in service: its status is ${leg.status}.` })),
        ...(resized.length ? legs : [])
          .filter((leg) => !resized.includes(leg))
          .map((leg) => ({ name: nameOf(leg), reason: `It has ${mbps(sizeOf(leg))} already.` })),
        ...(rules
          ? alerts.leftOut
          : [{ name: "Alerts", reason: "Their rules could not be read, so none is retuned." }]),
      ],
      remainingWork: [
        ...legs
          .filter((leg) => comingSizeOf(leg) !== sizeOf(leg))
          .map((leg) => `${quoted(nameOf(leg))} waits for its change to ${mbps(comingSizeOf(leg))} to be applied.`),
        ...providersWork((await ifReadable(readResizeLimits(estate, resized))) ?? [], size),
        ...(resized.length ? [`Set any shaper or policer on your own equipment to ${mbps(size)}.`] : []),
      ],
    };
  },
});
