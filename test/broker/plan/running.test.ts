import { describe, expect, onTestFinished, test } from "vitest";
import { describeChange } from "../../../src/mcp/describe/changes.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { brokerOptions, brokerSetup, withBroker } from "../../support/broker.ts";
import { skipAhead } from "../../support/clock.ts";
import { requestsIn } from "../../support/form.ts";
import { connect, ERAS, scratchDir, simulate, spawnServer } from "../../support/harness.ts";
import { brokerOn } from "../../support/stored-broker.ts";
import { BGP_KEY, ended, onRamp, plan, SERVICE_KEY, sharedLan, step } from "./plans.ts";

const isWrite = (request) => /^create/.test(request.operation) && !request.dryRun;
const accepted = (simulator) => simulator.writes().filter((request) => request.status < 300);
const statesOf = (status) => status.steps.map((each) => each.state);

/** Matches the real write of the step at this index. */
function nthWrite(index: number) {
  let seen = 0;
  return (request) => isWrite(request) && seen++ === index;
}

/** What the plans make, counted in the simulator itself. */
function made({ estate }) {
  const connections = estate.connections.filter((row) =>
    /^(azure|lan)-(one|two|port|secondPort|remotePort)$/.test(row.name),
  );
  const named = [...estate.routers, ...estate.networks].filter((row) => ["on-ramp", "shared-lan"].includes(row.name));
  return [...named, ...connections, ...connections.flatMap((row) => estate.under("routingProtocols", row.uuid))]
    .map((row) => row.uuid)
    .sort();
}
const reported = (status) => status.steps.filter((each) => each.state === "executed").map((each) => each.result.uuid);

test.each(ERAS)(
  "a redundant on-ramp takes one proposal and one approval, and waits between steps (%s)",
  async (era) => {
    const broker = await brokerSetup({ era }, { settleMs: 250 });
    const { simulator, forms } = broker;
    const proposal = await broker.propose(onRamp(simulator));
    expect(proposal.steps.map((each) => each.validation.by)).toEqual([
      "fabric_dry_run",
      ...Array(6).fill("local_checks"),
    ]);
    const prices = proposal.steps.slice(0, 3).map((each) => each.price_context.monthly_recurring);
    expect(proposal.price_context).toMatchObject({
      priced: true,
      currency: "USD",
      monthly_recurring: prices[0] + prices[1] + prices[2],
    });
    expect(simulator.writes()).toEqual([]);

    const status = await ended(broker, await broker.confirm(proposal));
    expect(status).toMatchObject({ state: "executed", executed: true, billing: { steps: ["router", "one", "two"] } });
    expect([forms.length, simulator.writes().length, accepted(simulator).length]).toEqual([1, 7, 7]);
    expect(made(simulator)).toEqual(reported(status).sort());
    expect(forms[0].message).toContain(
      `Total price:\n- ${proposal.price_context.monthly_recurring.toLocaleString("en-US")} USD a month is added`,
    );
    expect(JSON.stringify([proposal, status])).not.toMatch(new RegExp(`${SERVICE_KEY}|${BGP_KEY}`));

    // What was sent is what was shown, with each reference filled in and nothing else.
    const [router, one, two] = status.steps.map((each) => each.result);
    const values = {
      "@router.uuid": router.uuid,
      "@one.uuid": one.uuid,
      "@two.uuid": two.uuid,
      "@one.redundancy_group": one.redundancy_group,
    };
    const filled = forms[0].message.replace(/@(router|one|two)\.\w+/g, (reference) => values[reference]);
    expect(simulator.writes().map(({ method, path, body }) => ({ method, path, body }))).toEqual(requestsIn(filled));
    // Each leg is dry-run just before it is sent.
    const legs = simulator.requests.filter((request) => request.operation === "createConnection");
    expect(legs.map((request) => request.dryRun)).toEqual([true, false, true, false]);
  },
);

test("a network and its members take one approval, and so does the documented example", async () => {
  const broker = await brokerSetup({}, { settleMs: 250 });
  const status = await ended(broker, await broker.change(sharedLan(broker.simulator)));
  expect(statesOf(status)).toEqual(Array(4).fill("executed"));
  expect([broker.forms.length, made(broker.simulator)]).toEqual([1, reported(status).sort()]);

  const { example }: any = describeChange("plan", { toolsets: new Set(["provision"]), level: "fabricManager" });
  expect((await (await brokerSetup()).change(example)).executed).toBe(true);
});

