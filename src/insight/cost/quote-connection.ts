import { metroOf } from "../../network/inventory.ts";
import { type Price, unpriced } from "../../pricing/price.ts";
import type { Product } from "../../pricing/product.ts";
import { badArgument } from "../../query/columns.ts";
import { distinct } from "../../query/resource.ts";
import { connectionProduct } from "../../resources/connections/price.ts";
import type { Metro } from "../../resources/metros/model.ts";
import { METROS } from "../../resources/metros/search.ts";
import { findProvider, metrosOffering, profilesOffering } from "../../resources/service-profiles/providers.ts";
import type { JsonRecord } from "../../util/json.ts";
import type { Job } from "../job.ts";
import { monthlyShown } from "./lines.ts";
import type { Quote } from "./quote-input.ts";

const ACCESS_POINTS = { port: "COLO", router: "CLOUD_ROUTER", device: "VD", provider: "SP" };
const NEAREST = 3;

/** A quote's price, and what is said beside it. */
export interface Quoted {
  basis: string;
  price: Price;
  details?: JsonRecord;
}

type ConnectionQuote = Quote & { metro: string; bandwidth_mbps: number };

/** Fabric's average round trip. It has none within a metro, which counts as 0. */
const latencyBetween = (from: Metro, to: string) =>
  from.code === to ? 0 : from.connected.find(({ code }) => code === to)?.latencyMs;

/** A connection's price. One to a named provider has a price only where that provider sells that size. */
export async function quoteConnection(
  job: Job,
  quote: ConnectionQuote,
  priceOf: (product: Product) => Promise<Price>,
): Promise<Quoted> {
  const { bandwidth_mbps: bandwidthMbps, from = "port", to = "provider", term_months: termMonths } = quote;
  if (quote.provider && to !== "provider") throw badArgument(`A quote with a provider cannot also be to a ${to}.`);
  if (quote.near && !quote.provider) throw badArgument("near orders a provider's metros, so name the provider too.");
  const [aMetro, zGiven, near, provider] = await Promise.all([
    job.estate.find(METROS, quote.metro),
    metroOf(job, quote.z_metro),
    quote.near ? job.estate.find(METROS, quote.near) : undefined,
    quote.provider ? findProvider(job.estate, quote.provider) : undefined,
  ]);
  const zMetro = zGiven ?? aMetro.code;
  const productTo = (metro: string, profileUuid?: string) =>
    connectionProduct({
      type: from === "router" ? "IP_VC" : "EVPL_VC",
      bandwidthMbps,
      a: { type: ACCESS_POINTS[from], metro: aMetro.code },
      z: { type: ACCESS_POINTS[to], metro, profileUuid },
      termMonths,
    });
  const { basis } = productTo(zMetro);
  const latency_ms = latencyBetween(aMetro, zMetro) || undefined;
  if (!provider) {
    if (to === "provider") job.note("A quote that names no provider does not show that any is in that metro.");
    return { basis, price: await priceOf(productTo(zMetro)), details: { latency_ms } };
  }

  const selling = profilesOffering(provider, bandwidthMbps);
  if (selling.length === 0) {
    const sizes = new Set(provider.profiles.flatMap((profile) => profile.supportedBandwidthsMbps));
    const details = { provider: provider.name, bandwidths_mbps: [...sizes].sort((a, b) => a - b) };
    return { basis, price: unpriced(`${provider.name} does not sell ${bandwidthMbps} Mbps.`), details };
  }
  const profileIn = (metro: string) => selling.find((profile) => metrosOffering(profile).includes(metro));
  const priceIn = (metro: string) => priceOf(productTo(metro, profileIn(metro)?.uuid));
  const profile = profileIn(zMetro);
  const centre = near ?? aMetro;
  // A metro that Fabric gives no latency to is not known to be reachable, and comes last.
  const nearest = distinct(...selling.flatMap((each) => metrosOffering(each)))
    .map((metro) => ({ metro, latency: latencyBetween(centre, metro) }))
    .sort((a, b) => (a.latency ?? Number.MAX_VALUE) - (b.latency ?? Number.MAX_VALUE))
    .slice(0, NEAREST);
  const isElsewhere = provider.profiles.every((each) => !metrosOffering(each).includes(zMetro));
  const absence = `${provider.name} ${isElsewhere ? "is not" : `does not sell ${bandwidthMbps} Mbps`} in ${zMetro}.`;
  const [price, metros] = await Promise.all([
    profile ? priceIn(zMetro) : unpriced(`${absence} Give one of its metros as z_metro.`),
    Promise.all(
      nearest.map(async ({ metro, latency }) => {
        // Where the provider is absent, the next question is what it costs to reach it.
        const remote = profile ? undefined : await priceIn(metro);
        return { metro, latency_ms: latency ?? null, ...monthlyShown(remote) };
      }),
    ),
  ]);
  if (!profile)
    job.note("A price under nearest is for a connection from the quote's metro to that one, and is in no total.");
  if (profile?.requiresRedundancy && (quote.count ?? 1) < 2)
    job.note(`${provider.name} requires a redundant pair. A count of 2 prices both legs.`);
  const details = {
    provider: provider.name,
    provider_is_there: !isElsewhere,
    profile: profile?.name,
    latency_ms: profile && latency_ms,
    nearest: { to: centre.code, metros },
  };
  return { basis, price, details };
}
