import { describe, expect, test } from "vitest";
import { brokerSetup, EXAMPLE, exampleWith, NETWORK } from "../support/broker.ts";

const dot1q = (vlan_tag: number) => ({ type: "dot1q", vlan_tag });
const PORT = EXAMPLE.spec.a_side.port_uuid;
const TOKEN = {
  change_type: "service_token_create",
  spec: {
    type: "VC_TOKEN",
    name: "for-a-partner",
    issuer_side: "z_side",
    connection_type: "EVPL_VC",
    expiry_days: 7,
    supported_bandwidths_mbps: [500],
  },
};

describe("connection_create", () => {
  test.each<[string, (ids: any) => any, any]>([
    [
      "port to port",
      (ids) => ({ z_side: { port_uuid: ids.remotePort, link_protocol: dot1q(1001) } }),
      { zSide: { accessPoint: { type: "COLO" } } },
    ],
    [
      "a QINQ port",
      (ids) => ({
        a_side: { port_uuid: ids.qinqPort, link_protocol: { type: "qinq", vlan_s_tag: 300, vlan_c_tag: 30 } },
      }),
      { aSide: { accessPoint: { linkProtocol: { vlanSTag: 300, vlanCTag: 30 } } } },
    ],
    [
      "whole ports",
      (ids) => ({ type: "EPL_VC", a_side: { port_uuid: ids.eplPort }, z_side: { port_uuid: ids.secondEplPort } }),
      { type: "EPL_VC" },
    ],
    [
      "a router",
      (ids) => ({ type: "IP_VC", a_side: { cloud_router_uuid: ids.router } }),
      { aSide: { accessPoint: { type: "CLOUD_ROUTER" } } },
    ],
    [
      "a network",
      (ids) => ({ type: "EVPLAN_VC", z_side: { network_uuid: ids.networks.EVPLAN } }),
      { zSide: { accessPoint: { type: "NETWORK" } } },
    ],
    [
      "a virtual device",
      (ids) => ({ a_side: { virtual_device_uuid: ids.virtualDevice, interface_id: 7 } }),
      { aSide: { accessPoint: { interface: { id: 7 } } } },
    ],
    ["an A-side token", (ids) => ({ a_side: { service_token_uuid: ids.aSideToken } }), { aSide: { serviceToken: {} } }],
    [
      "a term",
      () => ({ term_months: 24, purchase_order_number: "PO-1" }),
      { order: { termLength: 24, purchaseOrderNumber: "PO-1" } },
    ],
  ])("with %s", async (_, fields, expected) => {
    const { simulator, change } = await brokerSetup();
    const { result } = await change(exampleWith(fields(simulator.ids)));
    expect(simulator.estate.get("connections", result.uuid)).toMatchObject(expected);
  });

  test.each([
    ["aws", { authentication_key: "210987654321", seller_region: "us-east-1" }],
    ["azure", { authentication_key: "0f0e0d0c-0b0a-4908-8706-050403020100", peering_type: "PRIVATE" }],
    ["google", { authentication_key: "0f0e0d0c-0b0a-4908-8706-050403020100/us-east4/1", seller_region: "us-east4" }],
    ["oracle", { authentication_key: "ocid1.virtualcircuit.oc1.iad.aaaabbbb", seller_region: "us-ashburn-1" }],
  ])("to %s: the person sees the provider key, and the model does not get it back", async (cloud, fields) => {
    const { simulator, propose, confirm, getChange, forms } = await brokerSetup();
    const proposal = await propose(
      exampleWith({
        bandwidth_mbps: 1000,
        z_side: { service_profile_uuid: simulator.ids.profiles[cloud], metro_code: "DC", ...fields },
      }),
    );
    const result = await confirm(proposal);
    expect(simulator.estate.get("connections", result.result.uuid).zSide.accessPoint.authenticationKey).toBe(
      fields.authentication_key,
    );
    expect(forms[0].message).toContain(`authenticationKey = "${fields.authentication_key}"`);
    expect(JSON.stringify([proposal, result, await getChange(result)])).not.toContain(fields.authentication_key);
  });

  test("a provider key that Fabric quotes in an error is hidden", async () => {
    const { simulator, refused } = await brokerSetup();
    simulator.inject({
      operation: "createConnection",
      status: 400,
      body: [{ errorMessage: "Bad key my-pairing-key", additionalInfo: [{ reason: "my-pairing-key" }] }],
    });
    const error = await refused(
      "fabric_propose_change",
      exampleWith({ z_side: { ...EXAMPLE.spec.z_side, authentication_key: "my-pairing-key" } }),
    );
    expect(error.message).toContain("Bad key <hidden>");
    expect(JSON.stringify(error)).not.toContain("my-pairing-key");
  });

  test("a metro_code that is not the asset's own cannot lower the price", async () => {
    const { simulator, refused } = await brokerSetup();
    const z_side = { port_uuid: simulator.ids.remotePort, link_protocol: dot1q(1001), metro_code: "DC" };
    expect((await refused("fabric_propose_change", exampleWith({ z_side }))).message).toBe(
      'The port is in "SV", and metro_code says DC.',
    );
  });

  test("a secondary joins its primary's group", async () => {
    const { simulator, change, refused } = await brokerSetup();
    const primary = await change(exampleWith({ redundancy: { priority: "PRIMARY" } }));
    const secondaryOf = ({ result }) =>
      exampleWith({
        a_side: { port_uuid: simulator.ids.secondPort, link_protocol: dot1q(1000) },
        redundancy: { priority: "SECONDARY", primary_uuid: result.uuid },
      });
    const secondary = await change(secondaryOf(primary));
    expect(simulator.estate.get("connections", secondary.result.uuid).redundancy).toEqual({
      priority: "SECONDARY",
      group: primary.result.redundancy_group,
    });
    expect((await refused("fabric_propose_change", secondaryOf(secondary))).message).toContain("names a secondary");
  });
});

