import { expect, onTestFinished, test } from "vitest";
import { lostPrefixes, startRandomSimulator } from "../../../src/simulator/index.ts";
import { bgpOf, impactSetup } from "../../network/support.ts";
import { tokensIn } from "../../query/support.ts";
import { brokerOptions, withBroker } from "../../support/broker.ts";
import { connect } from "../../support/harness.ts";
import { addRoutedPairs, drain, MOST_TOKENS, undo } from "./long-plans.ts";

const HEALTHY = { healthy: true };
const isEnabled = ({ estate, id }: any, name: string) => bgpOf(estate, id(name)).bgpIpv4.enabled;
const reasonFor = ({ left_out }: any, name: string) => left_out.find((each) => each.name === name)?.reason;

test("a port is drained by its name in one proposal and one approval, and nothing on it is then at risk", async () => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 4);
  const { simulator, forms } = broker;
  const [formsBefore, writesBefore] = [forms.length, simulator.writes().length];
  const proposal = await broker.propose(drain("dc-port-1"));
  expect(Object.keys(proposal)[0]).toBe("risk");
  expect(proposal).toMatchObject({
    risk: "caution",
    change_type: "traffic_drain",
    summary: 'Drain 4 of 5 links on port "dc-port-1"',
    step_groups: [{ count: 4, summary: '4 × Shut down IPv4 BGP on "pair-0-pri", "pair-1-pri" and 2 more' }],
    left_out: [{ name: "payments-aws-sec", reason: expect.stringContaining("layer-2") }],
  });
  expect(proposal.decisions[0]).toEqual({ choice: 'Shut "pair-0-pri"', reason: expect.stringContaining("pair-0-sec") });
  const onRouters = /On your own routers.*"payments-aws-sec" \(VLAN \d+\) to "payments-aws-pri"/;
  expect(proposal.remaining_work.join()).toMatch(onRouters);

  const done = await broker.confirm(proposal);
  expect(done).toMatchObject({ state: "executed", recipe: "traffic_drain", remaining_work: proposal.remaining_work });
  expect([forms.length - formsBefore, simulator.writes().length - writesBefore]).toEqual([1, 4]);
  const { message } = forms.at(-1);
  expect(message.split("\n")[1]).toBe('Drain 4 of 5 links on port "dc-port-1" (1 left out)');
  expect(message).toMatch(/Left out:\n- "payments-aws-sec"[\s\S]*What was chosen, and why:\n- Shut "pair-0-pri"/);
  expect(message).toMatch(onRouters);
  expect(["pair-3-pri", "pair-3-sec"].map((name) => isEnabled(broker, name))).toEqual([false, true]);
  for (const result of [proposal, done, await broker.getChange(done)])
    expect(tokensIn(result)).toBeLessThan(MOST_TOKENS);

  expect((await broker.ifDown("dc-port-1")).findings).toEqual([]);
  expect(await broker.refused("fabric_propose_change", drain("dc-port-1"))).toMatchObject({
    error: "no_change",
    decisions: [{ reason: "BGP is shut there already." }],
    left_out: proposal.left_out,
  });
});

test("a connection, a router, a switch, an IBX and a metro can each be named", async () => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 1);
  const { device, location } = broker.estate.get("ports", broker.simulator.ids.port);
  const summaryOf = async (resource: string) => {
    const result = await broker.attempt("fabric_propose_change", drain(resource));
    return result.summary ?? reasonFor(result, "pair-0-pri");
  };
  expect(await summaryOf("pair-0-sec")).toBe('Drain 1 of 1 link on connection "pair-0-sec"');
  expect(await summaryOf("ny-router-1")).toBe('Drain 2 of 2 links on router "ny-router-1"');
  expect(await summaryOf("NY")).toMatch(/^Drain 2 of \d+ links on metro /);
  expect(await summaryOf(device.name)).toMatch(/^Drain 1 of \d+ links on switch /);
  broker.estate.update("ports", broker.simulator.ids.secondPort, { location });
  expect(await summaryOf(location.ibx)).toBe("Its partner is, or may be, on what is drained too.");
  expect(await broker.refused("fabric_propose_change", drain("dc-prot-1"))).toMatchObject({
    error: "not_found",
    message: expect.stringContaining("Did you mean dc-port-1?"),
  });
});

test("a session stays up if its partner lacks the routes, the room or fresh evidence", async () => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 3);
  const { estate, id } = broker;
  for (const name of ["pair-1-pri", "pair-1-sec"]) estate.setTraffic("connections", id(name), { load: 0.8 });
  estate.refreshRoutes();
  const proposal = await broker.propose(drain("dc-port-1"));
  expect(proposal.decisions.map(({ choice }) => choice)).toEqual(['Shut "pair-0-pri"', 'Shut "pair-2-pri"']);
  expect(reasonFor(proposal, "pair-1-pri")).toContain("does not fit the 50 Mbps");

  estate.setAnnouncements(id("pair-0-sec"), []);
  estate.refreshRoutes();
  const lacking = await broker.refused("fabric_propose_change", drain("pair-0-pri"));
  expect(reasonFor(lacking, "pair-0-pri")).toContain("lose the only route to 100.64.0.0/24");

  broker.simulator.inject({ operation: "searchCloudRouterRoutes", status: 403, times: 100 });
  const blind = await broker.refused("fabric_propose_change", drain("pair-2-pri"));
  expect([blind.error, reasonFor(blind, "pair-2-pri")]).toEqual(["no_change", expect.stringContaining("Without it:")]);
});

