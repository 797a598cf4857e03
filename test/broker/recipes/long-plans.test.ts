import { expect, test, vi } from "vitest";
import { impactSetup } from "../../network/support.ts";
import { tokensIn } from "../../query/support.ts";
import { NETWORK } from "../../support/broker.ts";
import { ended, plan, step } from "../plan/plans.ts";
import { drain, finish, MOST_TOKENS, undo, watching } from "./long-plans.ts";

// Pauses are recorded, and then cut short.
const pauses = vi.hoisted((): number[] => []);
vi.mock("node:timers/promises", async (original) => {
  const real: any = await original();
  const setTimeout = (ms: number, ...rest: any[]) => {
    pauses.push(ms);
    return real.setTimeout(Math.min(ms, 10), ...rest);
  };
  return { ...real, setTimeout };
});

const setup = (connections: number, more = {}, options = {}) =>
  impactSetup({ healthy: true, connections, ...more }, options);

test("200 steps read each fact once, fit short results, and show every field in a form that can be read", async () => {
  const broker = await setup(120);
  const { simulator, estate } = broker;
  const links = estate.connections.slice(0, 99);
  const proposal = await broker.propose(watching(simulator, links));
  const reads = simulator.requests.map(({ method, path, query, body }) => JSON.stringify([method, path, query, body]));
  expect(new Set(reads).size).toBe(reads.length);
  expect([proposal.step_count, proposal.step_groups.map(({ count }) => count)]).toEqual([200, [2, 99, 99]]);

  const done = await ended(broker, await broker.confirm(proposal));
  expect([done.state, simulator.writes().length], done.note).toEqual(["executed", 200]);
  expect([done.steps, done.step_groups.map(({ steps, executed }) => [steps, executed])]).toEqual([
    undefined,
    [
      ["1-2", 2],
      ["3-101", 99],
      ["102-200", 99],
    ],
  ]);
  const { message } = broker.forms[0];
  const lead = message.split("\n\n")[0].split("\n");
  expect(lead.slice(5).map((line) => line.split(":")[0])).toEqual([
    "3-101. 99 × Attach to stream",
    "102-200. 99 × Create alert rule",
  ]);
  expect(message.split("\n").length).toBeLessThan(2.5 * 200);
  expect(message).toContain('- Each: detectionMethod.warningThreshold = "40000000"');
  const lineOf = (id: string) => message.split("\n").findLast((line) => line.includes(`(${id}): `));
  for (const [index, { uuid }] of links.entries()) {
    expect(lineOf(`attach-${index}`)).toMatch(
      new RegExp(`PUT /fabric/v4/streams/@stream-\\d.uuid/connections/${uuid}$`),
    );
    expect(lineOf(`rule-${index}`)).toMatch(new RegExp(`name = "usage-${index}".*/connections/${uuid}"`));
  }

  const undoing = await broker.propose(undo(done));
  expect([undoing.step_count, undoing.remaining_work.length + undoing.not_listed.remaining_work]).toEqual([99, 101]);
  for (const result of [proposal, done, undoing]) expect(tokensIn(result)).toBeLessThan(MOST_TOKENS);
}, 60_000);

test("a long plan that stops leads with the step that failed, and resumes by its id alone", async () => {
  const broker = await setup(40);
  broker.simulator.inject({ operation: "createStreamAlertRules", status: 400, skip: 3 });
  const stopped = await finish(broker, watching(broker.simulator, broker.estate.connections.slice(0, 15)));
  expect([stopped.steps[0].id, stopped.remaining.spec]).toEqual(["rule-3", { resume: stopped.change_id }]);
  expect(tokensIn(stopped)).toBeLessThan(MOST_TOKENS);
  expect((await finish(broker, stopped.remaining)).steps).toHaveLength(12);
});

