import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { startBudget } from "../../src/insight/budget.ts";
import { answerCall, bytesOfAllJobs, JOB_LIMITS, MOST_JOB_BYTES } from "../../src/insight/jobs.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { openLocalSession } from "../../src/server/stdio/local-session.ts";
import { Failure } from "../../src/util/failure.ts";
import { brokerOptions, withBroker } from "../support/broker.ts";
import { connect, environmentFor, simulate } from "../support/harness.ts";
import { postForm, serve } from "../support/remote.ts";
import { during, shorten } from "./limits.ts";
import { ALWAYS, findingOf, insightSetup, keysOf } from "./support.ts";

vi.mock("../../src/insight/budget.ts");

const HEALTH = "fabric_check_health";
const SESSIONS = "getConnectionRoutingProtocols";
const DOWN = { operation: { operationalStatus: "DOWN" } };

let budget: AbortController;
beforeEach(() => {
  vi.mocked(startBudget).mockImplementation(() => {
    budget = new AbortController();
    return budget.signal;
  });
});

/** Waits until no request has reached Fabric for a while. */
async function quiet(simulator: any) {
  // Several short waits, since one long one can pass in a single busy turn of the event loop.
  for (let idle = 0; idle < 8; ) {
    const seen = simulator.requests.length;
    await sleep(20);
    idle = simulator.requests.length === seen ? idle + 1 : 0;
  }
}

/** Holds the requests that a fault matches until `release`. `inTime` makes a call whose time ends while they are held. */
function hold(simulator: any, fault: object) {
  let [release, isHolding] = [() => {}, false];
  const gate = new Promise<void>((resolve) => {
    release = resolve;
  });
  simulator.inject({ times: ALWAYS, gate, ...fault });
  async function inTime(calling: Promise<any>) {
    const { operation, skip = 0 } = fault as any;
    const sent = () => simulator.requests.filter((request: any) => request.operation === operation).length;
    if (!isHolding) await vi.waitFor(() => expect(sent()).toBeGreaterThan(skip), { timeout: 20_000 });
    isHolding = true;
    await quiet(simulator);
    budget.abort();
    return calling;
  }
  return { release, inTime };
}

