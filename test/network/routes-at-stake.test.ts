import { expect, onTestFinished, test, vi } from "vitest";
import { RouteFlow } from "../../src/network/route-flow.ts";
import { startRandomSimulator } from "../../src/simulator/index.ts";
import { drain } from "../broker/recipes/long-plans.ts";
import { brokerOptions, withBroker } from "../support/broker.ts";
import { connect } from "../support/harness.ts";
import { addLargeRouters } from "./large-router.ts";
import { bgpUpdate, impactSetup, planOf } from "./support.ts";

const comparing = vi.hoisted(() => ({ wholeTables: false, steps: 0 }));
vi.mock("../../src/network/routes-at-stake.ts", async (original) => {
  const real: any = await original();
  return {
    routesAtStake(before, after, altered) {
      comparing.steps++;
      if (comparing.wholeTables) return () => ({ before: before.flow, after: after.flow });
      return real.routesAtStake(before, after, altered);
    },
  };
});

// AT_STAKE_CASES sets a longer run.
const CASES = Number(process.env.AT_STAKE_CASES ?? 25);

test(
  `comparing the routes at stake finds what comparing whole tables does, on ${CASES} random estates`,
  async () => {
    const simulator = await startRandomSimulator({ settleMs: 0, logRequests: false });
    onTestFinished(() => simulator.close());
    const broker = withBroker(await connect(simulator, brokerOptions({ onForm: () => ({ action: "decline" }) })));
    const verdictOn = async (change: any, wholeTables: boolean) => {
      comparing.wholeTables = wholeTables;
      const proposal = await broker.attempt("fabric_propose_change", change);
      comparing.wholeTables = false;
      if (proposal.isError) return { impact: [], error: proposal.message };
      // Declined, since only so many proposals may wait.
      await broker.confirm(proposal);
      return { risk: proposal.risk, impact: proposal.impact ?? [] };
    };
    let routesTaken = 0;
    for (let seed = 1; seed <= CASES; seed++) {
      const legs = simulator.generate(seed).services.flatMap(({ routed, legs }) => (routed ? legs : []));
      const shut = (leg: string) => bgpUpdate(simulator.estate, leg, { ipv4: { enabled: false } });
      for (const change of [planOf(...legs.slice(0, 3).map(shut)), planOf(...legs.slice(-2).reverse().map(shut))]) {
        const whole = await verdictOn(change, true);
        expect(await verdictOn(change, false), `seed ${seed}`).toEqual(whole);
        routesTaken += whole.impact.filter(({ message }) => /sent (to|over)/.test(message)).length;
      }
    }
    expect(routesTaken).toBeGreaterThan(CASES);
  },
  60_000 + CASES * 1000,
);

test("a leg whose partner lacks the room is not tried again after each one that include forces", async () => {
  const pairs = 30;
  const broker = await impactSetup({ healthy: true });
  await addLargeRouters(broker.simulator, pairs);
  const names = broker.estate.connections.map(({ name }) => name).filter((name) => name.startsWith("big-"));
  for (const name of names) broker.estate.setTraffic("connections", broker.id(name), { load: 0.8 });
  comparing.steps = 0;
  const forced = await broker.propose(
    drain(
      "big-router-1",
      names.filter((name) => name.endsWith("pri")),
    ),
  );
  expect(forced).toMatchObject({ risk: "outage", step_count: pairs });
  // Once as a trial, once as the recipe's last check, and once for the proposal.
  expect(comparing.steps).toBe(3 * pairs);
});

test("a drain works out whole tables for each step's own service, and not for every neighbour", async () => {
  const pairs = 30;
  const broker = await impactSetup({ healthy: true });
  await addLargeRouters(broker.simulator, pairs);
  const advertised = vi.spyOn(RouteFlow.prototype, "advertised");
  onTestFinished(() => advertised.mockRestore());
  expect(await broker.propose(drain("big-router-1"))).toMatchObject({ risk: "caution", step_count: pairs });
  const tables = new Set(advertised.mock.results.map(({ value }) => value));
  expect(tables.size).toBeLessThan(40 * pairs);
});
