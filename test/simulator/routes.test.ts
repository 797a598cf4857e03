import { describe, expect, it, onTestFinished } from "vitest";
import { lostPrefixes, startRandomSimulator } from "../../src/simulator/index.ts";
import { start, where } from "./support.ts";

const SHUT = [{ op: "replace", path: "/bgpIpv4/enabled", value: false }];

async function routed(options = {}) {
  const setup = await start(options);
  const { estate } = setup.sim;
  const named = (name: string) => estate.connections.find((row) => row.name === name)?.uuid as string;
  const shut = (uuid: string) => {
    const bgp = estate.under("routingProtocols", uuid).find(({ type }) => type === "BGP")!;
    return setup.call("PATCH", `connections/${uuid}/routingProtocols/${bgp.uuid}`, SHUT);
  };
  const table = async (path: string) => (await setup.search(path)).body.data.map((route: any) => route.prefix);
  return { ...setup, estate, named, shut, table };
}

it.each([
  { connections: 200 },
  { connections: 25, seed: 4 },
  { connections: 11, healthy: true },
  { connections: 141, healthy: true },
])("has no pair in %o whose legs differ in routes but the planted ones", async (options) => {
  const { sim } = await start(options);
  const { services, legs } = sim.estate.reachability();
  const routesOf = (uuid: string) => JSON.stringify([legs[uuid].installed, legs[uuid].advertised]);
  const differing = Object.keys(services).filter((group) => new Set(services[group].legs.map(routesOf)).size > 1);
  const kinds = ["partner_lacks_routes", "shared_router"];
  const planted = sim.planted.filter(({ kind }) => kinds.includes(kind)).map(({ uuid }) => legs[uuid].service);
  expect(differing.sort()).toEqual(planted.sort());
  expect(Object.values(legs).some(({ installed }) => installed.length > 0)).toBe(true);
});

it("loses the planted prefixes with the named router, although the secondary works", async () => {
  const { sim, ids, estate } = await routed();
  const [before, after] = [estate.reachability(), estate.reachability([ids.router])];
  const { service } = before.legs[ids.routerConnection];
  expect(after.services[service].workingLegs).toEqual([ids.secondRouterConnection]);
  expect(lostPrefixes(before.services[service].reaches, after.services[service].reaches)).toEqual(
    sim.planted.find(({ kind, name }) => kind === "partner_lacks_routes" && name === "prod-aws-pri")?.prefixes,
  );
  expect(estate.reachability()).toEqual(before);
});

it("follows a change at once, and shows it in a table only after a refresh", async () => {
  const { estate, shut, table, call } = await routed({ connections: 100, healthy: true });
  const [uuid, leg] = Object.entries(estate.reachability().legs).findLast(([, { router }]) => router)!;
  await shut(uuid);
  const after = estate.reachability();
  expect(after.legs[uuid]).toMatchObject({ linkUp: true, works: false, installed: [], advertised: [] });
  expect(after.services[leg.service].installed).toEqual(leg.installed);
  expect(await table(`connections/${uuid}/receivedRoutes`)).toHaveLength(4);
  await call("POST", `routers/${leg.router}/actions`, { type: "RECEIVED_ROUTE_ENTRY_UPDATE", connection: { uuid } });
  expect(await table(`connections/${uuid}/receivedRoutes`)).toEqual([]);
});

it("advertises the longest aggregate, and nothing over a link that is down", async () => {
  const { ids, estate, call, named, table } = await routed();
  await call("POST", `routeAggregations/${ids.routeAggregation}/routeAggregationRules`, { prefix: "10.30.2.0/23" });
  estate.setAnnouncements(named("head-office-wan"), ["10.30.1.0/24", "10.30.2.0/24"]);
  estate.refreshRoutes([ids.router]);
  const advertised = `connections/${ids.routerConnection}/advertisedRoutes`;
  expect(await table(advertised)).toEqual(["10.30.0.0/16", "10.30.2.0/23"]);
  estate.update("connections", ids.routerConnection, { operation: { operationalStatus: "DOWN" } });
  estate.refreshRoutes();
  expect(await table(advertised)).toEqual([]);
});