describe("a job that outlasts its call", () => {
  test.each([
    ["fabric_check_capacity", "searchMetrics", 90],
    [HEALTH, SESSIONS, 40],
    ["fabric_check_resilience", SESSIONS, 40],
    ["fabric_check_monitoring", "getStreamAlertRules", 2],
    ["fabric_get_latency", "searchMetrics", 4],
    ["fabric_list_changes", "searchCloudEvents", 1],
    ["fabric_draw_topology", SESSIONS, 40],
  ])("%s says what it has, reads on, and then gives the whole", async (tool, operation, skip) => {
    const alone = await insightSetup({ connections: 200 });
    const whole = await alone.call(tool);
    const { call, simulator } = await insightSetup({ connections: 200 });
    const { release, inTime } = hold(simulator, { operation, skip });
    const first = await inTime(call(tool));
    expect(Object.keys(first).slice(0, 2)).toEqual(["partial", "progress"]);
    expect(first.progress.done).toBeGreaterThan(0);
    expect(first.progress.done).toBeLessThan(first.progress.total);
    expect([first.findings?.length, first.finding_counts?.total]).not.toContain(0);
    expect(first.could_not_read).toBeUndefined();

    release();
    const hasReadAll = () => expect(simulator.requests).toHaveLength(alone.simulator.requests.length);
    await vi.waitFor(hasReadAll, { timeout: 20_000 });
    const { result, operations } = await during(simulator, () => call(tool, { cursor: first.next_cursor }));
    expect([operations, result.progress, result.counts]).toEqual([[], undefined, whole.counts]);
    expect(keysOf(result.findings ?? [])).toEqual(keysOf(whole.findings ?? []));
  });

  test("one slow BGP read holds back nothing but itself", async () => {
    const { call, simulator, row, planted } = await insightSetup({ connections: 200 });
    const { uuid } = row("prod-aws-pri");
    const { inTime } = hold(simulator, { operation: SESSIONS, match: ({ path }: any) => path.includes(uuid) });
    const first = await inTime(call(HEALTH));
    expect(first.counts.router_connections.not_read_yet).toBe(1);
    expect(keysOf(first.findings.filter(({ kind }: any) => kind.startsWith("bgp_")))).toEqual(keysOf(planted("bgp")));
  });

  test("reads the largest links first, and reports at once what the lists show", async () => {
    const { call, simulator, row } = await insightSetup({ connections: 300, healthy: true });
    simulator.estate.update("connections", row("payments-aws-pri").uuid, DOWN);
    const { inTime } = hold(simulator, { operation: SESSIONS });
    const first = await inTime(call(HEALTH));
    expect(first.findings).toMatchObject([{ kind: "link_down", name: "payments-aws-pri" }]);
    const routed: any[] = simulator.estate.connections.filter((one: any) => one.aSide.accessPoint?.router);
    const asked = simulator.requests.filter(({ operation }) => operation === SESSIONS);
    const largest = Math.max(...routed.map(({ bandwidth }) => bandwidth));
    expect(routed.find(({ uuid }) => asked[0]?.path.includes(uuid)).bandwidth).toBe(largest);
  });

  test("with no list yet, gives progress and a cursor, and no verdict", async () => {
    const { call, simulator } = await insightSetup({ connections: 300 });
    const { release, inTime } = hold(simulator, { operation: "searchConnections", skip: 1 });
    const progress: any[] = [];
    const first = await inTime(call(HEALTH, {}, { onprogress: (step: any) => progress.push(step) }));
    expect(progress.length).toBeGreaterThan(0);
    expect(Object.keys(first)).toEqual(["partial", "progress", "as_of", "notes", "next_cursor", "notice"]);
    const second = await inTime(call(HEALTH, { cursor: first.next_cursor }));
    expect(second.notes).toContainEqual(expect.stringContaining("had not finished answering searchConnections"));
    release();
    expect((await call(HEALTH, { cursor: second.next_cursor })).counts.connections.total).toBeGreaterThan(290);
  });

  test("does not call a route missing while peers are still to be read", async () => {
    const { call, simulator } = await insightSetup();
    const question = { prefix: "192.0.2.0/24", resource: "dc-router-1" };
    const { release, inTime } = hold(simulator, { operation: "searchConnectionReceivedRoutes" });
    const first = await inTime(call("fabric_explain_route", question));
    expect(first).toMatchObject({ received: "unknown", advertised: "unknown", partial: true });
    expect(first.findings).toBeUndefined();
    release();
    expect(await call("fabric_explain_route", { ...question, cursor: first.next_cursor })).toMatchObject({
      connections_checked: 3,
      received: false,
      installed: false,
    });
  });

  test("gives a cost that claims to be complete only when it is", async () => {
    const estate = { connections: 200, healthy: true };
    const whole = await (await insightSetup(estate)).call("fabric_estimate_cost");
    const { call, simulator } = await insightSetup(estate);
    const { release, inTime } = hold(simulator, { operation: "searchPrices", skip: 10 });
    const first = await inTime(call("fabric_estimate_cost"));
    expect(first).toMatchObject({ partial: true, totals_are_complete: false });
    release();
    const last = await call("fabric_estimate_cost", { cursor: first.next_cursor });
    expect([last.totals, last.counts]).toEqual([whole.totals, whole.counts]);
  });

  test("gives the savings on ports and routers while links are still being measured", async () => {
    const { call, simulator, row } = await insightSetup({ connections: 20 });
    const match = ({ rawBody }) => rawBody.includes(row("office-lan-pri").uuid);
    const { release, inTime } = hold(simulator, { operation: "searchMetrics", match });
    const first = await inTime(call("fabric_estimate_cost", { show: "savings" }));
    expect(first).toMatchObject({ partial: true, counts: { savings: { unused_port: 4 } } });
    expect([first.counts.links.not_read_yet > 0, first.counts.savings.idle_link]).toEqual([true, undefined]);
    release();
    const last = await call("fabric_estimate_cost", { show: "savings", cursor: first.next_cursor });
    expect(last.counts.savings).toMatchObject({ unused_port: 4, idle_link: 1 });
  });

  test("sends nothing during a long Retry-After, and gives a cursor that says why", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    const { inTime } = hold(simulator, {
      operation: SESSIONS,
      skip: 20,
      gate: undefined,
      times: 1,
      status: 429,
      headers: { "retry-after": "45" },
    });
    const first = await inTime(call(HEALTH));
    const { result, operations } = await during(simulator, () => inTime(call(HEALTH, { cursor: first.next_cursor })));
    expect([operations, result.could_not_read, result.next_cursor]).toEqual([[], undefined, first.next_cursor]);
    expect(result.notes[1]).toContain("429");
  });

  test("is read again by a replica that lacks it", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    const { release, inTime } = hold(simulator, { operation: SESSIONS, skip: 20 });
    const { next_cursor: cursor } = await inTime(call(HEALTH));
    release();
    const elsewhere = await (await connect(simulator)).call(HEALTH, { cursor });
    const here = await call(HEALTH, { cursor });
    expect([elsewhere.counts, keysOf(elsewhere.findings)]).toEqual([here.counts, keysOf(here.findings)]);
  });

  test("shows a write that was made between two calls", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const { call, simulator, row } = setup;
    const { release, inTime } = hold(simulator, { operation: "searchCloudEvents" });
    const { next_cursor: cursor } = await inTime(call(HEALTH));
    release();
    const spec = { uuid: row("staging-azure-pri").uuid, name: "renamed" };
    await withBroker(setup).change({ change_type: "connection_update", spec });
    expect(findingOf(await call(HEALTH, { cursor }), "bgp_down", "renamed")).toBeDefined();
  });

  test("lets another job finish a reading that it had started", async () => {
    const { call, attempt, simulator } = await insightSetup();
    simulator.inject({ operation: "searchConnections", hang: true });
    const cancel = new AbortController();
    const cancelled = attempt(HEALTH, {}, { signal: cancel.signal }).catch(() => "cancelled");
    await simulator.waitFor(({ operation }) => operation === "getPorts");
    const borrowing = call(HEALTH);
    await quiet(simulator);
    cancel.abort();
    expect([await cancelled, (await borrowing).partial]).toEqual(["cancelled", undefined]);
  });
});

