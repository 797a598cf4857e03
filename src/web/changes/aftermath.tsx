// What a change has left in Fabric, and what the person can do about it.
import type { ChangeReport } from "../../broker/trail/report.ts";
import { counted } from "../../network/comparison.ts";
import { Foreign } from "../layout.tsx";
import { shortPriceWords } from "./money.ts";
import { Card, StateBadge } from "./parts.tsx";
import { type NumberedStep, numberedSteps } from "./steps-table.tsx";
import { waitingWords } from "./words.ts";

const MOST_UNFOLDED = 8;

const madeBy = (change: ChangeReport) =>
  numberedSteps(change).filter(({ kind, entry }) => kind === "create" && entry?.state === "executed");

function chargeWords(step: NumberedStep): string {
  if (step.state === "removed") return "";
  return (step.state === "failed" && step.price?.priced ? "perhaps " : "") + shortPriceWords([step]);
}

function WhatExists({ change }: { change: ChangeReport }) {
  const rows = madeBy(change).map((step) => (
    <li class="made">
      <div>
        <Foreign text={step.target.replace(/^new (.)/, (_, first) => first.toUpperCase())} />
        <small>
          <Foreign text={step.entry?.resourceId ?? ""} />
        </small>
        {change.outcome === "stopped" && step.current?.waiting && (
          <small>
            <Foreign text={waitingWords(step)} />
          </small>
        )}
      </div>
      <span class="amount">{chargeWords(step)}</span>
      <StateBadge state={step.state} />
    </li>
  ));
  if (rows.length === 0) return null;
  return (
    <Card heading="What this made">
      <ul class="rows">{rows.slice(0, MOST_UNFOLDED)}</ul>
      {rows.length > MOST_UNFOLDED && (
        <details>
          <summary>{rows.length - MOST_UNFOLDED} more</summary>
          <ul class="rows">{rows.slice(MOST_UNFOLDED)}</ul>
        </details>
      )}
    </Card>
  );
}

function NextMoves({ change }: { change: ChangeReport }) {
  const { changeId, resumable, steps } = change;
  const changed = steps.some(
    ({ entry }) => entry?.state === "executed" && entry.record.kind !== "create" && entry.record.fields,
  );
  const moves = [
    resumable > 0 && (
      <li>
        <strong>To go on,</strong> put right what stopped it and tell your assistant <q>Resume plan {changeId}</q>. You
        will be asked about the {counted(resumable, "remaining step")}.
      </li>
    ),
    changed && (
      <li>
        <strong>To undo it,</strong> tell your assistant <q>Undo {changeId}</q>. It proposes what can be reversed, and
        you are asked first.
      </li>
    ),
    madeBy(change).some(({ state }) => state !== "removed") && (
      <li>
        <strong>To remove what it made,</strong> and end any charge, delete it in the{" "}
        <a href="https://fabric.equinix.com/" rel="noreferrer">
          Equinix portal
        </a>
        {madeBy(change).length > 1 && ", last one first"}. This server cannot delete anything.
      </li>
    ),
  ].filter(Boolean);
  if (moves.length === 0) return null;
  return (
    <Card heading="What you can do">
      <ul class="rows">{moves}</ul>
    </Card>
  );
}

export function Aftermath({ change }: { change: ChangeReport }) {
  const hasEnded = change.outcome !== "running";
  return (
    <>
      <div id="made" data-live>
        {hasEnded && <WhatExists change={change} />}
      </div>
      <div id="next-moves" data-live>
        {hasEnded && <NextMoves change={change} />}
      </div>
    </>
  );
}
