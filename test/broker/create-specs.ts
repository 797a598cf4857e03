import fc from "fast-check";

const uuid = fc.uuid();
// Quotes, backslashes, markup and other scripts: anything that can be seen.
const words = (minLength = 1, maxLength = 40) =>
  fc
    .string({ unit: fc.constantFrom(...'abcXYZ019 -_."\\<>[]()*`&$=é漢'), minLength, maxLength })
    .filter((text) => text.trim() !== "");
const emails = fc.array(
  fc.stringMatching(/^[a-z]{1,8}$/).map((name) => `${name}@example.com`),
  { minLength: 1, maxLength: 3 },
);
const metro = fc.constantFrom("DC", "SV", "LD", "FR");
const tag = fc.integer({ min: 2, max: 4092 });
const mbps = fc.integer({ min: 0, max: 100_000 });
const project_id = fc.oneof(uuid, fc.constant("770000000012"));
const oneOf = (...values) => fc.constantFrom(...values);
const shape = (required, optional = {}) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required), noNullPrototype: true });

const tagged = fc.oneof(
  shape({ type: oneOf("dot1q", "DOT1Q"), vlan_tag: tag }),
  shape({ type: oneOf("qinq"), vlan_s_tag: tag, vlan_c_tag: tag }),
);
const link_protocol = fc.oneof(tagged, shape({ type: oneOf("untagged") }));
const interface_id = fc.integer({ min: 0, max: 48 });

const side = fc.oneof(
  shape({ port_uuid: uuid, link_protocol }, { metro_code: metro }),
  shape(
    { service_profile_uuid: uuid, metro_code: metro },
    {
      link_protocol,
      authentication_key: words(),
      seller_region: words(),
      profile_type: oneOf("L2_PROFILE", "L3_PROFILE"),
      peering_type: oneOf("PRIVATE", "microsoft"),
    },
  ),
  shape({ cloud_router_uuid: uuid }, { metro_code: metro }),
  shape({ network_uuid: uuid }),
  shape({ service_token_uuid: uuid }),
  shape(
    { virtual_device_uuid: uuid },
    { link_protocol, metro_code: metro, interface_id, interface_type: oneOf("NETWORK", "CLOUD") },
  ),
);

const connection = shape(
  {
    type: oneOf("EVPL_VC", "ip_vc", "EPL_VC", "IPWAN_VC"),
    name: words(),
    bandwidth_mbps: mbps,
    notification_emails: emails,
    a_side: side,
    z_side: side,
  },
  {
    redundancy: fc.oneof(
      shape({ priority: oneOf("PRIMARY") }),
      shape({ priority: oneOf("PRIMARY", "secondary"), group: uuid }),
    ),
    term_months: oneOf(1, 12, 24, 36),
    purchase_order_number: words(),
    project_id,
  },
);

const networkBase = {
  type: oneOf("EVPLAN", "EPLAN", "ipwan", "EVPTREE", "EPTREE"),
  name: words(3, 24),
  notification_emails: emails,
};
const network = fc.oneof(
  shape({ ...networkBase, scope: oneOf("GLOBAL") }, { project_id }),
  shape({ ...networkBase, scope: oneOf("REGIONAL"), region: oneOf("AMER", "EMEA", "apac") }, { project_id }),
  shape({ ...networkBase, scope: oneOf("local") }, { metro_code: metro, project_id }),
);

const token = shape(
  {
    type: oneOf("VC_TOKEN", "EPL_TOKEN"),
    name: words(),
    issuer_side: oneOf("a_side", "z_side"),
    access_point: fc.oneof(
      shape({ port_uuid: uuid }, { link_protocol: tagged }),
      shape({ virtual_device_uuid: uuid }, { interface_id, link_protocol: tagged }),
      shape({ network_uuid: uuid }),
    ),
  },
  {
    description: words(),
    expiry_days: fc.integer({ min: 1, max: 90 }),
    connection_type: oneOf("EVPL_VC", "EPL_VC", "EVPLAN_VC"),
    allow_remote_connection: fc.boolean(),
    allow_custom_bandwidth: fc.boolean(),
    bandwidth_limit_mbps: mbps,
    supported_bandwidths_mbps: fc.array(mbps, { minLength: 1, maxLength: 4 }),
    notification_emails: emails,
    project_id,
  },
);

/** Any change that the `mutate` toolset accepts. */
export const anyCreate: fc.Arbitrary<any> = fc.oneof(
  { weight: 3, arbitrary: shape({ change_type: oneOf("connection_create"), spec: connection }) },
  { weight: 1, arbitrary: shape({ change_type: oneOf("network_create"), spec: network }) },
  { weight: 2, arbitrary: shape({ change_type: oneOf("service_token_create"), spec: token }) },
);
