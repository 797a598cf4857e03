// What version 5.1.0 of Equinix's provider lets a configuration set, of the attributes that an export could use.
// A key that ends in `!` is required. A value is a type, a list of the words that are allowed, or an inner block.
const words = (text: string) => text.split(" ");

const notifications = { "type!": "string", "emails!": "list", send_interval: "string" };
const location = { region: "string", metro_name: "string", metro_code: "string", ibx: "string" };
const order = { purchase_order_number: "string", term_length: "months" };
const session = {
  "customer_peer_ip!": "string",
  enabled: "boolean",
  outbound_as_prepend_count: "string",
  inbound_med: "number",
  outbound_med: "number",
};

const side = {
  service_token: { type: ["VC_TOKEN"], uuid: "string" },
  additional_info: { key: "string", value: "string" },
  access_point: {
    type: words("COLO VD VG SP IGW SUBNET CLOUD_ROUTER NETWORK METAL_NETWORK"),
    role: words("LEAF ROOT"),
    seller_region: "string",
    peering_type: words("PRIVATE MICROSOFT PUBLIC MANUAL"),
    authentication_key: "string",
    location,
    port: { uuid: "string" },
    router: { uuid: "string" },
    network: { "uuid!": "string" },
    profile: { "type!": words("L2_PROFILE L3_PROFILE ECIA_PROFILE ECMC_PROFILE IA_PROFILE"), "uuid!": "string" },
    virtual_device: { "uuid!": "string", type: "string", name: "string" },
    interface: { uuid: "string", id: "number", type: "string" },
    link_protocol: {
      type: words("UNTAGGED DOT1Q QINQ EVPN_VXLAN"),
      vlan_tag: "number",
      vlan_s_tag: "number",
      vlan_c_tag: "number",
    },
  },
};

export const PROVIDER_SCHEMA: Record<string, any> = {
  equinix_fabric_connection: {
    "name!": "short name",
    "type!": words("EVPL_VC EPL_VC IP_VC IPWAN_VC ACCESS_EPL_VC EVPLAN_VC EPLAN_VC EIA_VC IA_VC EC_VC EVPTREE_VC"),
    "bandwidth!": "number",
    "notifications!": notifications,
    "a_side!": side,
    "z_side!": side,
    geo_scope: words("CANADA CONUS JAPAN UK AUSTRALIA BRAZIL SWITZERLAND"),
    additional_info: "list",
    order,
    project: { project_id: "string" },
    redundancy: { group: "string", priority: words("PRIMARY SECONDARY") },
  },
  equinix_fabric_cloud_router: {
    "name!": "short name",
    "type!": ["XF_ROUTER"],
    "location!": location,
    "package!": { "code!": "string" },
    "project!": { project_id: "string" },
    "notifications!": notifications,
    account: { "account_number!": "number" },
    marketplace_subscription: { type: "string", "uuid!": "string" },
    order,
  },
  equinix_fabric_network: {
    "name!": "short name",
    "type!": words("IPWAN EPLAN EVPLAN EVPTREE EPTREE"),
    "scope!": words("REGIONAL GLOBAL LOCAL"),
    "project!": { "project_id!": "string" },
    "notifications!": notifications,
    location,
  },
  equinix_fabric_routing_protocol: {
    "connection_uuid!": "string",
    type: words("BGP DIRECT"),
    name: "string",
    direct_ipv4: { "equinix_iface_ip!": "string" },
    direct_ipv6: { equinix_iface_ip: "string" },
    bgp_ipv4: session,
    bgp_ipv6: session,
    customer_asn: "number",
    bgp_auth_key: "string",
    as_override_enabled: "boolean",
    bfd: { "enabled!": "boolean", interval: "string" },
  },
  equinix_fabric_route_filter: {
    "name!": "string",
    "type!": words("BGP_IPv4_PREFIX_FILTER BGP_IPv6_PREFIX_FILTER"),
    "project!": { "project_id!": "string" },
    description: "string",
  },
  equinix_fabric_route_filter_rule: {
    "route_filter_id!": "string",
    "prefix!": "string",
    name: "string",
    description: "string",
    prefix_match: "string",
  },
  equinix_fabric_connection_route_filter: {
    "connection_id!": "string",
    "route_filter_id!": "string",
    "direction!": words("INBOUND OUTBOUND"),
  },
  equinix_fabric_route_aggregation: {
    "name!": "string",
    "type!": "string",
    "project!": "object",
    description: "string",
  },
  equinix_fabric_route_aggregation_rule: {
    "route_aggregation_id!": "string",
    "name!": "string",
    "prefix!": "string",
    description: "string",
  },
  equinix_fabric_connection_route_aggregation: { "connection_id!": "string", "route_aggregation_id!": "string" },
};

const TYPES: Record<string, (code: string) => boolean> = {
  string: (code) => /^(".*"|var\.\w+|equinix_fabric_\w+\.\w+\.id)$/.test(code),
  "short name": (code) => code.length > 2 && Buffer.byteLength(JSON.parse(code.replace(/([$%])\1\{/g, "$1{"))) <= 24,
  number: (code) => /^\d+$/.test(code),
  months: (code) => Number(code) >= 1 && Number(code) <= 36,
  boolean: (code) => /^(true|false)$/.test(code),
  list: (code) => code.startsWith("["),
  object: (code) => code.startsWith("{"),
};

/** What the provider would refuse in a body that `blocksIn` has read. */
export function faultsIn(body: any, schema: any, path: string): string[] {
  const missing = Object.keys(schema).filter((key) => key.endsWith("!") && !(key.slice(0, -1) in body));
  const wrong = Object.entries<any>(body).flatMap(([name, value]) => {
    const expected = schema[name] ?? schema[`${name}!`];
    if (!expected) return `${path}.${name} is unknown`;
    if (typeof expected !== "string" && !Array.isArray(expected)) {
      if (!Array.isArray(value)) return `${path}.${name} must be a block`;
      return value.flatMap((inner) => faultsIn(inner, expected, `${path}.${name}`));
    }
    const fits = (code: string) =>
      Array.isArray(expected) ? expected.includes(code.slice(1, -1)) : TYPES[expected](code);
    return typeof value === "string" && fits(value) ? [] : `${path}.${name} cannot be ${value}`;
  });
  return [...missing.map((key) => `${path}.${key} is missing`), ...wrong];
}