describe("a job between calls stops", () => {
  /** Leaves a job with most of its reads to come, does `end`, and gives what is sent once Fabric answers again. */
  async function sentAfter(simulator: any, call: any, end: () => Promise<unknown>) {
    shorten(JOB_LIMITS, { checkMs: 10 });
    const { release, inTime } = hold(simulator, { operation: SESSIONS });
    await inTime(call(HEALTH));
    await end();
    await sleep(300);
    release();
    return (await during(simulator, () => quiet(simulator))).operations;
  }

  test("not while it is wanted", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    expect(await sentAfter(simulator, call, async () => {})).toContain(SESSIONS);
  });

  test("when nobody asks after it", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    expect(await sentAfter(simulator, call, async () => shorten(JOB_LIMITS, { unattendedMs: 0 }))).toEqual([]);
  });

  test("when the server does", async () => {
    const { call, simulator, server } = await insightSetup({ connections: 200 });
    const held = bytesOfAllJobs();
    expect(await sentAfter(simulator, call, () => server.close())).toEqual([]);
    expect(bytesOfAllJobs()).toBeLessThanOrEqual(held);
  });

  test("when its grant is revoked", async () => {
    const simulator = await simulate({ connections: 200 });
    const server = await serve(simulator);
    const { call, token, clientId } = await server.connect();
    const revoke = () => postForm(server.url, "/oauth/revoke", { token, client_id: clientId });
    expect(await sentAfter(simulator, call, revoke)).toEqual([]);
  });
});

