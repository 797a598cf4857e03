import fc from "fast-check";
import { expect, test } from "vitest";
import { fitted, withoutMarkup } from "../../src/broker/approval/line-width.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { quoted } from "../../src/util/escape.ts";
import { workingChange } from "../resources/working-specs.ts";
import { brokerSetup, EXAMPLE, exampleWith, NETWORK, withBroker } from "../support/broker.ts";
import { simulate, spawnServer } from "../support/harness.ts";
import { onRamp, plan, SERVICE_KEY, step } from "./plan/plans.ts";

const DECLINE = { onForm: () => ({ action: "decline" }) };
const WIDE = /[\p{Script=Han}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/u;
const width = (line: string) => [...line].reduce((sum, character) => sum + (WIDE.test(character) ? 2 : 1), 0);

/** The lines before the form's first blank one, each of which must fit. */
async function leadOf({ change, forms }: any, given: object): Promise<string[]> {
  await change(given);
  const lines = forms.at(-1).message.split("\n\n")[0].split("\n");
  for (const line of lines) expect(width(line), line).toBeLessThanOrEqual(76);
  return lines;
}

const orderedConnection = async ({ change }: any): Promise<string> => (await change(EXAMPLE)).result.uuid;

test("an order leads with its verdict, size, price and ends", async () => {
  expect(await leadOf(await brokerSetup(DECLINE), EXAMPLE)).toEqual([
    "No risk to the network was found.",
    'Order 500 Mbps connection "dc-port-to-aws": 130 USD/mo',
    'From "dc-port-1" to "Example Cloud On-Ramp"',
  ]);
});

test("a resize gives both sizes and both prices, after what it will drop", async () => {
  const broker = await brokerSetup();
  const uuid = await orderedConnection(broker);
  const resize = {
    change_type: "connection_update",
    spec: { uuid, bandwidth_mbps: 50 },
  };
  const { price_context: price, before, impact } = await broker.propose(resize);
  const [verdict, action, ends] = await leadOf(broker, resize);
  expect(action).toContain(`Resize "dc-port-to-aws" from ${before.bandwidth_mbps} to 50 Mbps`);
  expect(action).toContain(`: ${price.monthly_before} to ${price.monthly_after} USD/mo`);
  expect(ends).toMatch(/^From ".+" to ".+"$/);
  expect(verdict).toMatch(/^OUTAGE: "dc-port-to-aws" carries \d+ Mbps at p95, and all above 50 Mbps/);
  const next = broker.forms.at(-1).message.split("\n\n")[1];
  expect(impact).not.toHaveLength(0);
  for (const { message } of impact) expect(next).toContain(message);
});

test.each(["x".repeat(200), "東京データセンター".repeat(9), "🚀".repeat(60), "<&*>".repeat(30)])(
  "long names give way, and keep their ends: %#",
  async (long) => {
    const broker = await brokerSetup(DECLINE);
    const { estate, ids } = broker.simulator;
    estate.update("ports", ids.port, { name: `port-${long}-pri` });
    estate.update("serviceProfiles", EXAMPLE.spec.z_side.service_profile_uuid, { name: `sell-${long}-sec` });
    const [, action, ends] = await leadOf(broker, exampleWith({ name: "東".repeat(24) }));
    expect(action).toMatch(/^Order 500 Mbps connection "東+…東+": 130 USD\/mo$/);
    expect(ends).toMatch(/^From "p.*….*i" to "s.*….*c"$/);
    expect(ends).not.toMatch(/[<&*>]/);
  },
);

test("a commitment goes with the price, and a duplicate is warned of", async () => {
  const broker = await brokerSetup();
  const router = workingChange(broker.simulator, "router_create");
  router.spec.term_months = 36;
  expect((await leadOf(broker, router))[1]).toMatch(/ USD\/mo.*, 36-month term$/);
  expect((await leadOf(broker, router))[0]).toMatch(/^No network risk\. Warning: This may be a duplicate/);
});

test("a billable change with no price says so, and a simulated account is marked", async () => {
  const options = { ...DECLINE, args: ["--demo"], env: { EQUINIX_MCP_TOOLSETS: "mutate,provision" } };
  const simulator = await simulate();
  const demo = withBroker(await spawnServer(simulator, options));
  expect((await leadOf(demo, EXAMPLE))[1]).toBe('[Simulated] Order 500 Mbps connection "dc-port-to-aws": 130 USD/mo');
  expect((await leadOf(demo, workingChange(simulator, "internet_access_create")))[1]).toMatch(
    /^\[Simulated\] .*price unknown$/,
  );
});

test("a change with no headline still gives its size, or both of its ends", async () => {
  const broker = await brokerSetup(DECLINE);
  const internet = workingChange(broker.simulator, "internet_access_create");
  expect((await leadOf(broker, internet))[2]).toMatch(/\bbandwidth: \d+|\d+ Mbps/);
  const [, action, ends] = await leadOf(broker, workingChange(broker.simulator, "route_aggregation_attach"));
  expect([action, ends]).toEqual([
    expect.stringMatching(/^Attach route aggregation/),
    expect.stringMatching(/^Route aggregation ".+" on connection ".+"$/),
  ]);
});

test("a plan leads with its verdict, outcome and total, then a line for each step", async () => {
  const broker = await brokerSetup(DECLINE);
  const change = onRamp(broker.simulator);
  const { price_context: total } = await broker.propose(change);
  const [verdict, outcome, price, ...steps] = await leadOf(broker, change);
  expect(outcome).toBe("Plan: create 1 router, 2 connections, 4 routing protocols");
  expect(price).toContain(`Total: +${total.monthly_recurring.toLocaleString("en-US")} USD/mo`);
  expect(verdict).toMatch(/^CAUTION: "azure-one" and "azure-two" share /);
  expect(steps.map((line) => line.slice(0, 2))).toEqual(["1.", "2.", "3.", "4.", "5.", "6.", "7."]);
  expect(steps[1]).toMatch(/^2\. Order 1000 Mbps from "on-ramp" to ".+": \d+ USD\/mo$/);
  expect(steps.join()).not.toContain(SERVICE_KEY);
});

test("a plan's worst impact may be its last step's, a warning still has a line, and its total admits what is unpriced", async () => {
  const broker = await brokerSetup();
  const uuid = await orderedConnection(broker);
  const { simulator } = broker;
  simulator.estate.update("connections", uuid, { name: "n".repeat(100) });
  const [verdict, price, warning] = await leadOf(
    broker,
    plan(
      { id: "port", ...workingChange(simulator, "port_create") },
      { id: "time", ...workingChange(simulator, "internet_access_create") },
      { id: "lan", ...NETWORK },
      step("move", "connection_update", { uuid, a_vlan_tag: 3001 }),
    ),
  );
  expect(verdict).toMatch(/^OUTAGE: .* goes down: "n+…" stops/);
  expect(price).toMatch(/^Plan of 4 steps: price unknown for 1 billable step, and .*USD\/mo/);
  expect(warning).toMatch(/^Warning: Step 1: This orders physical work.* \(\+1 more\)$/);
  const [, impact, warnings, ...rest] = broker.forms.at(-1).message.split("\n\n");
  expect(impact).toMatch(/^Impact on the network:\n- OUTAGE at step 4: /);
  expect(warnings).toMatch(/^Take care:\n.*minimum term.*\n.*from the internet\.$/);
  expect(rest.join()).toContain("Billable with no known price: step time.");
});

test("every type of change has three lines that fit", async () => {
  const broker = await brokerSetup(DECLINE);
  expect(CHANGE_TYPES).not.toHaveLength(0);
  for (const { name } of CHANGE_TYPES) {
    const lead = await leadOf(broker, workingChange(broker.simulator, name));
    expect(lead, name).toEqual([
      expect.stringMatching(
        /^(No risk to the network was found\.$|No network risk\. Warning: |(OUTAGE|UNKNOWN|CAUTION): )/,
      ),
      expect.stringMatching(/^[A-Z]\S+ .+: (no known charge|billable, price unknown|.* USD\/mo.*)(, \d+-month term)?$/),
      expect.stringMatching(/\w/),
    ]);
  }
}, 60_000);

test("a fitted line fits, and leaves no name open for markup", () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab _"\\<`東🚀\u0301\n'), maxLength: 120, size: "max" });
  const property = fc.property(name, name, fc.integer({ min: 20, max: 76 }), (one, other, columns) => {
    const line = withoutMarkup(fitted(`Traffic from ${quoted(one)} to ${quoted(other)} is dropped.`, columns));
    expect(width(line)).toBeLessThanOrEqual(columns);
    const ours = line.replace(/"(?:[^"\\]|\\.)*"/g, (text) => (typeof JSON.parse(text) === "string" ? "" : text));
    expect(ours).toMatch(/^[A-Za-z .…]+$/);
  });
  fc.assert(property, { seed: 12, numRuns: 100 });
});
