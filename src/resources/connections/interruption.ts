import type { Explanation } from "../../change/change-type.ts";
import { named } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { phaseOf, providerPhaseOf } from "../../fabric/status.ts";
import type { Estate } from "../../query/estate.ts";
import { sessionsOf } from "../routing-protocols/search.ts";
import type { Connection } from "./model.ts";
import { CONNECTIONS } from "./search.ts";

/** The other live connections of its redundancy group. */
export async function partnersOf(estate: Estate, { uuid, redundancyGroup }: Connection): Promise<Connection[]> {
  if (!redundancyGroup) return [];
  const group = await estate.all(CONNECTIONS, { where: { redundancy_group: redundancyGroup } });
  return group.filter((member) => member.uuid !== uuid && !member.dead);
}

async function enabledSessions(estate: Estate, { uuid }: Connection) {
  return (await sessionsOf(estate, uuid)).filter(({ state }) => state !== "disabled");
}

/** Whether the partner could carry what the connection carries. IPv6 is no cover for IPv4. */
async function covers(estate: Estate, partner: Connection, connection: Connection): Promise<boolean> {
  const { status, operationalStatus, providerStatus } = partner;
  if (phaseOf(status) !== "in_service" || operationalStatus === "DOWN") return false;
  // A connection with no provider at its far end has no provider status, or one of these.
  const hasProvider = ![undefined, "NOT_AVAILABLE", "N/A"].includes(providerStatus);
  if (hasProvider && providerPhaseOf(providerStatus) !== "in_service") return false;
  if (partner.type !== "IP_VC") return operationalStatus === "UP";
  const [theirs, ours] = await Promise.all([enabledSessions(estate, partner), enabledSessions(estate, connection)]);
  const up = theirs.filter(({ state }) => state === "up").map(({ family }) => family);
  return up.length > 0 && [...ours, ...theirs].every(({ family }) => up.includes(family));
}

async function describeCover(estate: Estate, connection: Connection): Promise<Explanation> {
  const partners = await partnersOf(estate, connection);
  const up = await Promise.all(partners.map((partner) => covers(estate, partner, connection)));
  const [standby, first] = [partners[up.indexOf(true)], partners[0]];
  if (standby) return { effects: [`Its redundant partner, ${named("connection", standby)}, is up.`] };
  const state = first?.operationalStatus ? "is not up" : "is not known to be up";
  const reason = first
    ? `Its redundant partner, ${named("connection", first)}, ${state}`
    : `No redundant partner of ${named("connection", connection)} was found`;
  return { warnings: [`${reason}, so nothing is known to take over.`] };
}

/** A partner that is not up is a warning, so one that goes down after the proposal stops the write. */
export async function describeInterruption(
  estate: Estate,
  connection: Connection,
  cause: string,
): Promise<Explanation> {
  const unknown: Explanation = { warnings: ["Whether a redundant partner is up could not be read."] };
  const { effects, warnings = [] } = (await ifReadable(describeCover(estate, connection))) ?? unknown;
  return {
    effects,
    warnings: [`Traffic on ${named("connection", connection)} can be interrupted: ${cause}.`, ...warnings],
  };
}
