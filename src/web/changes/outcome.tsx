// What became of a change, said to the person who was asked about it.
import type { Child } from "hono/jsx";
import type { ReviewedChange } from "../../broker/approval/browser-approvals.ts";
import { canBeLookedFor } from "../../broker/journal/reconcile.ts";
import type { Problem } from "../../broker/states.ts";
import type { ChangeOutcome } from "../../broker/trail/report.ts";
import { type StepReport, wasNotReadBack } from "../../broker/trail/step-report.ts";
import type { FabricComplaint } from "../../fabric/client/errors.ts";
import { counted } from "../../network/comparison.ts";
import { failureOf } from "../../resources/write-summary.ts";
import { asSentence } from "../../util/escape.ts";
import { Foreign } from "../layout.tsx";
import { billedSteps, priceWords } from "./money.ts";
import { type NumberedStep, numberedSteps } from "./steps-table.tsx";
import { forReader, STATE_WORDS, waitingWords } from "./words.ts";

type Line = Child | string;
type Telling = (change: ReviewedChange, isLocal: boolean) => [heading: string, ...lines: Line[]];

const NOTHING_SENT = "Nothing was sent to Fabric.";
const ASK_AGAIN = `${NOTHING_SENT} If you still want it, ask your assistant to propose it again.`;

function doNotRepeat({ entry }: StepReport): Line {
  const mayBill = entry?.record.price ? ", and may be billing" : "";
  const isOrder = entry?.record.kind === "create";
  let check = "Ask your assistant how the resource stands now.";
  if (entry && canBeLookedFor(entry.record))
    check = "This page keeps looking for it. If it is not found, check the Equinix portal.";
  else if (isOrder) check = "It cannot be searched for, so check the Equinix portal.";
  return (
    <p>
      <strong>{isOrder ? "Do not order it again yet." : "Do not repeat it yet."}</strong> It may have been made{mayBill}
      . {check}
    </p>
  );
}

/** Fabric's own words stand apart from ours. */
function reasonOf(problem: Problem | undefined, otherwise: string): Line {
  const details: { fabric_errors?: FabricComplaint[]; new_warnings?: string[] } = problem?.details ?? {};
  const { fabric_errors: errors = [], new_warnings: warnings = [] } = details;
  if (!errors.some(({ message }) => message))
    return [problem ? forReader(problem.message) : otherwise, ...warnings].join(" ");
  return errors.map(({ message, details, fields = [], code, correlation_id }) => {
    const said = new Set([message, details, ...fields.map(({ reason }) => reason)]);
    const references = [code, correlation_id].filter(Boolean);
    return (
      <blockquote>
        <Foreign text={[...said].flatMap((text) => (text ? asSentence(text) : [])).join(" ")} />
        <small>
          <Foreign text={["Fabric's answer", ...references].join(" · ")} />
        </small>
      </blockquote>
    );
  });
}

const MOST_NAMED = 3;

/** One sentence for each of the first few steps that are in this state. */
function stepLines(change: ReviewedChange, state: ChangeOutcome, say: (step: NumberedStep) => string): string[] {
  const steps = numberedSteps(change).filter((step) => step.state === state);
  const lines = steps
    .slice(0, MOST_NAMED)
    .map((step) => (change.summary.isPlan ? `Step ${step.number}, ${step.title}. ` : "") + say(step));
  return steps.length > MOST_NAMED
    ? [...lines, `So it is with ${counted(steps.length - MOST_NAMED, "more step")}.`]
    : lines;
}

function failureWords({ kind, current, entry }: NumberedStep): string {
  const failure = failureOf(kind, current) ?? failureOf(kind, entry?.record.result) ?? "";
  return forReader(failure.replace("its state is", "Fabric now shows it as").replace(/^the/, "The"));
}

const running: Telling = ({ summary, steps, heldUp }, isLocal) => {
  const sent = steps.filter(({ entry }) => entry?.state === "executed").length;
  const next = summary.steps[sent];
  return [
    summary.isPlan ? `Running: ${sent} of ${counted(steps.length, "step")} sent` : "Checking it again, and sending it",
    summary.isPlan && <progress max={steps.length} value={sent} aria-label="Steps sent" />,
    summary.isPlan && next && `Now at step ${sent + 1}: ${next.title}.`,
    heldUp && forReader(heldUp.replace(/^Step [\w-]+ is/, "It is")),
    isLocal
      ? "Keep your assistant open until this ends. This server runs inside it, and must stay running."
      : "You can close this page. It goes on without you.",
  ];
};

