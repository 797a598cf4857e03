import type { ReviewedChange } from "../../broker/approval/browser-approvals.ts";
import { projectsOf } from "../../broker/trail/summary.ts";
import { Facts, Foreign } from "../layout.tsx";
import { billedSteps, priceWords, termWords } from "./money.ts";
import { numberedSteps } from "./steps-table.tsx";

/** Until a change has ended, its price and term are those of all its steps. */
const isOpen = ({ outcome }: ReviewedChange) => outcome === "waiting" || outcome === "running";

function Price({ change }: { change: ReviewedChange }) {
  const { steps, totals } = change.summary;
  const { billed, maybeBilled } = billedSteps(change);
  const quoted = priceWords(steps, totals);
  const isWhole = billed.length === steps.filter(({ price }) => price).length;
  // What an update acts on is billing already, whatever became of the update.
  const unsure = maybeBilled.every(({ kind }) => kind === "create") ? "May be billing" : "May have changed";
  const soFar = !isWhole && billed.length > 0 && `So far: ${priceWords(billed).headline}.`;
  const lines =
    isOpen(change) || isWhole
      ? [quoted.headline, soFar, quoted.smallPrint]
      : [
          billed.length ? priceWords(billed).headline : maybeBilled.length ? unsure : "No change to your bill",
          billed.length > 0 && maybeBilled.length > 0 && `Perhaps also ${priceWords(maybeBilled).headline}.`,
          `As proposed: ${quoted.headline}.`,
        ];
  const [headline, ...smallPrint] = lines;
  return (
    <>
      <strong class="price">{headline}</strong>
      <small>{smallPrint.filter(Boolean).join(" ")}</small>
    </>
  );
}

const MOST_PROJECTS_NAMED = 3;

function Project({ change: { summary, projectNames } }: { change: ReviewedChange }) {
  const projects = projectsOf(summary);
  if (projects.length === 0)
    return <>{summary.steps.some(({ kind }) => kind === "create") ? "None named, so Fabric chooses" : "Not known"}</>;
  const names = projects.slice(0, MOST_PROJECTS_NAMED).map((id) => projectNames.get(id) ?? id);
  const more = projects.length > names.length ? ` and ${projects.length - names.length} more` : "";
  // Equinix does not document where an order without a project goes, so the page says only whose project this is.
  const nouns = new Set(summary.steps.flatMap(({ on }) => on?.noun ?? []));
  return (
    <>
      <Foreign text={names.join(", ") + more} />
      {summary.projects.length === 0 && <small>That of its {[...nouns].join(" and ")}. The order names none.</small>}
    </>
  );
}

/** What it costs, for how long, and whose it is. */
export function KeyFacts({ change, person }: { change: ReviewedChange; person: string }) {
  const { assessment, billingAccounts, steps } = change.summary;
  const sent = numberedSteps(change).filter(({ entry }) => entry && entry.state !== "rejected");
  const wasSent = sent.length > 0;
  const account = (
    <>
      <Foreign text={person} />
      {billingAccounts.length > 0 && (
        <small>
          Billed to account <Foreign text={billingAccounts.join(", ")} />
        </small>
      )}
    </>
  );
  return (
    <Facts
      facts={{
        [isOpen(change) ? "Price" : "Your bill"]: <Price change={change} />,
        // Without an assessment only the journal is left, which has neither the term nor the project.
        ...(assessment &&
          (wasSent || isOpen(change)) && {
            Term: termWords(isOpen(change) ? steps : sent),
          }),
        Account: account,
        ...(assessment && { Project: <Project change={change} /> }),
      }}
    />
  );
}
