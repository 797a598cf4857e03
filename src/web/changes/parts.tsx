// Small pieces that the list and a change's page share.
import type { PropsWithChildren } from "hono/jsx";
import type { ChangeReport } from "../../broker/trail/report.ts";
import { Badge, Foreign } from "../layout.tsx";
import { ageOf, QUOTED_NAME, STATE_WORDS } from "./words.ts";

export function StateBadge({ state, count }: { state: keyof typeof STATE_WORDS; count?: number }) {
  const [word, tone] = STATE_WORDS[state];
  return <Badge tone={tone}>{count === undefined ? word : `${count} ${word.toLowerCase()}`}</Badge>;
}

export function Age({ at }: { at: number }) {
  const date = new Date(at);
  return (
    <time datetime={date.toISOString()} title={date.toUTCString()}>
      {ageOf(at)}
    </time>
  );
}

/** A line does not break inside a name that fits on one. */
export function Title({ text }: { text: string }) {
  const parts = text.split(QUOTED_NAME).map((part, index) => (
    <span class={index % 2 ? "name" : undefined}>
      <Foreign text={part} />
    </span>
  ));
  return <>{parts}</>;
}

export function Card({ heading, id, children }: PropsWithChildren<{ heading: string; id?: string }>) {
  return (
    <section class="card" id={id}>
      <h2>{heading}</h2>
      {children}
    </section>
  );
}

export function Sentences({ lines }: { lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <ul class="sentences">
      {lines.map((line) => (
        <li>
          <Foreign text={line} />
        </li>
      ))}
    </ul>
  );
}

const MOST_UNFOLDED = 5;

/** The start of a list, with the rest behind a fold. */
export function Folded({ lines }: { lines: string[] }) {
  if (lines.length <= MOST_UNFOLDED + 1) return <Sentences lines={lines} />;
  return (
    <>
      <Sentences lines={lines.slice(0, MOST_UNFOLDED)} />
      <details>
        <summary>{lines.length - MOST_UNFOLDED} more</summary>
        <Sentences lines={lines.slice(MOST_UNFOLDED)} />
      </details>
    </>
  );
}

/** Links a stopped plan and those that resumed it, both ways. */
export function RelatedPlans({ change, listPath }: { change: ChangeReport; listPath: string }) {
  const { resumes } = change.summary;
  const resumedBy = new Set(change.steps.flatMap(({ resumedAs }) => resumedAs ?? []));
  return (
    <>
      {resumes && <a href={`${listPath}/${resumes}`}>Resumes a stopped plan</a>}{" "}
      {[...resumedBy].map((changeId) => (
        <>
          <a href={`${listPath}/${changeId}`}>Resumed by a later plan</a>{" "}
        </>
      ))}
    </>
  );
}
