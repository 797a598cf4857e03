import { describe, expect, it } from "vitest";
import { EXAMPLE } from "../support/broker.ts";
import { EVERY_TOOLSET } from "../support/harness.ts";
import { changeSetup } from "./support.ts";
import { workingChange } from "./working-specs.ts";

const SMALL = { connections: 0 };
const MADE_UP = "0a0a0a0a-0000-4000-8000-000000000000";
const order = (fields: any) => ({ ...EXAMPLE.spec, ...fields });
const port = (port_uuid: string, link_protocol?: any) => ({ port_uuid, link_protocol });
const outer = (vlan_s_tag: number) => ({ type: "qinq", vlan_s_tag });

/** Orders a port, and gives its id. */
async function newPort({ simulator, make }: any, fields: any): Promise<string> {
  const { spec } = workingChange(simulator, "port_create");
  return (await make("port_create", { ...spec, ...fields })).outcome.result.uuid;
}

describe("a connection is ordered", () => {
  it.each<[string, (setup: any) => any, any]>([
    [
      "from QINQ to QINQ with the outer tags alone",
      async (setup) => ({
        a_side: port(setup.ids.qinqPort, outer(1500)),
        z_side: port(await newPort(setup, { encapsulation: { type: "QINQ" } }), outer(1501)),
      }),
      { zSide: { accessPoint: { linkProtocol: { type: "QINQ", vlanSTag: 1501 } } } },
    ],
    [
      "from an outer tag to a whole port",
      ({ ids }) => ({ type: "ACCESS_EPL_VC", a_side: port(ids.qinqPort, outer(1500)), z_side: port(ids.eplPort) }),
      { aSide: { accessPoint: { linkProtocol: { vlanSTag: 1500 } } } },
    ],
    [
      "to Azure with the inner tag alone",
      ({ ids }) => ({
        z_side: {
          service_profile_uuid: ids.profiles.azure,
          metro_code: "DC",
          authentication_key: MADE_UP,
          peering_type: "PRIVATE",
          link_protocol: { type: "qinq", vlan_c_tag: 77 },
        },
      }),
      { zSide: { accessPoint: { linkProtocol: { type: "QINQ", vlanCTag: 77 } } } },
    ],
    [
      "with a DOT1Q tag given as the outer tag, as Terraform's examples do",
      ({ ids }) => ({ a_side: port(ids.port, { type: "dot1q", vlan_s_tag: 1600 }) }),
      { aSide: { accessPoint: { linkProtocol: { type: "DOT1Q", vlanSTag: 1600 } } } },
    ],
    [
      "with an ASN for the provider, within a boundary",
      () => ({ additional_info: [{ key: "ASN", value: 64_999 }], geo_scope: "conus" }),
      { additionalInfo: [{ key: "ASN", value: 64_999 }], geoScope: "CONUS" },
    ],
    [
      "as a leaf of an E-Tree",
      ({ ids }) => ({ type: "EVPTREE_VC", z_side: { network_uuid: ids.networks.EVPTREE, role: "LEAF" } }),
      { zSide: { accessPoint: { type: "NETWORK", role: "LEAF" } } },
    ],
    [
      "as Metro Connect, with no tag",
      async (setup) => ({ type: "MC_VC", a_side: port(await newPort(setup, {})), z_side: port(setup.ids.eplPort) }),
      { type: "MC_VC" },
    ],
    [
      "to an exchange, with no tag, bandwidth or metro",
      async (setup) => ({
        type: "IX_VC",
        bandwidth_mbps: undefined,
        a_side: port(await newPort(setup, { service_code: "IX" })),
        z_side: { service_profile_uuid: setup.ids.profiles.example },
      }),
      { type: "IX_VC" },
    ],
    [
      "from a device to a provider in its own metro",
      ({ ids }) => ({
        a_side: { virtual_device_uuid: ids.virtualDevice, interface_type: "CLOUD", interface_id: 6 },
        z_side: { service_profile_uuid: ids.profiles.example },
      }),
      { aSide: { accessPoint: { type: "VD", interface: { type: "CLOUD", id: 6 } } } },
    ],
    [
      "from a device to a range of VLANs",
      ({ ids }) => ({
        a_side: { virtual_device_uuid: ids.virtualDevice },
        z_side: port(ids.port, { type: "dot1q" }),
        extra: { zSide: { accessPoint: { linkProtocol: { vlanTagMin: 3000, vlanTagMax: 3010 } } } },
      }),
      { zSide: { accessPoint: { linkProtocol: { type: "DOT1Q", vlanTagMin: 3000, vlanTagMax: 3010 } } } },
    ],
    [
      "with other notifications and a reference",
      () => ({
        purchase_order_number: "PO-7",
        extra: {
          notifications: [{}, { type: "TECHNICAL", emails: ["ops@example.com"] }],
          order: { customerReferenceNumber: "CR-7" },
        },
      }),
      {
        notifications: [{ type: "ALL" }, { type: "TECHNICAL" }],
        order: { purchaseOrderNumber: "PO-7", customerReferenceNumber: "CR-7" },
      },
    ],
  ])("%s", async (_, fields, expected) => {
    const setup = await changeSetup({}, SMALL);
    const { sent, outcome } = await setup.make("connection_create", order(await fields(setup)));
    expect(sent).toMatchObject(expected);
    expect(setup.estate.get("connections", outcome.result.uuid).state).toBe("ACTIVE");
  });

  it("unless its outer tag holds an inner tag that is taken", async () => {
    const { ids, refusal } = await changeSetup({}, SMALL);
    expect(await refusal("connection_create", order({ a_side: port(ids.qinqPort, outer(2100)) }))).toContain(
      "already in use",
    );
  });

  it("unpriced, if extra holds what sets the price", async () => {
    const { propose } = await changeSetup({}, SMALL);
    const extra = { zSide: { accessPoint: { bandwidthCommit: 100 } } };
    expect((await propose("connection_create", order({ extra }))).price_context).toMatchObject({ priced: false });
  });
});

