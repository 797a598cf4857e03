import { describe, expect, it } from "vitest";
import { EMAILS, onPort, refusal, start, toProfile, where } from "./support.ts";

describe("ordering a connection", () => {
  it.each([0, 1, 7, 20, 41, 500])("takes the documented example in an estate of %i", async (connections) => {
    const { sim, call, order } = await start({ connections });
    const dry = await call("POST", "connections?dryRun=true", order());
    expect(dry).toMatchObject({ status: 200, body: { ...order(), redundancy: { priority: "PRIMARY" } } });
    expect(dry.body.uuid).toBeUndefined();
    expect(sim.estate.connections).toHaveLength(connections);
    expect(sim.writes()).toEqual([]);

    expect((await call("POST", "connections", order())).status).toBe(201);
    expect(sim.estate.connections).toHaveLength(connections + 1);
    expect(sim.writes()).toHaveLength(1);
  });

  it("provisions over time, and shows in searches only after the lag", async () => {
    const { sim, call, order, get, search } = await start({ settleMs: 600_000, searchLagMs: 1_200_000 });
    const { uuid, state } = (await call("POST", "connections", order())).body;
    const found = async () => (await search("connections", where("/uuid", "=", uuid))).body.data.length;
    expect(state).toBeUndefined();
    expect((await get(`connections/${uuid}`)).state).toBe("PROVISIONING");
    sim.advance(600_000);
    expect(await get(`connections/${uuid}`)).toMatchObject({
      state: "ACTIVE",
      operation: { equinixStatus: "PROVISIONED" },
    });
    expect(await found()).toBe(0);
    sim.advance(600_000);
    expect(await found()).toBe(1);
  });

  it("refuses a VLAN that is taken and bandwidth that is not there, until a delete frees them", async () => {
    const { ids, call, order } = await start();
    const first = await call("POST", "connections", order({ bandwidth: 60_000 }));
    expect(refusal(await call("POST", "connections", order()))).toMatch(/^400 EQ-3142501 .*already in use/);
    expect(refusal(await call("POST", "connections", order({ aSide: onPort(ids.port, 5) })))).toMatch(/already in use/);
    expect(
      refusal(await call("POST", "connections", order({ aSide: onPort(ids.port, 1001), bandwidth: 60_000 }))),
    ).toMatch(/\/bandwidth/);
    await call("DELETE", `connections/${first.body.uuid}`);
    expect((await call("POST", "connections", order({ bandwidth: 60_000 }))).status).toBe(201);
  });

  it("joins every kind of endpoint, and redeems a token once", async () => {
    const { ids, call, order, get } = await start();
    const router = { accessPoint: { type: "CLOUD_ROUTER", router: { uuid: ids.router } } };
    const port = (uuid: string, linkProtocol?: object) => ({
      accessPoint: { type: "COLO", port: { uuid }, linkProtocol },
    });
    const orders = [
      { type: "IP_VC", aSide: router },
      {
        type: "IPWAN_VC",
        aSide: router,
        zSide: { accessPoint: { type: "NETWORK", network: { uuid: ids.networks.IPWAN } } },
      },
      { aSide: { accessPoint: { type: "VD", virtualDevice: { uuid: ids.virtualDevice } } } },
      { aSide: port(ids.qinqPort, { type: "QINQ", vlanSTag: 10, vlanCTag: 20 }) },
      { type: "EPL_VC", aSide: port(ids.eplPort), zSide: port(ids.secondEplPort) },
      { aSide: { serviceToken: { uuid: ids.aSideToken } } },
      { zSide: { serviceToken: { uuid: ids.zSideToken } } },
    ];
    for (const fields of orders) expect((await call("POST", "connections", order(fields))).text).toMatch(/^{"href"/);
    expect((await get(`serviceTokens/${ids.aSideToken}`)).state).toBe("ACTIVE");
    expect(refusal(await call("POST", "connections", order(orders[5])))).toMatch(/has been used/);
    expect(refusal(await call("POST", "connections", order({ aSide: router })))).toMatch(/\/aSide\/accessPoint\/type/);
  });

  it.each([
    ["aws", { authenticationKey: "123456789012", sellerRegion: "us-east-1" }],
    ["azure", { authenticationKey: "00000000-0000-0000-0000-000000000001", peeringType: "PRIVATE" }],
    ["google", { authenticationKey: "key/us-east4/1", sellerRegion: "us-east4" }],
    ["oracle", { authenticationKey: "ocid1.virtualcircuit.example", sellerRegion: "us-ashburn-1" }],
  ] as const)("needs each of %s's fields", async (cloud, fields) => {
    const { ids, call, order } = await start();
    const tryWith = (point: object) =>
      call("POST", "connections?dryRun=true", order({ zSide: toProfile(ids.profiles[cloud], point) }));
    expect((await tryWith(fields)).status).toBe(200);
    for (const field of [...Object.keys(fields), "location"]) {
      expect(refusal(await tryWith({ ...fields, [field]: undefined }))).toContain(`/zSide/accessPoint/${field}`);
    }
  });

  it("gives a secondary only to a group that has a primary and no secondary", async () => {
    const { ids, call, order } = await start();
    const { group } = (await call("POST", "connections", order())).body.redundancy;
    const secondary = (vlan: number, group?: string) =>
      call(
        "POST",
        "connections",
        order({ aSide: onPort(ids.secondPort, vlan), redundancy: { priority: "SECONDARY", group } }),
      );
    expect(refusal(await secondary(1000))).toContain("/redundancy/group");
    expect((await secondary(1000, group)).body.redundancy).toEqual({ group, priority: "SECONDARY" });
    expect(refusal(await secondary(1001, group))).toContain("already has a SECONDARY");
  });
});

describe("other orders", () => {
  it("lets members join a network only once it is active", async () => {
    const { sim, call, order } = await start({ settleMs: 600_000 });
    const network = {
      type: "EVPLAN",
      name: "new-lan",
      scope: "LOCAL",
      location: { metroCode: "DC" },
      notifications: EMAILS,
    };
    expect(await call("POST", "networks?dryRun=true", network)).toMatchObject({ status: 201, body: network });
    const { status, body } = await call("POST", "networks", network);
    expect([status, body.state]).toEqual([202, "INACTIVE"]);
    const member = order({
      type: "EVPLAN_VC",
      zSide: { accessPoint: { type: "NETWORK", network: { uuid: body.uuid } } },
    });
    expect(refusal(await call("POST", "connections", member))).toContain("EQ-3142502");
    sim.advance(600_000);
    expect((await call("POST", "connections", member)).status).toBe(201);
  });

  it("holds a token's VLAN against other orders", async () => {
    const { ids, call, order } = await start();
    const token = {
      type: "VC_TOKEN",
      name: "t",
      connection: { zSide: { accessPointSelectors: [onPort(ids.port, 1000).accessPoint] } },
    };
    expect(await call("POST", "serviceTokens", token)).toMatchObject({ status: 201, body: { state: "INACTIVE" } });
    expect(refusal(await call("POST", "connections", order()))).toContain("already in use");
    expect(
      refusal(
        await call("POST", "serviceTokens", {
          ...token,
          expiry: 91,
          connection: { zSide: { accessPointSelectors: [onPort(ids.port, 1001).accessPoint] } },
        }),
      ),
    ).toContain("90 days");
  });

  it("prices a product by account and term, and only when it is fully described", async () => {
    const { call, clientFor, search } = await start();
    const type = where("/type", "=", "VIRTUAL_CONNECTION_PRODUCT");
    const product = [
      type,
      where("/connection/type", "=", "EVPL_VC"),
      where("/connection/bandwidth", "IN", "500"),
      ...["aSide", "zSide"].flatMap((side) => [
        where(`/connection/${side}/accessPoint/type`, "=", "COLO"),
        where(`/connection/${side}/accessPoint/location/metroCode`, "=", "DC"),
      ]),
    ];
    const prices = async (client: typeof call, ...more: unknown[]) =>
      (await client("POST", "prices/search", { filter: { and: [...product, ...more] } })).body.data.map(
        (row: any) => row.charges[0].price,
      );
    expect(await prices(call)).toEqual([130]);
    expect(await prices(call, where("/termLength", "IN", "12", "36"))).toEqual([117, 104]);
    expect(await prices(call, where("/connection/aSide/accessPoint/port/settings/buyout", "=", "true"))).toEqual([0]);
    expect(await prices(clientFor("other"))).toEqual([162.5]);
    expect(refusal(await search("prices", type))).toContain("400 EQ-3038010");
    expect(refusal(await search("prices", ...product.slice(0, -1)))).toContain("metro");
  });
});
