import { CHANGES_PER_PAGE, type ChangeFilter, type RecordedOutcome } from "../../broker/trail/listing.ts";
import type { ChangeReport } from "../../broker/trail/report.ts";
import type { ChangeSummary } from "../../broker/trail/summary.ts";
import { counted } from "../../network/comparison.ts";
import { sum } from "../../util/numbers.ts";
import { Badge, Foreign, Page, type Viewer } from "../layout.tsx";
import { Live } from "./live.tsx";
import { billedSteps, shortPriceWords } from "./money.ts";
import { Age, RelatedPlans, StateBadge, Title } from "./parts.tsx";
import { QUOTED_NAME, RISK_WORDS, STATE_WORDS } from "./words.ts";

/** In the order in which they are offered. */
export const FILTERS: RecordedOutcome[] = [
  "waiting",
  "running",
  "sent",
  "stopped",
  "unknown",
  "rejected",
  "blocked",
  "declined",
  "expired",
  "withdrawn",
  "unanswered",
];

interface ListProps {
  viewer: Viewer;
  listPath: string;
  filter: ChangeFilter;
  reports: ChangeReport[];
  counts: Map<RecordedOutcome, number>;
}

function addressOf(listPath: string, { outcome, text, page }: ChangeFilter): string {
  const query = new URLSearchParams({
    ...(outcome && { outcome }),
    ...(text && { q: text }),
    ...(page > 1 && { page: String(page) }),
  });
  return query.size ? `${listPath}?${query}` : listPath;
}

function Filters({ listPath, filter, counts }: ListProps) {
  const offered = FILTERS.filter((outcome) => counts.has(outcome) || outcome === filter.outcome);
  return (
    <nav class="filters" aria-label="Outcome" id="filters" data-live>
      {[undefined, ...offered].map((outcome) => (
        <a
          href={addressOf(listPath, { ...filter, outcome, page: 1 })}
          aria-current={outcome === filter.outcome ? "true" : undefined}
        >
          {outcome ? STATE_WORDS[outcome][0] : "All"}{" "}
          <span>{outcome ? (counts.get(outcome) ?? 0) : sum([...counts.values()])}</span>
        </a>
      ))}
    </nav>
  );
}

const MOST_NAMED = 3;

/** A plan's title only counts things, so its row also names the first few. */
function namesIn({ steps }: ChangeSummary): string {
  const names = [...new Set(steps.flatMap(({ target }) => QUOTED_NAME.exec(target)?.[0] ?? []))];
  return names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");
}

function Row({ change, listPath }: { change: ChangeReport; listPath: string }) {
  const { changeId, outcome, summary, steps, at } = change;
  const sent = steps.filter(({ entry }) => entry?.state === "executed").length;
  const size = counted(steps.length, "step");
  const extent = summary.isPlan && (outcome === "running" || outcome === "stopped" ? `${sent} of ${size} sent` : size);
  const risk = outcome === "waiting" && summary.assessment?.risk;
  return (
    <tr>
      <td class="what">
        <a href={`${listPath}/${changeId}`}>
          <Title text={summary.title} />
        </a>{" "}
        {risk && risk !== "none" && <Badge tone={RISK_WORDS[risk].tone}>{RISK_WORDS[risk].word}</Badge>}
        <small>
          <Age at={at} />
          <Foreign
            text={["", ...[summary.client, extent, summary.isPlan && namesIn(summary)].filter(Boolean)].join(" · ")}
          />{" "}
          <RelatedPlans change={change} listPath={listPath} />
        </small>
      </td>
      <td class="amount">{shortPriceWords(outcome === "waiting" ? summary.steps : billedSteps(change).billed)}</td>
      <td class="state">
        <StateBadge state={outcome} />
      </td>
    </tr>
  );
}

function Rows({ listPath, filter, reports, counts }: ListProps) {
  const total = filter.outcome ? (counts.get(filter.outcome) ?? 0) : sum([...counts.values()]);
  const skipped = (filter.page - 1) * CHANGES_PER_PAGE;
  const toPage = (page: number) => addressOf(listPath, { ...filter, page });
  if (reports.length === 0) {
    const isNarrowed = filter.outcome || filter.text || filter.page > 1;
    return (
      <p class="card empty">
        {isNarrowed ? "No change matches. " : "You have not been asked about any change yet."}
        {isNarrowed && <a href={listPath}>Show them all</a>}
      </p>
    );
  }
  return (
    <>
      <div class="card">
        <table class="changes">
          <thead>
            <tr>
              <th>Change</th>
              <th class="amount">Price</th>
              <th class="state">Outcome</th>
            </tr>
          </thead>
          <tbody>
            {reports.map((change) => (
              <Row change={change} listPath={listPath} />
            ))}
          </tbody>
        </table>
      </div>
      <nav class="pager" aria-label="Pages">
        {filter.page > 1 && <a href={toPage(filter.page - 1)}>Newer</a>}
        <span class="soft">{`${skipped + 1} to ${skipped + reports.length} of ${total}`}</span>
        {skipped + reports.length < total && <a href={toPage(filter.page + 1)}>Older</a>}
      </nav>
    </>
  );
}

const PAUSE_MS = 10_000;

export const listPauseOf = (reports: ChangeReport[]) =>
  reports.some(({ outcome }) => ["waiting", "running", "settling"].includes(outcome)) ? PAUSE_MS : undefined;

export function ListPage(props: ListProps) {
  const { viewer, listPath, filter, reports } = props;
  return (
    <Page title="Your changes" viewer={viewer} wide>
      <div class="list-head">
        <div>
          <h1>Your changes</h1>
          <p class="byline">What you were asked about, and what came of it.</p>
        </div>
        <search>
          <form action={listPath}>
            {filter.outcome && <input type="hidden" name="outcome" value={filter.outcome} />}
            <input type="search" name="q" value={filter.text} placeholder="Name, client or id" aria-label="Search" />
            <button type="submit">Search</button>
          </form>
        </search>
      </div>
      <Filters {...props} />
      <div id="rows" data-live>
        <Rows {...props} />
      </div>
      <Live pauseMs={listPauseOf(reports)} viewer={viewer} />
    </Page>
  );
}
