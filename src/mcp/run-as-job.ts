import { startBudget } from "../insight/budget.ts";
import type { InsightServices } from "../insight/insight-tool.ts";
import { answerCall, type JobCall } from "../insight/jobs.ts";
import { ACTING_TOOLSETS } from "../policy/toolsets.ts";
import type { Result } from "../query/result.ts";
import type { ToolCaller, ToolContext } from "./tool.ts";

// More than one, since changes can be under way together and end in any order.
const LATEST_CHANGES = 5;

/** Reads the caller's journal. A server that cannot write has none, and must not open a store to find that out. */
function journalOf({ access, session }: ToolCaller) {
  const hasBroker = ACTING_TOOLSETS.some((toolset) => toolset !== "probe" && access.toolsets.has(toolset));
  if (!hasBroker) return undefined;
  return async (since: number, limit: number) => (await session.services.broker()).sentBy(session, since, limit);
}

export function insightServicesOf(caller: ToolCaller): InsightServices {
  const { session } = caller;
  return {
    pricing: session.services.pricing,
    keptPrices: () => session.services.keptPrices(session),
    sentChanges: journalOf(caller),
  };
}

/** Starts a job or goes on with one, and waits for as long as the call may. */
export async function runAsJob(
  context: Omit<ToolContext, "estate">,
  order: Pick<JobCall, "query" | "cursor" | "fresh" | "isAboutOne" | "isForFile" | "work" | "page">,
): Promise<Result> {
  const { session, access, signal, progress } = context;
  const { account, grantId, services } = session;
  // Another replica may have sent a change. The journal, which they share, is the only sign of that.
  const latest = session.person && (await journalOf(context)?.(0, LATEST_CHANGES));
  if (latest) account.readings.dropIfChanged(latest.map(({ change_id, state }) => `${change_id} ${state}`).join());
  return answerCall({
    ...order,
    account,
    grantId,
    access,
    projects: services.projects,
    signal,
    budget: startBudget(context.msLeft()),
    progress,
    mayContinue: () => services.mayContinue(grantId),
  });
}
