import { randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ElicitRequestFormParams,
  type ElicitRequestParams,
  inputRequired,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/server";
import { CALL_CANCELLED, type HumanConfirmation, type Review } from "../broker/approval/approval.ts";
import { leadText, reviewText } from "../broker/approval/approval-content.ts";
import { type Confirmation, type Elicitation, OFFER_BROWSER } from "../broker/approval/confirm.ts";
import type { Result } from "../query/result.ts";
import { at, isRecord, textAt } from "../util/json.ts";
import type { Exchange } from "./exchange.ts";
import { Question, type ToolContext } from "./tool.ts";

const KEY = "approval";
const [NO, YES] = ["No, send nothing", "Yes, send it"];
// Clients that restart their own timeout on progress would otherwise give up long before the person must.
const KEEP_ALIVE_MS = 15_000;

function formOf(review: Review): ElicitRequestFormParams {
  // Not a boolean: VS Code rests the cursor on True whatever the default, and on the first choice of a list.
  const confirm = {
    type: "string" as const,
    title: "Send exactly this to Equinix Fabric?",
    enum: [NO, YES],
    default: NO,
  };
  return {
    message: reviewText(review),
    requestedSchema: { type: "object", properties: { confirm }, required: ["confirm"] },
  };
}

// Without a plan's steps, which would push the link off a small screen.
const linkMessage = (review: Review) =>
  `${leadText(review, 3)}\nRead it all, then approve or decline, in your browser.`;

/** Reads a client's answer, of which the SDK checks nothing. A host can answer by itself, so none is put down to a person. */
function readAnswer(answer: unknown): HumanConfirmation {
  const [action, choice] = [at(answer, "action"), at(answer, "content", "confirm")];
  // Guard: an acceptance needs a yes in the form.
  const confirm = choice === YES || choice === NO ? choice === YES : choice;
  if (action === "decline") return { status: "declined", detail: `The client declined the form. ${OFFER_BROWSER}` };
  if (action === "cancel") return { status: "cancelled", detail: `The client dismissed the form. ${OFFER_BROWSER}` };
  if (action === "accept" && confirm === true)
    return { status: "accepted", detail: "The client reported that the person accepted." };
  if (action === "accept" && (confirm === false || confirm === undefined))
    return { status: "declined", detail: `The client returned the form without a yes. ${OFFER_BROWSER}` };
  return { status: "failed", detail: `The client's answer to the form was malformed. ${OFFER_BROWSER}` };
}

const declines = (answer: unknown) => at(answer, "action") === "decline";

function readFailure(error: unknown, signal: AbortSignal): HumanConfirmation {
  // The SDK reports a cancelled call as a timeout, so that is looked at first.
  if (signal.aborted || at(error, "name") === "AbortError") return CALL_CANCELLED;
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
    return { status: "timed_out", detail: `The client did not answer the form in time. ${OFFER_BROWSER}` };
  return { status: "failed", detail: `The client could not show the form or return its answer. ${OFFER_BROWSER}` };
}

function supportOf(capabilities: unknown): Elicitation["supports"] {
  if (!isRecord(capabilities)) return undefined;
  const { elicitation } = capabilities;
  if (!isRecord(elicitation)) return { form: false, url: false };
  // An empty declaration means forms.
  return { form: isRecord(elicitation.form) || elicitation.url === undefined, url: isRecord(elicitation.url) };
}

/** What a host is known not to show, by the name that it gives in the protocol or registers for OAuth. */
function limitsOf(clientName = ""): Pick<Elicitation, "clipsForms" | "httpsLinksOnly"> {
  if (/^claude[ -]code\b/i.test(clientName)) return { clipsForms: true };
  if (/^codex\b/i.test(clientName)) return { clipsForms: true, httpsLinksOnly: true };
  return {};
}

function ask(exchange: Exchange, params: ElicitRequestParams, timeout: number): Promise<unknown> {
  if (exchange.relay) return exchange.relay.ask(exchange, params, timeout);
  const { send, signal } = exchange.context.mcpReq;
  // Not elicitInput, which would report an accepted but empty form as a failure.
  return send({ method: "elicitation/create", params }, { timeout, signal });
}

/** The way to the person behind a call, in either protocol era. */
export function elicitationFor({ exchange, session, signal, progress }: ToolContext): Elicitation {
  if (!exchange) throw new Error("A plain call cannot ask a person.");
  const { era, server, relay, context } = exchange;
  if (era === "modern") {
    const { envelope, inputResponses } = context.mcpReq;
    const [state, answer] = [context.mcpReq.requestState(), at(inputResponses, KEY)];
    return {
      supports: supportOf(at(envelope, CLIENT_CAPABILITIES_META_KEY)),
      ...limitsOf(textAt(envelope, CLIENT_INFO_META_KEY, "name") ?? session.client),
      reply: typeof state === "string" ? { state, human: readAnswer(answer), declined: declines(answer) } : undefined,
    };
  }

  const askAndKeepAlive = (params: ElicitRequestParams, timeoutMs: number): Promise<unknown> => {
    let beats = 0;
    const keepAlive = setInterval(
      () => progress(++beats, undefined, "Waiting for the person to answer"),
      KEEP_ALIVE_MS,
    );
    return ask(exchange, params, timeoutMs).finally(() => clearInterval(keepAlive));
  };
  return {
    supports: supportOf(relay ? relay.capabilities : server.getClientCapabilities()),
    ...limitsOf((relay ? relay.clientName : server.getClientVersion()?.name) ?? session.client),
    askNow: {
      form: (review, timeoutMs) =>
        askAndKeepAlive(formOf(review), timeoutMs).then(readAnswer, (error) => readFailure(error, signal)),
      link(url, review, timeoutMs) {
        const link = { mode: "url" as const, url, message: linkMessage(review), elicitationId: randomUUID() };
        return askAndKeepAlive(link, timeoutMs).then(
          (answer) => ({ declined: declines(answer) }),
          () => ({ declined: false }),
        );
      },
    },
  };
}

export function resultOrQuestion(confirmation: Confirmation): Result | Question {
  if ("result" in confirmation) return confirmation.result;
  const { review, link, state } = confirmation;
  const request = link
    ? inputRequired.elicitUrl({ url: link, message: linkMessage(review) })
    : inputRequired.elicit(formOf(review));
  return new Question(inputRequired({ inputRequests: { [KEY]: request }, requestState: state }));
}
