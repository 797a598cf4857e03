import { describe, expect, it } from "vitest";
import type { Simulator } from "../../src/simulator/index.ts";
import { start, where } from "./support.ts";

const uuids = (rows: readonly any[]) => [...new Set(rows.map((row) => row.uuid))].sort();
const planted = (sim: Simulator, ...kinds: string[]) => uuids(sim.planted.filter(({ kind }) => kinds.includes(kind)));
const live = (sim: Simulator): any[] =>
  sim.estate.connections.filter((row: any) => row.operation.equinixStatus === "PROVISIONED");

it("plants the same faults at every size from 20 up, and none in a healthy estate", async () => {
  const faults = async (options: object) =>
    (await start(options)).sim.planted.map(({ kind, uuid }) => `${kind} ${uuid}`);
  const smallest = await faults({ connections: 20 });
  expect(smallest.length).toBeGreaterThan(40);
  expect(await faults({ connections: 333 })).toEqual(smallest);
  expect(await faults({ healthy: true })).toEqual([]);
});

// Each check works the faults out again from the rows, in the plainest way.
describe.each([
  { connections: 20 },
  { connections: 23 },
  { connections: 61, seed: 9 },
  { connections: 41, healthy: true },
])("the estate %o", (options) => {
  it("has no weak pair but the planted ones", async () => {
    const { sim } = await start(options);
    const metros = (row: any) => [row.aSide, row.zSide].map((side) => side.accessPoint.location?.metroCode);
    const weak = live(sim).filter((row) => {
      const partner = live(sim).find((other) => other !== row && other.redundancy.group === row.redundancy.group);
      return (
        !partner ||
        (row.redundancy.priority === "PRIMARY" && metros(row).some((metro) => metro && metros(partner).includes(metro)))
      );
    });
    expect(sim.estate.connections).toHaveLength(options.connections);
    expect(uuids(weak)).toEqual(
      planted(sim, "shared_metro", "shared_device", "shared_router", "shared_port", "dead_secondary", "unprotected"),
    );
  });

  it("has no bad BGP session or stuck order but the planted ones", async () => {
    const { sim } = await start(options);
    const isBad = (session: any) => session?.enabled && session.operation.operationalStatus !== "UP";
    const bad = sim.estate.routingProtocols.filter((row) => isBad(row.bgpIpv4) || isBad(row.bgpIpv6));
    expect(uuids(bad.map((row) => row.connection))).toEqual(planted(sim, "bgp_down", "bgp_unknown"));

    const stuck = [...sim.estate.connections, ...sim.estate.ports, ...sim.estate.routers].filter((row: any) => {
      const unfinished = /PENDING|PROVISIONING|FAILED|SUBMITTED/.test(
        `${row.state} ${row.operation?.equinixStatus} ${row.change?.status}`,
      );
      return unfinished && sim.now() - Date.parse((row.changelog ?? row.changeLog).updatedDateTime) > 30 * 60_000;
    });
    expect(uuids(stuck)).toEqual(planted(sim, "stuck"));
  });

  it("has no hot, idle or unmeasured link but the planted ones", async () => {
    const { sim, call } = await start(options);
    const shares = [];
    for (const { uuid, bandwidth } of live(sim)) {
      const and = [
        where("/subject", "=", `/fabric/v4/connections/${uuid}`),
        where("/name", "IN", "*_summary"),
        where("/interval", "=", "PT0M"),
      ];
      const { data } = (await call("POST", "metrics/search", { filter: { and }, pagination: { limit: 10 } })).body;
      shares.push({ uuid, share: Math.max(...data.map((metric: any) => metric.summary.p95)) / (bandwidth * 1e6) });
    }
    expect(uuids(shares.filter(({ share }) => share > 0.4))).toEqual(planted(sim, "hot"));
    expect(uuids(shares.filter(({ share }) => share > 0.8))).toEqual(planted(sim, "hot"));
    expect(uuids(shares.filter(({ share }) => share >= 0 && share < 0.15))).toEqual(planted(sim, "idle"));
    expect(uuids(shares.filter(({ share }) => share === -Infinity))).toEqual(planted(sim, "unmeasured"));
  });

  it("has no monitoring gap but the planted ones", async () => {
    const { sim } = await start(options);
    const isWatched = ({ uuid, bandwidth }: any) =>
      sim.estate.streamAssets.some((asset: any) => {
        if (asset.uuid !== uuid || !asset.metricsEnabled) return false;
        const fits = (rule: any) =>
          rule.enabled &&
          rule.resourceSelector.include[0].endsWith(uuid) &&
          Number(rule.detectionMethod.warningThreshold) === bandwidth * 800_000;
        const delivers = (subscription: any) => subscription.enabled && !subscription.operation?.errors;
        return (
          sim.estate.under("alertRules", asset.streamUuid).some(fits) &&
          sim.estate.under("streamSubscriptions", asset.streamUuid).some(delivers)
        );
      });
    expect(uuids(live(sim).filter((row) => !isWatched(row)))).toEqual(
      uuids(sim.planted.filter(({ area }) => area === "monitoring")),
    );
  });
});

it("gives each planted prefix its fate in the route tables", async () => {
  const { sim, ids, search } = await start();
  const prefixes = async (path: string) => (await search(path)).body.data.map((route: any) => route.prefix);
  const fate = (kind: string) => sim.planted.find((fault) => fault.kind === kind) as any;
  const installed = await prefixes(`routers/${ids.router}/routes`);
  expect(await prefixes(`connections/${ids.routerConnection}/advertisedRoutes`)).toEqual([
    "10.10.0.0/16",
    "10.30.0.0/16",
    "2001:db8:10::/48",
  ]);
  expect(installed).toEqual(expect.arrayContaining([fate("filtered_outbound").prefix, fate("aggregated").prefix]));

  const inbound = fate("filtered_inbound");
  expect(await prefixes(`connections/${inbound.uuid}/receivedRoutes`)).toContain(inbound.prefix);
  expect(installed).not.toContain(inbound.prefix);
  expect(await prefixes(`connections/${inbound.uuid}/advertisedRoutes`)).not.toContain("10.10.0.0/16");

  const capped = fate("over_route_cap");
  expect(await prefixes(`connections/${capped.from}/receivedRoutes`)).toContain(capped.prefix);
  expect(await prefixes(`routers/${capped.uuid}/routes`)).not.toContain(capped.prefix);
});

it("has one slow pair of metros, and one flapping session", async () => {
  const { sim, ids, get, search } = await start();
  const usual = new Map<string, number>(
    sim.estate.metros.flatMap((metro: any) =>
      metro.connectedMetros.map((far: any) => [`${metro.code}_${far.code}`.toLowerCase(), far.avgLatency]),
    ),
  );
  const latest = (await get("metrics?name=equinix.fabric.metro.*.latency&value=last")).data.map((metric: any) => [
    metric.name.split(".")[3],
    metric.datapoints[0].value,
  ]);
  expect(latest.filter(([pair, ms]: any) => ms > 1.1 * usual.get(pair)!).map(([pair]: any) => pair)).toEqual([
    "ld_fr",
    "fr_ld",
  ]);

  const recently = where("/time", ">", new Date(sim.now() - 30 * 60_000).toISOString());
  const events = (
    await search(
      "cloudevents",
      where("/equinixorganization", "=", ids.organisation),
      where("/type", "LIKE", "*session.status*"),
      recently,
    )
  ).body.data;
  expect(events.map((event: any) => event.subject.split("/")[4])).toEqual(
    Array(6).fill(planted(sim, "bgp_flapping")[0]),
  );
});
