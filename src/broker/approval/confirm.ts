import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Failure, messageOf } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { type BrokerDeps, type Caller, ownerOf } from "../deps.ts";
import { briefWaitMs } from "../execute/execute.ts";
import { duplicatesOf } from "../journal/duplicate-creates.ts";
import { statusOf, statusOfEntry } from "../journal/status.ts";
import type { Proposal } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { changeIdOf } from "../propose/token.ts";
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
class ConfirmCall {
  readonly #deps: BrokerDeps;
  readonly #caller: Caller;
  readonly #stored: StoredProposal;
  readonly #proposal: Proposal;

  constructor(deps: BrokerDeps, caller: Caller, stored: StoredProposal, proposal: Proposal) {
    this.#deps = deps;
    this.#caller = caller;
    this.#stored = stored;
    this.#proposal = proposal;
  }

  /** The first call with a token. Whatever answer it carries is ignored, because nothing has been asked. */
  async begin(elicitation: Elicitation): Promise<Confirmation> {
    if (asksInBrowser(this.#deps, elicitation)) return this.#putOnPage(elicitation);
    const { supports, askNow } = elicitation;
    const { elicitTimeoutMs } = this.#deps.settings;
    const answerBy = Date.now() + elicitTimeoutMs;
    if (!supports?.form) return this.#withoutForm(supports !== undefined);

    const { review, twinsShown } = await this.#review();
    const asked: Approval = { human: { status: "pending", detail: "The form is open." }, answerBy, twinsShown };
    const state = randomBytes(24).toString("base64url");
    await this.#spendToken({ approval: asked, issueNonce: state });
    if (!askNow) return { review, state };
    return this.answer({ asked, onPage: false, nonce: state, human: await askNow.form(review, elicitTimeoutMs) });
  }

  async answer(
    given: Pick<Answer, "asked" | "onPage" | "nonce" | "human">,
    unconfirmed = false,
  ): Promise<Confirmation> {
    const { account, signal } = this.#caller;
    // Guard: only an acceptance goes ahead.
    const goAhead = given.human.status === "accepted" || unconfirmed;
    const status = await takeAnswer(this.#deps, {
      ...given,
      goAhead,
      stored: this.#stored,
      proposal: this.#proposal,
      account,
      signal,
    });
    if (!status) throw await this.alreadyUsed();
    return { result: confirmResult(status, this.#proposal) };
  }

  async alreadyUsed() {
    return repeatedConfirm(await this.#status(true), this.#proposal);
  }

  /** Closes the page, unless the person has already decided there. */
  async declineLink({ httpsLinksOnly }: Elicitation, url?: string): Promise<Confirmation> {
    // Such a decline is the host's own. The page stays open, and the result gives the person its address.
    if (httpsLinksOnly && url?.startsWith("http:")) return this.awaitPage(url, 0);
    await this.#closePage(LINK_DECLINED);
    return this.awaitPage();
  }

  /** Waits a little for the person at the review page, then says how things stand. */
  async awaitPage(url?: string, waitMs = briefWaitMs(this.#deps)): Promise<Confirmation> {
    const until = Date.now() + waitMs;
    const status = await this.#watchPage(() => Date.now() < until);
    if (this.#caller.signal.aborted) await this.#closePage(CALL_CANCELLED);
    return {
      result: { ...confirmResult(status, this.#proposal), review_url: status.state === "asked" ? url : undefined },
    };
  }

  async #watchPage(keepWaiting: () => boolean) {
    let status = await this.#status(false);
    while (["asked", "sending"].includes(status.state) && keepWaiting() && !this.#caller.signal.aborted) {
      await sleep(POLL_MS);
      status = await this.#status(false);
    }
    return status;
  }

  async #closePage(human: HumanConfirmation): Promise<void> {
    const approval = { ...(await this.#current()).approval, human };
    await this.#deps.proposals.move(this.#stored.changeId, {
      from: "asked",
      to: "not_executed",
      onPage: true,
      approval,
    });
  }

  async #putOnPage(elicitation: Elicitation): Promise<Confirmation> {
    const { supports, askNow } = elicitation;
    const human: HumanConfirmation = {
      status: "pending",
      detail:
        "The change is on a review page, for the person to read in their browser. If there is a review_url, give it to them.",
    };
    const { review, twinsShown } = await this.#review();
    const asked: Approval = { human, answerBy: this.#stored.expiresAt, review, twinsShown };
    await this.#spendToken({ approval: asked, onPage: true });
    let url: string | undefined;
    try {
      if (!this.#deps.reviewPages) throw new Error("This server has no review page.");
      ({ url } = await this.#deps.reviewPages.open(this.#stored.changeId));
    } catch (error) {
      return this.answer({
        asked,
        onPage: true,
        human: { status: "failed", detail: `The review page could not be opened: ${messageOf(error)}` },
      });
    }
    if (url && supports?.url) {
      if (!askNow) {
        // The client calls again, perhaps on another replica, and is told the address then too.
        await this.#deps.proposals.move(this.#stored.changeId, {
          from: "asked",
          to: "asked",
          onPage: true,
          approval: { ...asked, url },
        });
        return { review, link: url, state: LINK_STATE };
      }
      // The call stays open as long as the link does, since a decline that came after it would be lost.
      let answer: { declined: boolean } | undefined;
      void askNow.link(url, review, this.#deps.settings.elicitTimeoutMs).then((given) => {
        answer = given;
      });
      await this.#watchPage(() => !answer);
      if (answer?.declined) return this.declineLink(elicitation, url);
    }
    return this.awaitPage(url);
  }

  async #withoutForm(capabilitiesKnown: boolean): Promise<Confirmation> {
    // Guard: a client without forms executes nothing.
    const unconfirmed = capabilitiesKnown && this.#deps.settings.allowUnconfirmed;
    const detail = unconfirmed
      ? "The client cannot show a form, and the operator allows unconfirmed changes, so nobody was asked."
      : "The client did not say that it can show a form, so nobody was asked. The operator can set EQUINIX_MCP_APPROVAL=form-or-browser to approve in the browser instead.";
    const asked: Approval = { human: { status: "unsupported_by_client", detail }, answerBy: this.#stored.expiresAt };
    await this.#spendToken({ approval: asked });
    return this.answer({ asked, onPage: false, human: asked.human }, unconfirmed);
  }

  async #review() {
    const { person } = this.#stored;
    const duplicates = await duplicatesOf(
      this.#deps,
      { person, endpoint: this.#proposal.endpoint },
      this.#proposal.steps,
    );
    const review = reviewOf(this.#stored, this.#proposal, duplicates, this.#caller.simulated === true);
    return { review, twinsShown: duplicates.map(({ changeId }) => changeId) };
  }

  async #spendToken(question: { approval: Approval; onPage?: boolean; issueNonce?: string }): Promise<void> {
    if (!(await this.#deps.proposals.move(this.#stored.changeId, { from: "proposed", to: "asked", ...question })))
      throw await this.alreadyUsed();
  }

  async #current(): Promise<StoredProposal> {
    return (await this.#deps.proposals.byId(this.#stored.changeId, this.#stored.person)) ?? this.#stored;
  }

  async #status(askFabric: boolean) {
    return statusOf(this.#deps, await this.#current(), this.#proposal.endpoint, askFabric ? this.#caller : undefined);
  }
}

/** A proposal can be gone, as after a restart on stdio, while the journal knows that it was sent. */
async function withoutProposal(deps: BrokerDeps, token: string, caller: Caller): Promise<Failure> {
  const wasSent = await deps.journal.get("everyone", changeIdOf(token));
  const entry = wasSent && (await deps.journal.get(await ownerOf(caller), wasSent.changeId));
  return entry ? repeatedConfirm(await statusOfEntry(deps, entry, caller)) : tokenFailure("unknown_token");
}

/** Spends a token, asks a person, and executes if they accept. */
export async function confirm(
  deps: BrokerDeps,
  token: string,
  caller: Caller,
  elicitation: Elicitation,
): Promise<Confirmation> {
  const stored = await deps.proposals.byToken(token, caller.grantId);
  if (!stored) throw await withoutProposal(deps, token, caller);
  const { content, state, onPage, approval, changeId } = stored;
  // The dry run and the person's approval were for one endpoint.
  const intact = content?.endpoint === caller.account.endpointUrl;
  if (!content || !intact || (state === "proposed" && stored.lease.hasLapsed(stored.readAt))) {
    const failure = tokenFailure(intact ? "proposal_expired" : "proposal_altered", changeId, state === "proposed");
    const stoppedBy = { code: failure.code, message: failure.message };
    await deps.proposals.move(changeId, {
      from: "proposed",
      to: "not_executed",
      approval: { human: NOT_ASKED, stoppedBy },
    });
    throw failure;
  }

  const call = new ConfirmCall(deps, caller, stored, content);
  const { reply } = elicitation;
  if (state === "proposed") return call.begin(elicitation);
  if (reply?.state === LINK_STATE)
    return reply.declined ? call.declineLink(elicitation, approval?.url) : call.awaitPage(approval?.url);
  // Guard: a question takes one answer.
  const formIsOpen = state === "asked" && !onPage;
  // A replica that approves in the browser takes no answer from a client, whoever asked.
  if (reply && approval && formIsOpen && deps.settings.approval !== "browser") {
    return call.answer({ asked: approval, onPage: false, nonce: reply.state, human: reply.human });
  }
  throw await call.alreadyUsed();
}
