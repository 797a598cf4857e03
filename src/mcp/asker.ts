import { randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ElicitRequestFormParams,
  type ElicitRequestParams,
  inputRequired,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/server";
import type { Asker, Confirmation } from "../broker/confirm.ts";
import { CALL_CANCELLED, type HumanConfirmation } from "../broker/proposal.ts";
import { type Review, reviewText } from "../broker/review.ts";
import { at, isRecord } from "../text/json.ts";
import type { Result } from "../text/result.ts";
import type { Exchange } from "./exchange.ts";
import { Question, type ToolContext } from "./tool.ts";

const KEY = "approval";
const LINK_MESSAGE = "Review and approve this change to Equinix Fabric in your browser.";
// Clients that restart their own timeout on progress would otherwise give up long before the person must.
const KEEP_ALIVE_MS = 15_000;

function formOf(review: Review, simulated: boolean): ElicitRequestFormParams {
  const message = `${simulated ? "[Simulated account] " : ""}${reviewText(review)}`;
  // Required and with no default, so that a host which accepts an empty form has approved nothing.
  const confirm = { type: "boolean", title: "Send exactly this to Equinix Fabric" } as const;
  return { message, requestedSchema: { type: "object", properties: { confirm }, required: ["confirm"] } };
}

/** Reads a client's answer, of which the SDK checks nothing. */
function readAnswer(answer: unknown): HumanConfirmation {
  const [action, confirm] = [at(answer, "action"), at(answer, "content", "confirm")];
  if (action === "decline") return { status: "declined", detail: "The person declined." };
  if (action === "cancel") return { status: "cancelled", detail: "The person dismissed the form." };
  if (action === "accept" && confirm === true)
    return { status: "accepted", detail: "The client reported that the person accepted." };
  if (action === "accept" && (confirm === false || confirm === undefined))
    return { status: "declined", detail: "The form came back without confirm = true." };
  return { status: "failed", detail: "The client's answer to the form was malformed." };
}

function readFailure(error: unknown, signal: AbortSignal): HumanConfirmation {
  // The SDK reports a cancelled call as a timeout, so that is looked at first.
  if (signal.aborted || at(error, "name") === "AbortError") return CALL_CANCELLED;
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
    return { status: "timed_out", detail: "Nobody answered the form in time." };
  return { status: "failed", detail: "The client could not show the form or return its answer." };
}

function supportOf(capabilities: unknown): Asker["supports"] {
  if (!isRecord(capabilities)) return undefined;
  const { elicitation } = capabilities;
  if (!isRecord(elicitation)) return { form: false, url: false };
  // An empty declaration means forms.
  return { form: isRecord(elicitation.form) || elicitation.url === undefined, url: isRecord(elicitation.url) };
}

function ask(exchange: Exchange, params: ElicitRequestParams, timeout: number): Promise<unknown> {
  if (exchange.relay) return exchange.relay.ask(exchange, params, timeout);
  const { send, signal } = exchange.context.mcpReq;
  // Not elicitInput, which would report an accepted but empty form as a failure.
  return send({ method: "elicitation/create", params }, { timeout, signal });
}

/** The way to the person behind a call, in either protocol era. */
export function askerFor({ exchange, signal, progress, simulated }: ToolContext): Asker {
  const { era, server, relay, context } = exchange;
  if (era === "modern") {
    const state = context.mcpReq.requestState();
    const reply =
      typeof state === "string" ? { state, human: readAnswer(at(context.mcpReq.inputResponses, KEY)) } : undefined;
    return { supports: supportOf(at(context.mcpReq.envelope, CLIENT_CAPABILITIES_META_KEY)), reply };
  }
  return {
    supports: supportOf(relay ? relay.capabilities : server.getClientCapabilities()),
    within: {
      async form(review, timeoutMs) {
        let beats = 0;
        const keepAlive = setInterval(
          () => progress(++beats, undefined, "Waiting for the person to answer"),
          KEEP_ALIVE_MS,
        );
        return ask(exchange, formOf(review, simulated), timeoutMs)
          .then(readAnswer, (error) => readFailure(error, signal))
          .finally(() => clearInterval(keepAlive));
      },
      link(url, timeoutMs) {
        // The answer only says whether the link was opened. The page decides.
        ask(exchange, { mode: "url", url, message: LINK_MESSAGE, elicitationId: randomUUID() }, timeoutMs).catch(
          () => {},
        );
      },
    },
  };
}

export function resultOrQuestion(confirmation: Confirmation, simulated: boolean): Result | Question {
  if ("result" in confirmation) return confirmation.result;
  const request =
    "form" in confirmation
      ? inputRequired.elicit(formOf(confirmation.form, simulated))
      : inputRequired.elicitUrl({ url: confirmation.link, message: LINK_MESSAGE });
  return new Question(inputRequired({ inputRequests: { [KEY]: request }, requestState: confirmation.state }));
}