describe.each([
  ["the on-ramp", onRamp, 7],
  ["the network", sharedLan, 4],
])("%s", (_, planFor, length) => {
  const everyStep = Array.from({ length }, (_, index) => index);

  test.each(everyStep)("refused at step %i reports what exists, and resumes with no duplicate", async (index) => {
    const broker = await brokerSetup();
    const { simulator } = broker;
    simulator.inject({
      match: nthWrite(index),
      status: 400,
      body: [{ errorCode: "EQ-0000001", errorMessage: "Not today" }],
    });
    const stopped = await broker.change(planFor(simulator));
    expect(stopped).toMatchObject({
      error: "plan_stopped",
      cause: "fabric_refused",
      changed: index > 0,
      executed: index > 0 ? null : false,
    });
    expect(statesOf(stopped)).toEqual(
      everyStep.map((each) => (each < index ? "executed" : each === index ? "rejected" : "not_sent")),
    );
    expect(made(simulator)).toEqual(reported(stopped).sort());
    const billable = stopped.steps.filter(
      (each) => each.state === "executed" && /^(router|connection)/.test(each.change_type),
    );
    expect(stopped.billing.steps).toEqual(billable.map((each) => each.id));
    expect(JSON.stringify(stopped)).not.toMatch(new RegExp(`${SERVICE_KEY}|${BGP_KEY}`));

    const resumed = await broker.change(stopped.remaining);
    expect(resumed.executed).toBe(true);
    expect(made(simulator)).toEqual([...reported(stopped), ...reported(resumed)].sort());
    expect(made(simulator)).toHaveLength(length);
    expect(JSON.stringify(simulator.writes())).not.toContain("<hidden>");
  });

  test.each(everyStep)(
    "with step %i made but unanswered, leaves it out of the rest until it is found",
    async (index) => {
      const broker = await brokerSetup();
      const { simulator } = broker;
      const given = planFor(simulator);
      const proposal = await broker.propose(given);
      const isIt = nthWrite(index);
      const blind = { match: (request) => request.operation !== "token", status: 403, times: Number.POSITIVE_INFINITY };
      simulator.inject({
        match: (request) => isIt(request) && Boolean(setImmediate(() => simulator.inject(blind))),
        when: "after",
        reset: true,
      });
      const stopped = await broker.confirm(proposal);
      expect(stopped).toMatchObject({ error: "plan_stopped", executed: null });
      expect(statesOf(stopped)).toEqual(
        everyStep.map((each) => (each < index ? "executed" : each === index ? "outcome_unknown" : "not_sent")),
      );
      const rest = [...(stopped.remaining?.spec.steps.map((each) => each.id) ?? []), ...(stopped.blocked_steps ?? [])];
      expect(rest.sort()).toEqual(
        given.spec.steps
          .slice(index + 1)
          .map((each) => each.id)
          .sort(),
      );

      simulator.clearFaults();
      const later = await broker.getChange(stopped);
      expect(made(simulator)).toEqual(reported(later).sort());
      if (later.remaining) expect((await broker.change(later.remaining)).executed).toBe(true);
      expect([made(simulator).length, simulator.writes().length]).toEqual([length, length]);
    },
  );
});

test("a step whose dry run fails just before it is sent stops the plan", async () => {
  const { simulator, propose, confirm } = await brokerSetup();
  const proposal = await propose(sharedLan(simulator));
  simulator.inject({ operation: "createConnection", dryRun: true, status: 400 });
  expect(statesOf(await confirm(proposal))).toEqual(["executed", "not_sent", "not_sent", "not_sent"]);
  expect(simulator.writes()).toHaveLength(1);
});

test("a resource that fails to provision stops the plan, and still counts as made", async () => {
  const { simulator, propose, confirm } = await brokerSetup();
  const proposal = await propose(sharedLan(simulator));
  simulator.inject({
    operation: "getNetworkByUuid",
    status: 200,
    body: { operation: { equinixStatus: "NOT_PROVISIONED" } },
  });
  expect(await confirm(proposal)).toMatchObject({
    cause: "not_settled",
    changed: true,
    message: expect.stringContaining("NOT_PROVISIONED"),
  });
  expect(simulator.writes()).toHaveLength(1);
});

test("a long plan outlives its confirm call, and a revoked grant stops it", async () => {
  const [simulator, database] = [await simulate({ settleMs: 3_600_000 }), await openDatabase("memory")];
  onTestFinished(() => database.close());
  let granted = true;
  const broker = await brokerOn(simulator, database, {
    granted: () => granted,
    env: { EQUINIX_MCP_ELICIT_TIMEOUT_MS: "2000" },
  });
  const running = await broker.change(sharedLan(simulator));
  expect(running).toMatchObject({ phase: "running", executed: null });
  await simulator.waitFor((request) => request.operation === "getNetworkByUuid");
  granted = false;
  simulator.advance(3_600_000);
  const stopped = await ended(broker, running);
  expect(stopped).toMatchObject({ state: "stopped", cause: "grant_ended" });
  expect([stopped.remaining.spec.steps.length, simulator.writes().length]).toEqual([3, 1]);
});

