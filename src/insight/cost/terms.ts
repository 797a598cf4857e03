import type { Scope } from "../../network/inventory.ts";
import { PORT_MINIMUM_MONTHS } from "../../resources/terms.ts";
import { DAY_MS } from "../../util/time.ts";
import { type Finding, tally } from "../findings.ts";
import type { InsightServices } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { estatePrices } from "./estate-prices.ts";
import { ESTIMATE_NOTE, type Line, linesOf, monthlyShown, type PricedLine, priceOf } from "./lines.ts";

const SOON_DAYS = 90;
/** Longer than any term. */
const FURTHEST_DAYS = 10_000;

const WORKED_OUT =
  "Fabric gives a term's length and no dates, so each end is worked out from the order, or from the latest change if " +
  "that set the term. A term that was renewed, or set by an earlier change, ends later. The contract decides.";
const PORT_TERMS = `Fabric gives no term for a port. Equinix's minimum is ${PORT_MINIMUM_MONTHS} months, and a contract can be longer.`;

const dateOf = (time: number) => new Date(time).toISOString().slice(0, 10);

const daysLeft = ({ now }: Job, { term }: Line) => term?.dates && Math.ceil((term.dates.end - now) / DAY_MS);

/** A term that Fabric still shows counts even if its worked-out end has passed. A port's minimum counts until then. */
export function hasTerm(job: Job, line: Line): boolean {
  return line.resource === "ports" ? (daysLeft(job, line) ?? 0) > 0 : line.term !== undefined;
}

/** The day on which a line's term ends. The answer then says that this is worked out. */
export function termEnding(job: Job, line: Line): string | undefined {
  if (!hasTerm(job, line) || !line.term?.dates) return undefined;
  job.note(WORKED_OUT);
  if (line.resource === "ports") job.note(PORT_TERMS);
  return dateOf(line.term.dates.end);
}

/** What a term means for cutting or shrinking a line. */
export function termCatch(job: Job, line: Line): string | undefined {
  const [ending, days] = [termEnding(job, line), daysLeft(job, line)];
  if (line.resource === "ports")
    return ending ? `Its minimum term is owed until ${ending}.` : "Its contract may have a term or a notice period.";
  if (!line.term) return undefined;
  const term = `${line.term.months}-month term`;
  if (days === undefined) return `It has a ${term}, whose end is unknown.`;
  return days > 0 ? `Its ${term} is owed until ${ending}.` : `Its ${term} ended on ${ending}, unless it was renewed.`;
}

export function endsSoon(job: Job, line: Line): boolean {
  const days = daysLeft(job, line);
  return line.resource !== "ports" && days !== undefined && days > 0 && days <= SOON_DAYS;
}

/** Running terms come first, soonest first. Then those that are past or undated, and last the ports' minimums. */
export function termFinding(job: Job, line: PricedLine): Finding {
  const { item, resource, term, price } = line;
  const days = daysLeft(job, line);
  const isRunning = days !== undefined && days > 0;
  const tier = resource === "ports" ? 1 : isRunning ? 3 : 2;
  const soon = endsSoon(job, line);
  return {
    severity: soon ? "warning" : "info",
    kind: "term_ending",
    about: item,
    weight: tier * FURTHEST_DAYS - (isRunning ? days : 0),
    evidence: {
      resource,
      [resource === "ports" ? "minimum_term_months" : "term_months"]: term?.months,
      term_ending: termEnding(job, line) ?? null,
      days_left: days,
      worked_out_from: term?.dates && `${term.dates.countedFrom} on ${dateOf(term.dates.start)}`,
      ...monthlyShown(price),
    },
    next: soon
      ? "Decide before then whether to renew, resize or cut it."
      : isRunning
        ? undefined
        : "Ask Equinix when its term ends, or whether it was renewed.",
  };
}

/** Every term, with the prices of those lines alone. */
export async function listTerms(job: Job, scope: Scope, services: InsightServices) {
  const inventory = await takeInventory(job, scope, { lists: ["ports", "routers", "networks"] });
  const { billed } = linesOf(inventory);
  const bound = billed.filter((line) => hasTerm(job, line));
  const { prices, pricesAsOf } = await estatePrices(job, bound, services);
  const labelOf = (line: Line) => {
    if (line.resource !== "ports") return line.term ? "on_a_term" : "on_demand";
    return hasTerm(job, line) ? "ports_in_minimum_term" : "ports_with_term_unknown";
  };
  job.note(ESTIMATE_NOTE);
  const head = {
    scope: scopeShown(inventory),
    prices_as_of: pricesAsOf,
    counts: { items: tally(billed.map(labelOf)) },
  };
  return job.report(
    head,
    bound.map((line) => termFinding(job, { ...line, price: priceOf(prices, line) })),
  );
}
