import type { JsonRecord } from "../../util/json.ts";
import type { Finding } from "../findings.ts";
import type { Job } from "../job.ts";
import { type Line, type PricedLine, type UnbilledLine, weightOfAmount } from "./lines.ts";
import { termEnding } from "./terms.ts";

const rowOf = ({ item, resource, metro, product }: Line, kind: string, fields: JsonRecord): Finding => ({
  severity: "info",
  kind,
  about: item,
  evidence: { resource, metro, basis: product.basis, ...fields },
});

/** One finding for each item, so that they are paged as findings are: the unpriced, then the dearest first. */
export function itemFindings(job: Job, billed: PricedLine[], unbilled: UnbilledLine[]): Finding[] {
  const ofBilled = (line: PricedLine): Finding | [] => {
    const { price } = line;
    if (!price) return [];
    const term_ending = termEnding(job, line);
    if (!price.priced) {
      const row = rowOf(line, "unpriced", { monthly_recurring: null, term_ending, reason: price.note });
      return { ...row, severity: "warning" };
    }
    const { priced: _, non_recurring, ...charges } = price;
    const row = rowOf(line, "cost_line", { ...charges, non_recurring: non_recurring ?? undefined, term_ending });
    // A free item still comes before one that is not billed.
    return { ...row, weight: 1 + weightOfAmount(price) };
  };
  return [...billed.flatMap(ofBilled), ...unbilled.map((line) => rowOf(line, "not_billed", { reason: line.reason }))];
}
