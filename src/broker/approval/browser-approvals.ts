import type { Account } from "../../fabric/client/account.ts";
import type { BrokerDeps } from "../deps.ts";
import { type ChangeLine, historyOf } from "../journal/history.ts";
import { type ChangeStatus, statusOf } from "../journal/status.ts";
import { takeAnswer } from "./answer.ts";
import type { HumanConfirmation, Review } from "./approval.ts";

export interface ReviewedChange {
  grantId: string;
  expiresAt: number;
  review: Review;
  /** Absent while the page can still approve it. */
  outcome?: ChangeStatus;
}

/** The broker as the review pages see it. Their caller has established who the person is, in a browser. */
export class Reviews {
  readonly #deps: BrokerDeps;
  readonly #endpoint: string;

  constructor(deps: BrokerDeps, endpoint: string) {
    this.#deps = deps;
    this.#endpoint = endpoint;
  }

  /** What is waiting on a page, and what else was proposed or sent lately, newest first. */
  async list(person: string): Promise<{ waiting: ChangeLine[]; done: ChangeLine[] }> {
    const lines = await historyOf(this.#deps, { person, endpoint: this.#endpoint }, 100);
    const waiting = lines.filter((line) => line.on_review_page);
    return { waiting, done: lines.filter((line) => !["proposed", "asked"].includes(line.state)) };
  }

  /** A change that was put on a review page. */
  async get(person: string, changeId: string): Promise<ReviewedChange | undefined> {
    const stored = await this.#deps.proposals.byId(changeId, person);
    const review = stored?.approval?.review;
    if (!stored || !review) return undefined;
    const outcome = await statusOf(this.#deps, stored);
    const head = { grantId: stored.grantId, expiresAt: stored.expiresAt, review };
    return outcome.state === "asked" ? head : { ...head, outcome };
  }

  /** The person's one decision. Gives nothing if the change is not theirs, or not waiting any more. */
  async decide(person: string, changeId: string, approve: boolean, account: Account) {
    const stored = await this.#deps.proposals.byId(changeId, person);
    const { content: proposal, approval: asked } = stored ?? {};
    if (!stored?.onPage || !asked || proposal?.endpoint !== account.endpointUrl) return undefined;
    const human: HumanConfirmation = approve
      ? { status: "accepted", detail: "The person approved it on the review page." }
      : { status: "declined", detail: "The person declined it on the review page." };
    // Closing the tab does not take an approval back.
    const { signal } = new AbortController();
    return takeAnswer(this.#deps, { stored, proposal, asked, onPage: true, human, goAhead: approve, account, signal });
  }
}
