// One case for each check between an acceptance and its write that the model's networks cannot reach.
// `npm run faults:guards` runs each without its guard, and finds it by the guard's name.
import { expect, onTestFinished, test, vi } from "vitest";
import { GUARDS } from "../../scripts/faults/guards.ts";
import { ProposalStore } from "../../src/broker/propose/proposal-store.ts";
import { Writer } from "../../src/fabric/client/writer.ts";
import { ended } from "../broker/plan/plans.ts";
import { impactSetup, planOf } from "../network/support.ts";
import { brokerSetup, EXAMPLE, NETWORK } from "../support/broker.ts";
import { ACCEPT, simulate } from "../support/harness.ts";
import { serve, serveReplicas } from "../support/remote.ts";

const WRITING = { EQUINIX_MCP_TOOLSETS: "mutate,operate" };
const ACCEPTING = { level: "fabricManager", onForm: () => ACCEPT };

function expectNothingSent(simulator: any): void {
  const sent = simulator.writes().map(({ operation }: any) => operation);
  expect(sent, "Invariant broken in a recheck: a change that fails a recheck is not sent").toEqual([]);
}

/** Does something between a method's end and its caller's next step. */
function after(prototype: any, method: string, meanwhile: (...args: any[]) => unknown): void {
  const real = prototype[method];
  const spy = vi.spyOn(prototype, method).mockImplementation(async function (this: unknown, ...args: unknown[]) {
    const result = await real.apply(this, args);
    await meanwhile(...args);
    return result;
  });
  onTestFinished(() => spy.mockRestore());
}

/** Proposes on one replica, and confirms on another that has tighter settings. */
async function underTighter(tighter: Record<string, string>, change: object = EXAMPLE) {
  const simulator = await simulate();
  const settings = [{}, tighter];
  const start = (_: unknown, env: object) => serve(simulator, { ...env, ...settings.shift() });
  const { proxy, connect } = await serveReplicas(simulator, WRITING, start);
  const strict = proxy.ports.pop()!;
  const { propose, confirm } = await connect("admin", ACCEPTING);
  const proposal = await propose(change);
  proxy.ports[0] = strict;
  const outcome = await confirm(proposal);
  expectNothingSent(simulator);
  return outcome.error;
}

async function cancelledAfter(prototype: object, method: string, change: object, applies = (..._: any[]) => true) {
  const broker = await brokerSetup();
  const [proposal, call] = [await broker.propose(change), new AbortController()];
  after(prototype, method, async (...args) => {
    if (!applies(...args)) return;
    call.abort();
    // The server has the cancellation once it has answered a later request.
    await broker.client.listTools();
  });
  await expect(broker.confirm(proposal, { signal: call.signal })).rejects.toThrow();
  const { error } = await ended(broker, proposal);
  expectNothingSent(broker.simulator);
  expect(error).toBe("call_cancelled");
}

const CASES: Record<string, () => Promise<unknown>> = {
  async "a change that has become riskier is not sent"() {
    const { propose, confirm, change, bgp, simulator } = await impactSetup({ healthy: true });
    const proposal = await propose(bgp("prod-aws-pri"));
    await change(bgp("prod-aws-sec"));
    simulator.requests.length = 0;
    const outcome = await confirm(proposal);
    expectNothingSent(simulator);
    expect([proposal.risk, outcome.risk, outcome.error]).toEqual(["caution", "outage", "before_moved"]);
  },

  async "a plan's step that has become riskier is not sent"() {
    const broker = await impactSetup();
    const setLoad = (name: string, load: number) => broker.estate.setTraffic("connections", broker.id(name), { load });
    for (const name of ["warehouse-pri", "warehouse-sec"]) setLoad(name, 0.05);
    const proposal = await broker.propose(planOf(broker.resize("warehouse-pri", 500), NETWORK));
    setLoad("warehouse-pri", 0.9);
    const outcome = await ended(broker, await broker.confirm(proposal));
    expectNothingSent(broker.simulator);
    expect(outcome).toMatchObject({ state: "stopped", new_impact: [{ kind: "overloaded" }] });
  },

  async "a warning that was not shown stops a change"() {
    const { propose, confirm, estate, id, simulator } = await impactSetup();
    const uuid = id("warehouse-pri");
    function awaitBandwidth(value: number) {
      const data = [{ op: "replace", path: "/bandwidth", value }];
      const change = { type: "CONNECTION_UPDATE", status: "SUBMITTED_FOR_APPROVAL", data };
      estate.update("connections", uuid, { change });
    }
    awaitBandwidth(2000);
    const spec = { uuid, type: "CONNECTION_UPDATE_ACCEPTANCE" };
    const proposal = await propose({ change_type: "connection_action", spec });
    awaitBandwidth(5000);
    const outcome = await confirm(proposal);
    expectNothingSent(simulator);
    expect(outcome.new_warnings).toEqual([expect.stringContaining("5000")]);
  },

  async "a request that would now differ is not sent"() {
    const { propose, confirm, estate, simulator } = await impactSetup();
    const { uuid } = estate.streams[0];
    const proposal = await propose({ change_type: "stream_update", spec: { uuid, name: "renamed" } });
    estate.update("streams", uuid, { description: "Somebody else's edit, which a replace would undo" });
    const outcome = await confirm(proposal);
    expectNothingSent(simulator);
    expect(outcome.error).toBe("before_moved");
  },

  async "the level is checked again"() {
    expect(await underTighter({ EQUINIX_MCP_LEVEL: "fabricOperator" })).toBe("refused_by_level");
  },

  async "the cost limit is checked again"() {
    expect(await underTighter({ EQUINIX_MCP_MAX_MONTHLY_COST: "1 USD" })).toBe("refused_by_guard_rail");
  },

  async "the project list and the term limit are checked again"() {
    expect(await underTighter({ EQUINIX_MCP_PROJECTS: "123456" }, NETWORK)).toBe("refused_by_guard_rail");
  },

  "a call that is cancelled before its write sends nothing": () =>
    cancelledAfter(Writer.prototype, "waitForTurn", NETWORK),

  "a call that is cancelled before its plan starts sends nothing": () =>
    cancelledAfter(ProposalStore.prototype, "move", planOf(NETWORK, EXAMPLE), (_, { to }) => to === "sending"),

  async "a server that is stopping sends nothing"() {
    const simulator = await simulate();
    const server = await serve(simulator, WRITING);
    const { change } = await server.connect("admin", ACCEPTING);
    let closed: unknown;
    after(Writer.prototype, "waitForTurn", () => {
      closed = server.close();
      return new Promise(setImmediate);
    });
    const outcome = await change(NETWORK);
    await closed;
    expectNothingSent(simulator);
    expect(outcome.error).toBe("server_stopping");
  },
};

test.each(GUARDS.filter(({ ownCase }) => ownCase).map(({ name }) => name))("%s", (name) => CASES[name]!());
