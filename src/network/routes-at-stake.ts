// A step on one leg takes a few routes from every neighbour on its router. Comparing each neighbour's whole table at each
// step would cost steps × neighbours × routes, so only the routes that the step can take away are compared.
import { distinct } from "../query/resource.ts";
import type { Prefix } from "../util/prefixes.ts";
import type { Moment, RoutesAtStake } from "./comparison.ts";
import { works } from "./leg-status.ts";
import { routerUuidOf } from "./links.ts";
import { isWorkedOut } from "./route-flow.ts";
import type { Leg } from "./state.ts";

const spellings = new WeakMap<Prefix, string>();

/** Its family and then its network bits, so that one prefix contains another if the other's spelling starts with its own. */
function bitsOf(prefix: Prefix): string {
  let bits = spellings.get(prefix);
  if (bits === undefined) {
    const bytes = prefix.address.toByteArray().map((byte) => byte.toString(2).padStart(8, "0"));
    bits = prefix.family + bytes.join("").slice(0, prefix.length);
    spellings.set(prefix, bits);
  }
  return bits;
}

/** Tells whether a prefix contains any of these, in a time that does not grow with their number. */
function containsAnyOf(prefixes: Prefix[]): (outer: Prefix) => boolean {
  const outers = new Set<string>();
  for (const bits of prefixes.map(bitsOf))
    for (let length = bits.length; length > 0 && !outers.has(bits.slice(0, length)); length--)
      outers.add(bits.slice(0, length));
  return (outer) => outers.has(bitsOf(outer));
}

/** The prefixes of every path that these routers no longer have. A path that was only worked out anew is among them. */
function prefixesWithdrawn(before: Moment, after: Moment, routers: string[]): Prefix[] {
  return (["sure", "possible"] as const).flatMap((certainty) =>
    routers.flatMap((router) => {
      const kept = new Set(after.flow[certainty].paths(router));
      return before.flow[certainty]
        .paths(router)
        .filter((path) => !kept.has(path))
        .map(({ prefix }) => prefix);
    }),
  );
}

function narrowed(before: Moment, after: Moment, altered: ReadonlySet<string>) {
  const legs = [...altered].flatMap((id) => before.services.get(id) ?? []);
  const routers = distinct(...legs.map(({ connection }) => routerUuidOf(connection)));
  const isAtStake = containsAnyOf(prefixesWithdrawn(before, after, routers));
  const routesAt = ({ flow }: Moment) => ({
    sure: flow.sure.narrowedTo(isAtStake),
    possible: flow.possible.narrowedTo(isAtStake),
  });
  // An aggregate rests on every path inside it, and a snapshot that is taken as it stands rests on none.
  const suits = (leg: Leg) =>
    isWorkedOut(before.network, leg)
      ? !before.flow.sure.aggregatesOn(leg).some(isAtStake)
      : !works(before.network, leg, "possible");
  return { routes: { before: routesAt(before), after: routesAt(after) }, suits };
}

/** Gives the routes to compare for a service, by its id. For the services that the step has `altered`, that is all of them. */
export function routesAtStake(before: Moment, after: Moment, altered: ReadonlySet<string>) {
  const all: RoutesAtStake = { before: before.flow, after: after.flow };
  let few: ReturnType<typeof narrowed> | undefined;
  return (service: string): RoutesAtStake => {
    if (altered.has(service)) return all;
    few ??= narrowed(before, after, altered);
    return before.services.get(service)?.every(few.suits) ? few.routes : all;
  };
}
