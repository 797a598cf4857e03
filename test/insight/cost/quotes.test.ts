import { expect, test } from "vitest";
import { insightSetup } from "../support.ts";

const COST = "fabric_estimate_cost";
const setup = () => insightSetup({ connections: 8, healthy: true });
const link = (metro: string, provider: string, more = {}) => ({ metro, provider, bandwidth_mbps: 1000, ...more });

test("a list gives each line, a total for each currency, and where each provider is by latency", async () => {
  const { call, simulator } = await setup();
  const answer = await call(COST, {
    quote: [
      link("Singapore", "Amazon", { count: 2, near: "Sydney" }),
      link("SG", "gcp", { near: "Sydney" }),
      { ibx: "SG1", port_mbps: 10_000, count: 2 },
      { metro: "LD", router_package: "STANDARD", term_months: 60 },
    ],
  });
  expect(answer.quotes.map(({ monthly_recurring }) => monthly_recurring)).toEqual([360, 180, 760, 825]);
  expect(answer).toMatchObject({
    totals: [
      { currency: "USD", monthly_recurring: 1300, non_recurring: 900 },
      { currency: "GBP", monthly_recurring: 825 },
    ],
    totals_are_complete: true,
  });
  const fromSydney = simulator.estate.get("metros", "SY").connectedMetros;
  const latencyTo = (metro: string) => ({
    metro,
    latency_ms: fromSydney.find(({ code }) => code === metro).avgLatency,
  });
  const nearest = { to: "SY", metros: ["SG", "TY", "SV"].map(latencyTo) };
  expect(answer.quotes.slice(0, 2)).toMatchObject([
    { provider: "AWS", provider_is_there: true, nearest },
    { provider: "Google", provider_is_there: true, nearest },
  ]);
  expect(simulator.requests.some(({ rawBody }) => rawBody?.includes(simulator.ids.profiles.aws))).toBe(true);
});

test("a provider that is absent has no price there, and the nearest metros that have it are priced instead", async () => {
  const { call } = await setup();
  const { quotes, ...answer } = await call(COST, {
    quote: [link("Sydney", "AWS"), link("Sydney", "AWS", { z_metro: "SG" }), link("Sydney", "Example Cloud On-Ramp")],
  });
  expect(quotes[0]).toMatchObject({
    priced: false,
    provider_is_there: false,
    note: expect.stringContaining("AWS is not in SY"),
  });
  expect(quotes[0]).not.toHaveProperty("monthly_recurring");
  expect(quotes[0].nearest.metros[0]).toMatchObject({
    metro: "SG",
    monthly_recurring: 540,
    latency_ms: quotes[1].latency_ms,
  });
  expect(quotes.slice(1)).toMatchObject([
    { monthly_recurring: 540 },
    { monthly_recurring: 180, provider_is_there: true },
  ]);
  expect(answer).toMatchObject({ partial: true, totals_are_complete: false, totals: [{ monthly_recurring: 720 }] });
});

test("a size that the provider does not sell has no price, and a quote to no provider says what it leaves out", async () => {
  const { call } = await setup();
  expect(await call(COST, { quote: link("DC", "AWS", { bandwidth_mbps: 700 }) })).toMatchObject({
    priced: false,
    bandwidths_mbps: expect.arrayContaining([500, 1000]),
  });
  expect((await call(COST, { quote: { metro: "SY", bandwidth_mbps: 1000 } })).notes.join()).toContain(
    "names no provider",
  );
});

test("a list that a host sends as text works, and a list of one is still a list", async () => {
  const { call } = await setup();
  expect((await call(COST, { quote: JSON.stringify([link("DC", "azure")]) })).quotes).toMatchObject([
    { monthly_recurring: 180 },
  ]);
});

test("a bad quote is refused with its place and its cause", async () => {
  const { refused } = await setup();
  for (const [quote, words] of [
    [[link("DC", "AWS"), { metro: "DC" }], "quote[1] must describe one thing"],
    [[link("DC", "AWS"), { metro: "DC", provder: "AWS" }], "in [1]. Did you mean provider?"],
    [link("DC", "AWS", { to: "port" }), "cannot also be to a port"],
    [{ metro: "DC", bandwidth_mbps: 50, near: "SY" }, "name the provider"],
    [link("DC", "Nimbus"), "Nimbus"],
    [[], "Too small"],
    [Array(21).fill(link("DC", "AWS")), "Too big"],
  ] as const)
    expect(JSON.stringify(await refused(COST, { quote }))).toContain(words);
});
