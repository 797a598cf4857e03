import { type Context, Hono } from "hono";
import { LRUCache } from "lru-cache";
import type { Grants } from "../auth/grants.ts";
import { type ReviewSection, TONES } from "../broker/approval/approval.ts";
import type { ReviewedChange, Reviews } from "../broker/approval/browser-approvals.ts";
import type { ChangeLine } from "../broker/journal/history.ts";
import type { ChangeStatus } from "../broker/journal/status.ts";
import type { ChangeState } from "../broker/states.ts";
import type { Account } from "../fabric/client/account.ts";
import { Decision, Facts, Foreign, Form, MessagePage, Page, Time, type Viewer } from "./layout.tsx";
import type { Visit } from "./visits.ts";

const STATES: Record<ChangeState, string> = {
  proposed: "Proposed",
  asked: "Waiting for you",
  sending: "Being sent",
  executed: "Executed",
  rejected: "Rejected by Fabric",
  not_executed: "Not executed",
  outcome_unknown: "Outcome unknown",
  stopped: "Stopped part-way",
};

function Section({ heading, tone, exact, lines }: ReviewSection) {
  return (
    <section class={tone && `note ${tone}`}>
      <h2>{heading}</h2>
      <ul class={exact ? "lines exact" : "lines"}>
        {lines.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
    </section>
  );
}

function Outcome({ outcome, path }: { outcome: ChangeStatus; path: string }) {
  const uuid = outcome.result?.uuid;
  return (
    <div class={outcome.error ? "note error" : "note"} role="status">
      <Foreign text={outcome.note} />
      <ul>
        {outcome.steps?.map(({ id, state }) => (
          <li>
            <Foreign text={`${id}: ${state}`} />
          </li>
        ))}
      </ul>
      {uuid && (
        <code>
          <Foreign text={uuid} />
        </code>
      )}
      {outcome.result?.handle && (
        <p>
          <strong>Copy this service token now.</strong> It is a credential, and is not shown again.
        </p>
      )}
      <p>{outcome.state === "sending" ? <a href={path}>Check again</a> : "Your assistant can look this outcome up."}</p>
    </div>
  );
}

interface ReviewProps {
  viewer: Viewer;
  path: string;
  change: ReviewedChange;
  /** Why there is nothing to press, or why a press did nothing. */
  obstacle?: string;
}

function ReviewPage({ viewer, path, change: { review, outcome, expiresAt }, obstacle }: ReviewProps) {
  return (
    <Page title={outcome ? STATES[outcome.state] : review.title} viewer={viewer} returnTo={path}>
      {obstacle && (
        <p class="note warning" role="alert">
          {obstacle}
        </p>
      )}
      {outcome && <Outcome outcome={outcome} path={path} />}
      {outcome && <p class="soft">This is what you were shown.</p>}
      {review.lead && <Section heading="In short" tone={review.risk && TONES[review.risk]} lines={review.lead} />}
      {review.sections.map((section) => (
        <Section {...section} />
      ))}
      {!outcome && !obstacle && (
        <Form viewer={viewer} action={path}>
          <Decision approve="Approve and send" refuse="Decline" />
          <p class="soft">
            Nothing is sent unless you approve by <Time at={expiresAt} />.
          </p>
        </Form>
      )}
    </Page>
  );
}

function Changes({ lines, none }: { lines: ChangeLine[]; none: string }) {
  if (lines.length === 0) return <p class="soft">{none}</p>;
  return (
    <ul>
      {lines.map(({ change_id, change_type, target, state, at, client, uuid, on_review_page }) => (
        <li class="item">
          <div class="top">
            <strong>
              <Foreign text={target} />
            </strong>
            {on_review_page && <a href={`/account/changes/${change_id}`}>Review</a>}
          </div>
          <Facts
            facts={{
              Status: STATES[state],
              Change: `${change_type}, ${change_id}`,
              ...(uuid && { Resource: <Foreign text={uuid} /> }),
              ...(client && { Client: <Foreign text={client} /> }),
              When: <Time at={Date.parse(at)} />,
            }}
          />
        </li>
      ))}
    </ul>
  );
}

function ChangesPage({ viewer, waiting, done }: { viewer: Viewer; waiting: ChangeLine[]; done: ChangeLine[] }) {
  return (
    <Page title="Your changes" viewer={viewer}>
      <h2>Waiting for you</h2>
      <Changes lines={waiting} none="Nothing is waiting." />
      <h2>Latest</h2>
      <Changes lines={done} none="Nothing has been changed through this server." />
    </Page>
  );
}

interface Reviewing {
  reviews: Reviews;
  /** Established by the caller, in a browser. */
  person: string;
  changeId: string;
  viewer: Viewer;
  /** The account that a grant calls as, while it is in force. */
  accountOf(grantId: string): Promise<Account | undefined>;
}

// After a double click a browser shows only the second reply, which must not lose a new service token.
const latestClicks = new LRUCache<string, Promise<ChangeStatus | undefined>>({
  max: 1000,
  ttl: 30_000,
  ttlAutopurge: true,
  perf: Date,
});

/** Shows one change, or takes the decision that was posted on it. */
export async function reviewResponse(c: Context, { reviews, person, changeId, viewer, accountOf }: Reviewing) {
  const change = await reviews.get(person, changeId);
  if (!change) {
    const text = "You have no such change to review. It may be someone else's, or have ended some time ago.";
    return c.html(<MessagePage title="No such change" text={text} viewer={viewer} />, 404);
  }
  const posted = c.req.method === "POST";
  const page = (shown: ReviewedChange, obstacle?: string) =>
    c.html(
      <ReviewPage viewer={viewer} path={c.req.path} change={shown} obstacle={obstacle} />,
      posted && obstacle ? 409 : 200,
    );

  const account = await accountOf(change.grantId);
  if (!change.outcome && !account)
    return page(change, "The client that proposed this no longer has access, so it cannot be approved.");
  if (!posted) return page(change);

  const approve = (await c.req.parseBody()).decision === "approve";
  const browser = `${changeId} ${viewer.csrf}`;
  const firstClick = latestClicks.get(browser);
  const deciding = account && reviews.decide(person, changeId, approve, account);
  const settled = deciding?.catch(() => undefined);
  if (!firstClick) latestClicks.set(browser, settled);
  const outcome = await deciding;
  // Not a redirect: a later request cannot show a new service token.
  if (outcome) return page({ ...change, outcome });
  const first = await firstClick;
  const now = first ? { ...change, outcome: first } : ((await reviews.get(person, changeId)) ?? change);
  return page(now, "This was no longer waiting for an answer, so that click did nothing.");
}

export function changeRoutes(openReviews: () => Promise<Reviews>, grants: Grants) {
  return new Hono<Visit>()
    .get("/", async (c) => {
      const changes = await (await openReviews()).list(c.var.credential.person);
      return c.html(<ChangesPage viewer={c.var.viewer} {...changes} />);
    })
    .on(["GET", "POST"], "/:id", async (c) =>
      reviewResponse(c, {
        reviews: await openReviews(),
        person: c.var.credential.person,
        changeId: c.req.param("id"),
        viewer: c.var.viewer,
        accountOf: async (grantId) => (await grants.inForce(grantId))?.account,
      }),
    );
}
