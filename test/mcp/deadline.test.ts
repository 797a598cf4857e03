import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ProposalStore } from "../../src/broker/propose/proposal-store.ts";
import { Reader } from "../../src/fabric/client/reader.ts";
import { Throttle } from "../../src/fabric/client/throttle.ts";
import { brokerSetup, EXAMPLE, NETWORK } from "../support/broker.ts";
import { ACCEPT, connect, simulate } from "../support/harness.ts";
import { httpServer } from "../support/network.ts";
import { serve } from "../support/remote.ts";

const ALWAYS = Number.POSITIVE_INFINITY;
const METROS = ["fabric_search", { resource: "metros" }] as const;
const env = { EQUINIX_MCP_TOOLSETS: "default,probe,provision", EQUINIX_MCP_API_TIMEOUT_MS: "600000" };
const outOfTime = (cause: string) => ({
  error: "out_of_time",
  changed: false,
  message: expect.stringContaining(cause),
});

/** Starts a call with the clock stopped, and once it is stuck moves the clock on by `seconds` and no further. */
async function after<T>(seconds: number, call: () => Promise<T>, isStuck: () => unknown): Promise<T> {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance", "Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const answer = call();
  while (!isStuck()) await sleep(5);
  vi.advanceTimersByTime(seconds * 1000);
  return answer.finally(() => vi.useRealTimers());
}

async function whenClockMoves(): Promise<void> {
  const until = Date.now() + 40_000;
  while (Date.now() < until) await sleep(5);
}

const asked = (simulator: any, operation: string) => () =>
  simulator.requests.some((request: any) => request.operation === operation);

describe("a call ends within 50 seconds and names the cause", () => {
  test.each([
    ["a read that stalls", { operation: "getMetros", hang: true }, "had not finished answering getMetros"],
    ["a token request that stalls", { operation: "token", hang: true }, "not finished answering the token request"],
  ])("%s", async (_, fault, cause) => {
    const simulator = await simulate({ connections: 0 });
    simulator.inject({ ...fault, times: ALWAYS });
    const { refused } = await connect(simulator, { env });
    expect(await after(47, () => refused(...METROS), asked(simulator, fault.operation))).toMatchObject(
      outOfTime(cause),
    );
  });

  test("a 504, and then a slow retry", async () => {
    const simulator = await simulate({ connections: 0 });
    simulator.inject({ status: 504 });
    simulator.inject({ hang: true });
    const { refused } = await connect(simulator, { env });
    const retried = () => simulator.requests.length === 3;
    expect(await after(47, () => refused(...METROS), retried)).toMatchObject(outOfTime("HTTP 504"));
  });

  test("a reply that trickles, whose socket is then closed", async () => {
    let [drips, closed] = [0, false];
    const url = await httpServer((_: any, response: any) => {
      const dripping = setInterval(() => response.write(" ", () => drips++), 10);
      response.on("close", () => {
        clearInterval(dripping);
        closed = true;
      });
    });
    const trickling = { ...env, EQUINIX_API_ENDPOINT: url, EQUINIX_API_TOKEN: "t" };
    const { refused } = await connect(await simulate({ connections: 0 }), { env: trickling });
    const isTrickling = () => drips > 2;
    expect(await after(47, () => refused(...METROS), isTrickling)).toMatchObject(outOfTime("getMetros"));
    await vi.waitUntil(() => closed, { timeout: 30_000 });
  });

  test("calls queued over HTTP, after which the account works again", async () => {
    const simulator = await simulate({ connections: 0 });
    const { call, refused } = await (await serve(simulator, { ...env, EQUINIX_MCP_CONCURRENCY: "1" })).connect();
    simulator.inject({ hang: true, times: ALWAYS });
    const reads = vi.spyOn(Reader.prototype, "read");
    onTestFinished(() => reads.mockRestore());
    const three = () => Promise.all([1, 2, 3].map(() => refused(...METROS)));
    const allWaiting = () => reads.mock.calls.length >= 3;
    expect(await after(47, three, allWaiting)).toMatchObject(Array(3).fill({ error: "out_of_time" }));
    simulator.clearFaults();
    await call(...METROS);
  });

  test.each([
    [...METROS, 47, outOfTime("HTTP 429")],
    [
      "fabric_check_health",
      {},
      45,
      {
        partial: true,
        next_cursor: expect.any(String),
        notes: expect.arrayContaining([expect.stringContaining("HTTP 429")]),
      },
    ],
  ])("repeated 429s in %s", async (tool, input, seconds, expected) => {
    const simulator = await simulate({ connections: 4 });
    simulator.inject({ status: 429, headers: { "retry-after": "19" }, times: ALWAYS });
    const { attempt } = await connect(simulator, { env });
    const slowDown = vi.spyOn(Throttle.prototype, "slowDown");
    onTestFinished(() => slowDown.mockRestore());
    const isPaused = () => slowDown.mock.calls.length;
    expect(await after(seconds, () => attempt(tool, input), isPaused)).toMatchObject(expected);
  });

  test("a proposal whose dry run stalls", async () => {
    const { simulator, refused } = await brokerSetup({ env });
    simulator.inject({ operation: "createConnection", hang: true });
    const proposing = () => refused("fabric_propose_change", EXAMPLE);
    expect(await after(47, proposing, asked(simulator, "createConnection"))).toMatchObject(outOfTime("Fabric"));
  });

  test("a database that never answers", async () => {
    const { refused } = await brokerSetup({ env });
    const add = vi.spyOn(ProposalStore.prototype, "add").mockReturnValue(new Promise(() => {}));
    onTestFinished(() => add.mockRestore());
    const proposing = () => refused("fabric_propose_change", NETWORK);
    expect(await after(49, proposing, () => add.mock.calls.length)).toMatchObject(outOfTime("database"));
  });
});

