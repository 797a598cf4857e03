import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ProposalStore } from "../../src/broker/propose/proposal-store.ts";
import { impactSetup, planOf } from "../network/support.ts";
import { skipAhead } from "../support/clock.ts";
import { ended, onRamp } from "./plan/plans.ts";

// Every pause is short here, so that a plan's wait takes little time.
vi.mock("node:timers/promises", async (original) => {
  const real: any = await original();
  return { ...real, setTimeout: (ms: number, ...rest: any[]) => real.setTimeout(Math.min(ms, 10), ...rest) };
});

const HEALTHY = { healthy: true };
const DECLINE = { onForm: () => ({ action: "decline" }) };
const WITH_PROBES = { env: { EQUINIX_MCP_TOOLSETS: "default,operate,probe" } };
const ON = { ipv4: { enabled: true }, ipv6: { enabled: true } };

const sent = ({ requests }, operation: RegExp) =>
  requests.filter((each) => operation.test(each.operation) && !each.dryRun).length;
const bgpWrites = (simulator) => sent(simulator, /^(replace|patch)ConnectionRoutingProtocol/);
const refreshes = (simulator) => sent(simulator, /^createCloudRouterAction/);
const blocksOf = ({ forms }): string[] => forms.at(-1).message.split("\n\n");

async function heldBack(broker, running): Promise<string> {
  const note = async () => (await broker.getChange(running)).note;
  await expect.poll(note, { timeout: 30_000 }).toContain("is held back");
  return note();
}

