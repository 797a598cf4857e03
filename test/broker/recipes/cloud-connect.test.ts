import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer";
import { describe, expect, test } from "vitest";
import { scratchDir } from "../../support/harness.ts";
import { ended } from "../plan/plans.ts";
import { cloudSetup, connectTo, GOOGLE_ADDRESSES, KEYS, PORTS, ROUTERS } from "./clouds.ts";

const ASNS = { AWS: 65_001, Azure: 12_076, Google: 16_550, Oracle: 31_898 };
const tokensOf = (...parts: unknown[]) => encode(parts.map((part) => JSON.stringify(part)).join("")).length;
const choices = ({ decisions }: any) => decisions.map(({ choice, reason }) => `${choice}: ${reason}`).join("\n");
const fieldsAsked = ({ questions }: any) => questions.map(({ field }) => field);
const endsOf = (orders: any[]) =>
  orders.map(({ aSide: { accessPoint } }) => (accessPoint.port ?? accessPoint.router).uuid);

describe.each(["AWS", "Azure", "Google", "Oracle"])("to %s", (provider) => {
  test.each([
    ["routers", ROUTERS],
    ["ports", PORTS],
  ])("from %s, one proposal and one approval build a sound pair", async (kind, from) => {
    const directory = scratchDir();
    const cloud = await cloudSetup({ env: { EQUINIX_MCP_DATA_DIR: directory } });
    const isRouted = kind === "routers";
    const change = connectTo(provider, from, isRouted && provider === "Google" ? { addresses: GOOGLE_ADDRESSES } : {});
    const proposal = await cloud.propose(change);
    const confirmed = await cloud.confirm(proposal);
    const status = await ended(cloud, confirmed);
    expect(status.state).toBe("executed");
    expect(cloud.forms).toHaveLength(1);
    expect(proposal.not_listed).toBeUndefined();
    const described = await cloud.call("fabric_describe", { topic: "cloud_connect" });
    expect(tokensOf(described, change, proposal, { confirm_token: proposal.confirm_token }, confirmed)).toBeLessThan(
      2500,
    );

    const name = `${provider.toLowerCase()}-dc-200`;
    expect(proposal.summary).toBe(`Order 2 × 200 Mbps connections "${name}"${isRouted ? " with BGP" : ""}`);
    const legs = cloud.legs(name);
    expect(status.ordered.map(({ uuid }) => uuid)).toEqual(legs.map(({ uuid }) => uuid));
    expect(legs.map(({ redundancy }) => redundancy.priority)).toEqual(["PRIMARY", "SECONDARY"]);
    expect(legs[1].redundancy.group).toBe(legs[0].redundancy.group);
    const keys = [KEYS[provider]].flat();
    expect(cloud.orders().map(({ zSide }) => zSide.accessPoint.authenticationKey)).toEqual([keys[0], keys.at(-1)]);
    expect(cloud.protocols("BGP").map(({ customerAsn }) => customerAsn)).toEqual(
      isRouted ? [ASNS[provider], ASNS[provider]] : [],
    );

    const waiting = provider === "Oracle" ? [] : ["waiting_on_us", "waiting_on_us"];
    expect((await cloud.findings("fabric_check_health", name)).map(({ kind }) => kind)).toEqual(waiting);
    for (const { uuid } of legs) cloud.simulator.estate.finishAtProvider(uuid);
    cloud.simulator.estate.refreshRoutes();
    expect(await cloud.findings("fabric_check_health", name)).toEqual([]);
    // Each pair meets its cloud in one metro, which the region or the circuit decides.
    const weaknesses = await cloud.findings("fabric_check_resilience", name);
    expect(weaknesses.filter(({ kind }) => kind !== "shared_metro")).toEqual([]);

    const again = await cloud.refuses(change);
    expect(again.error).toBe("no_change");
    expect(JSON.stringify(again)).toContain(`${name}-pri`);
    const stored = readdirSync(directory, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(directory, entry.name), "latin1"));
    expect(stored.join()).toContain(`${name}-pri`);
    const secrets = [...keys, ...cloud.protocols("BGP").flatMap(({ bgpAuthKey }) => bgpAuthKey ?? [])];
    for (const secret of secrets) {
      expect(JSON.stringify([proposal, confirmed, status, again, stored])).not.toContain(secret);
      expect(cloud.forms[0].message).toContain(secret);
    }
  });
});

