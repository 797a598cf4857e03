// The body of a change's page: what a recipe chose, the steps, and the record.
import type { ChangeReport } from "../../broker/trail/report.ts";
import type { ChangeSummary } from "../../broker/trail/summary.ts";
import { counted } from "../../network/comparison.ts";
import { asSentence, quoted } from "../../util/escape.ts";
import { groupBy } from "../../util/lists.ts";
import { Facts, Foreign, Time } from "../layout.tsx";
import { Card, Folded, Sentences } from "./parts.tsx";
import { Request, StepsTable } from "./steps-table.tsx";
import { forReader } from "./words.ts";

export function RecipeNotes({ summary: { recipe } }: { summary: ChangeSummary }) {
  if (!recipe) return null;
  const leftOut = [...groupBy(recipe.leftOut, ({ reason }) => reason)].map(
    ([reason, alike]) => `${alike.map(({ name }) => quoted(name)).join(", ")}: ${forReader(reason)}`,
  );
  const decisions = recipe.decisions.map(({ choice, reason }) => `${asSentence(choice)} ${forReader(reason)}`);
  const cards = [
    { heading: "Left out", id: "left-out", lines: leftOut },
    { heading: "Still to do elsewhere", lines: recipe.remainingWork.map(forReader) },
    { heading: "What was chosen, and why", lines: decisions },
  ];
  return (
    <>
      {cards
        .filter(({ lines }) => lines.length > 0)
        .map(({ lines, ...card }) => (
          <Card {...card}>
            <Folded lines={lines} />
          </Card>
        ))}
    </>
  );
}

function planRules({ mayRefreshRoutes }: ChangeSummary): string {
  const rules = [
    "The steps run in order. The first failure stops the plan, and nothing is undone.",
    "A value such as @step.uuid is filled in from that step's result. Nothing else changes after you approve.",
    mayRefreshRoutes !== undefined &&
      "A step that can interrupt a connection waits until its partner is up and has its routes, unless you are warned of that outage.",
    mayRefreshRoutes === true &&
      "To see that, the plan may have Fabric refresh its route tables, which changes no configuration.",
    mayRefreshRoutes === false &&
      "The probe toolset is off, so if the plan waits for fresh route tables, refresh them in the Equinix portal.",
  ];
  return rules.filter(Boolean).join(" ");
}

export function Steps({ change }: { change: ChangeReport }) {
  const { isPlan, steps } = change.summary;
  const [only] = steps;
  const isWaiting = change.outcome === "waiting";
  if (isPlan || !only) {
    return (
      <Card heading={counted(steps.length, "step")}>
        <StepsTable change={change} />
        {isWaiting && <small>Open a step for its exact request. {planRules(change.summary)}</small>}
      </Card>
    );
  }
  const sentences = [...only.moves, ...only.effects.map(forReader)];
  return (
    <Card heading={isWaiting ? "What will happen" : "What was proposed"}>
      <Sentences lines={sentences} />
      {/* Where there are no sentences, the request is all that says what is being made. */}
      <details open={sentences.length === 0}>
        <summary>The exact request</summary>
        <Request lines={only.request} />
      </details>
      {only.smallPrint.length > 0 && (
        <details>
          <summary>Price and checks</summary>
          <Sentences lines={only.smallPrint} />
        </details>
      )}
    </Card>
  );
}

export function Notes({ summary: { assessment } }: { summary: ChangeSummary }) {
  if (!assessment?.notes.length) return null;
  return (
    <Card heading="Good to know">
      <Folded lines={assessment.notes.map(forReader)} />
    </Card>
  );
}

export function Record({ change }: { change: ChangeReport }) {
  const { changeId, endpoint, answer, steps, summary } = change;
  const times = { Proposed: summary.proposedAt, Answered: answer.answeredAt, Sent: steps[0]?.entry?.sentAt };
  const texts = {
    Change: changeId,
    Recipe: summary.recipe?.name,
    Endpoint: endpoint,
    "Spec SHA-256": summary.specSha256,
    "Request SHA-256": summary.requestSha256,
  };
  const facts = [
    ...Object.entries(times).map(([term, at]) => [term, at && <Time at={at} />]),
    ...Object.entries(texts).map(([term, text]) => [
      term,
      text && (
        <code>
          <Foreign text={text} />
        </code>
      ),
    ]),
  ];
  return (
    <details class="card">
      <summary>Times, ids and hashes</summary>
      <div id="record" data-live>
        <Facts facts={Object.fromEntries(facts.filter(([, value]) => value))} />
      </div>
    </details>
  );
}
