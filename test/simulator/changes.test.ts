import { describe, expect, it } from "vitest";
import { EMAILS, refusal, start, toProfile } from "./support.ts";

const set = (path: string, value: unknown) => [{ op: "replace", path, value }];
const LONG = 600_000;

describe("updates", () => {
  it("resizes a connection and its share of the port, but not in a dry run or while it is changing", async () => {
    const { sim, ids, call, get } = await start({ settleMs: LONG });
    const path = `connections/${ids.redundantPair.primary}`;
    const port = `ports/${(await get(path)).aSide.accessPoint.port.uuid}`;
    expect((await call("PATCH", `${path}?dryRun=true`, set("/bandwidth", 1000))).body).toMatchObject({
      uuid: ids.redundantPair.primary,
      bandwidth: 1000,
    });
    expect((await get(path)).bandwidth).toBe(500);
    expect(refusal(await call("PATCH", path, set("/bandwidth", 750)))).toContain("/bandwidth");
    expect((await call("PATCH", path, set("/bandwidth", 1000), { "content-type": "application/json" })).status).toBe(
      415,
    );

    expect((await call("PATCH", path, set("/bandwidth", 1000))).status).toBe(202);
    expect(refusal(await call("PATCH", path, set("/name", "too-soon")))).toContain("EQ-3142510");
    sim.advance(LONG);
    expect(await get(path)).toMatchObject({ bandwidth: 1000, change: { status: "COMPLETED" } });
    expect((await get(port)).usedBandwidth).toBe(1000);
  });

  it("moves a connection to another VLAN and port", async () => {
    const { ids, call, order, get } = await start();
    const path = `connections/${(await call("POST", "connections", order())).body.uuid}`;
    await call("PATCH", path, set("/aSide/accessPoint/linkProtocols", { vlanTag: 1001 }));
    await call("PATCH", path, set("/aSide/accessPoint/port/uuid", ids.secondPort));
    expect((await get(path)).aSide.accessPoint).toMatchObject({
      port: { name: "dc-port-2" },
      linkProtocol: { type: "DOT1Q", vlanTag: 1001 },
    });
    expect((await get(`ports/${ids.port}`)).usedBandwidth).toBe(0);
  });

  it("holds a new bandwidth until the seller accepts it", async () => {
    const { ids, call, order, get } = await start();
    const path = `connections/${(await call("POST", "connections", order({ zSide: toProfile(ids.profiles.carrier) }))).body.uuid}`;
    await call("PATCH", path, set("/bandwidth", 1000));
    expect(await get(path)).toMatchObject({ bandwidth: 500, change: { status: "SUBMITTED_FOR_APPROVAL" } });
    await call("POST", `${path}/actions`, { type: "CONNECTION_UPDATE_ACCEPTANCE" });
    expect((await get(path)).bandwidth).toBe(1000);
  });

  it("performs a write that has no dry run, whatever the query says", async () => {
    const { sim, ids, call, get } = await start();
    await call("PATCH", `routers/${ids.router}?dryRun=true`, set("/name", "renamed"));
    expect((await get(`routers/${ids.router}`)).name).toBe("renamed");
    expect(sim.writes()).toHaveLength(1);
  });

  it("replaces a profile only for its owner and its current ETag", async () => {
    const { ids, call } = await start();
    const path = `serviceProfiles/${ids.ownProfile}`;
    const profile = { type: "L2_PROFILE", name: "Renamed", description: "No tags" };
    const match = { "if-match": (await call("GET", path)).headers.get("etag") };
    expect(refusal(await call("PUT", path, profile))).toContain("If-Match");
    expect((await call("PUT", path, profile, match)).body.tags).toBeUndefined();
    expect((await call("PUT", path, profile, match)).status).toBe(412);
    expect((await call("PUT", `serviceProfiles/${ids.profile}`, profile, match)).status).toBe(403);
  });

  it("creates and changes each of the other products so that it reads back", async () => {
    const { sim, ids, call, get } = await start();
    const project = { projectId: ids.projects.production };
    const billed = { project, account: { accountNumber: ids.accountNumber }, location: { metroCode: "DC" } };
    const port = {
      type: "XF_PORT",
      physicalPortsSpeed: 1000,
      physicalPortsType: "1000BASE_LX",
      connectivitySourceType: "COLO",
      encapsulation: { type: "QINQ" },
    };
    const internet = {
      type: "SINGLE_IA",
      name: "second",
      billing: { type: "FIXED" },
      routingProtocol: { type: "DIRECT", customerRoutes: [{ ipBlock: { uuid: ids.spareIpBlock } }] },
    };
    const products: [string, object, string, unknown][] = [
      [
        "routers",
        { ...billed, type: "XF_ROUTER", name: "new-router", package: { code: "LAB" }, notifications: EMAILS },
        "/package/code",
        "STANDARD",
      ],
      ["ports", { ...billed, ...port }, "/name", "renamed"],
      ["routeAggregations", { project, type: "BGP_IPv4_PREFIX_AGGREGATION", name: "sum" }, "/name", "renamed"],
      ["serviceProfiles", { type: "L2_PROFILE", name: "Offer", description: "An offer" }, "/visibility", "PUBLIC"],
      ["internetAccessServices", { ...billed, ...internet }, "/bandwidth", 500],
      ["appDomains", { project, type: "APP_DOMAIN", name: "a.example.com" }, "/description", "changed"],
      [
        "appLinks",
        { project, type: "APP_LINK", name: "link", bandwidth: 50, router: { uuid: ids.router } },
        "/bandwidth",
        100,
      ],
      ["appServices", { project, type: "APP_SERVICE", name: "api", endpoint: "api.example.com" }, "/name", "renamed"],
    ];
    for (const [collection, body, field, value] of products) {
      const created = await call("POST", collection, body);
      const path = `${collection}/${created.body.uuid}`;
      const headers = collection === "internetAccessServices" ? { "content-type": "application/json" } : {};
      await call("PATCH", path, set(field, value), headers);
      expect(await get(path), created.text).toHaveProperty(field.split("/").slice(1), value);
    }
    const routers = sim.estate.routers.length;
    expect(await call("POST", "routers?dryRun=true", products[0]?.[1])).toMatchObject({
      status: 200,
      body: { name: "new-router" },
    });
    expect(sim.estate.routers).toHaveLength(routers);
    await call("POST", `ports/${ids.secondPort}/physicalPorts/bulk`, { data: [{ type: "XF_PHYSICAL_PORT" }] });
    expect((await get(`ports/${ids.secondPort}`)).bandwidth).toBe(200_000);
  });
});