it.each<[any, string]>([
  [{ order: { termLength: 36 } }, "extra.order.termLength: belongs in term_months"],
  [{ project: { projectId: MADE_UP } }, "belongs in project_id"],
  [{ zSide: { accessPoint: { router: { uuid: MADE_UP } } } }, "belongs in z_side.cloud_router_uuid"],
  [{ zSide: { accessPoint: { virtualNetwork: { uuid: MADE_UP } } } }, "names a resource"],
  [{ aSide: { accessPoint: { type: "SP" } } }, "extra.aSide.accessPoint.type: contradicts"],
  [{ notifications: [{ emails: ["other@example.com"] }] }, "contradicts"],
  [{ endCustomer: { nmae: "x" } }, "is unknown in extra.endCustomer. Did you mean name"],
  [{ zSide: { additionalInfo: [{ key: "secretKey", value: "x" }] } }, "cloud_keys_refused"],
])("extra cannot hold %j", async (extra, words) => {
  const { simulator, refusal } = await changeSetup({}, SMALL);
  expect(await refusal("connection_create", order({ extra }))).toContain(words);
  expect(simulator.requests.filter(({ dryRun }) => dryRun)).toEqual([]);
});

it("a token is issued on a network with no name, and names no second asset", async () => {
  const { ids, make, refusal } = await changeSetup({}, SMALL);
  const spec = { type: "VC_TOKEN", issuer_side: "z_side", access_point: { network_uuid: ids.networks.EVPLAN } };
  const selecting = (...accessPointSelectors: any[]) => ({
    ...spec,
    extra: { connection: { zSide: { accessPointSelectors } } },
  });
  const { sent } = await make("service_token_create", selecting({ network: { type: "EVPLAN" } }));
  expect(sent.connection.zSide.accessPointSelectors).toEqual([
    { type: "NETWORK", network: { uuid: ids.networks.EVPLAN, type: "EVPLAN" } },
  ]);
  expect(await refusal("service_token_create", selecting({}, { port: { uuid: ids.port } }))).toContain(
    "names a resource",
  );
});

it("a token is issued on any interface of a device", async () => {
  const { ids, make } = await changeSetup({}, SMALL);
  const access_point = { virtual_device_uuid: ids.virtualDevice, interface_type: "NETWORK" };
  const { sent } = await make("service_token_create", { type: "VC_TOKEN", issuer_side: "z_side", access_point });
  expect(sent.connection.zSide.accessPointSelectors[0].interface).toEqual({ type: "NETWORK" });
});

it("a router is paid for by a marketplace subscription, and a local network needs no metro", async () => {
  const { simulator, make, refusal } = await changeSetup({}, SMALL);
  const { account_number: _, ...router } = workingChange(simulator, "router_create").spec;
  expect(await refusal("router_create", router)).toContain("account_number: required");
  const extra = { marketplaceSubscription: { type: "AWS_MARKETPLACE_SUBSCRIPTION" } };
  const { sent } = await make("router_create", { ...router, marketplace_subscription_uuid: MADE_UP, extra });
  expect(sent.marketplaceSubscription).toEqual({ uuid: MADE_UP, ...extra.marketplaceSubscription });
  await make("network_create", { type: "EPLAN", name: "lan", scope: "LOCAL", notification_emails: ["a@example.com"] });
});

describe("a port", () => {
  it("is ordered as Terraform orders it, and priced by the package in its settings", async () => {
    const { simulator, call, propose } = await changeSetup({ env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } }, SMALL);
    const { spec } = workingChange(simulator, "port_create");
    const port_request = {
      ...(await propose("port_create", spec)).compiled_request.body,
      encapsulation: { type: "DOT1Q", tagProtocolId: "0x8100" },
      settings: { packageType: "UNLIMITED", sharedPortType: false },
      additionalInfo: [{ key: "lagType", value: "New" }],
    };
    const proposal = await call("create_port", { port_request });
    expect(proposal.compiled_request.body).toEqual(port_request);
    expect(proposal.price_context.monthly_recurring).toBe(1520);
  });

  it("of an exchange has the exchange's price, when ordered and in the estate's cost", async () => {
    const { simulator, propose, make, call } = await changeSetup({}, SMALL);
    const { spec } = workingChange(simulator, "port_create");
    expect((await propose("port_create", spec)).price_context.monthly_recurring).toBe(380);
    const { proposal } = await make("port_create", { ...spec, service_code: "IX" });
    expect(proposal.price_context).toMatchObject({ monthly_recurring: 950, basis: "IX port, 10000 Mbps, in DC2" });
    const before = simulator.requests.length;
    await call("fabric_estimate_cost", {});
    const asked = JSON.stringify(simulator.requests.slice(before).map(({ body }) => body));
    expect(asked).toContain('"/port/serviceCode"');
  });
});
