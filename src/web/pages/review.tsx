import type { ReviewSection } from "../../broker/approval/approval.ts";
import type { ReviewedChange } from "../../broker/approval/browser-approvals.ts";
import type { ChangeLine } from "../../broker/journal/history.ts";
import type { ChangeStatus } from "../../broker/journal/status.ts";
import type { ChangeState } from "../../broker/states.ts";
import { Facts, Foreign, Form, Page, Time, type Viewer } from "./layout.tsx";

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

function Section({ section: { heading, tone, exact, lines } }: { section: ReviewSection }) {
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
  const steps = (outcome.steps ?? []).map(({ id, state }) => `${id}: ${state}`);
  return (
    <div class={outcome.error ? "note error" : "note"} role="status">
      <Foreign text={outcome.note} />
      <ul>
        {steps.map((step) => (
          <li>
            <Foreign text={step} />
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

export function ReviewPage({ viewer, path, change: { review, outcome, expiresAt }, obstacle }: ReviewProps) {
  return (
    <Page title={outcome ? STATES[outcome.state] : review.title} viewer={viewer} returnTo={path}>
      {obstacle && (
        <p class="note warning" role="alert">
          {obstacle}
        </p>
      )}
      {outcome && <Outcome outcome={outcome} path={path} />}
      {outcome && <p class="soft">This is what you were shown.</p>}
      {review.lead && <Section section={{ heading: "In short", lines: review.lead }} />}
      {review.sections.map((section) => (
        <Section section={section} />
      ))}
      {!outcome && !obstacle && (
        <Form viewer={viewer} action={path}>
          <div class="actions">
            <button type="submit" class="primary" name="decision" value="approve">
              Approve and send
            </button>
            <button type="submit" name="decision" value="decline">
              Decline
            </button>
          </div>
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
              ChangeStatus: STATES[state],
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

export function ChangesPage({ viewer, waiting, done }: { viewer: Viewer; waiting: ChangeLine[]; done: ChangeLine[] }) {
  return (
    <Page title="Your changes" viewer={viewer}>
      <h2>Waiting for you</h2>
      <Changes lines={waiting} none="Nothing is waiting." />
      <h2>Latest</h2>
      <Changes lines={done} none="Nothing has been changed through this server." />
    </Page>
  );
}
