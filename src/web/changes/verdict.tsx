import type { ChangeSummary } from "../../broker/trail/summary.ts";
import { counted } from "../../network/comparison.ts";
import type { Impact } from "../../network/impact.ts";
import { Badge, Foreign } from "../layout.tsx";
import { Card } from "./parts.tsx";
import { forReader, RISK_WORDS } from "./words.ts";

function impactText({ message, step }: Impact, { steps }: ChangeSummary): string {
  const number = steps.findIndex(({ id }) => id === step) + 1;
  return (step && number ? `Step ${number}: ` : "") + forReader(message);
}

/** The worst impact and the first warning. `Dangers` has the rest. */
export function Verdict({ summary, listPath }: { summary: ChangeSummary; listPath: string }) {
  const { assessment, warnings, duplicates, recipe } = summary;
  if (!assessment) return null;
  const [worst, ...others] = assessment.impact;
  const [warning, ...otherWarnings] = warnings;
  const { verdict, tone } = RISK_WORDS[assessment.risk];
  const more = [
    others.length > 0 && counted(others.length, "more impact"),
    otherWarnings.length > 0 && counted(otherWarnings.length, "more warning"),
  ].filter(Boolean);
  return (
    <section class={`note verdict ${warning && !worst ? "warning" : tone}`} id="verdict">
      <h2>{verdict}</h2>
      {worst && (
        <p>
          <Foreign text={impactText(worst, summary)} />
        </p>
      )}
      {warning && (
        <p>
          <strong>Take care:</strong> <Foreign text={warning} />
        </p>
      )}
      {more.length > 0 && <a href="#dangers">{more.join(" and ")}</a>}
      {duplicates[0] && <a href={`${listPath}/${duplicates[0]}`}>See the earlier order</a>}
      {recipe?.leftOut[0] && <a href="#left-out">{recipe.leftOut.length} left out</a>}
    </section>
  );
}

/** Every impact and warning, none of them folded. */
export function Dangers({ summary, besideVerdict }: { summary: ChangeSummary; besideVerdict: boolean }) {
  const { assessment: { impact = [] } = {}, warnings } = summary;
  if (Math.max(impact.length, warnings.length) <= (besideVerdict ? 1 : 0)) return null;
  const dangers = [
    ...impact.map((each) => ({ ...RISK_WORDS[each.risk], text: impactText(each, summary) })),
    ...warnings.map((text) => ({ word: "Take care", tone: "warning" as const, text })),
  ];
  return (
    <Card heading={besideVerdict ? "Every impact and warning" : "What you were warned of"} id="dangers">
      <ul class="rows">
        {dangers.map(({ word, tone, text }) => (
          <li>
            <Badge tone={tone}>{word}</Badge> <Foreign text={text} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
