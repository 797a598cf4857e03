import { expect, test } from "vitest";
import { brokerSetup } from "../support/broker.ts";
import { ended, onRamp, plan, step } from "./plan/plans.ts";

const FAILED = {
  error: "failed_after_acceptance",
  executed: true,
  next_step: expect.stringContaining("Do not repeat"),
};
const always = { times: Number.POSITIVE_INFINITY };
const routerStep = (simulator: any) => onRamp(simulator).spec.steps[0];
const router = (simulator: any) => ({ change_type: "router_create", spec: routerStep(simulator).spec });

test("a router that goes NOT_PROVISIONED is not worded as one that is provisioning", async () => {
  const { simulator, change, getChange } = await brokerSetup({}, { settleMs: 3_600_000 });
  const made = await change(router(simulator));
  const provisioning = await getChange(made);
  expect([provisioning.error, provisioning.current.state]).toEqual([undefined, "PROVISIONING"]);
  simulator.estate.update("routers", made.result.uuid, { state: "NOT_PROVISIONED" });
  expect(await getChange(made)).toMatchObject({
    ...FAILED,
    note: expect.stringContaining("failed: its state is NOT_"),
  });
  simulator.estate.update("routers", made.result.uuid, { state: "DEPROVISIONED" });
  const deleted = await getChange(made);
  expect([deleted.error, deleted.note]).toEqual([undefined, expect.stringContaining("asked to delete")]);
});

test("the confirm result says so when the reply to the create already does", async () => {
  const { simulator, change } = await brokerSetup();
  const body = { uuid: "11111111-2222-4333-8444-555555555555", state: "NOT_PROVISIONED" };
  simulator.inject({ operation: "createCloudRouter", dryRun: false, status: 200, body });
  expect(await change(router(simulator))).toMatchObject({ ...FAILED, isError: true, changed: true });
});

test.each([
  ["REJECTED", { state: "ACTIVE", operation: { equinixStatus: "REJECTED" } }],
  ["FAILED", { state: "FAILED", operation: { equinixStatus: "PROVISIONING" } }],
  ["OUT_OF_BANDWIDTH", { operation: { equinixStatus: "PROVISIONING", providerStatus: "OUT_OF_BANDWIDTH" } }],
  [undefined, { operation: { equinixStatus: "PROVISIONED", providerStatus: "NOT_PROVISIONED" } }],
])("a connection's failure is found in any of its status fields (%s)", async (word, fields) => {
  const { simulator, change, getChange } = await brokerSetup();
  const made = await change();
  simulator.estate.update("connections", made.result.uuid, fields);
  const status = await getChange(made);
  if (word) expect(status).toMatchObject({ ...FAILED, note: expect.stringContaining(word) });
  else expect(status.error).toBeUndefined();
});

test("an update that Fabric accepted and did not apply says that", async () => {
  const { simulator, change, getChange } = await brokerSetup();
  const uuid = simulator.ids.routerConnection;
  const made = await change({ change_type: "connection_update", spec: { uuid, bandwidth_mbps: 2000 } });
  simulator.estate.update("connections", uuid, { change: { status: "FAILED" } });
  expect(await getChange(made)).toMatchObject({ ...FAILED, note: expect.stringContaining("did not apply") });
});

test("one rule of several that fails is found", async () => {
  const { simulator, change, getChange } = await brokerSetup();
  const spec = { type: "BGP_IPv4_PREFIX_FILTER", name: "two-rules", project_id: simulator.ids.projects.production };
  const filter = await change({ change_type: "route_filter_create", spec });
  const rules = [{ prefix: "198.18.0.0/16" }, { prefix: "198.19.0.0/16" }];
  const made = await change({
    change_type: "route_filter_rules_create",
    spec: { route_filter_uuid: filter.result.uuid, rules },
  });
  expect(await getChange(made)).toMatchObject({ current: { uuids: expect.arrayContaining(made.result.uuids) } });
  const data = made.result.uuids.map((uuid, index) => ({ uuid, state: index ? "NOT_PROVISIONED" : "PROVISIONED" }));
  simulator.inject({ operation: "getRouteFilterRules", status: 200, body: { data } });
  expect(await getChange(made)).toMatchObject(FAILED);
});

test("a plan names the step that failed, does not count it as billed, and offers nothing that builds on it", async () => {
  const { simulator, propose, confirm, getChange } = await brokerSetup();
  const proposal = await propose(onRamp(simulator));
  simulator.inject({ operation: "getCloudRouterByUuid", status: 200, body: { state: "NOT_PROVISIONED" }, ...always });
  const report = {
    state: "stopped",
    failed_steps: ["router"],
    billing: { steps: [], totals: [], may_be_billing: ["router"] },
  };
  const stopped = await confirm(proposal);
  expect(stopped).toMatchObject({ ...report, changed: true, message: expect.stringContaining("then failed") });
  expect([stopped.remaining, stopped.blocked_steps.length]).toEqual([undefined, 6]);

  simulator.clearFaults();
  simulator.inject({ operation: "getCloudRouterByUuid", status: 403 });
  expect(await getChange(proposal)).toMatchObject(report);
  const mended = await getChange(proposal);
  expect([mended.failed_steps, mended.billing.steps, mended.remaining.spec.steps.length]).toEqual([
    undefined,
    ["router"],
    6,
  ]);
});

test("a plan whose last step fails does not say that it may be settling", async () => {
  const broker = await brokerSetup();
  const { simulator } = broker;
  const { spec } = routerStep(simulator);
  const done = await ended(
    broker,
    await broker.change(plan(routerStep(simulator), step("last", "router_create", { ...spec, name: "second" }))),
  );
  simulator.estate.update("routers", done.steps[1].result.uuid, { state: "NOT_PROVISIONED" });
  expect(await broker.getChange(done)).toMatchObject({
    ...FAILED,
    note: "2 of 2 steps were executed. Step last then failed: its state is NOT_PROVISIONED.",
    billing: { steps: ["router"], may_be_billing: ["last"] },
  });
});
