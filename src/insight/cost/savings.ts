import { isInService } from "../../fabric/status.ts";
import type { Inventory, Scope } from "../../network/inventory.ts";
import { isoWindow } from "../../query/time-window.ts";
import { TRIAL_PACKAGE } from "../../resources/routers/model.ts";
import { tally } from "../findings.ts";
import type { InsightServices } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { Report } from "../report.ts";
import { commitToTerm } from "../suggestions.ts";
import { windowOf } from "../telemetry.ts";
import { type Cut, productsOf, savingFinding, savingsOf, totalSaved } from "./cut.ts";
import { estatePrices } from "./estate-prices.ts";
import {
  connectionProducts,
  ESTIMATE_NOTE,
  type Line,
  type Lines,
  linesOf,
  priceOf,
  productOfRouter,
} from "./lines.ts";
import { examineLinks } from "./link-cuts.ts";
import { examineRouters } from "./router-cuts.ts";
import { unusedCuts } from "./unused.ts";

/** Long enough that a monthly job is not taken for silence. */
const WINDOW = "30d";
/** The least commitment. A quote prices the longer ones. */
const TERM_MONTHS = 12;
/** A saving takes about 170 tokens. */
const LISTED_FIRST = 20;

/** A term for each router and remote link that is on demand. Fabric prices a local link the same at any term. */
function termCuts({ all }: Inventory, lines: Lines): Cut[] {
  const productOf = connectionProducts(all);
  const isOnDemand = ({ item, term }: Line) => !term && isInService(item) && !item.change?.pending;
  const cutOf = (line: Line, type: "connection" | "router", becomes: Cut["becomes"]): Cut => ({
    line,
    reason: "longer_term",
    becomes,
    evidence: { basis: line.product.basis },
    catches: [`All ${TERM_MONTHS} months are owed, even if it is removed.`],
    next: `Commit to ${TERM_MONTHS} months.`,
    propose: commitToTerm(type, line.item, TERM_MONTHS),
  });
  return [
    ...lines.connections
      .filter((line) => isOnDemand(line) && line.item.a.metro !== line.item.z.metro)
      .map((line) => cutOf(line, "connection", productOf({ ...line.item, termMonths: TERM_MONTHS }))),
    ...lines.routers
      .filter((line) => isOnDemand(line) && line.item.packageCode !== TRIAL_PACKAGE)
      .map((line) => cutOf(line, "router", productOfRouter({ ...line.item, termMonths: TERM_MONTHS }))),
  ];
}

/** Every way to pay less, with the prices of those lines alone. */
export async function findSavings(job: Job, scope: Scope, services: InsightServices) {
  const window = { ...windowOf(job, WINDOW), name: WINDOW };
  // A link's partners are needed whatever the scope, and they are no part of it.
  const needs = { lists: ["ports", "routers", "networks", "service_tokens"], around: null } as const;
  const inventory = await takeInventory(job, scope, needs);
  const lines = linesOf(inventory);
  const [links, routers] = await Promise.all([
    examineLinks(job, inventory, lines.connections, window),
    examineRouters(job, inventory, lines.routers),
  ]);
  const waste = [
    ...unusedCuts(job, inventory, lines),
    ...links.flatMap(({ cut }) => cut ?? []),
    ...routers.flatMap(({ cuts }) => cuts),
  ];
  // Nobody should commit to what could be removed, or to a link that may be idle.
  const unwanted = new Set([
    ...waste.flatMap(({ line, becomes }) => (becomes ? [] : line.item.uuid)),
    ...links.flatMap(({ line, load }) => (load === "unmeasured" ? line.item.uuid : [])),
  ]);
  const terms = termCuts(inventory, lines).filter(({ line }) => !unwanted.has(line.item.uuid));
  // Until every link is measured, a preview cannot tell which are idle.
  const isMeasured = links.length === lines.connections.filter(({ item }) => isInService(item)).length;
  const cuts = [...waste, ...(isMeasured ? terms : [])];
  const { prices, pricesAsOf } = await estatePrices(job, cuts.flatMap(productsOf), services);
  const savings = savingsOf(cuts, prices);

  const loads = new Map(links.map(({ line, load }) => [line.item.uuid, load]));
  const loadOf = ({ item }: Line) => loads.get(item.uuid) ?? (isInService(item) ? "not_read_yet" : "not_in_service");
  const unpriced = savings.filter(({ amount }) => !amount.priced).length;
  const termsUnpriced = terms.filter((cut) => productsOf(cut).some((line) => priceOf(prices, line)?.priced === false));
  job.note(`${ESTIMATE_NOTE} Each resource counts once, with its best saving. Those under instead are in no total.`);
  if (links.some(({ load }) => load === "unmeasured"))
    job.note("An unmeasured link is not idle, and has no saving here.");
  if (routers.some(({ fit }) => fit === "unknown"))
    job.note(
      "A router's package is unknown to fit if its routes or connections are. refresh_routes renews a route table.",
    );
  const head = {
    partial: unpriced > 0 || undefined,
    scope: scopeShown(inventory),
    total_savings: totalSaved(savings),
    savings_with_no_price: unpriced || undefined,
    terms_with_no_price: termsUnpriced.length || undefined,
    prices_as_of: pricesAsOf,
    window: isoWindow(window),
    counts: {
      savings: tally(savings.map(({ cut }) => cut.reason)),
      links: tally(lines.connections.map(loadOf)),
      router_packages: tally(routers.map(({ fit }) => fit)),
    },
  };
  return new Report(head, savings.map(savingFinding), LISTED_FIRST);
}