test("a regional network is made in its region", async () => {
  const { simulator, change } = await brokerSetup();
  const { result } = await change({ ...NETWORK, spec: { ...NETWORK.spec, scope: "REGIONAL", region: "EMEA" } });
  expect(simulator.estate.get("networks", result.uuid)).toMatchObject({
    scope: "REGIONAL",
    location: { region: "EMEA" },
  });
});

test("a token's UUID is in the result that made it and the form that sends it, and nowhere else", async () => {
  const { simulator, propose, confirm, getChange, call, forms } = await brokerSetup();
  const proposal = await propose({
    ...TOKEN,
    spec: { ...TOKEN.spec, access_point: { port_uuid: simulator.ids.secondPort, link_protocol: dot1q(1500) } },
  });
  const { uuid, handle } = (await confirm(proposal)).result;
  expect(simulator.estate.get("serviceTokens", uuid).name).toBe("for-a-partner");

  const redeem = await propose(exampleWith({ z_side: { service_token_uuid: handle } }));
  const redeemed = await confirm(redeem);
  expect(simulator.writes()[1].body.zSide).toEqual({ serviceToken: { uuid } });
  expect(forms[1].message).toContain(uuid);
  const later = [
    await confirm(proposal),
    await getChange(proposal),
    redeem,
    redeemed,
    await getChange(redeem),
    await call("fabric_get_change"),
  ];
  expect(JSON.stringify(later)).toContain(handle);
  expect(JSON.stringify(later)).not.toContain(uuid);

  await confirm(
    await propose(
      exampleWith({
        name: handle,
        purchase_order_number: `serviceTokens/${handle}`,
        a_side: { port_uuid: PORT, link_protocol: dot1q(1001) },
      }),
    ),
  );
  expect(simulator.writes()[2].rawBody).not.toContain(uuid);
});

