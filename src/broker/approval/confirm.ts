import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Failure, messageOf } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { type Answer, briefWaitMs, takeAnswer } from "../execute/answer.ts";
import { twinsOf } from "../journal/duplicate-creates.ts";
import { statusOf, statusOfEntry } from "../journal/status.ts";
import {
  type BrokerDeps,
  CALL_CANCELLED,
  type Caller,
  type HumanConfirmation,
  NOT_ASKED,
  ownerOf,
  type Progress,
  type Proposal,
  type Stored,
} from "../proposal.ts";
import { changeIdOf } from "../token.ts";
import { type Review, reviewOf } from "./approval-content.ts";
import { confirmResult, repeatedConfirm, tokenFailure } from "./confirm-result.ts";

/** How the person behind a call can be reached. */
export interface Asker {
  /** Absent when the client's capabilities are not known. */
  supports?: { form: boolean; url: boolean };
  /** Whether the client is known to show only the start of a form. */
  clipsForms?: boolean;
  /** Whether it is known to decline, unseen, a link that is not https. */
  httpsLinksOnly?: boolean;
  /** Present where a question can be put within the call. Otherwise it is returned, and the client calls again. */
  within?: {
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

function asksInBrowser({ settings: { approval } }: BrokerDeps, { supports, clipsForms }: Asker): boolean {
  if (approval === "browser" || approval === "form") return approval === "browser";
  return supports?.form ? clipsForms === true : approval === "form-or-browser";
}

class Confirming {
  readonly #parts: BrokerDeps;
  readonly #caller: Caller;
  readonly #stored: Stored;
  readonly #proposal: Proposal;

  constructor(parts: BrokerDeps, caller: Caller, stored: Stored, proposal: Proposal) {
    this.#parts = parts;
    this.#caller = caller;
    this.#stored = stored;
    this.#proposal = proposal;
  }

  /** The first call with a token. Whatever answer it carries is ignored, because nothing has been asked. */
  async begin(asker: Asker): Promise<Confirmation> {
    if (asksInBrowser(this.#parts, asker)) return this.#putOnPage(asker);
    const { supports, within } = asker;
    const { elicitTimeoutMs } = this.#parts.settings;
    const answerBy = Date.now() + elicitTimeoutMs;
    if (!supports?.form) return this.#withoutForm(supports !== undefined);

    const { review, twinsShown } = await this.#review();
    const asked: Progress = { human: { status: "pending", detail: "The form is open." }, answerBy, twinsShown };
    const state = randomBytes(24).toString("base64url");
    await this.#consume("asked", asked, state);
    if (!within) return { review, state };
    return this.answer({ asked, from: "asked", nonce: state, human: await within.form(review, elicitTimeoutMs) });
  }

  async answer(
    given: Pick<Answer, "asked" | "from" | "nonce" | "human">,
    goAhead = given.human.status === "accepted",
  ): Promise<Confirmation> {
    const { account, signal } = this.#caller;
    const status = await takeAnswer(this.#parts, {
      ...given,
      goAhead,
      stored: this.#stored,
      proposal: this.#proposal,
      account,
      signal,
    });
    if (!status) throw await this.repeated();
    return { result: confirmResult(status, this.#proposal) };
  }

  async repeated() {
    return repeatedConfirm(await this.#status(true), this.#proposal);
  }

  /** Closes the page, unless the person has already decided there. */
  async declineLink({ httpsLinksOnly }: Asker, url?: string): Promise<Confirmation> {
    // Such a decline is the host's own. The page stays open, and the result gives the person its address.
    if (httpsLinksOnly && url?.startsWith("http:")) return this.awaitPage(url, 0);
    await this.#closePage(LINK_DECLINED);
    return this.awaitPage();
  }

  /** Waits a little for the person at the review page, then says how things stand. */
  async awaitPage(url?: string, waitMs = briefWaitMs(this.#parts)): Promise<Confirmation> {
    const until = Date.now() + waitMs;
    const status = await this.#watchPage(() => Date.now() < until);
    if (this.#caller.signal.aborted) await this.#closePage(CALL_CANCELLED);
    return {
      result: { ...confirmResult(status, this.#proposal), review_url: status.state === "asked" ? url : undefined },
    };
  }

  async #watchPage(patient: () => boolean) {
    let status = await this.#status(false);
    while (["asked", "sending"].includes(status.state) && patient() && !this.#caller.signal.aborted) {
      await sleep(POLL_MS);
      status = await this.#status(false);
    }
    return status;
  }

  async #closePage(human: HumanConfirmation): Promise<void> {
    const progress: Progress = { ...(await this.#current()).progress, human };
    await this.#parts.proposals.move(this.#stored.changeId, { from: "waiting", to: "done", progress });
  }

  async #putOnPage(asker: Asker): Promise<Confirmation> {
    const { supports, within } = asker;
    const human: HumanConfirmation = {
      status: "pending",
      detail:
        "The change is on a review page, for the person to read in their browser. If there is a review_url, give it to them.",
    };
    const { review, twinsShown } = await this.#review();
    const asked: Progress = { human, answerBy: this.#stored.expiresAt, review, twinsShown };
    await this.#consume("waiting", asked);
    let url: string | undefined;
    try {
      if (!this.#parts.reviewPages) throw new Error("This server has no review page.");
      ({ url } = await this.#parts.reviewPages.open(this.#stored.changeId));
    } catch (error) {
      return this.answer({
        asked,
        from: "waiting",
        human: { status: "failed", detail: `The review page could not be opened: ${messageOf(error)}` },
      });
    }
    if (url && supports?.url) {
      if (!within) {
        // The client calls again, perhaps on another replica, and is told the address then too.
        await this.#parts.proposals.move(this.#stored.changeId, {
          from: "waiting",
          to: "waiting",
          progress: { ...asked, url },
        });
        return { review, link: url, state: LINK_STATE };
      }
      // The call stays open as long as the link does, since a decline that came after it would be lost.
      let answer: { declined: boolean } | undefined;
      void within.link(url, review, this.#parts.settings.elicitTimeoutMs).then((given) => {
        answer = given;
      });
      await this.#watchPage(() => !answer);
      if (answer?.declined) return this.declineLink(asker, url);
    }
    return this.awaitPage(url);
  }

  async #withoutForm(capabilitiesKnown: boolean): Promise<Confirmation> {
    const goAhead = capabilitiesKnown && this.#parts.settings.allowUnconfirmed;
    const detail = goAhead
      ? "The client cannot show a form, and the operator allows unconfirmed changes, so nobody was asked."
      : "The client did not say that it can show a form, so nobody was asked. The operator can set EQUINIX_MCP_APPROVAL=form-or-browser to approve in the browser instead.";
    const asked: Progress = { human: { status: "unsupported_by_client", detail }, answerBy: this.#stored.expiresAt };
    await this.#consume("asked", asked);
    return this.answer({ asked, from: "asked", human: asked.human }, goAhead);
  }

  async #review() {
    const { person } = this.#stored;
    const twins = await twinsOf(this.#parts, { person, endpoint: this.#proposal.endpoint }, this.#proposal.steps);
    const review = reviewOf(this.#stored, this.#proposal, twins, this.#caller.simulated === true);
    return { review, twinsShown: twins.map((twin) => twin.changeId) };
  }

  async #consume(to: "asked" | "waiting", progress: Progress, issueNonce?: string): Promise<void> {
    if (!(await this.#parts.proposals.move(this.#stored.changeId, { from: "proposed", to, progress, issueNonce })))
      throw await this.repeated();
  }

  async #current(): Promise<Stored> {
    return (await this.#parts.proposals.byId(this.#stored.changeId, this.#stored.person)) ?? this.#stored;
  }

  async #status(look: boolean) {
    return statusOf(this.#parts, await this.#current(), this.#proposal.endpoint, look ? this.#caller : undefined);
  }
}

/** A proposal can be gone, as after a restart on stdio, while the journal knows that it was sent. */
async function withoutProposal(parts: BrokerDeps, token: string, caller: Caller): Promise<Failure> {
  const wasSent = await parts.journal.get("everyone", changeIdOf(token));
  const entry = wasSent && (await parts.journal.get(await ownerOf(caller), wasSent.changeId));
  return entry ? repeatedConfirm(await statusOfEntry(parts, entry, caller)) : tokenFailure("unknown_token");
}

/** Spends a token, asks a person, and executes if they accept. */
export async function confirm(parts: BrokerDeps, token: string, caller: Caller, asker: Asker): Promise<Confirmation> {
  const stored = await parts.proposals.byToken(token, caller.grantId);
  if (!stored) throw await withoutProposal(parts, token, caller);
  const { content, state, progress, changeId } = stored;
  // The dry run and the person's approval were for one endpoint.
  const intact = content?.endpoint === caller.account.endpointUrl;
  if (!content || !intact || (state === "proposed" && stored.readAt >= stored.expiresAt)) {
    const failure = tokenFailure(intact ? "proposal_expired" : "proposal_altered", changeId, state === "proposed");
    const stoppedBy = { code: failure.code, message: failure.message };
    await parts.proposals.move(changeId, {
      from: "proposed",
      to: "done",
      progress: { human: NOT_ASKED, stoppedBy },
    });
    throw failure;
  }

  const confirming = new Confirming(parts, caller, stored, content);
  const { reply } = asker;
  if (state === "proposed") return confirming.begin(asker);
  if (reply?.state === LINK_STATE)
    return reply.declined ? confirming.declineLink(asker, progress?.url) : confirming.awaitPage(progress?.url);
  // A replica that approves in the browser takes no answer from a client, whoever asked.
  if (reply && progress && state === "asked" && parts.settings.approval !== "browser") {
    return confirming.answer({ asked: progress, from: "asked", nonce: reply.state, human: reply.human });
  }
  throw await confirming.repeated();
}
