import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Failure, messageOf } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { type BrokerDeps, type Caller, ownerOf } from "../deps.ts";
import { briefWaitMs } from "../execute/execute.ts";
import { unjournalled } from "../execute/problems.ts";
import { statusOf, statusOfEntry } from "../journal/status.ts";
import type { Proposal } from "../propose/proposal.ts";
import { changeIdOf } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { fingerprintOf } from "../propose/shown.ts";
import { questionOf } from "../trail/question.ts";
import { summaryOfProposal } from "../trail/summarise.ts";
import { type Answer, takeAnswer } from "./answer.ts";
import { type Approval, CALL_CANCELLED, type HumanConfirmation, NOT_ASKED, type Review } from "./approval.ts";
import { reviewOf } from "./approval-content.ts";
import { confirmResult, repeatedConfirm, tokenFailure } from "./confirm-result.ts";

/** How the person behind a call can be reached. */
export interface Elicitation {
  /** Absent when the client's capabilities are not known. */
  supports?: { form: boolean; url: boolean };
  /** Whether the client is known to show only the start of a form. */
  clipsForms?: boolean;
  /** Whether it is known to decline, unseen, a link that is not https. */
  httpsLinksOnly?: boolean;
  /** Present where a question can be put within the call. Otherwise it is returned, and the client calls again. */
  askNow?: {
    form(review: Review, timeoutMs: number): Promise<HumanConfirmation>;
    /** Accepting a link only opens it. The page takes the approval. */
    link(url: string, review: Review, timeoutMs: number): Promise<{ declined: boolean }>;
  };
  /** What a client that is calling again brought with it. */
  reply?: { state: string; human: HumanConfirmation; declined?: boolean };
}

/** A result, or a question for the client: the review as a form, or a link to its page. */
export type Confirmation = { result: JsonRecord } | { review: Review; link?: string; state: string };

export const OFFER_BROWSER =
  "If the person never saw it, the operator can set EQUINIX_MCP_APPROVAL=browser to ask on a web page instead.";

// The state that goes with a link only marks the call as the same one. It approves nothing.
const LINK_STATE = "review-page";
const POLL_MS = 100;
const IN_FORM: HumanConfirmation = { status: "pending", detail: "The form is open." };
const ON_PAGE: HumanConfirmation = {
  status: "pending",
  detail:
    "The change is on a review page, for the person to read in their browser. If there is a review_url, give it to them.",
};
const LINK_DECLINED: HumanConfirmation = {
  status: "declined",
  detail:
    "The client declined the link to the review page. If the person never saw it, the host is set to decline such requests by itself.",
};

function asksInBrowser({ settings: { approval } }: BrokerDeps, { supports, clipsForms }: Elicitation): boolean {
  if (approval === "browser" || approval === "form") return approval === "browser";
  return supports?.form ? clipsForms === true : approval === "form-or-browser";
}

/** One call of fabric_confirm_change, for a proposal that is intact. */
interface ConfirmCall {
  deps: BrokerDeps;
  caller: Caller;
  elicitation: Elicitation;
  stored: StoredProposal;
  proposal: Proposal;
}

const readAgain = async ({ deps, stored }: ConfirmCall) =>
  (await deps.proposals.byId(stored.changeId, stored.person)) ?? stored;

async function alreadyUsed(call: ConfirmCall): Promise<Failure> {
  return repeatedConfirm(await statusOf(call.deps, await readAgain(call), call.caller), call.proposal);
}

async function spendToken(call: ConfirmCall, question: { approval: Approval; onPage?: boolean; issueNonce?: string }) {
  const spent = await call.deps.proposals.move(call.stored.changeId, { from: "proposed", to: "asked", ...question });
  if (!spent) throw await alreadyUsed(call);
}

