import { setTimeout as sleep } from "node:timers/promises";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import type { Call } from "../../fabric/catalogue.ts";
import type { Account } from "../../fabric/client/account.ts";
import { startProbe } from "../../fabric/client/prober.ts";
import { asText } from "../../fabric/reply.ts";
import type { Requirement } from "../../policy/access.ts";
import type { Estate } from "../../query/estate.ts";
import { Failure } from "../../util/failure.ts";
import type { Router } from "../routers/model.ts";
import { REFRESH_ACTIONS } from "./model.ts";

export const PROBE: Requirement = { toolsets: ["probe"], level: "fabricOperator" };

const FIRST_POLL_MS = 200;
const LONGEST_POLL_MS = 3000;

export interface ProbeContext {
  account: Account;
  estate: Estate;
  signal: AbortSignal;
  /** How long to wait for the result. It is asked once the probe has started. */
  waitMs(): number;
}

export interface ProbeOutcome {
  state: string;
  /** Fabric's record of the probe, to be shown as it is. */
  record: unknown;
  /** The read that gives its result later, if it is still running. */
  followUp?: Call;
  /** Why its progress could not be read. */
  readFailure?: Failure;
}

/** Starts a probe and follows it by its own id, since the router's newest can be a colleague's. */
async function run(
  { account, estate, signal, waitMs }: ProbeContext,
  start: Call<"createCloudRouterAction" | "createCloudRouterCommand">,
  readOf: (uuid: string) => Call<"getCloudRouterActionsByUuid" | "getCloudRouterCommand">,
): Promise<ProbeOutcome> {
  let record = await startProbe(account, start, signal);
  const uuid = asText(record?.uuid);
  const state = () => asText(record?.state) ?? "PENDING";
  if (!uuid) return { state: state(), record };

  const followUp = readOf(uuid);
  const deadline = Date.now() + waitMs();
  for (let pause = FIRST_POLL_MS; state() === "PENDING"; pause *= 2) {
    if (Date.now() >= deadline) return { state: state(), record, followUp };
    await sleep(Math.min(pause, LONGEST_POLL_MS, deadline - Date.now()), undefined, { signal });
    try {
      record = await estate.read(followUp);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { state: state(), record, followUp, readFailure: error };
    }
  }
  return { state: state(), record };
}

/** Renews one of Fabric's snapshots. */
export async function runRefresh(
  context: ProbeContext,
  { uuid: routerId }: Router,
  snapshot: keyof typeof REFRESH_ACTIONS,
  connectionId?: string,
) {
  const connection = connectionId && snapshot !== "active" ? { uuid: connectionId } : undefined;
  const body = { type: REFRESH_ACTIONS[snapshot], connection };
  const refreshing = run(context, callTo("createCloudRouterAction", { path: { routerId }, body }), (actionId) =>
    callTo("getCloudRouterActionsByUuid", { path: { routerId, actionId } }),
  );
  // Whoever renews a snapshot wants the next answer to show it.
  return refreshing.finally(() => context.account.readings.drop());
}

/** Runs a ping or a traceroute. */
export function runCommand(
  context: ProbeContext,
  { uuid: routerId, projectId }: Router,
  command: Omit<BodyOf<"createCloudRouterCommand">, "project">,
) {
  // A router that shows no project is left for Fabric to judge.
  const body = { ...command, project: { projectId: projectId as string } };
  return run(context, callTo("createCloudRouterCommand", { path: { routerId }, body }), (commandId) =>
    callTo("getCloudRouterCommand", { path: { routerId, commandId } }),
  );
}
