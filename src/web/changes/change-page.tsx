import type { ReviewedChange } from "../../broker/approval/browser-approvals.ts";
import type { ChangeOutcome } from "../../broker/trail/report.ts";
import { wasNotReadBack } from "../../broker/trail/step-report.ts";
import { visible } from "../../util/escape.ts";
import { Decision, Foreign, Form, Page, type Viewer } from "../layout.tsx";
import { Aftermath } from "./aftermath.tsx";
import { KeyFacts } from "./key-facts.tsx";
import { LinkPicture } from "./link-picture.tsx";
import { Live } from "./live.tsx";
import { Outcome } from "./outcome.tsx";
import { Notes, RecipeNotes, Record, Steps } from "./particulars.tsx";
import { Age, RelatedPlans, StateBadge, Title } from "./parts.tsx";
import { Dangers, Verdict } from "./verdict.tsx";
import { STATE_WORDS } from "./words.ts";

interface ChangePageProps {
  viewer: Viewer;
  change: ReviewedChange;
  path: string;
  listPath: string;
  /** What was just pressed, for the page that follows a post. */
  pressed: string | undefined;
}

const PAUSES_MS: Partial<Record<ChangeOutcome, number>> = {
  running: 1000,
  waiting: 3000,
  settling: 3000,
  unknown: 10_000,
  held: 30_000,
  down: 30_000,
};
const UNREAD_PAUSE_MS = 10_000;
// Each look reads every step that was sent, so a long plan is looked at less often.
const PAUSE_FOR_EACH_STEP_MS = 300;

/** How long until the page should look again, if anything on it can still move. */
export function pauseOf({ outcome, steps, answerAs, newToken }: ReviewedChange): number | undefined {
  // Looking again would take a new token off the screen.
  if (answerAs || newToken?.uuid) return undefined;
  if (outcome === "running" || (newToken && steps[0]?.entry?.state === "executed")) return PAUSES_MS.running;
  const pauses = [outcome, ...steps.map(({ state }) => state)].flatMap((state) =>
    state === "unsent" ? [] : (PAUSES_MS[state] ?? []),
  );
  if (steps.some(wasNotReadBack)) pauses.push(UNREAD_PAUSE_MS);
  return pauses.length ? Math.max(Math.min(...pauses), steps.length * PAUSE_FOR_EACH_STEP_MS) : undefined;
}

function Byline({ change, listPath }: Pick<ChangePageProps, "change" | "listPath">) {
  const { outcome, summary, answer, at } = change;
  const { status } = answer.human;
  const verb = status === "accepted" ? "approved" : status === "declined" && "declined";
  return (
    <p class="byline" id="byline" data-live>
      <StateBadge state={outcome} /> {summary.proposedAt ? "Proposed" : "Sent"} <Age at={summary.proposedAt ?? at} />
      {summary.client && " by "}
      <Foreign text={summary.client ?? ""} />.{" "}
      {verb && <span class="name">{`You ${verb} it${answer.inBrowser === false ? " in your assistant" : ""}.`}</span>}{" "}
      {status === "unsupported_by_client" && "Nobody was asked, as the operator allows. "}
      <RelatedPlans change={change} listPath={listPath} />
    </p>
  );
}

function Answer({ viewer, change, path }: Pick<ChangePageProps, "viewer" | "change" | "path">) {
  const isOutage = change.summary.assessment?.risk === "outage";
  return (
    <Form viewer={viewer} action={path}>
      <div class={isOutage ? "answer danger" : "answer"}>
        <Decision approve={isOutage ? "Approve the outage" : "Approve and send"} refuse="Decline" />
      </div>
      <small>
        Nothing is sent unless you approve by {new Date(change.deadline ?? 0).toISOString().slice(11, 16)} UTC.
        {viewer.changesPath && " Keep your assistant open: this server must stay running."}
      </small>
    </Form>
  );
}

/** Before, during and after a change. The first screen has what a decision rests on, or what came of it. */
export function ChangePage(props: ChangePageProps) {
  const { viewer, change, path, pressed } = props;
  const { summary, outcome, answerAs, answer } = change;
  const isWaiting = outcome === "waiting";
  const opposite = { approve: "declined", decline: "accepted" }[pressed ?? ""];
  const title = `${STATE_WORDS[outcome][0]}: ${visible(summary.title)}`;
  return (
    <Page title={title} viewer={viewer} returnTo={path} wide>
      <h1>
        <Title text={summary.title} />
      </h1>
      <Byline {...props} />
      {opposite === answer.human.status && (
        <p class="note warning" role="alert">
          You had already {pressed === "approve" ? "declined" : "approved"} this, so your later answer changed nothing.
        </p>
      )}
      <div id="outcome" role="status" data-live>
        {!answerAs && <Outcome change={change} isLocal={viewer.changesPath !== undefined} />}
      </div>
      {isWaiting && <Verdict summary={summary} listPath={props.listPath} />}
      <div class="columns">
        <aside class="card" aria-label="Price and account">
          <div id="facts" data-live>
            <KeyFacts change={change} person={viewer.person ?? change.person} />
          </div>
          {answerAs && <Answer {...props} />}
        </aside>
        <div>
          <Aftermath change={change} />
          {!isWaiting && summary.isPlan && <Steps change={change} />}
          <LinkPicture links={summary.assessment?.links} isWaiting={isWaiting} />
          <Dangers summary={summary} besideVerdict={isWaiting} />
          <RecipeNotes summary={summary} />
          {(isWaiting || !summary.isPlan) && <Steps change={change} />}
          <Notes summary={summary} />
          <Record change={change} />
        </div>
      </div>
      <Live pauseMs={pauseOf(change)} viewer={viewer} />
    </Page>
  );
}