const stopped: Telling = (change) => {
  const steps = numberedSteps(change);
  const at = steps.find(({ entry }) => entry?.state !== "executed");
  const made = steps.filter(({ entry }) => entry?.state === "executed").length;
  const { billed } = billedSteps(change);
  const endings = { rejected: "was rejected", unknown: "was sent, and its outcome is not known" };
  const ending = at?.state === "rejected" || at?.state === "unknown" ? endings[at.state] : "was not sent";
  const bill = billed.length ? ` Your bill: ${priceWords(billed).headline}.` : "";
  return [
    `The plan stopped at step ${at?.number} of ${steps.length}`,
    `${at?.title} ${ending}.`,
    reasonOf(change.problem, "The server stopped while the plan was running."),
    ...stepLines(change, "failed", (step) => `It was accepted, and then failed. ${failureWords(step)}`),
    at?.state === "unknown" && doNotRepeat(at),
    made > 0 ? (
      <p>
        <strong>{`${counted(made, "step")} went through, and nothing was undone.${bill}`}</strong>
      </p>
    ) : (
      at?.state !== "unknown" && "No step went through, so nothing changed."
    ),
  ];
};

const TELLINGS: Record<ChangeOutcome, Telling> = {
  waiting: (_, isLocal) => [
    "This is waiting for your answer elsewhere",
    `Answer it where you were asked: in your assistant${isLocal ? ", or in the tab that was opened for it" : ""}.`,
  ],
  running,
  stopped,
  sent: ({ steps }) => [
    "Fabric accepted this",
    steps.some(wasNotReadBack) && "How it stands now could not be read from Fabric. This page keeps trying.",
  ],
  settling: () => ["Fabric is setting this up", "It was accepted, and is not in service yet. You need do nothing."],
  held: (change) => ["This is not ready yet", ...stepLines(change, "held", waitingWords)],
  down: (change) => [
    "This went through, but its link is down",
    ...stepLines(change, "down", () => "Fabric shows the connection as in place, and its link as down."),
    "Ask your assistant to check its health.",
  ],
  done: ({ steps }) => [
    "This is done",
    `Fabric accepted ${steps.length > 1 ? `all ${steps.length} steps` : "it"}, and now shows the result as in place.`,
  ],
  removed: (change) => [
    `This was done, and ${change.summary.isPlan ? "some of it " : ""}has since been removed`,
    ...stepLines(change, "removed", () => "Somebody has asked Fabric to delete it."),
  ],
  failed: (change) => [
    "This failed after Fabric had accepted it",
    ...stepLines(change, "failed", failureWords),
    "Ask your assistant why before you repeat it. Nothing was removed, and Fabric does not say whether Equinix bills for what failed.",
  ],
  rejected: ({ problem }) => [
    problem?.details?.fabric_errors ? "Fabric rejected this" : "This did not go through",
    reasonOf(problem, ""),
    "Nothing changed.",
  ],
  unknown: ({ problem, steps }) => [
    "It is not known whether this went through",
    reasonOf(problem, "The server stopped while sending it."),
    ...steps.map(doNotRepeat),
  ],
  blocked: ({ problem, answer }) => [
    answer.human.status === "accepted" ? "You approved this, but it was blocked" : "This was blocked",
    reasonOf(problem, "The server stopped after your approval."),
    ASK_AGAIN,
  ],
  declined: ({ answer }) => [
    "You declined this",
    !answer.inBrowser && "That is what your assistant reported. If you never saw the question, it declined for you.",
    NOTHING_SENT,
  ],
  expired: ({ answer }) => [
    answer.answeredAt && (answer.inBrowser || answer.stoppedBy)
      ? "This had expired when you answered"
      : "This expired before you answered",
    ASK_AGAIN,
  ],
  withdrawn: ({ problem }) => [
    "This was withdrawn",
    problem?.code === "grant_ended"
      ? "The client that proposed it no longer has access."
      : "Your assistant cancelled its request before you answered.",
    ASK_AGAIN,
  ],
  unanswered: ({ answer: { human } }) => [
    human.status === "cancelled" ? "You closed this without answering" : "This could not be shown to you",
    human.status !== "cancelled" && forReader(human.detail),
    ASK_AGAIN,
  ],
};

export function Outcome({ change, isLocal }: { change: ReviewedChange; isLocal: boolean }) {
  const [heading, ...lines] = TELLINGS[change.outcome](change, isLocal);
  const uuid = change.newToken?.uuid;
  return (
    <section class={`note verdict ${STATE_WORDS[change.outcome][1]}`}>
      <h2>{heading}</h2>
      {lines.filter(Boolean).map((line) =>
        typeof line === "string" ? (
          <p>
            <Foreign text={line} />
          </p>
        ) : (
          line
        ),
      )}
      {uuid && (
        <p>
          <strong>Copy this service token now.</strong> It is a credential, and is not shown again.
          <code class="token">
            <Foreign text={uuid} />
          </code>
        </p>
      )}
    </section>
  );
}