describe("later pages", () => {
  async function manyDown() {
    const setup = await insightSetup({ connections: 300, healthy: true });
    const { connections, update } = setup.simulator.estate;
    for (const { uuid } of connections) update("connections", `${uuid}`, DOWN);
    const first = await setup.call(HEALTH, { fresh: true });
    expect(first).toMatchObject({ partial: true, finding_counts: { link_down: 300 } });
    const expectAllListed = (rest: any[]) => {
      expect(rest.length).toBeGreaterThan(1);
      expect(rest.filter(({ counts }) => counts)).toEqual([]);
      const listed = [first, ...rest].flatMap(({ findings }) => findings.map(({ uuid }: any) => uuid));
      expect(listed.sort()).toEqual(connections.map(({ uuid }) => uuid).sort());
    };
    return { ...setup, first, expectAllListed };
  }

  test("cost no request, even of a fresh answer", async () => {
    const { parts, simulator, first, expectAllListed } = await manyDown();
    const { result, operations } = await during(simulator, () => parts(HEALTH, { fresh: true }, first.next_cursor));
    expect(operations).toEqual([]);
    expectAllListed(result);
  });

  test("list every finding once when they are read again, though the first ones are mended in between", async () => {
    shorten(JOB_LIMITS, { keptMs: 1 });
    const { parts, simulator, first, expectAllListed } = await manyDown();
    for (const { uuid } of first.findings)
      simulator.estate.update("connections", uuid, { operation: { operationalStatus: "UP" } });
    await sleep(10);
    const { result, operations } = await during(simulator, () => parts(HEALTH, { fresh: true }, first.next_cursor));
    expect(operations).toContain("searchConnections");
    expectAllListed(result);
  });

  test("belong to their question", async () => {
    const { refused, first } = await manyDown();
    const cursor = first.next_cursor;
    for (const [tool, args] of [
      [HEALTH, { cursor, metro: "DC" }],
      ["fabric_check_capacity", { cursor }],
      [HEALTH, { cursor: cursor.slice(1) }],
    ] as const) {
      expect((await refused(tool, args)).error).toBe("invalid_cursor");
    }
  });
});

test("the jobs of all accounts together stay within their bound, and one that is pushed out stops", async () => {
  shorten(JOB_LIMITS, { checkMs: 10 });
  const signals: AbortSignal[] = [];
  const large = "x".repeat(MOST_JOB_BYTES / 4.5);
  const { account, close } = await openLocalSession(parseSettings(environmentFor(await simulate())), false);
  onTestFinished(close);
  for (let count = 0; count < 6; count++) {
    const spent = new AbortController();
    const answer: any = await answerCall({
      ...{ account, access: {} as any, grantId: "one", query: count, fresh: false, isAboutOne: false },
      ...{ signal: new AbortController().signal, budget: spent.signal, progress() {}, mayContinue: async () => true },
      async work(job) {
        if (!job.isWhole) return {};
        signals.push(job.signal);
        await job.estate.reuse({ key: [count] }, async () => large);
        spent.abort();
        return new Promise(() => {});
      },
    });
    expect(answer.render(0).next_cursor).toBeDefined();
    expect(bytesOfAllJobs()).toBeLessThanOrEqual(MOST_JOB_BYTES);
  }
  await vi.waitFor(() => expect(signals.filter(({ aborted }) => !aborted)).toHaveLength(4), { timeout: 10_000 });
  shorten(JOB_LIMITS, { unattendedMs: 0 });
  await vi.waitFor(() => expect(signals.every(({ aborted }) => aborted)).toBe(true), { timeout: 10_000 });
});

test("a call whose preview overruns the deadline still gives a cursor to its job", async () => {
  const { account, close } = await openLocalSession(parseSettings(environmentFor(await simulate())), false);
  onTestFinished(close);
  const [spent, deadline] = [new AbortController(), new AbortController()];
  let finish = (_: any) => {};
  const call: any = {
    ...{ account, access: {}, grantId: "one", query: "slow", progress() {}, mayContinue: async () => true },
    work(job: any) {
      if (!job.isWhole) return new Promise(() => deadline.abort(new Failure("out_of_time", "Too late.")));
      spent.abort();
      return new Promise((resolve) => {
        finish = resolve;
      });
    },
  };
  const first = ((await answerCall({ ...call, signal: deadline.signal, budget: spent.signal })) as any).render(0);
  expect(first).toMatchObject({ partial: true, notes: expect.arrayContaining([expect.stringContaining("too busy")]) });
  finish({ verdict: "whole" });
  const { signal } = new AbortController();
  const last: any = await answerCall({ ...call, cursor: first.next_cursor, signal, budget: signal });
  expect(last.render(0)).toMatchObject({ verdict: "whole", partial: undefined });
});
