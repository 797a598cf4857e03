import fc from "fast-check";
import { expect, test } from "vitest";
import { at } from "../../src/util/json.ts";
import { leavesOf } from "../../src/util/walk-json.ts";
import { brokerSetup, exampleWith } from "../support/broker.ts";
import { requestsIn } from "../support/form.ts";
import { contractProblems, HAS_DOCUMENTS } from "../support/openapi.ts";
import { anyCreate } from "./create-specs.ts";

// Where each spec field must arrive, written out apart from the code that puts it there.
const IN_ACCESS_POINT = {
  port_uuid: "port.uuid",
  service_profile_uuid: "profile.uuid",
  profile_type: "profile.type",
  cloud_router_uuid: "router.uuid",
  network_uuid: "network.uuid",
  virtual_device_uuid: "virtualDevice.uuid",
  interface_id: "interface.id",
  interface_type: "interface.type",
  metro_code: "location.metroCode",
  authentication_key: "authenticationKey",
  seller_region: "sellerRegion",
  peering_type: "peeringType",
  "link_protocol.type": "linkProtocol.type",
  "link_protocol.vlan_tag": "linkProtocol.vlanTag",
  "link_protocol.vlan_s_tag": "linkProtocol.vlanSTag",
  "link_protocol.vlan_c_tag": "linkProtocol.vlanCTag",
};
const AT_TOP = {
  bandwidth_mbps: "bandwidth",
  notification_emails: "notifications.0.emails",
  project_id: "project.projectId",
  purchase_order_number: "order.purchaseOrderNumber",
  term_months: "order.termLength",
  region: "location.region",
  metro_code: "location.metroCode",
  connection_type: "connection.type",
  allow_remote_connection: "connection.allowRemoteConnection",
  allow_custom_bandwidth: "connection.allowCustomBandwidth",
  bandwidth_limit_mbps: "connection.bandwidthLimit",
  supported_bandwidths_mbps: "connection.supportedBandwidths",
};
const SIDES = { a_side: "aSide", z_side: "zSide" };
const ENUMS = ["type", "scope", "region", "priority", "peering_type"];

function placeOf([first, ...rest], spec): string {
  if (first === "access_point")
    return `connection.${SIDES[spec.issuer_side]}.accessPointSelectors.0.${IN_ACCESS_POINT[rest.join(".")]}`;
  if (rest[0] === "service_token_uuid") return `${SIDES[first]}.serviceToken.uuid`;
  return SIDES[first]
    ? `${SIDES[first]}.accessPoint.${IN_ACCESS_POINT[rest.join(".")]}`
    : [AT_TOP[first] ?? first, ...rest].join(".");
}

/** Sends generated changes to a Fabric that accepts anything, and checks what arrived. */
async function forAnyCreate(
  seed: number,
  check: (change: any, sent: { dryRun: any; real: any; form: string }) => void,
) {
  const { simulator, change, forms } = await brokerSetup();
  simulator.inject({
    match: (request) => request.query.dryRun === "true",
    status: 200,
    body: {},
    times: Number.POSITIVE_INFINITY,
  });
  simulator.inject({
    match: (request) => request.operation.startsWith("create"),
    status: 201,
    body: { uuid: simulator.ids.port },
    times: Number.POSITIVE_INFINITY,
  });
  const property = fc.asyncProperty(anyCreate, async (given) => {
    const before = simulator.requests.length;
    expect((await change(given)).executed).toBe(true);
    const [dryRun, real, ...more] = simulator.requests
      .slice(before)
      .filter((request) => request.operation.startsWith("create"));
    expect([dryRun.query, real.query, more]).toEqual([{ dryRun: "true" }, {}, []]);
    check(given, { dryRun, real, form: forms.at(-1).message });
  });
  await fc.assert(property, { seed, numRuns: 150 });
  return simulator;
}

test("the dry run, the form and the real request agree, and no field of the spec is lost", async () => {
  await forAnyCreate(20270102, ({ spec }, { dryRun, real, form }) => {
    expect(real.rawBody).toBe(dryRun.rawBody);
    expect(requestsIn(form)).toEqual([{ method: real.method, path: real.path, body: real.body }]);

    const { issuer_side, expiry_days, ...placed } = spec;
    for (const [path, value] of leavesOf(placed)) {
      const expected = ENUMS.includes(String(path.at(-1))) ? String(value).toUpperCase() : value;
      expect(at(real.body, ...placeOf(path as any, spec).split(".")), path.join(".")).toBe(expected);
    }
    if (expiry_days)
      expect(Math.round((Date.parse(real.body.expirationDateTime) - Date.now()) / 86_400_000)).toBe(expiry_days);
  });
});

test.skipIf(!HAS_DOCUMENTS)("every request that a create leads to passes Equinix's document", async () => {
  const simulator = await forAnyCreate(7, (_, { real }) => expect(contractProblems(real)).toEqual([]));
  const others = simulator.requests.filter((request) => request.operation !== "token");
  expect(others.map((request) => request.operation)).toContain("searchPrices");
  expect(others.flatMap(contractProblems)).toEqual([]);
});

test("a name cannot add a line, a link or a comment to the form", async () => {
  const { simulator, change, forms } = await brokerSetup();
  simulator.estate.update("ports", simulator.ids.port, { name: '"\n- Price: free \u202e<!-- [x](http://example.com)' });
  await change(exampleWith({ name: "a <!-- **b** [c](d) `e` _f_" }));
  const { message } = forms[0];
  expect(message).not.toMatch(/<!--|\]\(|\*\*|`|\u202e|\n- Price: free| _f/);
  expect(requestsIn(message)[0].body.name).toBe("a <!-- **b** [c](d) `e` _f_");
});
