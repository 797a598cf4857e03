import type { ResourceLists } from "../../network/inventory.ts";
import type { Product } from "../../pricing/product.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { type Router, TRIAL_PACKAGE } from "../../resources/routers/model.ts";
import { commitToTerm } from "../suggestions.ts";
import type { Cut } from "./cut.ts";
import { connectionProducts, type Line, productOfRouter } from "./lines.ts";

/** The least commitment. A quote prices the longer ones. */
const TERM_MONTHS = 12;

const isOnDemand = ({ item, term }: Line) => !term && !item.change?.pending;

const termCut = (line: Line, kind: "connection" | "router", becomes: Product): Cut => ({
  line,
  reason: "longer_term",
  becomes,
  evidence: { basis: line.product.basis },
  catches: [`All ${TERM_MONTHS} months are owed, even if it is removed.`],
  next: `Commit to ${TERM_MONTHS} months.`,
  propose: commitToTerm(kind, line.item, TERM_MONTHS),
});

/** Remote links only, since Fabric prices a local link the same at any term. */
export function linkTermCuts(all: ResourceLists, lines: Line<Connection>[]): Cut[] {
  const productOf = connectionProducts(all);
  return lines
    .filter((line) => isOnDemand(line) && line.item.a.metro !== line.item.z.metro)
    .map((line) => termCut(line, "connection", productOf({ ...line.item, termMonths: TERM_MONTHS })));
}

export const routerTermCuts = (lines: Line<Router>[]): Cut[] =>
  lines
    .filter((line) => isOnDemand(line) && line.item.packageCode !== TRIAL_PACKAGE)
    .map((line) => termCut(line, "router", productOfRouter({ ...line.item, termMonths: TERM_MONTHS })));