describe("a spec is refused before any API call", () => {
  test.each<[any, string]>([
    [{ bandwidth_mbps: "500" }, "bandwidth_mbps: "],
    [{ bandwidth_mbps: 500.5 }, "bandwidth_mbps: "],
    [{ bandwidth_mbps: 100_001 }, "bandwidth_mbps: "],
    [{ bandwidth_mbps: null }, "bandwidth_mbps: required"],
    [{ name: "" }, "name: must not be empty"],
    [{ name: "a\nb" }, "name: holds a control or invisible character"],
    [{ name: "a\u200bb" }, "name: holds a control or invisible character"],
    [{ name: "a\u{e0041}" }, "name: holds a control or invisible character"],
    [{ purchase_order_number: " " }, "purchase_order_number: must not be empty"],
    [{ notification_emails: "noc@example.com" }, "notification_emails: "],
    [{ notification_emails: [] }, "notification_emails: "],
    [{ term_months: 13 }, "term_months: "],
    [{ bandwith_mbps: null }, '"bandwith_mbps" is unknown. Did you mean bandwidth_mbps?'],
    [{ a_side: JSON.stringify(EXAMPLE.spec.a_side) }, "a_side: "],
    [{ a_side: { ...EXAMPLE.spec.a_side, network_uuid: PORT } }, "a_side: needs exactly one of"],
    [{ a_side: { port_uuid: PORT } }, "a_side.link_protocol: is required"],
    [{ a_side: { port_uuid: "../routers", link_protocol: dot1q(2) } }, "a_side.port_uuid: must be a UUID"],
    [{ a_side: { port_uuid: PORT, link_protocol: dot1q(4093) } }, "a_side.link_protocol.vlan_tag: "],
    [
      { a_side: { port_uuid: PORT, link_protocol: { ...dot1q(5), vlan_c_tag: 5 } } },
      "vlan_c_tag: does not apply to dot1q",
    ],
    [{ a_side: { port_uuid: PORT, link_protocol: { type: "qinq", vlan_tag: 5 } } }, "does not apply to qinq"],
    [
      { a_side: { ...EXAMPLE.spec.a_side, authentication_key: "k" } },
      "a_side.authentication_key: does not apply to a port",
    ],
    [{ z_side: { service_profile_uuid: PORT } }, "z_side.metro_code: is required"],
    [{ z_side: { ...EXAMPLE.spec.z_side, authentication_key: "<hidden>" } }, "is a mask"],
    [{ redundancy: { priority: "SECONDARY" } }, "redundancy: needs exactly one of"],
    [JSON.parse('{"__proto__": {"a": 1}}'), "__proto__"],
  ])("%j", async (fields, problem) => {
    const { simulator, refused } = await brokerSetup({}, { connections: 0 });
    const error = await refused("fabric_propose_change", exampleWith(fields));
    expect(error.error).toBe("invalid_spec");
    expect(error.problems.join("\n")).toContain(problem);
    expect(simulator.requests).toEqual([]);
  });

  test("with all its problems at once", async () => {
    const { refused } = await brokerSetup();
    const spec = exampleWith({
      name: 5,
      bandwidth_mbps: -1,
      colour: "red",
      z_side: { service_profile_uuid: PORT, seller_region: "" },
    });
    expect((await refused("fabric_propose_change", spec)).problems).toHaveLength(5);
  });
});

test("mutate has exactly three change types and one recipe, and its published schema describes them", async () => {
  const { client, refused, propose } = await brokerSetup({ env: { EQUINIX_MCP_TOOLSETS: "mutate" } });
  const { tools } = await client.listTools();
  expect(tools.map((tool) => tool.name)).toEqual([
    "fabric_propose_change",
    "fabric_confirm_change",
    "fabric_get_change",
  ]);
  const { change_type, spec }: any = tools[0].inputSchema.properties;
  expect(change_type.enum).toEqual(["connection_create", "network_create", "service_token_create", "cloud_connect"]);
  expect(Object.keys(spec.properties)).toEqual(
    expect.arrayContaining(["a_side", "scope", "issuer_side", "access_point"]),
  );
  expect(Object.keys(spec.properties.z_side.properties)).toEqual(
    expect.arrayContaining(["authentication_key", "seller_region", "peering_type"]),
  );

  expect((await refused("fabric_propose_change", { change_type: "plan", spec: { steps: [] } })).error).toBe(
    "refused_by_toolset",
  );
  expect((await refused("fabric_propose_change", { change_type: "connection_delete", spec: {} })).error).toBe(
    "refused_by_policy",
  );
  expect((await refused("fabric_propose_change", { change_type: "conection_create", spec: {} })).message).toContain(
    "Did you mean connection_create?",
  );
  // A host may send the spec as JSON text, and the type in capitals.
  expect((await propose({ change_type: "CONNECTION_CREATE", spec: JSON.stringify(EXAMPLE.spec) })).phase).toBe(
    "dry_run",
  );
});

test("an account without the role is told so", async () => {
  const { refused } = await brokerSetup({ account: "viewer" });
  expect(await refused("fabric_propose_change", EXAMPLE)).toMatchObject({
    error: "forbidden_by_account",
    next_step: expect.stringContaining("roles"),
  });
});