describe("the ends", () => {
  test("a metro with one router gets the nearest other, and one that is named twice gets a plain warning", async () => {
    const { propose } = await cloudSetup({}, { connections: 6, healthy: true });
    for (const from of ["Ashburn", "dc-router-1"])
      expect(choices(await propose(connectTo("amazon", from, { provider_key: KEYS.AWS })))).toContain(
        'From router "dc-router-1" and router "ny-router-1"',
      );
    expect(choices(await propose(connectTo("AWS", [ROUTERS[0], ROUTERS[0]])))).toMatch(/NOT DIVERSE.*this router/);
  });

  test("ports on one switch, full ports and ports that are down are passed over", async () => {
    const { simulator, run, orders, propose } = await cloudSetup({}, { connections: 6, healthy: true });
    const { estate, ids } = simulator;
    const { device } = estate.get("ports", ids.port);
    estate.update("ports", ids.secondPort, { device });
    await run(connectTo("AWS", ["dc-port-1"]));
    expect(endsOf(orders())).toEqual([ids.port, ids.qinqPort]);
    for (const change of [
      { availableBandwidth: 100 },
      { availableBandwidth: 9000, operation: { operationalStatus: "DOWN" } },
    ]) {
      estate.update("ports", ids.qinqPort, change);
      const weak = choices(await propose(connectTo("AWS", ["dc-port-1"], { name: "second" })));
      expect(weak).toMatch(/"dc-port-1" and port "dc-port-2": NOT DIVERSE.*one switch.*nothing better/);
      expect(weak).toContain('A new order, beside "aws-dc-200-pri"');
    }
  });

  test("Azure's legs get one customer ASN and one inner VLAN", async () => {
    const { simulator, run, orders, refuses, propose } = await cloudSetup({}, { connections: 6, healthy: true });
    simulator.estate.update("routers", simulator.ids.secondRouter, { equinixAsn: 13_531 });
    expect((await refuses(connectTo("Azure", ROUTERS))).message).toContain("one customer ASN");
    expect(choices(await propose(connectTo("Azure", "DC")))).toContain('From port "dc-port-1" and port "dc-port-2"');
    await run(connectTo("Azure", ["dc-port-1", "dc-qinq-1"]));
    const [primary, secondary] = orders();
    expect(primary.zSide.accessPoint.linkProtocol).toEqual({ type: "QINQ", vlanCTag: 10 });
    expect(secondary.aSide.accessPoint.linkProtocol).toEqual({ type: "QINQ", vlanSTag: 10, vlanCTag: 10 });
  });

  test("an end that cannot take its leg is refused before the first leg is ordered", async () => {
    const { simulator, refuses } = await cloudSetup();
    simulator.estate.update("routers", simulator.ids.secondRouter, { package: { code: "LAB" } });
    expect((await refuses(connectTo("AWS", ROUTERS))).message).toContain('"ny-router-1" takes at most 50 Mbps');
    expect((await refuses(connectTo("AWS", ["dc-port-1", "dc-epl-1"]))).message).toContain("takes no VLAN tags");
    expect((await refuses(connectTo("AWS", "Miami"))).message).toContain("No port or router in MI");
    expect((await refuses(connectTo("AWS", PORTS, { bfd: true }))).message).toContain("bfd does not apply to ports");
    expect((await refuses(connectTo("AWS", "nowhere"))).error).toBe("not_found");
  });
});

