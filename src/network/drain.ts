// Which legs can be stopped with no loss, by the same assessment as a proposal gets.
import type { Alteration } from "../change/alteration.ts";
import type { Estate } from "../query/estate.ts";
import { refOf } from "../resources/connections/model.ts";
import { giveWay } from "../util/give-way.ts";
import { groupBy } from "../util/lists.ts";
import { applyStep } from "./alter.ts";
import { assessSteps, lossesFrom } from "./assess.ts";
import { type Moment, momentOf } from "./comparison.ts";
import { type Impact, worstFirst } from "./impact.ts";
import { works } from "./leg-status.ts";
import { ifRead, type Leg, type NetworkState, serviceIdOf } from "./state.ts";

export const enabledSessionsOf = ({ sessions }: Leg) =>
  (ifRead(sessions) ?? []).filter(({ state }) => state !== "disabled");

/** Shuts a leg's BGP or, where Fabric runs none, stops the leg as the equipment behind it would. */
function stopping(leg: Leg): Alteration[] {
  const connection = refOf(leg.connection);
  const sessions = enabledSessionsOf(leg);
  if (sessions.length === 0) return [{ kind: "fail", connection }];
  return sessions.map(({ family }) => ({ kind: "session", connection, family, enabled: false }));
}

function lossIn(impact: Impact[]): string | undefined {
  const [worst] = worstFirst(impact);
  return worst && worst.risk !== "caution" ? worst.message.replace(/^\w+: /, "Without it: ") : undefined;
}

/** Whether a service would meet this loss whatever its neighbours do, which is not so of the routes that they send it. */
const restsOnOwnLegs = ({ kind, risk }: Impact) =>
  kind === "service_down" || kind === "not_checked" || (kind === "overloaded" && risk === "outage");

/** A network whose legs are stopped one at a time, so that each is judged against what the earlier ones leave. */
export class Drain {
  /** In the order in which they were stopped. */
  readonly stopped: Leg[] = [];
  /** Those of them that were not safe to stop. */
  readonly forced: Leg[] = [];
  #now: Moment;
  /** The legs that are not worth trying again until another leg of their own service stops. */
  readonly #stuck = new Set<Leg>();
  readonly #services: ReadonlyMap<string, Leg[]>;
  readonly #affected: ReadonlySet<string>;
  readonly #doubted: ReadonlyMap<Leg, string>;

  /** `affected` has every connection that is, or may be, on what is drained. None of them is a place to move traffic to. */
  constructor(network: NetworkState, affected: ReadonlySet<string>, doubted: ReadonlyMap<Leg, string>) {
    this.#doubted = doubted;
    this.#now = momentOf(network);
    this.#services = groupBy(network.legs.values(), serviceIdOf);
    this.#affected = affected;
  }

  #partnersOf(leg: Leg): Leg[] {
    return (this.#services.get(serviceIdOf(leg)) ?? [])
      .filter(({ connection }) => connection.uuid !== leg.connection.uuid && !connection.dead)
      .flatMap(({ connection }) => this.#now.network.legs.get(connection.uuid) ?? []);
  }

  /** The partners that would take a leg's traffic. */
  takersOf(leg: Leg): Leg[] {
    return this.#partnersOf(leg).filter(
      (other) => !this.#affected.has(other.connection.uuid) && works(this.#now.network, other, "sure"),
    );
  }

  /** Why a leg's traffic cannot be moved off now, if it cannot. */
  obstacleTo(leg: Leg): string | undefined {
    return (
      this.#lackOfPartner(leg) ??
      this.#doubted.get(leg) ??
      lossIn([...this.#lossesWithout(leg)].flatMap(({ losses }) => losses)) ??
      (this.takersOf(leg).length ? undefined : "No partner elsewhere is known to work.")
    );
  }

  /** Whether there is no obstacle. It stops at the first, where `obstacleTo` looks for the worst. */
  #isSafeToStop(leg: Leg): boolean {
    if (this.#doubted.has(leg) || this.#stuck.has(leg) || this.takersOf(leg).length === 0) return false;
    for (const { service, losses } of this.#lossesWithout(leg)) {
      if (losses.length === 0) continue;
      if (service === serviceIdOf(leg) && losses.some(restsOnOwnLegs)) this.#stuck.add(leg);
      return false;
    }
    return true;
  }

  #lossesWithout(leg: Leg) {
    return lossesFrom(this.#now, { alters: stopping(leg) });
  }

  #lackOfPartner(leg: Leg): string | undefined {
    const { unreadGroups, hasProjectList } = this.#now.network;
    const partners = this.#partnersOf(leg);
    const isUnlisted = unreadGroups.has(serviceIdOf(leg));
    if (partners.length === 0 && !isUnlisted)
      return `It has no redundant partner${hasProjectList ? " in the projects that this server may read" : ""}.`;
    if (partners.length > 0 && partners.every(({ connection }) => this.#affected.has(connection.uuid)))
      return "Its partner is, or may be, on what is drained too.";
  }

  stop(leg: Leg): void {
    this.#now = momentOf(applyStep(this.#now.network, { alters: stopping(leg) }).after);
    this.stopped.push(leg);
    for (const each of this.#services.get(serviceIdOf(leg)) ?? []) this.#stuck.delete(each);
  }

  /** Stops each of these that is safe to stop. One can become safe once the neighbours that it sends routes to are shut. */
  async stopWhatIsSafe(legs: Leg[], signal: AbortSignal | undefined): Promise<void> {
    for (let count = -1; count !== this.stopped.length; ) {
      count = this.stopped.length;
      const stopped = new Set(this.stopped);
      for (const leg of legs.filter((each) => !stopped.has(each))) {
        await giveWay(signal);
        if (this.#isSafeToStop(leg)) this.stop(leg);
      }
    }
  }
}

interface DrainRequest {
  network: NetworkState;
  affected: ReadonlySet<string>;
  /** The legs whose BGP can be shut, and those of them to shut whatever is lost. */
  legs: Leg[];
  included: Leg[];
}

/** Stops every leg that is safe to stop, and then those that are included. */
export async function planDrain(
  estate: Estate,
  request: DrainRequest,
  doubted = new Map<Leg, string>(),
): Promise<Drain> {
  const { network, affected, legs, included } = request;
  const drain = new Drain(network, affected, doubted);
  await drain.stopWhatIsSafe(legs, estate.scope.signal);
  for (const leg of legs.filter((each) => included.includes(each))) {
    if (drain.stopped.includes(leg)) continue;
    drain.forced.push(leg);
    drain.stop(leg);
    await drain.stopWhatIsSafe(legs, estate.scope.signal);
  }
  // The proposal reads around the chosen legs alone, and can doubt what the wider reading did not. It has the last word.
  const { steps } = await assessSteps(
    estate,
    drain.stopped.map((leg) => ({ alters: stopping(leg) })),
  );
  for (const [index, leg] of drain.stopped.entries()) {
    const loss = steps[index] && !drain.forced.includes(leg) && lossIn(steps[index].impact);
    if (loss) return planDrain(estate, request, new Map([...doubted, [leg, loss]]));
  }
  return drain;
}
