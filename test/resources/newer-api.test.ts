import { expect, test } from "vitest";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { recordsOf } from "../query/support.ts";
import { brokerSetup } from "../support/broker.ts";
import { connect, simulate } from "../support/harness.ts";
import { workingChange } from "./working-specs.ts";

const SIGNATURE = "/ownershipChallengeDetails/signature";

test("a public ASN is registered, waits for its proof, and takes nothing but a signature", async () => {
  const { simulator, change, call, refused } = await brokerSetup();
  const project = { projectId: simulator.ids.projects.production };
  const body = { type: "PUBLIC_ASN", rirRegion: "APNIC", ownershipChallengeDetails: { type: "RPKI" }, project };
  const refusal = async (change_type: string, spec: object) =>
    (await refused("fabric_propose_change", { change_type, spec })).message;
  expect(await refusal("asn_create", { body })).toContain("needs body.number");

  const { uuid } = (await change({ change_type: "asn_create", spec: { body: { ...body, number: 64_501 } } })).result;
  const read = () => call("fabric_get", { resource: "asns", id: "AS64501" });
  expect(await read()).toMatchObject({ uuid, status: "PENDING" });
  expect(await refusal("asn_update", { uuid, body: [{ op: "remove", path: SIGNATURE }] })).toContain("never deletes");
  const signing = [{ op: "replace", path: SIGNATURE, value: "c2ln" }];
  await change({ change_type: "asn_update", spec: { uuid, body: signing } });
  expect((await read()).status).toBe("PROVISIONED");

  const assigned = (await change(workingChange(simulator, "asn_create"))).result;
  expect(await refusal("asn_update", { uuid: assigned.uuid, body: signing })).toContain("no RPKI challenge");
});

test("attaching a device's interface keeps those that were on the stream, even one added after the proposal", async () => {
  const { simulator, change, propose, confirm } = await brokerSetup();
  const attaching = workingChange(simulator, "stream_device_attach");
  const adding = (id: number) => ({ ...attaching, spec: { ...attaching.spec, interface_ids: [id] } });
  const early = await propose(adding(9));
  await change(adding(4));
  expect(await confirm(early)).toMatchObject({ executed: false });
  expect(simulator.writes().map(({ body }) => body)).toEqual([
    { metricsEnabled: true, interfaces: [{ id: 3 }, { id: 4 }] },
  ]);
});

test("a Dynatrace sink takes its token, which is in no result", async () => {
  const { simulator, propose, confirm, call } = await brokerSetup();
  const credential = { type: "API_TOKEN", apiToken: `${SECRET_MARKER}-dynatrace` };
  const sink = { type: "DYNATRACE", uri: "https://tenant.example.com", credential };
  const spec = { stream_uuid: simulator.ids.stream, body: { type: "STREAM_SUBSCRIPTION", name: "dynatrace", sink } };
  const proposal = await propose({ change_type: "stream_subscription_create", spec });
  const outcome = await confirm(proposal);
  expect(simulator.writes()).toMatchObject([{ body: { sink } }]);
  const stored = await call("fabric_get", { resource: "stream_subscriptions", id: "dynatrace" });
  expect(JSON.stringify([proposal, outcome, stored])).not.toContain(SECRET_MARKER);
});

test.each(["connection_create", "router_create"])("%s takes a term of 60 months", async (name) => {
  const { simulator, change } = await brokerSetup();
  const { change_type, spec } = workingChange(simulator, name);
  expect(await change({ change_type, spec: { ...spec, term_months: 60 } })).toMatchObject({ executed: true });
  expect(simulator.writes()).toMatchObject([{ body: { order: { termLength: 60 } } }]);
});

test("a stream's assets are listed by type, and live events are at their new address", async () => {
  const simulator = await simulate();
  const { ids, estate } = simulator;
  const { call } = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: "core,streams" } });
  const listed = async (asset: string) =>
    recordsOf(await call("list_stream_attached_assets_by_type", { stream_uuid: ids.stream, asset })).map(
      ({ uuid }) => uuid,
    );
  const routers = estate.under("streamAssets", ids.stream).filter(({ type }) => type === "XF_ROUTER");
  expect(routers.length).toBeGreaterThan(1);
  expect((await listed("routers")).sort()).toEqual(routers.map(({ uuid }) => uuid).sort());
  expect(await listed("networkEdgeDevices")).toEqual([ids.secondVirtualDevice]);

  const and = [{ property: "/subject", operator: "IN", values: [`/fabric/v4/ports/${ids.port}`] }];
  await call("fabric_read", { operation: "searchLastOpEvents", arguments: { body: { filter: { and } } } });
  expect(simulator.requests.at(-1)).toMatchObject({ path: "/fabric/v4/liveEvents/search", status: 200 });
});

test("an ASN is named in its proposal, and one that cannot be registered is refused before anyone is asked", async () => {
  const { simulator, propose, refused } = await brokerSetup();
  const project = { projectId: simulator.ids.projects.production };
  const creating = (type: string, number?: number) => ({
    change_type: "asn_create",
    spec: { body: { type, number, project } },
  });
  const refusal = async (type: string, number: number) =>
    (await refused("fabric_propose_change", creating(type, number))).message;
  for (const number of [-4, 0, 64_512, 4_200_000_000, 2 ** 32])
    expect(await refusal("PUBLIC_ASN", number)).toContain("is no public ASN");
  expect(await refusal("PUBLIC_ASN", 64_500)).toContain('"AS64500" is registered already');
  expect((await propose(creating("PRIVATE_ASN", 65_001))).warnings[0]).toContain("may not be AS65001");
  expect((await propose(creating("PUBLIC_ASN", 64_501))).target).toBe("new public ASN AS64501");
});

test("a public ASN that waits for its proof is said to be our move", async () => {
  const { simulator, change, getChange } = await brokerSetup();
  const body = { type: "PUBLIC_ASN", number: 64_501, project: { projectId: simulator.ids.projects.production } };
  const { next_step } = await getChange(await change({ change_type: "asn_create", spec: { body } }));
  expect(next_step).toMatch(/your move.*asn_update/);
});

test("an interface that the device lacks is refused", async () => {
  const { simulator, change, refused } = await brokerSetup();
  const attaching = workingChange(simulator, "stream_device_attach");
  simulator.estate.update("devices", simulator.ids.secondVirtualDevice, { interfaces: [{ id: 3 }, { id: 4 }] });
  const absent = { ...attaching, spec: { ...attaching.spec, interface_ids: [4, 99] } };
  expect((await refused("fabric_propose_change", absent)).message).toContain("no interface 99. It has 3, 4");
  expect(await change(attaching)).toMatchObject({ executed: true });
});
