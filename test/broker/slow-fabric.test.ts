import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { brokerSetup, NETWORK } from "../support/broker.ts";
import { ACCEPT, ERAS, simulate } from "../support/harness.ts";
import { serve } from "../support/remote.ts";
import { sharedLan } from "./plan/plans.ts";

const env = { EQUINIX_MCP_API_TIMEOUT_MS: "120000" };
const LIMIT = { timeout: 50_000 };

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  return () => vi.useRealTimers();
});

/** Holds the requests that match, until `release`. */
function hold(simulator: any, match: (request: any) => boolean) {
  let [release, arrive] = [() => {}, () => {}];
  const gate = new Promise<void>((resolve) => {
    release = resolve;
  });
  const arrived = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  onTestFinished(release);
  function holds(request: any) {
    if (match(request)) arrive();
    return match(request);
  }
  simulator.inject({ match: holds, gate, times: Number.POSITIVE_INFINITY });
  return { arrived, release };
}

async function remoteSetup(era: any) {
  const simulator = await simulate();
  const server = await serve(simulator, { ...env, EQUINIX_MCP_TOOLSETS: "mutate,operate" });
  return { simulator, ...(await server.connect("admin", { era, level: "fabricManager", onForm: () => ACCEPT })) };
}

const SERVERS = ERAS.flatMap((era) => [
  { name: `stdio, ${era}`, setup: () => brokerSetup({ era, env }) },
  { name: `serve, ${era}`, setup: () => remoteSetup(era) },
]);

test.for(SERVERS.flatMap((server) => ["GET", "PATCH"].map((method) => ({ ...server, method }))))(
  "a confirm answers while a $method is held up, and the write goes on ($name)",
  async ({ setup, method }) => {
    const { simulator, propose, confirm, getChange } = await setup();
    const proposal = await propose({
      change_type: "network_update",
      spec: { uuid: simulator.ids.networks.IPWAN, name: "renamed" },
    });
    const { arrived, release } = hold(simulator, (request) => request.method === method);
    const confirming = confirm(proposal, LIMIT);
    await arrived;
    vi.advanceTimersByTime(40_000);
    expect(await confirming).toMatchObject({
      phase: "running",
      executed: null,
      human_confirmation: { status: "accepted" },
      next_step: expect.stringContaining("fabric_get_change"),
    });
    expect(await getChange(proposal)).toMatchObject({ state: "sending", executed: null });
    release();
    await expect.poll(async () => (await getChange(proposal)).state, { timeout: 30_000 }).toBe("executed");
    expect(simulator.writes()).toHaveLength(1);
  },
);

test.each([
  ["a write", () => NETWORK],
  ["a plan", sharedLan],
])("fabric_get_change answers for %s from the journal when Fabric does not", async (_, changeFor) => {
  const { simulator, change, call } = await brokerSetup({ env });
  const { change_id } = await change(changeFor(simulator));
  const { arrived } = hold(simulator, (request) => request.method === "GET");
  const asking = call("fabric_get_change", { change_id }, LIMIT);
  await arrived;
  vi.advanceTimersByTime(15_000);
  expect(await asking).toMatchObject({ partial: true, executed: true, note: expect.stringContaining("journal alone") });
});

test("a drain that cannot be read in time says how to narrow it", async () => {
  const { simulator, attempt } = await brokerSetup({ env });
  const { arrived } = hold(simulator, ({ operation }) => operation === "searchMetrics");
  const proposing = attempt("fabric_propose_change", { change_type: "traffic_drain", spec: { resource: "DC" } }, LIMIT);
  await arrived;
  vi.advanceTimersByTime(47_000);
  expect(await proposing).toMatchObject({
    error: "out_of_time",
    changed: false,
    next_step: expect.stringContaining("one router, port or connection at a time"),
  });
});