test("a long plan that runs as it should gives its progress alone, and can be waited for", async () => {
  const broker = await setup(40, {}, { env: { EQUINIX_MCP_ELICIT_TIMEOUT_MS: "1000" } });
  let open = () => {};
  const gate = new Promise<void>((resolve) => {
    open = resolve;
  });
  broker.simulator.inject({ operation: "createStreamAlertRules", skip: 3, gate });
  const { change_id } = await broker.change(watching(broker.simulator, broker.estate.connections.slice(0, 15)));
  const waited = broker.call("fabric_get_change", { change_id, wait: true });
  const running = await broker.getChange({ change_id });
  expect(running).toMatchObject({ state: "sending", note: expect.stringContaining("of 31 steps") });
  expect(running.next_step).toContain("wait: true");
  expect(tokensIn(running)).toBeLessThan(110);
  open();
  expect((await waited).state).toBe("executed");
});

test("an attachment waits for no other, a rule for its own alone, and both for what bears on traffic", async () => {
  const broker = await setup(40);
  const { steps } = watching(broker.simulator, broker.estate.connections.slice(-2)).spec;
  const proposal = await broker.propose(plan({ id: "shut", ...broker.bgp("prod-aws-pri") }, ...steps));
  expect(Object.fromEntries(proposal.steps.map(({ id, waits_for }) => [id, waits_for.join(" ")]))).toEqual({
    shut: "",
    "stream-0": "shut",
    "attach-0": "shut stream-0",
    "attach-1": "shut stream-0",
    "rule-0": "shut stream-0 attach-0",
    "rule-1": "shut stream-0 attach-1",
  });
});

test("stream attachments are sent 3 seconds apart, and BGP updates 2", async () => {
  const broker = await setup(40, {}, { env: { EQUINIX_MCP_PACE_WRITES: "true" } });
  const { steps } = watching(broker.simulator, broker.estate.connections.slice(-3)).spec;
  const shut = ["ipv4", "ipv6"].map((family, index) => ({
    id: family,
    ...broker.bgp(index ? "prod-aws-sec" : "prod-aws-pri", { [family]: { enabled: false } }),
  }));
  const proposal = await broker.propose(plan(...steps, ...shut));
  // A gap counts from the last write, so time must not pass meanwhile.
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  pauses.length = 0;
  const done = await ended(broker, await broker.confirm(proposal)).finally(() => clock.mockRestore());
  expect(done.state).toBe("executed");
  expect(pauses.map(Math.round).filter((ms) => ms === 2000 || ms === 3000)).toEqual([3000, 3000, 2000]);
});

test("a recipe is suggested for a near miss, and refused as a step of a plan", async () => {
  const { refused } = await setup(0);
  const missed = await refused("fabric_propose_change", { change_type: "drain", spec: {} });
  expect(missed.message).toContain("Did you mean traffic_drain?");
  const nested = await refused("fabric_propose_change", plan(step("one", "traffic_drain", drain("dc-port-1").spec)));
  expect(nested.problems.join()).toContain("traffic_drain is a recipe");
});

test("with mutate alone, a stopped recipe can be finished, and no other plan proposed", async () => {
  const broker = await setup(40, {}, { env: { EQUINIX_MCP_TOOLSETS: "default,mutate" } });
  broker.simulator.inject({ operation: "createConnection", dryRun: false, status: 400, skip: 1 });
  const spec = {
    provider: "AWS",
    bandwidth_mbps: 1000,
    from: ["dc-port-1", "dc-port-2"],
    provider_key: "123456789012",
  };
  const stopped = await finish(broker, { change_type: "cloud_connect", spec });
  const other = { resume: stopped.change_id, steps: [{ id: "lan", ...NETWORK }] };
  expect((await broker.refused("fabric_propose_change", { change_type: "plan", spec: other })).error).toBe(
    "refused_by_toolset",
  );
  expect([stopped.state, (await finish(broker, stopped.remaining)).state]).toEqual(["stopped", "executed"]);
});