describe("routing", () => {
  const direct = (equinixIfaceIp: string) => ({ type: "DIRECT", directIpv4: { equinixIfaceIp } });
  const bgp = (customerPeerIp: string) => ({
    type: "BGP",
    customerAsn: 65_010,
    bgpIpv4: { customerPeerIp, enabled: true },
  });

  it("needs DIRECT before BGP, a free subnet, and a peer inside it", async () => {
    const { ids, call, get } = await start();
    const path = `connections/${ids.unroutedConnection}/routingProtocols`;
    expect(refusal(await call("POST", path, bgp("192.0.2.2")))).toContain("DIRECT");
    expect(refusal(await call("POST", path, direct("169.254.1.2/29")))).toContain("overlaps");
    expect(refusal(await call("POST", `${path}/bulk`, { data: [direct("192.0.2.1/30"), bgp("192.0.2.9")] }))).toContain(
      "customerPeerIp",
    );
    expect((await get(path)).data).toEqual([]);

    await call("POST", `${path}/bulk`, { data: [bgp("192.0.2.2"), direct("192.0.2.1/30")] });
    expect((await get(path)).data[1].bgpIpv4).toMatchObject({
      equinixPeerIp: "192.0.2.1",
      operation: { operationalStatus: "UP" },
    });
    expect((await get(`connections/${ids.unroutedConnection}`)).operation.equinixStatus).toBe("PROVISIONED");
  });

  it("drops a session that is disabled, and whatever a replace leaves out", async () => {
    const { ids, call, get } = await start();
    const path = `connections/${ids.routerConnection}/routingProtocols/${ids.bgpProtocol}`;
    await call("PATCH", path, set("/bgpIpv6/enabled", false));
    expect((await get(path)).bgpIpv6.operation.operationalStatus).toBe("DOWN");
    expect(refusal(await call("PATCH", path, set("/bfd/enabled", true)))).toContain("not supported");
    await call("PUT", path, bgp("169.254.1.2"));
    expect(Object.keys(await get(path)).filter((field) => field.startsWith("bgp"))).toEqual(["bgpIpv4"]);
  });

  it("shows a filter's effect only after the table is refreshed", async () => {
    const { ids, call, get, search } = await start();
    const connection = `connections/${ids.routerConnection}`;
    const advertised = async () =>
      (await search(`${connection}/advertisedRoutes`)).body.data.map((route: any) => route.prefix);
    const refresh = () =>
      call("POST", `routers/${ids.router}/actions`, {
        type: "ADVERTISED_ROUTE_ENTRY_UPDATE",
        connection: { uuid: ids.routerConnection },
      });
    const rules = `routeFilters/${ids.routeFilter}/routeFilterRules`;
    expect(
      refusal(await call("POST", `${rules}/bulk`, { data: [{ prefix: "10.20.0.0/16" }, { prefix: "10.20.0.0/16" }] })),
    ).toContain("EQ-3044202");
    await call("POST", `${rules}/bulk`, { data: [{ prefix: "10.20.0.0/16" }] });
    expect(await advertised()).not.toContain("10.20.0.0/16");
    await refresh();
    expect(await advertised()).toContain("10.20.0.0/16");

    await call("DELETE", `${connection}/routeAggregations/${ids.routeAggregation}`);
    await refresh();
    expect(await advertised()).toContain("10.30.1.0/24");
    expect(await get(`routeAggregations/${ids.routeAggregation}`)).toMatchObject({
      state: "PROVISIONED",
      connectionsCount: 0,
    });
  });

  it("leaves a filter waiting on a connection that has no BGP", async () => {
    const { ids, call, get } = await start();
    const path = `connections/${ids.unroutedConnection}/routeFilters/${ids.routeFilter}`;
    expect((await call("PUT", path, { direction: "INBOUND" })).body.attachmentStatus).toBe("ATTACHING");
    expect((await get(path)).attachmentStatus).toBe("PENDING_BGP_CONFIGURATION");
  });

  it.each([
    ["10.10.0.1", 0],
    ["203.0.113.1", 100],
  ])("pings %s with a loss of %i%%", async (destination, packetsLossPercent) => {
    const { ids, call, get } = await start();
    const path = `routers/${ids.router}/commands`;
    const request = { destination, sourceConnection: { uuid: ids.routerConnection } };
    const { body } = await call("POST", path, {
      type: "PING_COMMAND",
      project: { projectId: ids.projects.production },
      request,
    });
    expect(body.state).toBe("PENDING");
    expect(await get(`${path}/${body.uuid}`)).toMatchObject({
      state: "SUCCEEDED",
      response: { outputStructuredPing: { packetsLossPercent } },
    });
  });
});

