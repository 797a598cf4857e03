import * as z from "zod";
import { Pricer, type PricingSettings } from "../pricing/pricer.ts";
import type { Product } from "../pricing/product.ts";
import { badArgument } from "../query/columns.ts";
import { distinct } from "../query/resource.ts";
import { connectionProduct } from "../resources/connections/price.ts";
import { portProduct } from "../resources/ports/price.ts";
import { PORTS } from "../resources/ports/search.ts";
import { routerProduct } from "../resources/routers/price.ts";
import { metroOf } from "./inventory.ts";
import type { Job } from "./job.ts";

export const ESTIMATE_NOTE = "Today's prices, not an invoice. Cloud providers' own fees and taxes are extra.";

const text = z.string().trim().min(1).max(200);
const mbps = z.int().min(1).max(1_000_000);

export const QUOTE = z.strictObject({
  metro: text.optional(),
  z_metro: text.optional(),
  bandwidth_mbps: mbps.optional(),
  from: z.enum(["port", "router", "device"]).optional(),
  to: z.enum(["provider", "port", "device"]).optional(),
  router_package: text.toUpperCase().optional(),
  port_mbps: mbps.optional(),
  ibx: text.toUpperCase().optional(),
  term_months: z.literal([1, 12, 24, 36]).optional(),
});
type Quote = z.output<typeof QUOTE>;

const SHAPES = {
  bandwidth_mbps: ["metro", "z_metro", "from", "to", "term_months"],
  router_package: ["metro", "term_months"],
  port_mbps: ["ibx"],
};
const ACCESS_POINTS = { port: "COLO", router: "CLOUD_ROUTER", device: "VD", provider: "SP" };

const notOneProduct = () =>
  badArgument(
    "quote must describe one thing: a connection {metro, bandwidth_mbps, z_metro?, from?, to?, term_months?}, " +
      "a router {metro, router_package, term_months?} or a port {ibx, port_mbps}.",
  );

async function productOf(job: Job, quote: Quote): Promise<Product> {
  const fits = Object.entries(SHAPES).some(
    ([key, others]) => key in quote && Object.keys(quote).every((field) => field === key || others.includes(field)),
  );
  if (!fits) throw notOneProduct();
  const { bandwidth_mbps: bandwidthMbps, from = "port", to = "provider", term_months: termMonths, ibx } = quote;
  if (quote.port_mbps && ibx) {
    // Port prices are by billing account.
    const accounts = distinct(...(await job.estate.all(PORTS)).map(({ accountNumber }) => accountNumber));
    if (accounts.length > 1) job.note("The price is that of the first of several billing accounts.");
    return portProduct({ bandwidthMbps: quote.port_mbps, ibx, metro: ibx.slice(0, 2), accountNumber: accounts[0] });
  }
  const [metro, zMetro = metro] = await Promise.all([metroOf(job, quote.metro), metroOf(job, quote.z_metro)]);
  if (metro && quote.router_package) return routerProduct({ metro, packageCode: quote.router_package, termMonths });
  if (!metro || !bandwidthMbps) throw notOneProduct();
  const [a, z] = [
    { type: ACCESS_POINTS[from], metro },
    { type: ACCESS_POINTS[to], metro: zMetro },
  ];
  return connectionProduct({ type: from === "router" ? "IP_VC" : "EVPL_VC", bandwidthMbps, a, z, termMonths });
}

/** The price of something that has not been ordered. */
export async function quotePrice(job: Job, quote: Quote, settings: PricingSettings) {
  const product = await productOf(job, quote);
  job.note(ESTIMATE_NOTE);
  const price = await new Pricer(job.surroundings.reader, settings, job.signal).price(product);
  return { basis: product.basis, ...price };
}
