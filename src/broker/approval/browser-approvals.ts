import type { Account } from "../../fabric/client/account.ts";
import { takeAnswer } from "../execute/answer.ts";
import { type ChangeLine, historyOf } from "../journal/history.ts";
import { type Status, statusOf } from "../journal/status.ts";
import type { BrokerDeps, HumanConfirmation } from "../proposal.ts";
import type { Review } from "./approval-content.ts";

export interface ReviewedChange {
  /** `waiting` while the page can approve it. */
  state: "waiting" | Status["state"];
  grantId: string;
  expiresAt: number;
  review: Review;
  /** Absent while it is waiting. */
  outcome?: Status;
}

/** The broker as the review pages see it. Their caller has established who the person is, in a browser. */
export class Reviews {
  readonly #parts: BrokerDeps;
  readonly #endpoint: string;

  constructor(parts: BrokerDeps, endpoint: string) {
    this.#parts = parts;
    this.#endpoint = endpoint;
  }

  /** What is waiting on a page, and what else was proposed or sent lately, newest first. */
  async list(person: string): Promise<{ waiting: ChangeLine[]; done: ChangeLine[] }> {
    const lines = await historyOf(this.#parts, { person, endpoint: this.#endpoint }, 100);
    const waiting = lines.filter((line) => line.on_review_page);
    return { waiting, done: lines.filter((line) => !["proposed", "asked"].includes(line.state)) };
  }

  /** A change that was put on a review page. */
  async get(person: string, changeId: string): Promise<ReviewedChange | undefined> {
    const stored = await this.#parts.proposals.byId(changeId, person);
    const review = stored?.progress?.review;
    if (!stored || !review) return undefined;
    const outcome = await statusOf(this.#parts, stored, this.#endpoint);
    const head = { grantId: stored.grantId, expiresAt: stored.expiresAt, review };
    return outcome.state === "asked" ? { ...head, state: "waiting" } : { ...head, state: outcome.state, outcome };
  }

  /** The person's one decision. Gives nothing if the change is not theirs, or not waiting any more. */
  async decide(person: string, changeId: string, approve: boolean, account: Account): Promise<Status | undefined> {
    const stored = await this.#parts.proposals.byId(changeId, person);
    const { content: proposal, progress: asked } = stored ?? {};
    if (stored?.state !== "waiting" || !asked || proposal?.endpoint !== account.endpointUrl) return undefined;
    const human: HumanConfirmation = approve
      ? { status: "accepted", detail: "The person approved it on the review page." }
      : { status: "declined", detail: "The person declined it on the review page." };
    // Closing the tab does not take an approval back.
    const { signal } = new AbortController();
    return takeAnswer(this.#parts, {
      stored,
      proposal,
      asked,
      from: "waiting",
      human,
      goAhead: approve,
      account,
      signal,
    });
  }
}