describe("a call that has something to say says it in time", () => {
  test("an insight tool gives its partial answer", async () => {
    const simulator = await simulate({ connections: 12 });
    const stalled = "getConnectionRoutingProtocols";
    simulator.inject({ operation: stalled, hang: true });
    const { call } = await connect(simulator, { env });
    expect(await after(45, () => call("fabric_check_health"), asked(simulator, stalled))).toMatchObject({
      partial: true,
    });
  });

  test("a probe that cannot be followed says how to find it", async () => {
    const simulator = await simulate({ connections: 12, settleMs: 3_600_000 });
    const stalled = "getCloudRouterActionsByUuid";
    simulator.inject({ operation: stalled, hang: true });
    const { call } = await connect(simulator, { env });
    const probing = () => call("refresh_routes", { router_uuid: simulator.ids.router, wait_seconds: 45 });
    const probe = await after(47, probing, asked(simulator, stalled));
    expect(probe).toMatchObject({ state: "PENDING", next_step: expect.stringContaining(probe.data.uuid) });
  });

  test("a probe that started late waits only for the time that is left", async () => {
    const simulator = await simulate({ connections: 12, settleMs: 3_600_000 });
    const late = "createCloudRouterAction";
    simulator.inject({ operation: late, gate: whenClockMoves() });
    const { call } = await connect(simulator, { env });
    const probing = () => call("refresh_routes", { router_uuid: simulator.ids.router, wait_seconds: 45 });
    expect(await after(45, probing, asked(simulator, late))).toMatchObject({ state: "PENDING" });
  });

  test("a change's outcome is given though its resource cannot be read", async () => {
    const { simulator, change, getChange } = await brokerSetup({ env });
    const made = await change(NETWORK);
    simulator.inject({ hang: true, times: ALWAYS });
    const before = simulator.requests.length;
    const reading = () => simulator.requests.length > before;
    expect(await after(47, () => getChange(made), reading)).toMatchObject({ executed: true });
  });
});

test("a person may take longer than the deadline", async () => {
  const onForm = () => whenClockMoves().then(() => ACCEPT);
  const { propose, confirm, forms } = await brokerSetup({ env, onForm });
  const proposal = await propose(NETWORK);
  const isAsked = () => forms.length;
  expect(await after(55, () => confirm(proposal), isAsked)).toMatchObject({ executed: true });
});
