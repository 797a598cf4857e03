import type { Estate } from "../query/estate.ts";
import { type AlteringStep, canLoseRoutes, refsIn, stopsLeg } from "./alter.ts";
import { compareStep, legsAltered } from "./assess.ts";
import { momentOf, nameOf, namesOf } from "./comparison.ts";
import { hasRestarted, snapshotGap } from "./evidence.ts";
import type { Impact } from "./impact.ts";
import { statusOf } from "./leg-status.ts";
import { routerUuidOf } from "./links.ts";
import { readNetwork } from "./read-network.ts";
import { serviceIdOf } from "./state.ts";

/** Whether a step of a plan may go ahead now. */
export type Gate =
  | { state: "not_needed" | "ready" }
  /** `refresh` has the partners that are up, and whose route tables are too old to show that they have the routes. */
  | { state: "wait"; reason: string; refresh: { router: string; connection: string }[] };

const isLoss = ({ kind }: Impact) => kind === "service_down" || kind === "prefixes_lost";

/**
 * A step that can interrupt a leg waits until a partner works and has the routes. It does not wait for an outage that
 * the person was shown for it, or on a service that they approved leaving down.
 */
export async function gateOf(
  estate: Estate,
  step: AlteringStep,
  shown: readonly Impact[],
  leftDown: readonly string[] = [],
): Promise<Gate> {
  const risky = (step.alters ?? []).filter(canLoseRoutes);
  if (risky.length === 0) return { state: "not_needed" };
  const network = await readNetwork(estate, [step]);
  if (risky.flatMap((each) => refsIn(each, step)).some(({ uuid }) => network.unreadLegs.has(uuid)))
    return { state: "wait", reason: "The connection could not be read.", refresh: [] };

  const { services, after } = compareStep(momentOf(network), step);
  const altered = legsAltered(after.network, step, canLoseRoutes);
  const guarded = services.flatMap(({ id, change: { before }, impacts }) => {
    const own = altered.filter((leg) => serviceIdOf(leg) === id).map(({ connection }) => connection.uuid);
    const partners = before.legs.filter(({ connection }) => !connection.dead && !own.includes(connection.uuid));
    const needsPartner =
      risky.some(stopsLeg) || impacts.some((each) => isLoss(each) || each.kind === "redundancy_lost");
    const service = before.legs[0] && nameOf(before.legs[0]);
    const isApproved =
      leftDown.includes(id) || shown.some((each) => isLoss(each) && each.risk === "outage" && each.service === service);
    const mayHavePartner = partners.length > 0 || network.unreadGroups.has(id);
    return own.length && mayHavePartner && needsPartner && !isApproved
      ? { partners, losses: impacts.filter(isLoss) }
      : [];
  });
  if (guarded.length === 0) return { state: "not_needed" };

  const losses = guarded.flatMap((each) => each.losses);
  const unproven = guarded.flatMap(({ partners, losses }) =>
    partners.filter(
      (leg) =>
        leg.advertised &&
        ["up", "impaired"].includes(statusOf(network, leg).state) &&
        (losses.length > 0 || snapshotGap(network, leg) || hasRestarted(network, leg)),
    ),
  );
  if (losses.length + unproven.length === 0) return { state: "ready" };
  return {
    state: "wait",
    reason:
      losses[0]?.message ??
      `The route tables are too old to show that ${namesOf(unproven)} has its routes now. Renew them with refresh_routes.`,
    refresh: unproven.map(({ connection }) => ({
      router: routerUuidOf(connection) ?? "",
      connection: connection.uuid,
    })),
  };
}