describe("what it does not guess", () => {
  test("the key, the project and the size are asked for at once, with the candidates", async () => {
    const { simulator, refuses, run, orders } = await cloudSetup();
    const { estate, ids } = simulator;
    estate.update("ports", ids.secondPort, { project: { projectId: ids.projects.staging } });
    const asked = await refuses(connectTo("AWS", "DC", { provider_key: undefined, bandwidth_mbps: 250 }));
    expect(asked).toMatchObject({
      error: "needs_answers",
      questions: [
        { field: "project_id", candidates: ["Production", "Staging"] },
        { field: "provider_key" },
        { field: "bandwidth_mbps", candidates: expect.arrayContaining(["200", "300"]) },
      ],
    });
    const staging = connectTo("AWS", "DC", { project_id: "Staging", redundant: false });
    expect(fieldsAsked(await refuses(staging))).toEqual(["notification_emails"]);
    await run({ ...staging, spec: { ...staging.spec, notification_emails: ["ops@example.com"] } });
    expect(orders()).toMatchObject([{ name: "aws-dc-200", project: { projectId: ids.projects.staging } }]);
    expect(endsOf(orders())).toEqual([ids.secondPort]);
  });

  test("the billing account, the region and the gateway's ASN are asked for where there are several", async () => {
    const { simulator, refuses } = await cloudSetup();
    const { estate, ids } = simulator;
    estate.update("ports", ids.secondPort, { account: { accountNumber: 777 } });
    estate.update("serviceProfiles", ids.profiles.aws, (profile: any) => {
      profile.metros[0].sellerRegions["us-east-2"] = "Ohio";
    });
    estate.update("routingProtocols", ids.bgpProtocol, { customerAsn: 64_700 });
    const { questions } = await refuses(connectTo("AWS", "DC"));
    expect(questions).toMatchObject([
      { field: "from", candidates: expect.arrayContaining(["dc-port-2 (port, account 777)"]) },
      { field: "region", candidates: ["us-east-1", "us-east-2"] },
    ]);
    expect((await refuses(connectTo("AWS", ROUTERS, { region: "us-east-1" }))).questions).toMatchObject([
      { field: "peer_asn", candidates: ["64700", "65001"] },
    ]);
  });

  test("a key that will not do is never repeated", async () => {
    const { simulator, refuses } = await cloudSetup();
    const [one, two] = KEYS.Google;
    for (const [provider, provider_key, more] of [
      ["AWS", "2109-8765-4321"],
      ["AWS", [KEYS.AWS, "999999999999"]],
      ["Azure", KEYS.AWS],
      ["Google", one],
      ["Google", [one, two.replace(/2$/, "1")]],
      ["Google", [one, two], { region: "us-west1" }],
      ["Oracle", [KEYS.Oracle[0], KEYS.Oracle[0]]],
    ] as any) {
      const asked = await refuses(connectTo(provider, PORTS, { provider_key, ...more }));
      expect(fieldsAsked(asked)).toEqual(["provider_key"]);
      for (const key of [provider_key].flat()) expect(JSON.stringify(asked)).not.toContain(key);
    }
    for (const provider_key of [Number(KEYS.AWS), [KEYS.AWS, KEYS.AWS, KEYS.AWS], { id: KEYS.AWS }])
      expect(JSON.stringify(await refuses(connectTo("AWS", PORTS, { provider_key })))).not.toContain(KEYS.AWS);

    const body = [{ errorCode: "EQ-3142501", errorMessage: `No circuit has the key ${KEYS.Oracle[1]}` }];
    simulator.inject({ operation: "validateConnections", status: 400, body });
    const refused = await refuses(connectTo("Oracle", ROUTERS));
    expect(refused.message).toMatch(/second key.*No circuit has the key <hidden>/);
    expect(JSON.stringify(refused)).not.toContain(KEYS.Oracle[1]);
  });
});

describe("the provider's end", () => {
  test("each Google key gets its own zone's profile, in a metro of its region", async () => {
    const { simulator, run, orders } = await cloudSetup();
    const provider_key = KEYS.Google.map((key) => key.replace("us-east4", "us-central1")).reverse();
    await run(connectTo("gcp", PORTS, { provider_key }));
    const { googleZone2, google } = simulator.ids.profiles;
    expect(orders().map(({ zSide }) => zSide.accessPoint)).toMatchObject(
      [googleZone2, google].map((uuid) => ({
        profile: { uuid },
        sellerRegion: "us-central1",
        location: { metroCode: "CH" },
      })),
    );
  });

  test("AWS's profile is the one that sells the size, and never a reseller's", async () => {
    const { simulator, propose } = await cloudSetup();
    const { uuid, ...aws } = structuredClone(simulator.estate.get("serviceProfiles", simulator.ids.profiles.aws));
    for (const name of ["AWS Direct Connect by Acme", "AWS Direct Connect - High Capacity"])
      simulator.estate.add("serviceProfiles", {
        ...aws,
        name,
        accessPointTypeConfigs: [{ type: "COLO", supportedBandwidths: [25_000] }],
      });
    expect(choices(await propose(connectTo("AWS", PORTS, { bandwidth_mbps: 25_000 })))).toContain(
      'To "AWS Direct Connect - High Capacity" in DC',
    );
  });

  test("any other profile goes by its name, and its ASN is asked for", async () => {
    const { refuses, run, protocols } = await cloudSetup();
    expect(fieldsAsked(await refuses(connectTo("Example Carrier WAN", ROUTERS)))).toEqual(["peer_asn"]);
    const status = await run(connectTo("Example Carrier WAN", ROUTERS, { peer_asn: 65_100, bfd: true }));
    expect(status.state).toBe("executed");
    expect(protocols("BGP")).toMatchObject(Array(2).fill({ customerAsn: 65_100, bfd: { enabled: true } }));
  });
});