/** Works out what the person is shown, and puts it in the audit trail. Nobody is asked what cannot be recorded. */
async function prepareQuestion({ deps, caller, stored, proposal }: ConfirmCall, open: Approval) {
  const owner = { person: stored.person, endpoint: proposal.endpoint };
  const duplicates = await deps.journal.duplicates(owner, proposal.steps.map(fingerprintOf));
  const asked = { ...open, twinsShown: duplicates.map(({ changeId }) => changeId) };
  const summary = summaryOfProposal(proposal, stored.createdAt, duplicates);
  await deps.trail
    .add({ ...owner, ...questionOf("asked", asked), changeId: stored.changeId, askedAt: Date.now(), summary })
    .catch((error) => {
      throw unjournalled(deps, error);
    });
  return { asked, review: reviewOf(stored, proposal, duplicates, caller.simulated === true) };
}

type GivenAnswer = Pick<Answer, "asked" | "onPage" | "nonce" | "human">;

async function actOn(call: ConfirmCall, given: GivenAnswer, unconfirmed = false): Promise<Confirmation> {
  const { deps, stored, proposal } = call;
  const { account, signal } = call.caller;
  // Guard: only an acceptance goes ahead.
  const goAhead = given.human.status === "accepted" || unconfirmed;
  const taken = await takeAnswer(deps, { ...given, goAhead, stored, proposal, account, signal });
  if (!taken) throw await alreadyUsed(call);
  return { result: confirmResult(await taken.outcome, proposal) };
}

async function askInForm(call: ConfirmCall): Promise<Confirmation> {
  const { askNow } = call.elicitation;
  const { elicitTimeoutMs } = call.deps.settings;
  const { asked, review } = await prepareQuestion(call, { human: IN_FORM, answerBy: Date.now() + elicitTimeoutMs });
  const state = randomBytes(24).toString("base64url");
  await spendToken(call, { approval: asked, issueNonce: state });
  if (!askNow) return { review, state };
  return actOn(call, { asked, onPage: false, nonce: state, human: await askNow.form(review, elicitTimeoutMs) });
}

async function askNobody(call: ConfirmCall): Promise<Confirmation> {
  // Guard: a client without forms executes nothing.
  const unconfirmed = call.elicitation.supports !== undefined && call.deps.settings.allowUnconfirmed;
  const detail = unconfirmed
    ? "The client cannot show a form, and the operator allows unconfirmed changes, so nobody was asked."
    : "The client did not say that it can show a form, so nobody was asked. The operator can set EQUINIX_MCP_APPROVAL=form-or-browser to approve in the browser instead.";
  const asked: Approval = { human: { status: "unsupported_by_client", detail }, answerBy: call.stored.expiresAt };
  await spendToken(call, { approval: asked });
  return actOn(call, { asked, onPage: false, human: asked.human }, unconfirmed);
}

async function watchPage(call: ConfirmCall, keepWaiting: () => boolean) {
  for (;;) {
    const status = await statusOf(call.deps, await readAgain(call));
    if (!["asked", "sending"].includes(status.state) || !keepWaiting() || call.caller.signal.aborted) return status;
    await sleep(POLL_MS);
  }
}

async function closePage(call: ConfirmCall, human: HumanConfirmation): Promise<void> {
  const approval = { ...(await readAgain(call)).approval, human };
  await call.deps.proposals.move(call.stored.changeId, { from: "asked", to: "not_executed", onPage: true, approval });
}

/** Waits a little for the person at the review page, then says how things stand. */
async function awaitPage(call: ConfirmCall, url?: string, waitMs = briefWaitMs(call.deps)): Promise<Confirmation> {
  const until = Date.now() + waitMs;
  const status = await watchPage(call, () => Date.now() < until);
  if (call.caller.signal.aborted) await closePage(call, CALL_CANCELLED);
  const review_url = status.state === "asked" ? url : undefined;
  return { result: { ...confirmResult(status, call.proposal), review_url } };
}

/** Closes the page, unless the person has already decided there. */
async function declineLink(call: ConfirmCall, url?: string): Promise<Confirmation> {
  // Such a decline is the host's own. The page stays open, and the result gives the person its address.
  if (call.elicitation.httpsLinksOnly && url?.startsWith("http:")) return awaitPage(call, url, 0);
  await closePage(call, LINK_DECLINED);
  return awaitPage(call);
}