test.each(["SIGKILL", "SIGTERM"])(
  "after %s a new process reports the plan, and takes the rest once given its secrets",
  async (signal) => {
    const simulator = await simulate({ settleMs: 3_600_000 });
    const options = brokerOptions({ env: { EQUINIX_MCP_DATA_DIR: scratchDir() } });
    const first = withBroker(await spawnServer(simulator, options));
    const proposal = await first.propose(onRamp(simulator));
    const closed = new Promise((resolve) => Object.assign(first.client, { onclose: resolve }));
    first.confirm(proposal).catch(() => {});
    await simulator.waitFor((request) => request.operation === "getCloudRouterByUuid");
    process.kill(first.pid, signal);
    await closed;

    const second = withBroker(await connect(simulator, options));
    if (signal === "SIGKILL") skipAhead(61_000);
    const stopped = await second.getChange(proposal);
    expect(stopped).toMatchObject({ state: "stopped", billing: { steps: ["router"] } });
    expect((await second.refused("fabric_propose_change", stopped.remaining)).problems.join()).toContain(
      "authentication_key: is a mask",
    );

    simulator.advance(3_600_000);
    const text = JSON.stringify(stopped.remaining).replaceAll(
      'authentication_key":"<hidden>',
      `authentication_key":"${SERVICE_KEY}`,
    );
    expect((await second.propose(JSON.parse(text.replaceAll("<hidden>", BGP_KEY)))).steps).toHaveLength(6);
    expect(made(simulator)).toHaveLength(1);
  },
);

test("steps too large for a result are resumed whole, by the plan's id", async () => {
  const { simulator, change } = await brokerSetup();
  const given = sharedLan(simulator);
  const notification_emails = Array.from(
    { length: 50 },
    (_, index) => `${"a".repeat(60)}${index}@${"b".repeat(50)}.example.com`,
  );
  for (const each of given.spec.steps) Object.assign(each.spec, { notification_emails });
  simulator.inject({ match: nthWrite(1), status: 400 });
  const stopped = await change(given);
  expect([stopped.partial, stopped.remaining.spec]).toEqual([undefined, { resume: stopped.change_id }]);
  expect((await change(stopped.remaining)).executed).toBe(true);
  expect([made(simulator).length, simulator.writes().at(-1).body.notifications[0].emails]).toEqual([
    4,
    notification_emails,
  ]);
});

test("a masked secret is not filled into a step that was changed", async () => {
  const { simulator, change, refused } = await brokerSetup();
  simulator.inject({ match: nthWrite(1), status: 400 });
  const { remaining } = await change(onRamp(simulator));
  remaining.spec.steps[0].spec.z_side.service_profile_uuid = simulator.ids.profile;
  expect((await refused("fabric_propose_change", remaining)).problems[0]).toContain(
    "step one: z_side.authentication_key: is a mask",
  );
});

test("nor into a step that refers to one that was changed", async () => {
  const { simulator, change, refused } = await brokerSetup();
  simulator.inject({ match: nthWrite(1), status: 400 });
  const { remaining } = await change(onRamp(simulator));
  remaining.spec.steps[0].spec.z_side = {
    port_uuid: simulator.ids.port,
    link_protocol: { type: "dot1q", vlan_tag: 1600 },
  };
  expect((await refused("fabric_propose_change", remaining)).problems.join()).toContain(
    "step one-bgp: bgp_auth_key: is a mask",
  );
});

test("a plan that was resumed cannot be resumed again", async () => {
  const { simulator, change, refused, getChange } = await brokerSetup();
  simulator.inject({ match: nthWrite(1), status: 400 });
  const stopped = await change(sharedLan(simulator));
  const resumed = await change(stopped.remaining);
  const later = await getChange(stopped);
  expect([later.remaining, later.steps[3].resumed_as]).toEqual([undefined, resumed.change_id]);
  expect((await refused("fabric_propose_change", stopped.remaining)).problems.join()).toContain("already taken over");
});

test("a filter is made, filled and attached, with the routes that it would drop shown first", async () => {
  const broker = await brokerSetup({}, { settleMs: 100 });
  const { ids } = broker.simulator;
  const filter = { route_filter_uuid: "@filter.uuid" };
  const status = await ended(
    broker,
    await broker.change(
      plan(
        step("filter", "route_filter_create", {
          type: "BGP_IPv4_PREFIX_FILTER",
          name: "only-one",
          project_id: ids.projects.production,
        }),
        step("rules", "route_filter_rules_create", { ...filter, rules: [{ prefix: "198.18.0.0/15" }] }),
        step("attach", "route_filter_attach", {
          ...filter,
          connection_uuid: ids.routerConnection,
          direction: "INBOUND",
        }),
      ),
    ),
  );
  expect(statesOf(status)).toEqual(["executed", "executed", "executed"]);
  expect(broker.forms[0].message).toMatch(/drop/i);
  expect(broker.forms[0].message).toMatch(/^(CAUTION|OUTAGE): /);
});

test("both legs of a pair are upgraded, one after the other", async () => {
  const broker = await brokerSetup({}, { settleMs: 300 });
  const { simulator } = broker;
  const legs = [simulator.ids.routerConnection, simulator.ids.secondRouterConnection];
  let firstThen: string | undefined;
  simulator.inject({
    match(request) {
      if (request.path.endsWith(legs[1]) && request.method === "PATCH")
        firstThen = simulator.estate.get("connections", legs[0]).change?.status;
      return false;
    },
  });
  const status = await ended(
    broker,
    await broker.change(
      plan(...legs.map((uuid, index) => step(`leg${index}`, "connection_update", { uuid, bandwidth_mbps: 2000 }))),
    ),
  );
  expect([statesOf(status), firstThen]).toEqual([["executed", "executed"], "COMPLETED"]);
});
