import * as z from "zod";
import { badArgument } from "../../query/columns.ts";
import { COST_GROUPS, estimateCost } from "../cost/estimate.ts";
import { quotePrices } from "../cost/quote.ts";
import { PUBLISHED_QUOTES, QUOTES } from "../cost/quote-input.ts";
import { findSavings } from "../cost/savings.ts";
import { listTerms } from "../cost/terms.ts";
import { defineInsight, SCOPE } from "../insight-tool.ts";
import { Report, ranked } from "../report.ts";

export default defineInsight({
  name: "fabric_estimate_cost",
  title: "Estimate cost",
  description: "Monthly cost, by line too; the best savings; when terms end; or a price quote for new things.",
  input: {
    ...SCOPE,
    group_by: z.enum(COST_GROUPS).optional(),
    show: z.enum(["savings", "terms"]).optional(),
    top: z.int().min(1).optional(),
    quote: QUOTES.optional(),
  },
  published: { top: z.int().optional(), quote: PUBLISHED_QUOTES.optional() },
  rowsIn: ["groups", "quotes"],
  isAboutOne: ({ quote, resource }) => Boolean(quote ?? resource),
  async run(job, { quote, ...question }, services) {
    if (quote && Object.keys(question).length) throw badArgument("Give quote alone, with its metro inside it.");
    if (quote) return quotePrices(job, quote, await services.pricing());
    const { show, group_by, top, ...scope } = question;
    if (show && group_by) throw badArgument(`group_by is for costs. Leave it out to show ${show}.`);
    if (top && !show && group_by !== "item") throw badArgument('top needs show, or group_by "item".');
    const report = await (show === "savings"
      ? findSavings(job, scope, services)
      : show === "terms"
        ? listTerms(job, scope, services)
        : estimateCost(job, scope, group_by ?? "project", services));
    if (!top || report.findings.length <= top) return report;
    job.note(`Only the first ${top} of ${report.findings.length} are listed. The totals cover them all.`);
    const best = ranked(report.findings)
      .slice(0, top)
      .map(({ finding }) => finding);
    return new Report(report.head, best, report.layout);
  },
});
