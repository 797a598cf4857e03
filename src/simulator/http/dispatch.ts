import { type AccountName, SIMULATED_ACCOUNTS } from "../accounts.ts";
import { demand, Refusal, type Reply } from "../errors.ts";
import type { Effect } from "../operations/handlers.ts";
import { keepSnapshots } from "../resources/route-tables.ts";
import type { Clock } from "../state/clock.ts";
import { ROOT } from "../state/collection.ts";
import { type Actor, instantActor, type Organisation } from "../state/organisation.ts";
import type { LoggedRequest } from "./request-log.ts";
import { parametersOf, type Route } from "./routes.ts";

export interface World {
  clock: Clock;
  organisationOf(account: AccountName): Organisation;
  settleMs: number;
  searchLagMs: number;
}

const FORBIDDEN: Record<AccountName, Effect[]> = {
  admin: [],
  other: [],
  operator: ["create", "delete"],
  viewer: ["create", "delete", "change"],
};

function actorFor({ clock, organisationOf, settleMs, searchLagMs }: World, account: AccountName): Actor {
  const org = organisationOf(account);
  return {
    org,
    user: SIMULATED_ACCOUNTS[account].userName,
    now: clock.now(),
    later: (step) => clock.after(settleMs, (due) => step(instantActor(org, due))),
    lag(collection, row) {
      if (searchLagMs === 0) return;
      collection.setSearchable(row, false);
      clock.after(searchLagMs, () => collection.setSearchable(row, true));
    },
  };
}

export type Incoming = Pick<LoggedRequest, "query" | "headers" | "rawBody" | "body" | "dryRun">;

/** Runs an operation for an account, or throws the Refusal that Fabric would answer with. */
export function dispatch(
  world: World,
  account: AccountName,
  route: Route,
  params: Record<string, string>,
  request: Incoming,
): Reply {
  world.clock.catchUp();
  const { handler } = route;
  const { query, headers, rawBody, body, dryRun } = request;
  const actor = actorFor(world, account);
  if (FORBIDDEN[account].includes(handler.effect)) {
    const code = handler.effect === "create" ? "EQ-3142402" : "EQ-3142401";
    throw new Refusal(403, code, "The user's roles do not allow this operation");
  }
  if (!actor.org.customer.hasStreams && route.operation.includes("Stream")) {
    throw new Refusal(403, "EQ-3142401", "The account is not entitled to streams");
  }

  const mediaTypes = handler.mediaTypes ?? ["application/json"];
  if (rawBody && !mediaTypes.includes(headers["content-type"]?.split(";")[0]?.trim() ?? "")) {
    throw new Refusal(415, "EQ-3040016", `Content-Type must be ${mediaTypes.join(" or ")}`);
  }
  demand(!rawBody || body !== undefined, "body", "The body is not valid JSON", "EQ-3046116");

  let [parent, row] = [ROOT, ROOT];
  for (const { name, collection } of parametersOf(route)) {
    if (!collection) continue;
    [parent, row] = [row, actor.org.get(collection, params[name], row)];
    if (handler.effect !== "read" && !dryRun) keepSnapshots(actor.org, collection, row);
  }
  return handler.run({ ...actor, params, query, headers, body, dryRun, parent, row });
}
