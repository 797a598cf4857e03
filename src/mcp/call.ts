import { randomBytes } from "node:crypto";
import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { refusal } from "../policy/access.ts";
import { openEstate } from "../resources/index.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import { msUntil, withDeadline } from "./deadline.ts";
import type { EnabledTools } from "./enabled-tools.ts";
import type { Exchange } from "./exchange.ts";
import { present, presentFailure } from "./format-result.ts";
import { parseArguments } from "./parse-arguments.ts";
import type { ServerOptions } from "./server.ts";
import { Question, type Tool, type ToolContext } from "./tool.ts";
import { LISTING, type ListedTool } from "./tool-list.ts";
import { TOOL_GROUPS } from "./tool-modules.ts";

function offered(name: string, offer: EnabledTools): ListedTool {
  const listed = offer.tools.get(name);
  if (listed) return listed;
  const ways = LISTING.filter(({ definition }) => definition.name === name).flatMap(({ access }) => access);
  if (ways.length) throw refusal(offer.access, name, ways);
  throw new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    `Unknown tool ${quoted(name)}.${didYouMean(name, offer.tools.keys())}`,
  );
}

async function declarationOf({ place: [group, index] }: ListedTool): Promise<Tool> {
  const tool = (await TOOL_GROUPS[group]?.())?.tools[index];
  if (!tool) throw new Error("The tool listing does not match the declarations.");
  return tool;
}

function progressOf({ context }: Exchange): ToolContext["progress"] {
  const progressToken = context.mcpReq._meta?.progressToken;
  let reported = -1;
  return (progress, total, message) => {
    // The protocol requires progress to grow.
    if (progressToken === undefined || progress <= reported) return;
    reported = progress;
    context.mcpReq
      .notify({ method: "notifications/progress", params: { progressToken, progress, total, message } })
      .catch(() => {});
  };
}

function unforeseen(error: unknown, tool: Tool | undefined, log: Log): Failure {
  const reference = randomBytes(4).toString("hex");
  log.error({ err: error, tool: tool?.name, reference }, "tool failed");
  const mayHaveWritten = tool?.effect === "confirm";
  return new Failure("internal_error", `The server failed. Its log has the cause under the reference ${reference}.`, {
    next: mayHaveWritten
      ? "Check with fabric_get_change before proposing this change again."
      : "Try again, or tell the operator.",
    details: mayHaveWritten ? { changed: null } : {},
  });
}

/** Runs one call: access, arguments, the tool, the exit, and the audit record. */
export async function callTool(
  name: string,
  given: JsonRecord,
  { offer, simulated, session: openSession, arrivedAt = performance.now() }: ServerOptions,
  exchange: Exchange,
): Promise<CallToolResult | InputRequiredResult> {
  const session = await openSession();
  const { services, account, person, client } = session;
  const cancelled = exchange.context.mcpReq.signal;
  let tool: Tool | undefined;
  let outcome = "unknown_tool";
  try {
    const listed = offered(name, offer);
    const declared = await declarationOf(listed);
    tool = declared;
    const input = parseArguments(tool, listed.definition.inputSchema, given);
    const run = (signal: AbortSignal) =>
      declared.run(input, {
        session,
        access: offer.access,
        estate: openEstate(account.reader, { projects: services.projects, signal, now: () => account.now(signal) }),
        simulated,
        signal,
        msLeft: () => msUntil("wrapUp", arrivedAt),
        progress: progressOf(exchange),
        exchange,
      });
    const holdUp = () => account.holdUpSince(arrivedAt);
    // A confirmation waits for a person and must not be cut off in a write, so the broker keeps its time.
    const result = await (tool.effect === "confirm"
      ? run(cancelled)
      : withDeadline({ arrivedAt, cancelled, holdUp }, run));
    outcome = result instanceof Question ? "asked" : "ok";
    return result instanceof Question ? result.result : present(result, simulated, offer.access);
  } catch (error) {
    if (!tool && error instanceof ProtocolError) throw error;
    const foreseen =
      error instanceof Failure ? error : cancelled.aborted && new Failure("cancelled", "The call was cancelled.");
    const failure = foreseen || unforeseen(error, tool, services.log);
    outcome = failure.code;
    return presentFailure(failure, simulated, offer.access);
  } finally {
    const duration_ms = Math.round(performance.now() - arrivedAt);
    // An unknown name is the client's text, and would make a metric label of anything.
    services.audit({ person, client, tool: outcome === "unknown_tool" ? "unknown" : name, outcome, duration_ms });
  }
}
