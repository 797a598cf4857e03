import { readFile } from "node:fs/promises";
import type { PricingSettings } from "../pricing/pricer.ts";
import { messageOf, UsageError } from "../util/failure.ts";
import type { Settings } from "./settings/settings.ts";

export async function loadPricing({ pricingTimeoutMs: timeoutMs, rateCard: path }: Settings): Promise<PricingSettings> {
  if (path === undefined) return { timeoutMs };
  const bytes = await readFile(path).catch((error) => {
    throw new UsageError(`EQUINIX_MCP_RATE_CARD cannot be read: ${messageOf(error)}`);
  });
  const [{ parseRateCard }, { legacyHookDecode }] = await Promise.all([
    import("../pricing/rate-card.ts"),
    import("@exodus/bytes/encoding-lite.js"),
  ]);
  return { timeoutMs, rateCard: parseRateCard(legacyHookDecode(bytes), path) };
}
