import type { Account } from "../../fabric/client/account.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { sha256 } from "../../util/hash.ts";
import { type BrokerDeps, estateOf } from "../deps.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { requestForPerson } from "../propose/shown.ts";
import { withinMs } from "../time-limit.ts";
import type { ChangeFilter } from "../trail/listing.ts";
import { type ChangeReport, recordedReport, withStatesNow } from "../trail/report.ts";
import { summaryOfProposal } from "../trail/summarise.ts";
import { projectsOf } from "../trail/summary.ts";
import { takeAnswer } from "./answer.ts";
import type { HumanConfirmation } from "./approval.ts";
import { keepNewToken, newTokenFor } from "./new-token.ts";
import { withdrawRevoked } from "./withdraw.ts";

// A page waits only so long for Fabric. The list waits less, and reads back a limited number of steps.
const PAGE_LOOK_MS = 4000;
const LIST_LOOK_MS = 1500;
const MOST_READS_FOR_LIST = 40;
// Long enough for a quick change to end before its page is shown again.
const OUTCOME_WAIT_MS = 1000;

/** Who is looking at a page. The caller has established that, in a browser. */
export interface Reviewer {
  person: string;
  /** A secret that only this browser has. */
  browser: string;
  /** For reading how things stand in Fabric now. */
  account: Account | undefined;
}

export interface ReviewedChange extends ChangeReport {
  /** While it can be approved on this page: the grant that proposed it. */
  answerAs?: string;
  projectNames: Map<string, string | undefined>;
  /** For the browser that approved a new service token: its UUID, for a short while after it has been made. */
  newToken?: { uuid?: string };
}

/** The broker as the pages see it. */
export class Reviews {
  readonly #deps: BrokerDeps;
  readonly #endpoint: string;

  constructor(deps: BrokerDeps, endpoint: string) {
    this.#deps = deps;
    this.#endpoint = endpoint;
  }

  withdrawRevoked(person: string): Promise<void> {
    return withdrawRevoked(this.#deps, person);
  }

  async list({ person, account }: Reviewer, filter: ChangeFilter) {
    const [deps, owner] = [this.#deps, { person, endpoint: this.#endpoint }];
    await this.withdrawRevoked(person);
    const { ids, counts } = await deps.trail.list(owner, filter);
    const recorded = await Promise.all(ids.map((id) => recordedReport(deps, owner, id)));
    let readsLeft = MOST_READS_FOR_LIST;
    const reports = recorded
      .filter((report) => report !== undefined)
      .map((report) => {
        const reads = report.steps.filter((step) => step.entry).length;
        if (!account || reads > readsLeft) return report;
        readsLeft -= reads;
        return withStatesNow(deps, report, { account }, LIST_LOOK_MS);
      });
    return { reports: await Promise.all(reports), counts };
  }

  /** Only a page that `mayAnswer` shows the secrets in a request, and only while it is waiting. */
  async get(reviewer: Reviewer, changeId: string, mayAnswer: boolean): Promise<ReviewedChange | undefined> {
    const { person, account } = reviewer;
    await this.withdrawRevoked(person);
    const stored = await this.#deps.proposals.byId(changeId, person);
    const isOpenHere = mayAnswer && stored?.onPage === true && !stored.lease.hasLapsed(stored.readAt);
    const proposed = stored && (await this.#asProposed(stored, isOpenHere));
    const recorded = await recordedReport(this.#deps, { person, endpoint: this.#endpoint }, changeId, proposed);
    if (!recorded) return undefined;
    const [report, projectNames] = await Promise.all([
      account ? withStatesNow(this.#deps, recorded, { account }, PAGE_LOOK_MS) : recorded,
      this.#projectNames(projectsOf(recorded.summary), account),
    ]);
    const answerAs = isOpenHere && proposed && report.outcome === "waiting" ? stored.grantId : undefined;
    return { ...report, answerAs, projectNames, newToken: newTokenFor(reviewer.browser, report, stored?.approval) };
  }

  /** Takes the person's one decision, if the change is theirs and still waiting. An approved change goes on after this. */
  async decide(
    { person, browser }: Reviewer,
    changeId: string,
    approve: boolean,
    accountOf: (grantId: string) => Promise<Account | undefined>,
  ): Promise<void> {
    const stored = await this.#deps.proposals.byId(changeId, person);
    const { content: proposal, approval } = stored ?? {};
    const account = stored?.onPage && (await accountOf(stored.grantId));
    if (!account || !approval || proposal?.endpoint !== account.endpointUrl) return;
    const human: HumanConfirmation = approve
      ? { status: "accepted", detail: "The person approved it on the review page." }
      : { status: "declined", detail: "The person declined it on the review page." };
    const asked = { ...approval, answeredIn: sha256(browser) };
    // Closing the tab does not take an approval back.
    const { signal } = new AbortController();
    const answer = { stored, proposal, asked, onPage: true, human, goAhead: approve, account, signal };
    const taken = await takeAnswer(this.#deps, answer);
    const ended = taken?.outcome
      .then((status) => keepNewToken(this.#deps, stored, status))
      .catch((error) =>
        this.#deps.log.error({ err: error, change_id: changeId }, "could not follow an approved change"),
      );
    if (ended) await withinMs(OUTCOME_WAIT_MS, ended);
  }

  /** What is approved comes from the sealed proposal, and never from the audit trail's copy. */
  async #asProposed(stored: StoredProposal, withSecrets: boolean) {
    const { content: proposal, approval, createdAt, person } = stored;
    const wasAsked = approval && !["not_asked", "unsupported_by_client"].includes(approval.human.status);
    if (!wasAsked || proposal?.endpoint !== this.#endpoint) return undefined;
    const shown = await Promise.all((approval.twinsShown ?? []).map((id) => this.#deps.journal.get({ person }, id)));
    const duplicates = shown.filter((entry) => entry !== undefined);
    const summary = summaryOfProposal(proposal, createdAt, duplicates, withSecrets ? requestForPerson : undefined);
    return { stored, summary };
  }

  async #projectNames(ids: string[], account: Account | undefined) {
    const reading = account && ids.length > 0 && ifReadable(estateOf(this.#deps, { account }).all(PROJECTS));
    const projects = (reading && (await withinMs(LIST_LOOK_MS, reading))) || [];
    return new Map(projects.map(({ uuid, name }) => [uuid, name]));
  }
}
