import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { differenceOf, totalsOf, unpriced } from "../../src/pricing/price.ts";
import { parseRateCard } from "../../src/pricing/rate-card.ts";
import { brokerSetup, EXAMPLE, exampleWith, NETWORK } from "../support/broker.ts";
import { runCli } from "../support/cli.ts";
import { scratchDir } from "../support/harness.ts";

const CARD = `currency: usd
connections:
  - { bandwidth_mbps: 500, monthly: 300 }
  - bandwidth_mbps: 500
    remote: false
    monthly: 99.50
    one_off: 10
`;
const NO_PRICES = { operation: "searchPrices", status: 403, times: Number.POSITIVE_INFINITY };

function cardFile(text: string): string {
  const path = join(scratchDir(), "rates.yaml");
  writeFileSync(path, text);
  return path;
}

describe("a proposal's price", () => {
  test("is Fabric's when it has one, and follows the term", async () => {
    const { propose, forms, change } = await brokerSetup({ env: { EQUINIX_MCP_RATE_CARD: cardFile(CARD) } });
    const [onDemand, committed] = [await propose(), await propose(exampleWith({ term_months: 36 }))];
    expect([onDemand.price_context.price_source, committed.price_context.price_source]).toEqual(["live", "live"]);
    expect(committed.price_context.monthly_recurring).toBeLessThanOrEqual(onDemand.price_context.monthly_recurring);
    await change(exampleWith({ term_months: 36 }));
    expect(forms[0].message).toContain("Commits you to 36 months");
  });

  test("is next the rate card's most specific row", async () => {
    const { simulator, propose } = await brokerSetup({ env: { EQUINIX_MCP_RATE_CARD: cardFile(CARD) } });
    simulator.inject(NO_PRICES);
    expect((await propose()).price_context).toMatchObject({
      price_source: "rate_card",
      monthly_recurring: 99.5,
      non_recurring: 10,
      currency: "USD",
    });
    const remote = exampleWith({ z_side: { ...EXAMPLE.spec.z_side, metro_code: "SV" } });
    expect((await propose(remote)).price_context).toMatchObject({ monthly_recurring: 300, non_recurring: null });
    expect((await propose(exampleWith({ bandwidth_mbps: 200 }))).price_context).toEqual({
      priced: false,
      note: expect.stringContaining("no row"),
    });
  });

  test("is unknown, with the reason, when the search is too slow; the proposal stands", async () => {
    const { simulator, propose, confirm, forms } = await brokerSetup({ env: { EQUINIX_MCP_PRICING_TIMEOUT_MS: "50" } });
    simulator.inject({ operation: "searchPrices", hang: true });
    const proposal = await propose();
    expect(proposal.price_context).toEqual({ priced: false, note: "Fabric gave no price within 50 ms." });
    expect((await confirm(proposal)).executed).toBe(true);
    expect(forms[0].message).toContain("Billable, but the price is unknown");
  });

  test("is looked up beside the dry run", async () => {
    const { simulator, propose } = await brokerSetup();
    // Each waits for the other, so neither can have been sent after the other's answer.
    simulator.inject({
      operation: "createConnection",
      gate: simulator.waitFor((request) => request.operation === "searchPrices"),
    });
    simulator.inject({
      operation: "searchPrices",
      gate: simulator.waitFor((request) => request.operation === "createConnection"),
    });
    expect((await propose()).price_context.priced).toBe(true);
  });

  const row = (price: number, more = {}) => ({
    currency: "USD",
    charges: [{ type: "MONTHLY_RECURRING", price }],
    ...more,
  });
  test.each([
    [
      "rows for another bandwidth or term are passed over",
      [row(1, { connection: { bandwidth: 50 } }), row(2, { termLength: 12 }), row(3)],
      { monthly_recurring: 3 },
    ],
    [
      "of rows that disagree, the highest counts",
      [row(5), row(8)],
      { monthly_recurring: 8, note: expect.stringContaining("highest") },
    ],
    ["a row with no monthly charge is no price", [{ currency: "USD", charges: [] }], { priced: false }],
    ["two currencies are no price", [row(5), row(5, { currency: "EUR" })], { priced: false }],
  ])("%s", async (_, data, expected) => {
    const { simulator, propose } = await brokerSetup();
    simulator.inject({ operation: "searchPrices", status: 200, body: { data } });
    expect((await propose()).price_context).toMatchObject(expected);
  });

  test("of a network is not 0", async () => {
    const { propose } = await brokerSetup();
    expect((await propose(NETWORK)).price_context).toEqual({ priced: false, note: expect.any(String) });
  });
});

test("sums are exact, and currencies are not mixed", () => {
  const price = (monthly_recurring, currency = "USD"): any => ({
    priced: true,
    monthly_recurring,
    non_recurring: null,
    currency,
    price_source: "live",
  });
  expect(
    totalsOf([price(0.1), price(0.2), price(7, "EUR"), unpriced("none")]).map((total) => total.monthly_recurring),
  ).toEqual([0.3, 7]);
  expect(differenceOf(price(0.1), price(0.3))).toMatchObject({ monthly_recurring: 0.2, monthly_before: 0.1 });
  expect([differenceOf(unpriced("none"), price(3)).priced, differenceOf(price(1, "EUR"), price(3)).priced]).toEqual([
    false,
    false,
  ]);
});

describe("a rate card", () => {
  test.each([
    ["a byte-order mark and CRLF", `\ufeff${CARD.replaceAll("\n", "\r\n")}`],
    ["CR alone", CARD.replaceAll("\n", "\r")],
    ["comments, quotes and an empty section", `# ours\n---\n${CARD.replace("99.50", '"99.5" # agreed')}ports:\n`],
  ])("reads the same with %s", (_, text) => {
    expect(parseRateCard(text, "rates.yaml")).toEqual(parseRateCard(CARD, "rates.yaml"));
  });

  test.each([
    ["1,200", "line 6: connections[1].monthly: must be a plain amount"],
    ["1.200", "line 6: connections[1].monthly: must be a plain amount"],
    ["$99", "line 6: connections[1].monthly: must be a plain amount"],
    ["99\n    montly: 1", "Did you mean monthly?"],
    ["99\n\tone: 1", "line 7"],
  ])("with the amount %j is refused", (amount, problem) => {
    expect(() => parseRateCard(CARD.replace("99.50", amount), "rates.yaml")).toThrow(problem);
  });

  test("that cannot be used stops the start", async () => {
    for (const path of [cardFile("currency: dollars"), join(scratchDir(), "missing.yaml")]) {
      expect(await runCli(["--demo"], { EQUINIX_MCP_RATE_CARD: path })).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("EQUINIX_MCP_RATE_CARD"),
      });
    }
  });
});
