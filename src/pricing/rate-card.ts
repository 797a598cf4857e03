import { isDeepStrictEqual } from "node:util";
import { isNode, LineCounter, parseDocument } from "yaml";
import * as z from "zod";
import { messageOf, UsageError } from "../util/failure.ts";
import { problemsOf } from "../util/validation-problems.ts";
import { type Price, unpriced } from "./price.ts";
import type { Product } from "./product.ts";

// Every value is read as text, so that 1.200 and 1,200 are refused instead of guessed at.
const amount = z
  .string()
  .regex(/^\d+(\.\d{1,2})?$/, "must be a plain amount such as 1200 or 1200.50")
  .transform(Number);
const whole = z
  .string()
  .regex(/^[1-9]\d*$/, "must be a whole number with no separators")
  .transform(Number);
const code = z.string().trim().min(1, "must not be empty").toUpperCase();
const currency = code.regex(/^[A-Z]{3}$/, "must be a three-letter code such as USD");
const priced = {
  monthly: amount,
  one_off: amount.optional(),
  currency: currency.optional(),
  term_months: whole.optional(),
};
const section = <Shape extends z.ZodRawShape>(facts: Shape) =>
  z.preprocess((rows) => rows || [], z.array(z.strictObject({ ...facts, ...priced }))).default([]);

const RATE_CARD = z.strictObject({
  currency,
  connections: section({
    bandwidth_mbps: whole,
    type: code.optional(),
    a_metro: code.optional(),
    z_metro: code.optional(),
    remote: z.stringbool().optional(),
  }),
  routers: section({ package: code, metro: code.optional() }),
  ports: section({ bandwidth_mbps: whole, metro: code.optional(), package: code.optional() }),
});

export type RateCard = z.output<typeof RATE_CARD>;

export function parseRateCard(text: string, fileName: string): RateCard {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { schema: "failsafe", merge: true, lineCounter });
  const refuse = (problems: string[]) =>
    new UsageError(`EQUINIX_MCP_RATE_CARD: ${fileName} cannot be used.\n${problems.join("\n")}`);
  if (document.errors.length)
    throw refuse(document.errors.slice(0, 3).map((error) => error.message.split(":\n")[0] ?? ""));

  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch (error) {
    // Aliases and merges are only resolved here.
    throw refuse([messageOf(error)]);
  }
  const parsed = RATE_CARD.safeParse(content);
  if (parsed.success) return parsed.data;
  throw refuse(
    parsed.error.issues.flatMap((issue) => {
      const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
      const node = document.getIn(path, true) ?? document.getIn(path.slice(0, -1), true);
      const { line } = lineCounter.linePos((isNode(node) && node.range?.[0]) || 0);
      return problemsOf(new z.ZodError([issue]), RATE_CARD, content).map((problem) => `line ${line}: ${problem}`);
    }),
  );
}

/** The row that names the most facts about the product, all of them true, sets the price. */
export function priceFromCard(card: RateCard, product: Product): Price {
  const facts: Record<string, unknown> = { ...product.card?.facts, term_months: product.termMonths };
  const matches = (product.card ? card[product.card.section] : []).flatMap((row) => {
    const { monthly, one_off, currency = card.currency, ...conditions } = row;
    const fits = Object.entries(conditions).every(([name, value]) => facts[name] === value);
    const charges = { monthly_recurring: monthly, non_recurring: one_off ?? null, currency };
    return fits ? { charges, detail: Object.keys(conditions).length } : [];
  });
  const [best, ...others] = matches.sort((a, b) => b.detail - a.detail);
  if (!best) return unpriced("The rate card has no row for it.");
  if (others.some(({ detail, charges }) => detail === best.detail && !isDeepStrictEqual(charges, best.charges)))
    return unpriced("Two rows of the rate card fit equally well and disagree.");
  return { priced: true, ...best.charges, price_source: "rate_card", basis: product.basis };
}