describe("streams and deletion", () => {
  it("takes an alert rule only for an attached asset", async () => {
    const { ids, call, get } = await start();
    const created = await call("POST", "streams", {
      type: "TELEMETRY_STREAM",
      name: "new-stream",
      project: { projectId: ids.projects.staging },
    });
    const stream = `streams/${created.body.uuid}`;
    const { href: _href, ...rule } = await get(`streams/${ids.stream}/alertRules/${ids.alertRule}`);
    expect(refusal(await call("POST", `${stream}/alertRules`, rule))).toContain("Attach");
    expect((await call("PUT", `${stream}/ports/${ids.port}`, {})).body.metricsEnabled).toBe(false);
    expect((await call("POST", `${stream}/alertRules`, rule)).status).toBe(202);
    expect(refusal(await call("PUT", `${stream}/networks/${ids.networks.EVPLAN}`, {}))).toContain("asset");
    await call("DELETE", `${stream}/ports/${ids.port}`);
    expect(await get(stream)).toMatchObject({ assetsCount: 0, alertRulesCount: 1 });
  });

  it("really deletes, by an action or by a path that looks like a detachment", async () => {
    const { sim, ids, call } = await start();
    await call("POST", `connections/${ids.routerConnection}/actions`, { type: "CONNECTION_DELETION_ACCEPTANCE" });
    await call("DELETE", `streams/${ids.stream}/subscriptions/${ids.streamSubscription}`);
    expect(sim.estate.get("connections", ids.routerConnection).state).toBe("DEPROVISIONED");
    expect(sim.estate.get("streamSubscriptions", ids.streamSubscription).state).toBe("DEPROVISIONED");
  });
});
