// What a step does to the legs of a service: whether one works, whether another stands by, and what they share.
import { quoted } from "../util/escape.ts";
import { namesOf, onService, peerOf, type ServiceChange } from "./comparison.ts";
import { sharedBy } from "./elements.ts";
import type { Impact } from "./impact.ts";
import { type Certainty, carriesTraffic, statusOf, works } from "./leg-status.ts";
import type { Leg } from "./state.ts";

type Side = ServiceChange["before"];

const working = ({ network, legs }: Side, certainty: Certainty, test = works) =>
  legs.filter((leg) => test(network, leg, certainty));

const isAmong = (legs: Leg[], { connection }: Leg) => legs.some((leg) => leg.connection.uuid === connection.uuid);

export function serviceDown(change: ServiceChange): Impact[] {
  const { before, after } = change;
  const loses = (certainty: Certainty) => working(before, certainty).length > 0 && !working(after, certainty).length;
  if (!loses("sure") && !loses("possible")) return [];
  const isCertain = working(before, "sure").length > 0 && !working(after, "possible").length;
  const stillPossible = working(after, "possible");
  const stopped = working(before, "possible").filter((leg) => !isAmong(stillPossible, leg));
  const others = after.legs.filter((leg) => !isAmong(stopped, leg));
  const causes = others.map((leg) => `${namesOf([leg])}: ${statusOf(after.network, leg).cause}`).join("; ");
  const backup = others.length
    ? `no other leg ${isCertain ? "works" : "is known to work"} (${causes})`
    : `it has no partner${after.network.hasProjectList ? " in the projects that this server may read" : ""}`;
  const cause = stopped.length ? `${namesOf(stopped)} ${stopped.length > 1 ? "stop" : "stops"}, and ${backup}` : backup;
  const text = `The service to ${peerOf(after.legs[0])} ${isCertain ? "goes" : "may go"} down: ${cause}.`;
  return [onService(change, "service_down", isCertain ? "outage" : "unknown", text)];
}

export function redundancyLost(change: ServiceChange): Impact[] {
  const { before, after } = change;
  return [works, carriesTraffic]
    .flatMap((test) => {
      const [had, left] = [working(before, "possible", test), working(after, "possible", test)];
      const stopped = had.filter((leg) => !isAmong(left, leg));
      if (stopped.length === 0 || left.length !== 1) return [];
      const part = test === works ? "" : " for IPv4";
      const text = `Without ${namesOf(stopped)}, ${namesOf(left)} is the only leg to ${peerOf(after.legs[0])}${part}.`;
      return onService(change, "redundancy_lost", "caution", text);
    })
    .slice(0, 1);
}

export function notDiverse(change: ServiceChange): Impact[] {
  const live = ({ legs }: Side) => legs.filter(({ connection }) => !connection.dead);
  const shared = (side: Side) =>
    sharedBy(
      live(side).map(({ connection }) => connection),
      side.network.ports,
    ).filter(({ kind }) => kind !== "metro" && kind !== "ibx");
  const already = shared(change.before).map(({ id }) => id);
  const [element] = shared(change.after).filter(({ id }) => !already.includes(id));
  if (!element) return [];
  const what = `${element.kind.replace("_", " ")} ${quoted(element.name ?? element.id)}`;
  const text = `${namesOf(live(change.after))} share ${what}, so its failure takes down every leg.`;
  return [onService(change, "not_diverse", "caution", text)];
}
