import { readFile } from "node:fs/promises";
import type { PricingSettings } from "../pricing/pricer.ts";
import { messageOf, UsageError } from "../text/failure.ts";
import type { Settings } from "./settings.ts";

export async function loadPricing({ pricingTimeoutMs: timeoutMs, rateCard: path }: Settings): Promise<PricingSettings> {
  if (path === undefined) return { timeoutMs };
  const text = await readFile(path, "utf8").catch((error) => {
    throw new UsageError(`EQUINIX_MCP_RATE_CARD cannot be read: ${messageOf(error)}`);
  });
  const { parseRateCard } = await import("../pricing/rate-card.ts");
  return { timeoutMs, rateCard: parseRateCard(text, path) };
}