it("leaves past traffic as it was after a resize", async () => {
  const { sim, named, call, get } = await routed();
  const uuid = named("warehouse-pri");
  const filters = [
    where("/subject", "=", `/fabric/v4/connections/${uuid}`),
    where("/name", "IN", "*_summary"),
    where("/interval", "=", "PT0M"),
    where("/time", "<", new Date(sim.now()).toISOString()),
  ];
  const p95 = async () => {
    const { body } = await call("POST", "metrics/search", { filter: { and: filters }, pagination: { limit: 10 } });
    return Math.max(...body.data.map((metric: any) => metric.summary.p95)) / 1e6;
  };
  const before = await p95();
  expect(Math.abs(before - 1890)).toBeLessThan(25);
  await call("PATCH", `connections/${uuid}`, [{ op: "replace", path: "/bandwidth", value: 500 }]);
  expect((await get(`connections/${uuid}`)).bandwidth).toBe(500);
  expect(await p95()).toBe(before);
});

describe("random estates", () => {
  async function random() {
    const sim = await startRandomSimulator({ settleMs: 0 });
    onTestFinished(() => sim.close());
    return sim;
  }

  it("depend only on their seed, and between them hold every kind of trouble", async () => {
    const sim = await random();
    const truthOf = (seed: number) => {
      sim.generate(seed);
      return sim.estate.reachability();
    };
    const truths = Array.from({ length: 60 }, (_, seed) => truthOf(seed));
    expect(truthOf(7)).toEqual(truths[7]);
    const legs = truths.flatMap((truth) => Object.values(truth.legs));
    const services = truths.flatMap((truth) => Object.values(truth.services));
    const routers = truths.flatMap((truth) => Object.values(truth.routers));
    const share = <T>(items: T[], test: (item: T) => unknown) => items.filter(test).length / items.length;
    for (const found of [
      share(legs, ({ linkUp }) => !linkUp),
      share(legs, ({ linkUp, works }) => linkUp && !works),
      share(legs, ({ advertised }) => advertised.includes("172.16.0.0/12")),
      share(services, ({ workingLegs }) => workingLegs.length === 0),
      share(services, ({ workingLegs }) => workingLegs.length === 2),
      share(routers, ({ overLimit }) => overLimit.length),
    ]) {
      expect(found).toBeGreaterThan(0.005);
      expect(found).toBeLessThan(0.8);
    }
  });

  it("are served with fresh tables, and keep a silent peer down through a change", async () => {
    const sim = await random();
    const headers = { authorization: `Bearer ${sim.issueToken()}`, "content-type": "application/json" };
    const send = async (method: string, path: string, body: unknown): Promise<any> => {
      const reply = await fetch(`${sim.url}/fabric/v4/${path}`, { method, headers, body: JSON.stringify(body) });
      expect(reply.ok).toBe(true);
      return reply.json();
    };
    let silent = 0;
    for (let seed = 0; seed < 10; seed++) {
      const { services } = sim.generate(seed);
      const before = sim.estate.reachability();
      for (const uuid of services.filter(({ routed }) => routed).flatMap(({ legs }) => legs)) {
        const { data } = await send("POST", `connections/${uuid}/advertisedRoutes/search`, {});
        expect(data.map((route: any) => route.prefix).sort()).toEqual(before.legs[uuid].advertised);
        const bgp: any = sim.estate.under("routingProtocols", uuid).find(({ type }) => type === "BGP");
        if (!bgp.bgpIpv4.enabled || before.legs[uuid].sessions.includes(4)) continue;
        silent++;
        await send("PATCH", `connections/${uuid}/routingProtocols/${bgp.uuid}`, [{ ...SHUT[0], value: true }]);
      }
      expect(sim.estate.reachability()).toEqual(before);
    }
    expect(silent).toBeGreaterThan(0);
  });
});
