import { randomBytes } from "node:crypto";
import { type CallToolResult, type InputRequiredResult, ProtocolError } from "@modelcontextprotocol/server";
import { openEstate } from "../resources/index.ts";
import { Failure } from "../util/failure.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import { msUntil, withDeadline } from "./deadline.ts";
import type { EnabledTools } from "./enabled-tools.ts";
import type { Channel } from "./exchange.ts";
import { present, presentFailure } from "./format-result.ts";
import { declarationOf, enabledToolNamed } from "./load-tool.ts";
import { parseArguments } from "./parse-arguments.ts";
import type { Session } from "./session.ts";
import { Question, type Tool, type ToolContext } from "./tool.ts";

export interface CallOptions {
  offer: EnabledTools;
  simulated: boolean;
  /** Called for each tool call and not before, so that listing tools needs no account. */
  session(): Session | Promise<Session>;
  /** For a server that serves one HTTP request: when that arrived, by `performance.now()`. */
  arrivedAt?: number;
  /** Hears of a call that this client's level does not allow, before its result is sent. */
  onRefusedByLevel?(): void;
}

function progressOf({ notify }: Channel): ToolContext["progress"] {
  let reported = -1;
  return (progress, total, message) => {
    // The protocol requires progress to grow.
    if (progress <= reported) return;
    reported = progress;
    notify({ progress, total, message });
  };
}

export function internalFailure(error: unknown, tool: Tool | undefined, log: Log): Failure {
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

/** Runs one call: access, arguments, the tool, its result, and the audit record. */
export async function callTool(
  name: string,
  given: JsonRecord,
  { offer, simulated, session: openSession, arrivedAt = performance.now(), onRefusedByLevel }: CallOptions,
  channel: Channel,
): Promise<CallToolResult | InputRequiredResult> {
  const session = await openSession();
  const { services, account, person, address, client } = session;
  const { controller, exchange } = channel;
  const { signal } = controller;
  let tool: Tool | undefined;
  let outcome = "unknown_tool";
  try {
    const listed = enabledToolNamed(name, offer);
    const declared = await declarationOf(listed, offer.access);
    tool = declared;
    const input = parseArguments(tool, listed.definition.inputSchema, given);
    const run = () =>
      declared.run(input, {
        session,
        access: offer.access,
        enabledTools: offer.tools,
        estate: openEstate(account.reader, { projects: services.projects, signal, now: () => account.now(signal) }),
        simulated,
        signal,
        msLeft: () => msUntil("wrapUp", arrivedAt),
        progress: progressOf(channel),
        exchange,
      });
    const holdUp = () => account.holdUpSince(arrivedAt);
    const timed = { arrivedAt, controller, holdUp, isProposal: tool.effect === "propose" };
    // A confirmation waits for a person and must not be cut off in a write, so the broker keeps its time.
    const result = await (tool.effect === "confirm" ? run() : withDeadline(timed, run));
    outcome = result instanceof Question ? "asked" : "ok";
    return result instanceof Question ? result.result : present(result, simulated, offer.access);
  } catch (error) {
    if (!tool && error instanceof ProtocolError) throw error;
    const foreseen =
      error instanceof Failure ? error : signal.aborted && new Failure("cancelled", "The call was cancelled.");
    const failure = foreseen || internalFailure(error, tool, services.log);
    outcome = failure.code;
    if (failure.code === "refused_by_level") onRefusedByLevel?.();
    return presentFailure(failure, simulated, offer.access);
  } finally {
    const duration_ms = Math.round(performance.now() - arrivedAt);
    // An unknown name is the client's text, and would make a metric label of anything.
    services.audit({
      person,
      address,
      client,
      tool: outcome === "unknown_tool" ? "unknown" : name,
      outcome,
      duration_ms,
    });
  }
}