test("nothing is shut if the partner has lost its room since the proposal", async () => {
  const broker = await impactSetup(HEALTHY);
  const proposal = await broker.propose(drain("prod-aws-pri"));
  for (const name of ["prod-aws-pri", "prod-aws-sec"])
    broker.estate.setTraffic("connections", broker.id(name), { load: 0.9 });
  expect(await broker.confirm(proposal)).toMatchObject({ state: "stopped", cause: "before_moved", risk: "outage" });
  expect(broker.simulator.writes()).toEqual([]);
});

test("two partners on what is drained are both left up, unless include names them", async () => {
  const broker = await impactSetup();
  const names = ["staging-azure-pri", "staging-azure-sec"];
  const refusal = await broker.refused("fabric_propose_change", drain("sv-lab-router"));
  expect(refusal.left_out.map(({ name }) => name)).toEqual(names);
  expect(refusal.remaining_work.join()).toContain("name it in include");

  const forced = await broker.propose(drain("sv-lab-router", names));
  expect(forced).toMatchObject({
    risk: "outage",
    decisions: [{ reason: expect.stringContaining("Named in include") }],
  });
  expect((await broker.confirm(forced)).state).toBe("executed");
  expect(names.map((name) => isEnabled(broker, name))).toEqual([false, false]);
  expect((await broker.refused("fabric_propose_change", drain("dc-router-1", names))).next_step).toContain(
    "prod-aws-pri",
  );
});

test("the room of a partner is counted once", async () => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 2);
  const { estate, id } = broker;
  // One service of three legs, two of them on the port. The third has room for one of them.
  const { group } = estate.get("connections", id("pair-0-pri")).redundancy;
  estate.update("connections", id("pair-1-pri"), { redundancy: { group } });
  estate.setAnnouncements(id("pair-1-pri"), ["100.64.0.0/24"]);
  estate.update("routingProtocols", bgpOf(estate, id("pair-1-pri")).uuid, { customerAsn: 65_100 });
  estate.remove("connections", id("pair-1-sec"));
  for (const name of ["pair-0-pri", "pair-0-sec", "pair-1-pri"])
    estate.setTraffic("connections", id(name), { load: 0.42 });
  estate.refreshRoutes();
  const proposal = await broker.propose(drain("dc-port-1"));
  expect([proposal.step_count, reasonFor(proposal, "pair-1-pri")]).toEqual([
    1,
    expect.stringContaining("does not fit"),
  ]);
});

test("a drain of 15 sessions on one router has a line a service, and short results", async () => {
  const broker = await impactSetup(HEALTHY);
  await addRoutedPairs(broker, 15);
  const proposal = await broker.propose(drain("dc-port-1"));
  const done = await broker.confirm(proposal);
  expect([proposal.step_count, done.step_groups[0].executed]).toEqual([15, 15]);
  expect(broker.forms.at(-1).message.match(/^- CAUTION/gm)).toHaveLength(15);
  expect(Math.max(tokensIn(proposal), tokensIn(done))).toBeLessThan(MOST_TOKENS);
});

/** By the simulator's own account: the services that no longer work, and the prefixes that no leg carries any more. */
const lossesBetween = (before: any, after: any) =>
  Object.entries<any>(before.services).flatMap(([group, was]) => {
    const now = after.services[group];
    const down = was.workingLegs.length && !now.workingLegs.length ? [`${group} is down`] : [];
    return [...down, ...lostPrefixes(was.installed, now.installed), ...lostPrefixes(was.reaches, now.reaches)];
  });

// DRAIN_CASES sets a longer run.
const CASES = Number(process.env.DRAIN_CASES ?? 20);
// In these two a router is over its route limit, which few are.
const SEEDS = [...Array.from({ length: CASES }, (_, index) => index + 1), 64, 95];

test(
  `a drain loses nothing, and its undo gives the network back, on ${SEEDS.length} random estates`,
  async () => {
    const simulator = await startRandomSimulator({ settleMs: 0, logRequests: false });
    onTestFinished(() => simulator.close());
    const broker = withBroker(await connect(simulator, brokerOptions()));
    let drained = 0;
    for (const seed of SEEDS) {
      const { routers, ports, services } = simulator.generate(seed);
      const { estate } = simulator;
      const legs = services.filter(({ routed }) => routed).flatMap((service) => service.legs);
      const switches = () => legs.map((leg) => [4, 6].map((family) => bgpOf(estate, leg)[`bgpIpv${family}`]?.enabled));
      const [before, switchesBefore] = [estate.reachability(), switches()];
      for (const resource of [...routers, ports[0], legs[seed % legs.length], "NY"]) {
        const label = `seed ${seed}, ${resource}`;
        const proposal = await broker.attempt("fabric_propose_change", drain(resource));
        if (proposal.error === "no_change") continue;
        expect(proposal.risk, `${label}: ${JSON.stringify(proposal)}`).toMatch(/^(none|caution)$/);
        const done = await broker.confirm(proposal);
        expect(done.state, `${label}: ${done.note}`).toBe("executed");
        expect(lossesBetween(before, estate.reachability()), label).toEqual([]);
        expect(switches(), label).not.toEqual(switchesBefore);

        const undone = await broker.change(undo(done));
        expect(undone.state, `${label}: ${undone.note}`).toBe("executed");
        expect([estate.reachability(), switches()], label).toEqual([before, switchesBefore]);
        estate.refreshRoutes();
        drained++;
      }
    }
    expect(drained).toBeGreaterThan(CASES / 3);
  },
  60_000 + CASES * 3000,
);
