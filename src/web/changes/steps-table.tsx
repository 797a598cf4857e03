import type { StepGroup } from "../../broker/plan/outline.ts";
import type { ChangeReport } from "../../broker/trail/report.ts";
import type { StepReport } from "../../broker/trail/step-report.ts";
import type { StepSummary } from "../../broker/trail/summary.ts";
import { RISKS } from "../../network/impact.ts";
import { groupBy } from "../../util/lists.ts";
import { Badge, Foreign } from "../layout.tsx";
import { shortPriceWords } from "./money.ts";
import { Sentences, StateBadge, Title } from "./parts.tsx";
import { forReader, RISK_WORDS } from "./words.ts";

export type NumberedStep = StepSummary & StepReport & { number: number };

export const numberedSteps = ({ summary, steps }: ChangeReport): NumberedStep[] =>
  summary.steps.map((step, index) => ({ ...step, state: "unsent", ...steps[index], number: index + 1 }));

export function Request({ lines }: { lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <ul class="exact">
      {lines.map((line) => (
        <li>{line}</li>
      ))}
    </ul>
  );
}

function Risk({ steps }: { steps: StepSummary[] }) {
  const worst = RISKS.find((risk) => steps.some((step) => step.risk === risk));
  return worst && worst !== "none" ? <Badge tone={RISK_WORDS[worst].tone}>{RISK_WORDS[worst].word}</Badge> : null;
}

function States({ steps, isRunning }: { steps: NumberedStep[]; isRunning: boolean }) {
  const states = [...groupBy(steps, ({ state }) => state).values()];
  return (
    <>
      {states.map(([{ state }, ...others]) => (
        <StateBadge
          state={isRunning && state === "unsent" ? "queued" : state}
          count={steps.length > 1 ? others.length + 1 : undefined}
        />
      ))}
      {steps.some(({ resumedAs }) => resumedAs) && <small>Taken over</small>}
    </>
  );
}

function StepCell({ step }: { step: NumberedStep }) {
  const { title, ends, moves, effects, smallPrint, request, id } = step;
  return (
    <details>
      <summary>
        <Title text={title} />
        {ends && step.kind === "create" && step.price && (
          <small>
            <Foreign text={ends.join(" to ")} />
          </small>
        )}
      </summary>
      <Sentences lines={[...moves, ...effects.map(forReader), ...smallPrint]} />
      <Request lines={request} />
      <small>
        Step id: <Foreign text={id ?? ""} />
      </small>
    </details>
  );
}

interface RowProps {
  steps: NumberedStep[];
  group?: StepGroup;
  stage: "proposed" | "running" | "ended";
}

function Row({ steps, group, stage }: RowProps) {
  const [first] = steps;
  if (!first) return null;
  return (
    <tr>
      <td class="number">{group ? "" : first.number}</td>
      <td class="what">
        {group ? (
          <details class="group">
            <summary>
              <Title text={group.line} />
              <small>Steps {group.numbers.replace(/^((?:[^,]+, ){5}).*, /, "$1… ")}</small>
            </summary>
          </details>
        ) : (
          <StepCell step={first} />
        )}
      </td>
      <td class="amount">{shortPriceWords(steps)}</td>
      <td class="state" id={`${group ? "group" : "step"}-${first.number}`} data-live>
        {stage === "proposed" ? <Risk steps={steps} /> : <States steps={steps} isRunning={stage === "running"} />}
      </td>
    </tr>
  );
}

/** A row for each step. Like steps of a long plan share one, which unfolds into theirs. */
export function StepsTable({ change }: { change: ChangeReport }) {
  const reported = numberedSteps(change);
  // The step that a plan is at has no record until it is sent, which can be after a long wait.
  const current = change.outcome === "running" && reported.find(({ entry }) => entry?.state !== "executed");
  const steps = reported.map(
    (step): NumberedStep => (step === current && !step.entry ? { ...step, state: "running" } : step),
  );
  const stage = change.outcome === "running" ? "running" : steps.some(({ entry }) => entry) ? "ended" : "proposed";
  const parts = steps.map((step, index) => {
    const group = change.summary.groups.find(({ indexes }) => indexes.includes(index));
    if (group && group.indexes[0] !== index) return null;
    const members = group ? group.indexes.flatMap((member) => steps[member] ?? []) : [step];
    return (
      <tbody>
        {group && <Row steps={members} group={group} stage={stage} />}
        {members.map((member) => (
          <Row steps={[member]} stage={stage} />
        ))}
      </tbody>
    );
  });
  return (
    <table class="steps">
      <thead>
        <tr>
          <th class="number">#</th>
          <th>Step</th>
          <th class="amount">Price</th>
          <th class="state">{stage === "proposed" ? "Risk" : "State"}</th>
        </tr>
      </thead>
      {parts}
    </table>
  );
}
