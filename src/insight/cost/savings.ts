import { isInService } from "../../fabric/status.ts";
import type { Inventory, Scope } from "../../network/inventory.ts";
import { isoWindow } from "../../query/time-window.ts";
import { sum } from "../../util/numbers.ts";
import { tally } from "../findings.ts";
import type { InsightServices } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { Report } from "../report.ts";
import { windowOf } from "../telemetry.ts";
import { type Cut, productsOf, savingFinding, savingsOf, totalSaved } from "./cut.ts";
import { estatePrices } from "./estate-prices.ts";
import { ESTIMATE_NOTE, type Line, type Lines, linesOf, priceOf } from "./lines.ts";
import { examineLinks } from "./link-cuts.ts";
import { examineRouters } from "./router-cuts.ts";
import { linkTermCuts, routerTermCuts } from "./term-cuts.ts";
import { unusedCuts } from "./unused.ts";

/** Long enough that a monthly job is not taken for silence. */
const WINDOW = "30d";
/** A saving takes about 170 tokens. */
const LISTED_FIRST = 20;

async function priceCuts(job: Job, cuts: Cut[], services: InsightServices, sweep: string) {
  const { prices, pricesAsOf } = await estatePrices(job, cuts.flatMap(productsOf), services, sweep);
  const lacksPrice = (cut: Cut) => productsOf(cut).some((line) => priceOf(prices, line)?.priced === false);
  const termsWithNoPrice = cuts.filter((cut) => cut.reason === "longer_term" && lacksPrice(cut)).length;
  return { savings: savingsOf(cuts, prices), termsWithNoPrice, pricesAsOf };
}

async function savingsOnLinks(job: Job, inventory: Inventory, lines: Lines, services: InsightServices) {
  const window = { ...windowOf(job, WINDOW), name: WINDOW };
  const links = await examineLinks(job, inventory, lines.connections, window);
  // Nobody should commit to a link that is idle, or may be.
  const needed = links.filter(({ load }) => load !== "idle" && load !== "unmeasured").map(({ line }) => line);
  const cuts = [...links.flatMap(({ cut }) => cut ?? []), ...linkTermCuts(inventory.all, needed)];
  return { window, links, ...(await priceCuts(job, cuts, services, "link prices")) };
}

async function savingsOnPortsAndRouters(job: Job, inventory: Inventory, lines: Lines, services: InsightServices) {
  const [routers, unused] = await Promise.all([
    examineRouters(job, inventory, lines.routers),
    unusedCuts(job, inventory, lines),
  ]);
  const cuts = [
    ...unused,
    ...routers.flatMap((router) => router.cuts),
    ...routerTermCuts(routers.map(({ line }) => line)),
  ];
  return { routers, ...(await priceCuts(job, cuts, services, "port and router prices")) };
}

/** Every way to pay less, with the prices of those lines alone. */
export async function findSavings(job: Job, scope: Scope, services: InsightServices) {
  // A link's partners are needed whatever the scope, and they are no part of it.
  const needs = { lists: ["ports", "routers", "networks"], around: null } as const;
  const inventory = await takeInventory(job, scope, needs);
  const lines = linesOf(inventory);
  // Measuring every link is slow, and the large savings on ports and routers need not wait for it.
  const parts = await Promise.all([
    savingsOnLinks(job, inventory, lines, services),
    savingsOnPortsAndRouters(job, inventory, lines, services),
  ]);
  const [{ window, links }, { routers }] = parts;
  const savings = parts.flatMap((part) => part.savings);

  const loads = new Map(links.map(({ line, load }) => [line.item.uuid, load]));
  const loadOf = ({ item }: Line) => loads.get(item.uuid) ?? (isInService(item) ? "not_read_yet" : "not_in_service");
  const unpriced = savings.filter(({ amount }) => !amount.priced).length;
  job.note(`${ESTIMATE_NOTE} Each resource counts once, with its best saving. Those under instead are in no total.`);
  if (links.some(({ load }) => load === "unmeasured"))
    job.note("An unmeasured link is not idle, and has no saving here.");
  if (routers.some(({ fit }) => fit === "unknown"))
    job.note(
      "A router whose routes or connections are unknown is not called oversized. refresh_routes renews its table.",
    );
  const head = {
    partial: unpriced > 0 || undefined,
    scope: scopeShown(inventory),
    total_savings: totalSaved(savings),
    savings_with_no_price: unpriced || undefined,
    terms_with_no_price: sum(parts.map(({ termsWithNoPrice }) => termsWithNoPrice)) || undefined,
    prices_as_of: parts.flatMap(({ pricesAsOf }) => pricesAsOf ?? []).sort()[0],
    window: isoWindow(window),
    counts: {
      savings: tally(savings.map(({ cut }) => cut.reason)),
      links: tally(lines.connections.map(loadOf)),
      router_packages: tally(routers.map(({ fit }) => fit)),
    },
  };
  return new Report(head, savings.map(savingFinding), { listedFirst: LISTED_FIRST });
}