async function askOnPage(call: ConfirmCall): Promise<Confirmation> {
  const { deps, stored } = call;
  const { supports, askNow } = call.elicitation;
  const { asked, review } = await prepareQuestion(call, { human: ON_PAGE, answerBy: stored.expiresAt });
  await spendToken(call, { approval: asked, onPage: true });
  let url: string | undefined;
  try {
    if (!deps.reviewPages) throw new Error("This server has no review page.");
    ({ url } = await deps.reviewPages.open(stored.changeId));
  } catch (error) {
    const detail = `The review page could not be opened: ${messageOf(error)}`;
    return actOn(call, { asked, onPage: true, human: { status: "failed", detail } });
  }
  if (!url || !supports?.url) return awaitPage(call, url);
  if (!askNow) {
    // The client calls again, perhaps on another replica, and is told the address then too.
    const approval = { ...asked, url };
    await deps.proposals.move(stored.changeId, { from: "asked", to: "asked", onPage: true, approval });
    return { review, link: url, state: LINK_STATE };
  }
  // The call stays open as long as the link does, since a decline that came after it would be lost.
  let answer: { declined: boolean } | undefined;
  void askNow.link(url, review, deps.settings.elicitTimeoutMs).then((given) => {
    answer = given;
  });
  await watchPage(call, () => !answer);
  return answer?.declined ? declineLink(call, url) : awaitPage(call, url);
}

/** A proposal can be gone, as after a restart on stdio, while the journal knows that it was sent. */
async function withoutProposal(deps: BrokerDeps, token: string, caller: Caller): Promise<Failure> {
  const wasSent = await deps.journal.get("everyone", changeIdOf(token));
  const entry = wasSent && (await deps.journal.get(await ownerOf(caller), wasSent.changeId));
  return entry ? repeatedConfirm(await statusOfEntry(deps, entry, caller)) : tokenFailure("unknown_token");
}

/** Spends a token, asks a person, and executes if they accept. */
export async function confirm(deps: BrokerDeps, token: string, caller: Caller, elicitation: Elicitation) {
  const stored = await deps.proposals.byToken(token, caller.grantId);
  if (!stored) throw await withoutProposal(deps, token, caller);
  const { content: proposal, state, onPage, approval, changeId } = stored;
  // The dry run and the person's approval were for one endpoint.
  const intact = proposal?.endpoint === caller.account.endpointUrl;
  // It may have been sent before it was altered, and then must not be reported as not executed.
  if (!intact && state === "sending") throw repeatedConfirm(await statusOf(deps, stored));
  if (!proposal || !intact || (state === "proposed" && stored.lease.hasLapsed(stored.readAt))) {
    const failure = tokenFailure(intact ? "proposal_expired" : "proposal_altered", changeId, state === "proposed");
    const closed = { human: NOT_ASKED, stoppedBy: { code: failure.code, message: failure.message } };
    await deps.proposals.move(changeId, { from: "proposed", to: "not_executed", approval: closed });
    throw failure;
  }

  const call = { deps, caller, elicitation, stored, proposal };
  const { reply, supports } = elicitation;
  // The first call with a token. Whatever answer it carries is ignored, because nothing has been asked.
  if (state === "proposed") {
    if (asksInBrowser(deps, elicitation)) return askOnPage(call);
    return supports?.form ? askInForm(call) : askNobody(call);
  }
  if (reply?.state === LINK_STATE) return (reply.declined ? declineLink : awaitPage)(call, approval?.url);
  // Guard: a question takes one answer.
  const formIsOpen = state === "asked" && !onPage;
  // A replica that approves in the browser takes no answer from a client, whoever asked.
  if (reply && approval && formIsOpen && deps.settings.approval !== "browser")
    return actOn(call, { asked: approval, onPage: false, nonce: reply.state, human: reply.human });
  throw await alreadyUsed(call);
}
