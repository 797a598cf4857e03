import { expect, test, vi } from "vitest";
import { addLargeRouters } from "../../network/large-router.ts";
import { impactSetup } from "../../network/support.ts";
import { drain, finish } from "./long-plans.ts";

// A small limit keeps the estates small.
vi.mock("../../../src/broker/propose/proposal.ts", async (original) => ({
  ...(await original<any>()),
  MOST_STEPS: 12,
}));

const operationsOf = ({ requests }: any) => requests.map(({ operation }) => operation);

test("a metro with more sessions than a plan holds is refused before any route is read, and its routers are named", async () => {
  const broker = await impactSetup({ healthy: true, connections: 600 });
  const refusal = await broker.refused("fabric_propose_change", drain("SV"));
  expect(refusal.message).toMatch(/^Draining metro "Silicon Valley" takes a step for each of up to 1\d .* holds 12\.$/);
  const operations = operationsOf(broker.simulator);
  expect(operations.filter((each) => each === "getConnectionRoutingProtocols")).toHaveLength(13);
  expect(operations.join()).not.toMatch(/Routes|Metrics|RouteFilters/);

  const [, router = ""] = /at a time: router "([^"]+)" \(10\)/.exec(refusal.next_step) ?? [];
  expect((await finish(broker, drain(router))).state).toBe("executed");
  expect((await broker.propose(drain("SV"))).summary).toMatch(/^Drain \d of /);
});

test("one large router is split by its ports, unless other routers' sessions are on them", async () => {
  const broker = await impactSetup({ healthy: true });
  await addLargeRouters(broker.simulator, 14);
  const nextStep = async () => (await broker.refused("fabric_propose_change", drain("big-router-1"))).next_step;
  expect(await nextStep()).toMatch(/^Shut up to 2 of them first: each by its name/);

  const moveTo = (name: string, port: string) =>
    broker.estate.update("connections", broker.id(name), {
      zSide: { accessPoint: { port: { uuid: broker.id(port), name: port } } },
    });
  moveTo("big-0-pri", "dc-port-2");
  moveTo("big-1-pri", "da-port-1");
  expect(await nextStep()).toContain('at a time: port "dc-port-1" (12), port "da-port-1" (1).');
});

test("sessions with no partner take no step, so they do not count", async () => {
  const broker = await impactSetup({ healthy: true });
  await addLargeRouters(broker.simulator, 14);
  const lone = ["big-0-pri", "big-1-pri"];
  for (const name of lone) broker.estate.remove("connections", broker.id(name.replace("pri", "sec")));
  const result = await broker.attempt("fabric_propose_change", drain("big-router-1"));
  expect(result.left_out).toContainEqual({ name: "big-0-pri", reason: "It has no redundant partner." });
  expect((await broker.refused("fabric_propose_change", drain("big-router-1", lone))).message).toContain("up to 14");
});
