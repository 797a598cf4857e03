import { describe, expect, test, vi } from "vitest";
import { bgpOf, impactSetup, linesOf, planOf } from "../../network/support.ts";
import { skipAhead } from "../../support/clock.ts";
import { addRoutedPairs } from "../recipes/long-plans.ts";

// Every pause is short here, so that a plan's wait takes little time.
vi.mock("node:timers/promises", async (original) => {
  const real: any = await original();
  return { ...real, setTimeout: (ms: number, ...rest: any[]) => real.setTimeout(Math.min(ms, 10), ...rest) };
});

const [ON, OFF] = [true, false].map((enabled) => ({ ipv4: { enabled } }));

/** Follows a plan until it ends or a step is held back, and says which. */
async function haltOf(broker: any, proposal: any): Promise<string> {
  const running = await broker.confirm(proposal);
  for (;;) {
    const { state, note } = await broker.getChange(running);
    const [held] = /Step \w+ is held back/.exec(note) ?? [];
    if (held || state !== "sending") return held ?? state;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

describe("with a partner whose routes have not been seen since it restarted, a step", () => {
  async function setup() {
    const broker = await impactSetup({ healthy: true });
    const { change, bgp, estate, id } = broker;
    await addRoutedPairs(broker, 2);
    skipAhead(60_000);
    await change(bgp("pair-0-sec", OFF));
    await change(bgp("pair-0-sec", ON));
    const reset = (name: string) => ({
      change_type: "routing_protocol_action",
      spec: { connection_uuid: id(name), uuid: bgpOf(estate, id(name)).uuid, type: "RESET_BGPIPV4" },
    });
    return { ...broker, reset, shut: (name: string) => bgp(name, OFF) };
  }

  test("does not wait if the plan leaves the service down", async () => {
    const broker = await setup();
    const proposal = await broker.propose(planOf(broker.shut("pair-0-pri"), broker.shut("pair-0-sec")));
    expect(await haltOf(broker, proposal)).toBe("executed");
  });

  test("waits if the outage that was approved is only a later interruption", async () => {
    const broker = await setup();
    const proposal = await broker.propose(planOf(broker.shut("pair-0-pri"), broker.reset("pair-0-sec")));
    expect(linesOf(proposal)).toContain("s2 outage service_down pair-0-pri");
    expect(await haltOf(broker, proposal)).toBe("Step s1 is held back");
  });

  test("waits if the outage is that of another service of the same name", async () => {
    const broker = await setup();
    const plan = planOf(...["pair-0-pri", "pair-1-sec", "pair-1-pri"].map(broker.shut));
    broker.estate.update("connections", broker.id("pair-1-pri"), { name: "pair-0-pri" });
    const proposal = await broker.propose(plan);
    expect(linesOf(proposal)).toContain("s3 outage service_down pair-0-pri");
    expect(await haltOf(broker, proposal)).toBe("Step s1 is held back");
  });
});

test("a router may not overflow further at an early step than was shown for a later one", async () => {
  const broker = await impactSetup({ healthy: true });
  const { change, bgp, estate, id } = broker;
  await addRoutedPairs(broker, 2);
  await change({ change_type: "router_update", spec: { uuid: id("dc-router-1"), package: "BASIC" } });
  for (const name of ["pair-0-pri", "pair-1-pri"]) await change(bgp(name, OFF));
  function announce(name: string, first: number, count: number) {
    const prefixes = Array.from({ length: count }, (_, index) => `10.${first + (index >> 8)}.${index % 256}.0/24`);
    estate.setAnnouncements(id(name), prefixes);
    estate.refreshRoutes();
  }
  announce("pair-1-sec", 200, 260);
  const proposal = await broker.propose(planOf(bgp("pair-0-pri", ON), bgp("pair-1-pri", ON)));
  expect(linesOf(proposal)).toEqual(["s2 unknown route_cap dc-router-1"]);
  announce("pair-0-sec", 210, 500);
  expect(await haltOf(broker, proposal)).toBe("Step s1 is held back");
});
