import { expect, test } from "vitest";
import { ALWAYS, kindsOf } from "../../insight/support.ts";
import { recipeSetup } from "./upkeep.ts";

const [RESIZE, RETUNE] = ["updateConnectionByUuid", "updateStreamAlertRuleByUuid"];

async function setUp(options: any = { connections: 6, healthy: true }) {
  const setup = await recipeSetup("service_upgrade", options);
  const { estate } = setup.simulator;
  const ruleOf = (name: string): any =>
    estate.alertRules.find((rule) => JSON.stringify(rule.resourceSelector).includes(setup.row(name).uuid));
  const legs = (service: string) => [`${service}-pri`, `${service}-sec`];
  return {
    ...setup,
    estate,
    ruleOf,
    sizes: (service: string) => legs(service).map((name) => setup.row(name).bandwidth),
    warnsAt: (service: string) => legs(service).map((name) => ruleOf(name).detectionMethod.warningThreshold / 1e6),
    carry: (name: string, traffic: any) => estate.setTraffic("connections", setup.row(name).uuid, traffic),
    offer: (settings: any) =>
      estate.update("serviceProfiles", setup.simulator.ids.profiles.aws, (row: any) => {
        Object.assign(row.accessPointTypeConfigs[0], settings);
      }),
  };
}

test("with no size, a hot pair grows until one leg carries it, and its alerts follow", async () => {
  const { run, call, sizes, warnsAt, refusal, sent } = await setUp({});
  const findings = async (tool: string) => kindsOf(await call(tool, { resource: "warehouse-pri" }));
  expect(await findings("fabric_check_capacity")).toEqual(expect.arrayContaining(["hot", "pair_overloaded"]));
  const { decisions } = await run({ connection: "warehouse-sec" });
  expect(decisions[0]).toEqual({ choice: "5,000 Mbps", reason: expect.stringMatching(/carried 2,\d{3} Mbps/) });
  expect([sizes("warehouse"), warnsAt("warehouse")]).toEqual([
    [5000, 5000],
    [4000, 4000],
  ]);
  expect(sent()).toEqual([RESIZE, RETUNE, RESIZE, RETUNE]);
  // Last week's drops and the port's errors are history, which no resize rewrites.
  expect((await findings("fabric_check_capacity")).sort()).toEqual(["dropping", "port_errors"]);
  expect(await findings("fabric_check_monitoring")).toEqual([]);
  expect(await findings("fabric_check_resilience")).not.toContain("smaller_secondary");
  expect((await refusal({ connection: "warehouse-pri" })).error).toBe("no_change");
});

test.each([2000, 500])("to %i Mbps, the second leg waits for the first, and alerts keep their share", async (size) => {
  const { run, simulator, estate, ruleOf, sizes, warnsAt, refusal } = await setUp({
    connections: 6,
    healthy: true,
    settleMs: 150,
  });
  estate.update("alertRules", ruleOf("prod-aws-sec").uuid, { detectionMethod: { warningThreshold: "600000000" } });
  const firstLegThen = simulator
    .waitFor(
      ({ method, path, dryRun }: any) =>
        method === "PATCH" && !dryRun && path.includes(simulator.ids.secondRouterConnection),
    )
    .then(() => estate.get("connections", simulator.ids.routerConnection).change);
  const spec = { connection: "prod-aws-sec", bandwidth_mbps: size };
  const { impact, remaining_work } = await run(spec);
  expect(await firstLegThen).toMatchObject({ status: "COMPLETED" });
  expect([sizes("prod-aws"), warnsAt("prod-aws")]).toEqual([
    [size, size],
    [0.8 * size, 0.6 * size],
  ]);
  expect(impact.map(({ kind }: any) => kind)).not.toContain("alert_stale");
  expect(remaining_work[0]).toContain("AWS Direct Connect");
  expect((await refusal(spec)).error).toBe("no_change");
});