/** Each round of a wait counts for a minute at most. */
async function runOutTheWait(broker, running) {
  for (;;) {
    const status = await broker.getChange(running);
    if (status.state !== "sending") return status;
    skipAhead(60_000);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

describe("the verdict comes first", () => {
  test("in the result and the form, and every impact follows in full", async () => {
    const broker = await impactSetup({}, DECLINE);
    const proposal = await broker.propose(broker.bgp("prod-aws-pri"));
    expect(Object.keys(proposal).slice(0, 2)).toEqual(["risk", "impact"]);
    expect(proposal.next_step).toContain("Tell the person the impact");
    await broker.confirm(proposal);
    const [lead, impact] = blocksOf(broker);
    expect(lead).toMatch(/^OUTAGE: "AWS[^"]*" loses all \d routes to 10\.10\.0\.0\/16.* \(\+1 more\)\n/);
    expect(impact?.split("\n")).toEqual([
      "Impact on the network:",
      ...proposal.impact.map((each) => `- ${each.message}`),
    ]);
  });

  test("for a plan, with the step that brings it about", async () => {
    const broker = await impactSetup(HEALTHY, DECLINE);
    const proposal = await broker.propose(planOf(broker.bgp("prod-aws-pri"), broker.bgp("prod-aws-sec")));
    expect([proposal.risk, ...proposal.steps.map(({ risk }) => risk)]).toEqual(["outage", "caution", "outage"]);
    await broker.confirm(proposal);
    const [lead, impact] = blocksOf(broker);
    expect(lead).toMatch(/^OUTAGE: /);
    expect(impact).toMatch(/- OUTAGE at step 2: .*\n- CAUTION at step 1: /s);
  });

  test("and a routine change shows no danger", async () => {
    const broker = await impactSetup(HEALTHY, DECLINE);
    const proposal = await broker.propose(broker.update("prod-aws-pri", { name: "renamed" }));
    expect(proposal).toMatchObject({ risk: "none", impact: [] });
    await broker.confirm(proposal);
    expect(blocksOf(broker)[0]).toMatch(/^No risk to the network was found\.\n/);
    expect(broker.forms[0].message).not.toMatch(/Warning|Take care|Impact/);
  });
});

test("a proposal that release 0.1.0 stored opens as unknown, and is assessed before it is sent", async () => {
  const add = ProposalStore.prototype.add;
  const asReleased = vi.spyOn(ProposalStore.prototype, "add").mockImplementation(function (this: any, stored, ...rest) {
    const { assessment: _, steps, ...content } = stored.content as any;
    return add.call(
      this,
      { ...stored, content: { ...content, steps: steps.map(({ impact: _, ...step }) => step) } },
      ...rest,
    );
  });
  onTestFinished(() => asReleased.mockRestore());
  const { change, update, bgp, forms, simulator } = await impactSetup();
  expect((await change(update("warehouse-pri", { name: "renamed" }))).executed).toBe(true);
  expect(forms[0].message).toMatch(/^UNKNOWN: An earlier release proposed this/);
  expect(await change(bgp("prod-aws-pri"))).toMatchObject({ error: "before_moved", risk: "outage" });
  expect(simulator.writes()).toHaveLength(1);
});

describe("a plan says", () => {
  test("what an upgrade's total is from and to", async () => {
    const broker = await impactSetup({}, DECLINE);
    const proposal = await broker.propose(
      planOf(broker.resize("warehouse-pri", 5000), broker.resize("warehouse-sec", 5000)),
    );
    expect(proposal.price_context).toMatchObject({ monthly_before: 800, monthly_after: 1360, monthly_recurring: 560 });
    await broker.confirm(proposal);
    expect(broker.forms[0].message).toContain("Total: 800 to 1,360 USD/mo, an increase of 560 a month\n");
    expect(broker.forms[0].message).toContain("Total price:\n- From 800 to 1,360 USD a month, an increase of 560.");
  });

  test("today's price once, though two steps change one connection", async () => {
    const { propose, resize, update } = await impactSetup();
    const { price_context, steps } = await propose(
      planOf(resize("warehouse-pri", 5000), update("warehouse-pri", { term_months: 36 })),
    );
    expect([price_context.monthly_before, price_context.monthly_after]).toEqual([
      steps[0].price_context.monthly_before,
      steps[1].price_context.monthly_after,
    ]);
  });

  test("that what it will make does not exist yet", async () => {
    const { propose, simulator } = await impactSetup();
    const checks = (await propose(onRamp(simulator))).steps.flatMap(({ validation }) => validation.checks ?? []);
    expect(checks.filter((check) => check.includes("exists"))).toEqual([]);
    expect(checks).toContain(
      'The connection "azure-one" does not exist yet. Step one makes it, and this step waits until it has settled.',
    );
  });
});

describe("a risk that the person was not shown", () => {
  test("stops a change: its partner was shut in the meantime", async () => {
    const { propose, confirm, change, bgp, simulator } = await impactSetup(HEALTHY);
    const proposal = await propose(bgp("prod-aws-pri"));
    expect([proposal.risk, (await change(bgp("prod-aws-sec"))).executed]).toEqual(["caution", true]);
    const outcome = await confirm(proposal);
    expect(outcome).toMatchObject({ error: "before_moved", executed: false, risk: "outage" });
    expect(outcome.new_impact[0].kind).toBe("service_down");
    expect(bgpWrites(simulator)).toBe(1);
  });

  test("stops a change: the routes can no longer be read", async () => {
    const { propose, confirm, bgp, simulator } = await impactSetup(HEALTHY);
    const proposal = await propose(bgp("prod-aws-pri"));
    simulator.inject({ operation: "searchCloudRouterRoutes", status: 403, times: 100 });
    expect(await confirm(proposal)).toMatchObject({ error: "before_moved", executed: false, risk: "unknown" });
    expect(simulator.writes()).toEqual([]);
  });

  test("stops a plan at its later step: the traffic has grown", async () => {
    const broker = await impactSetup();
    const { estate, id, update, resize, simulator } = broker;
    estate.setTraffic("connections", id("warehouse-pri"), { load: 0.05 });
    estate.setTraffic("connections", id("warehouse-sec"), { load: 0.05 });
    const proposal = await broker.propose(
      planOf(update("prod-aws-pri", { name: "first" }), resize("warehouse-pri", 500)),
    );
    expect(proposal.impact.map(({ kind }) => kind)).not.toContain("overloaded");
    estate.setTraffic("connections", id("warehouse-pri"), { load: 0.9 });
    const outcome = await ended(broker, await broker.confirm(proposal));
    expect(outcome).toMatchObject({ state: "stopped", cause: "before_moved", new_impact: [{ kind: "overloaded" }] });
    expect([outcome.steps.map(({ state }) => state), simulator.writes().length]).toEqual([["executed", "not_sent"], 1]);
  });

  test("is not one that has gone away", async () => {
    const { propose, confirm, change, bgp, estate } = await impactSetup(HEALTHY);
    await change(bgp("prod-aws-sec"));
    const proposal = await propose(bgp("prod-aws-pri"));
    await change(bgp("prod-aws-sec", ON));
    estate.refreshRoutes();
    expect([proposal.risk, (await confirm(proposal)).executed]).toEqual(["outage", true]);
  });
});

describe("a step that can interrupt a leg", () => {
  /** Brings the secondary back and then shuts the primary. The route tables date from while the secondary was shut. */
  async function swapLegs({ change, bgp, estate }) {
    await change(bgp("prod-aws-sec"));
    estate.refreshRoutes();
    skipAhead(60_000);
    return change(planOf(bgp("prod-aws-sec", ON), bgp("prod-aws-pri")));
  }

  test("waits for fresh routes on its partner, which the plan asks for where probes are on", async () => {
    const broker = await impactSetup(HEALTHY, WITH_PROBES);
    const outcome = await ended(broker, await swapLegs(broker));
    expect(broker.forms[1].message).toContain("the plan may have Fabric refresh its route tables");
    expect([outcome.state, bgpWrites(broker.simulator), refreshes(broker.simulator)]).toEqual(["executed", 3, 3]);
  });

  test("sends no probe where they are off, says what it waits for, and goes on once somebody refreshes", async () => {
    const broker = await impactSetup(HEALTHY);
    const running = await swapLegs(broker);
    expect(broker.forms[1].message).toContain("The probe toolset is off");
    expect(await heldBack(broker, running)).toMatch(/Step s2 is held back.*route tables/);
    expect(bgpWrites(broker.simulator)).toBe(2);
    broker.estate.refreshRoutes();
    const outcome = await ended(broker, running);
    expect([outcome.state, bgpWrites(broker.simulator), refreshes(broker.simulator)]).toEqual(["executed", 3, 0]);
  });

  test("is never sent if its partner stays down", async () => {
    const broker = await impactSetup({ ...HEALTHY, tokenSeconds: 1e8 }, WITH_PROBES);
    const proposal = await broker.propose(planOf(broker.bgp("prod-aws-pri")));
    await broker.change(broker.bgp("prod-aws-sec"));
    const running = await broker.confirm(proposal);
    expect(await heldBack(broker, running)).toContain("OUTAGE");
    expect(await runOutTheWait(broker, running)).toMatchObject({ cause: "not_settled", executed: false });
    expect(bgpWrites(broker.simulator)).toBe(1);
  }, 60_000);

  test("does not wait for the very outage that was approved", async () => {
    const broker = await impactSetup(HEALTHY);
    const running = await broker.change(planOf(broker.bgp("prod-aws-pri"), broker.bgp("prod-aws-sec")));
    expect([(await ended(broker, running)).state, bgpWrites(broker.simulator)]).toEqual(["executed", 2]);
  });
});
