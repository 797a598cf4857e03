import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Throttle } from "../../../src/fabric/client/throttle.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { skipAhead } from "../../support/clock.ts";
import { ACCEPT, simulate } from "../../support/harness.ts";
import { breakableLink, POSTGRES, scratchDatabase } from "../../support/postgres.ts";
import { serve } from "../../support/remote.ts";
import { brokerOn } from "../../support/stored-broker.ts";
import { ended, sharedLan } from "./plans.ts";

// Every pause is short here, so that a long run of faults takes little time.
vi.mock("node:timers/promises", async (original) => {
  const real: any = await original();
  return { ...real, setTimeout: (ms: number, ...rest: any[]) => real.setTimeout(Math.min(ms, 10), ...rest) };
});

const SETTLE_MS = 48 * 3_600_000;
const POLL = "getNetworkByUuid";

/** A plan whose first step has been sent, and which waits for it until `settle` is called. */
async function waitingPlan(start?: (simulator: any) => Promise<any>) {
  const [simulator, database] = [await simulate({ settleMs: SETTLE_MS }), await openDatabase("memory")];
  onTestFinished(() => database.close());
  const broker = await (start?.(simulator) ?? brokerOn(simulator, database));
  const running = await broker.change(sharedLan(simulator));
  expect(running).toMatchObject({ phase: "running" });
  const polls = () => simulator.requests.filter(({ operation }) => operation === POLL).length;
  async function morePolls(count = 3) {
    const wanted = polls() + count;
    await expect.poll(polls, { timeout: 60_000 }).toBeGreaterThanOrEqual(wanted);
  }
  await morePolls(1);
  async function settle() {
    simulator.advance(SETTLE_MS);
    return ended(broker, running);
  }
  return { simulator, database, broker, running, morePolls, settle };
}

describe("a plan keeps waiting", () => {
  test.each([
    ["a page of HTML", { status: 200, body: "<html>Maintenance</html>", times: 1 }],
    ["a gateway's 403", { status: 403, body: "<html>Blocked</html>", times: 1 }],
    ["a gateway's 400", { status: 400, body: "<html>Bad request</html>", times: 1 }],
    ["a run of 503s", { status: 503, times: 30 }],
    ["a run of resets", { reset: true, times: 10 }],
  ])("through %s", async (_, fault) => {
    const { simulator, morePolls, settle } = await waitingPlan();
    simulator.inject({ operation: POLL, ...fault });
    await morePolls(fault.times + 2);
    expect([(await settle()).state, simulator.writes().length]).toEqual(["executed", 4]);
  });

  test("through a 429 that asks for a long wait", async () => {
    const { simulator, morePolls, settle } = await waitingPlan();
    const paused = vi.spyOn(Throttle.prototype, "slowDown");
    onTestFinished(() => paused.mockRestore());
    simulator.inject({ operation: POLL, status: 429, headers: { "retry-after": "45" } });
    await vi.waitUntil(() => paused.mock.calls.length, { timeout: 30_000 });
    const now = performance.now.bind(performance);
    const later = vi.spyOn(performance, "now").mockImplementation(() => now() + 45_000);
    onTestFinished(() => later.mockRestore());
    await morePolls();
    expect([(await settle()).state, simulator.writes().length]).toEqual(["executed", 4]);
  });

  test("through 503s in the checks before its next step", async () => {
    const { simulator, settle } = await waitingPlan();
    simulator.inject({ operation: "createConnection", dryRun: true, status: 503, times: 10 });
    expect([(await settle()).state, simulator.writes().length]).toEqual(["executed", 4]);
  });

  test.each([2, 60, 600])("through a sleep of %i minutes, though the network is down on waking", async (minutes) => {
    const { simulator, broker, running, morePolls, settle } = await waitingPlan();
    skipAhead(minutes * 60_000);
    simulator.inject({ operation: POLL, reset: true, times: 8 });
    expect((await broker.getChange(running)).state).toBe("sending");
    await morePolls(12);
    expect([(await settle()).state, simulator.writes().length]).toEqual(["executed", 4]);
  });

  test.skipIf(!POSTGRES)("through a database restart", async () => {
    const link = await breakableLink(await scratchDatabase());
    const { simulator, morePolls, settle } = await waitingPlan(async (simulator) => {
      const server = await serve(simulator, {
        EQUINIX_MCP_DATABASE_URL: link.url,
        EQUINIX_MCP_SECRET: "a secret for tests only, 32 or more long",
        EQUINIX_MCP_TOOLSETS: "mutate,provision",
        EQUINIX_MCP_LOG_LEVEL: "silent",
      });
      return server.connect("admin", { level: "fabricManager", onForm: () => ACCEPT });
    });
    link.cut();
    await new Promise((resolve) => setTimeout(resolve, 300));
    link.mend();
    await morePolls();
    expect([(await settle()).state, simulator.writes().length]).toEqual(["executed", 4]);
  });
});

describe("a waiting plan sends no more", () => {
  test("once another process has reported it as stopped", async () => {
    const { simulator, database, broker, running, settle } = await waitingPlan();
    skipAhead(120_000);
    const told = await (await brokerOn(simulator, database)).getChange(running);
    expect([told.state, told.remaining.spec.steps.length]).toEqual(["stopped", 3]);
    await settle();
    await expect.poll(async () => (await broker.getChange(running)).cause, { timeout: 60_000 }).toBe("too_late");
    expect(simulator.writes()).toHaveLength(1);
  });

  test("a day after its approval", async () => {
    const { simulator, settle } = await waitingPlan();
    skipAhead(25 * 3_600_000);
    expect([(await settle()).cause, simulator.writes().length]).toEqual(["too_late", 1]);
  });

  test("when Fabric itself refuses the read", async () => {
    const { simulator, broker, running } = await waitingPlan();
    simulator.inject({ operation: POLL, status: 403, times: Number.POSITIVE_INFINITY });
    expect([(await ended(broker, running)).cause, simulator.writes().length]).toEqual(["forbidden_by_account", 1]);
  });

  test.each([
    ["not_settled", {}],
    ["fabric_unavailable", { status: 503 }],
  ])("after 15 minutes of %s", async (cause, fault) => {
    const { simulator, broker, running } = await waitingPlan();
    let aheadMs = 0;
    const now = Date.now.bind(Date);
    const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + aheadMs);
    onTestFinished(() => clock.mockRestore());
    function takesTime({ operation }) {
      if (operation === POLL) aheadMs += 30_000;
      return operation === POLL;
    }
    simulator.inject({ match: takesTime, times: Number.POSITIVE_INFINITY, ...fault });
    expect([(await ended(broker, running)).cause, simulator.writes().length]).toEqual([cause, 1]);
    expect(aheadMs).toBeGreaterThanOrEqual(15 * 60_000);
  });
});