test("bursts that hourly means hide count, and a leg that is large enough is not shrunk", async () => {
  const { run, carry, estate, row, sizes } = await setUp();
  carry("prod-aws-pri", { load: 0.1, bursts: 0.95, capacityMbps: 1000 });
  carry("prod-aws-sec", { load: 0.01 });
  estate.update("connections", row("prod-aws-pri").uuid, { bandwidth: 5000 });
  const { left_out } = await run({ connection: "prod-aws-pri" });
  expect(sizes("prod-aws")).toEqual([5000, 2000]);
  expect(left_out).toEqual([{ name: "prod-aws-pri", reason: "It has 5,000 Mbps already." }]);
});

test("a leg with no samples is not taken to be idle: the size is asked for", async () => {
  const { refusal, carry } = await setUp();
  carry("prod-aws-sec", { unmeasured: true });
  expect(await refusal({ connection: "prod-aws-pri" })).toMatchObject({
    error: "needs_answers",
    questions: [{ field: "bandwidth_mbps", candidates: ["2000", "5000", "10000"] }],
  });
});

test("no size is chosen that the provider does not offer, or that a port which both legs share cannot hold", async () => {
  const small = await setUp();
  small.carry("prod-aws-pri", { load: 0.9 });
  small.offer({ supportedBandwidths: [500, 1000] });
  expect((await small.refusal({ connection: "prod-aws-pri" })).message).toContain("No size on offer is large enough");

  const { refusal, estate, row } = await setUp({ connections: 20 });
  // Either leg's growth would fit alone.
  estate.update("ports", row("se-port-1").uuid, { availableBandwidth: 4500 });
  expect((await refusal({ connection: "warehouse-pri" })).message).toContain("its port has no room");
});

test("a provider's approval is remaining work, and a later run goes on from a leg that it has approved", async () => {
  const { propose, run, refusal, offer, estate, row, sizes, warnsAt } = await setUp();
  const spec = { connection: "prod-aws-pri", bandwidth_mbps: 2000 };
  offer({ allowBandwidthAutoApproval: false });
  expect((await propose(spec)).remaining_work[0]).toContain("has to approve");

  const data = { op: "replace", path: "/bandwidth", value: 2000 };
  estate.update("connections", row("prod-aws-pri").uuid, { change: { status: "SUBMITTED_FOR_APPROVAL", data } });
  expect((await refusal(spec)).message).toContain('"prod-aws-pri" has not settled');

  estate.update("connections", row("prod-aws-pri").uuid, { bandwidth: 2000, change: { status: "COMPLETED" } });
  offer({ allowBandwidthAutoApproval: true });
  await run(spec);
  expect([sizes("prod-aws"), warnsAt("prod-aws")]).toEqual([
    [2000, 2000],
    [1600, 1600],
  ]);
});

test("a rule for both legs is retuned once, and one that other links share is left alone", async () => {
  const { run, estate, ruleOf, row, sent } = await setUp();
  const [pair, shared] = [ruleOf("prod-aws-pri"), ruleOf("prod-aws-sec")];
  const alsoWatch = (rule: any, name: string) =>
    estate.update("alertRules", rule.uuid, (one: any) => {
      one.resourceSelector.include.push(`/fabric/v4/connections/${row(name).uuid}`);
    });
  alsoWatch(pair, "prod-aws-sec");
  alsoWatch(shared, "payments-aws-pri");
  const { left_out } = await run({ connection: "prod-aws-pri", bandwidth_mbps: 2000 });
  expect(sent()).toEqual([RESIZE, RESIZE, RETUNE]);
  const thresholdOf = ({ uuid }: any) => (estate.get("alertRules", uuid) as any).detectionMethod.warningThreshold;
  expect([pair, shared].map(thresholdOf)).toEqual(["1600000000", "800000000"]);
  expect(left_out).toEqual([{ name: shared.name, reason: expect.stringContaining("other links") }]);
});

test("an account without streams can still resize, and is told that its alerts were not read", async () => {
  const { run, simulator, sizes } = await setUp();
  simulator.inject({ operation: "searchStreamAssets", status: 403, times: ALWAYS });
  const { left_out } = await run({ connection: "prod-aws-pri", bandwidth_mbps: 2000 });
  expect([sizes("prod-aws"), left_out[0].name]).toEqual([[2000, 2000], "Alerts"]);
});
