import * as z from "zod";
import { termMonths } from "../../change/fields.ts";
import { problemsOf } from "../../util/validation-problems.ts";

const MOST_QUOTES = 20;

const text = z.string().trim().min(1).max(200);
const mbps = z.int().min(1).max(1_000_000);

const QUOTE = z.strictObject({
  metro: text.optional(),
  z_metro: text.optional(),
  bandwidth_mbps: mbps.optional(),
  from: z.enum(["port", "router", "device"]).optional(),
  to: z.enum(["provider", "port", "device"]).optional(),
  provider: text.optional(),
  near: text.optional(),
  router_package: text.toUpperCase().optional(),
  port_mbps: mbps.optional(),
  ibx: text.toUpperCase().optional(),
  term_months: termMonths.optional(),
  count: z.int().min(1).max(1000).optional(),
});
export type Quote = z.output<typeof QUOTE>;

const QUOTE_LIST = z.array(QUOTE).min(1).max(MOST_QUOTES);

/** One quote or a list. A union of the two would only say that a mistake fits neither, and not where it is. */
export const QUOTES = z.unknown().transform((given, context): Quote | Quote[] => {
  const schema = Array.isArray(given) ? QUOTE_LIST : QUOTE;
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  for (const message of problemsOf(parsed.error, schema, given)) context.addIssue({ code: "custom", message });
  return z.NEVER;
});

export const PUBLISHED_QUOTES = z
  .union([z.looseObject({}), z.array(z.looseObject({}))])
  .describe(
    "{metro,bandwidth_mbps,provider?,near?:metro,z_metro?,from?:port|router|device,to?:port|device,term_months?,count?}, {metro,router_package} or {ibx,port_mbps}",
  );