describe("proposing it again", () => {
  test("adds Google's routing once its addresses are known, and orders nothing", async () => {
    const { propose, confirm, run, orders, protocols, ...cloud } = await cloudSetup();
    const proposal = await propose(connectTo("Google", ROUTERS));
    expect(proposal.left_out[0].reason).toContain("Google picks the addresses");
    const status = await ended(cloud, await confirm(proposal));
    expect(status.waiting[0].next_step).toMatch(/Activate the VLAN attachment.*lacks its routing/);
    expect(protocols("DIRECT")).toEqual([]);
    await run(connectTo("Google", ROUTERS, { provider_key: undefined, addresses: GOOGLE_ADDRESSES }));
    expect(orders()).toHaveLength(2);
    expect(protocols("BGP").map(({ bgpIpv4 }) => bgpIpv4.customerPeerIp)).toEqual(["169.254.61.1", "169.254.87.9"]);
  });

  test("finishes a plan that Fabric stopped, which said what is billing and whose move it is", async () => {
    const { simulator, run, orders, protocols } = await cloudSetup();
    const body = [{ errorCode: "EQ-3142501", errorMessage: "The provider has not accepted the connection" }];
    simulator.inject({ operation: "createConnectionRoutingProtocol", skip: 1, status: 400, body });
    const stopped = await run(connectTo("AWS", "DC"));
    expect(stopped).toMatchObject({
      state: "stopped",
      waiting: expect.arrayContaining([
        expect.objectContaining({ on: "us", billing: true, next_step: expect.stringContaining("AWS console") }),
      ]),
      remaining: { change_type: "plan" },
    });
    simulator.clearFaults();
    expect((await run(connectTo("AWS", "DC"))).state).toBe("executed");
    expect(orders()).toHaveLength(2);
    expect(protocols("DIRECT")).toHaveLength(2);
    expect(protocols("BGP")[1].bgpIpv4).toEqual(protocols("BGP")[0].bgpIpv4);
  });

  test("adds a missing second leg, and asks for a name if the name is another job's", async () => {
    const { run, refuses, legs } = await cloudSetup();
    await run(connectTo("Azure", ["dc-port-1"], { redundant: false, name: "erp" }));
    await run(connectTo("Azure", PORTS, { name: "erp" }));
    const [primary, secondary, ...others] = legs("erp");
    expect([secondary.redundancy.group, others]).toEqual([primary.redundancy.group, []]);
    expect(secondary.zSide.accessPoint.linkProtocol).toEqual(primary.zSide.accessPoint.linkProtocol);
    const larger = { name: "erp", bandwidth_mbps: 500 };
    expect((await refuses(connectTo("Azure", PORTS, larger))).next_step).toContain("service_upgrade");
    expect(fieldsAsked(await refuses(connectTo("Azure", PORTS, { ...larger, provider_key: undefined })))).toContain(
      "name",
    );
  });

  test("sees its own legs before Fabric's search does", async () => {
    const { run, refuses, propose } = await cloudSetup({}, { connections: 8, healthy: true, searchLagMs: 300_000 });
    await run(connectTo("AWS", PORTS));
    expect((await refuses(connectTo("AWS", PORTS))).error).toBe("no_change");
    await run(connectTo("AWS", ROUTERS, { name: "routed" }));
    expect((await propose(connectTo("AWS", ROUTERS, { name: "routed" }))).twins).not.toHaveLength(0);
  });
});
