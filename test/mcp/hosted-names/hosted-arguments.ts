/** What a user of the hosted tool would pass to get Fabric this request. */
export function argumentsFor(taken: string[], { path, body }: any, spec: any) {
  const ids = path.split("/").filter((step: string) => /^([0-9a-f-]{36}|st-\w+)$/.test(step));
  const idArguments = taken.filter((name) => name.endsWith("_uuid"));
  const givenAs = (name: string) =>
    name.endsWith("_uuid")
      ? ids[idArguments.indexOf(name)]
      : name === "operations" || name.endsWith("_request")
        ? body
        : spec[name];
  return Object.fromEntries(taken.map((name) => [name, givenAs(name)]));
}

// These take plain values rather than Fabric's body.
export const BY_HAND: Record<string, (ids: any) => [given: any, body: any]> = {
  update_connection: (ids) => [
    { connection_uuid: ids.routerConnection, update_type: "bandwidth", bandwidth: 2000 },
    [{ op: "replace", path: "/bandwidth", value: 2000 }],
  ],
  update_router: (ids) => [
    { router_uuid: ids.router, package_code: "PREMIUM" },
    [{ op: "replace", path: "/package/code", value: "PREMIUM" }],
  ],
  update_routing_protocol(ids) {
    const operations = [{ op: "replace", path: "/bgpIpv4/enabled", value: false }];
    return [{ connection_uuid: ids.routerConnection, routing_protocol_uuid: ids.bgpProtocol, operations }, operations];
  },
  attach_stream_asset: (ids) => [
    { stream_uuid: ids.stream, asset: "metros", asset_uuid: "DC", metrics_enabled: true },
    { metricsEnabled: true },
  ],
  update_stream_network_edge_device: (ids) => [
    { stream_uuid: ids.stream, device_uuid: ids.virtualDevice },
    { metricsEnabled: false },
  ],
  update_asn_ownership_signature: (ids) => [
    { asn_uuid: ids.asn, signature: "c2ln" },
    [{ op: "replace", path: "/ownershipChallengeDetails/signature", value: "c2ln" }],
  ],
  update_internet_access_bandwidth: (ids) => [
    { internet_access_uuid: ids.internetAccess, bandwidth: 500 },
    [{ op: "replace", path: "/bandwidth", value: 500 }],
  ],
  attach_ip_block_to_eia_service: (ids) => [
    { internet_access_uuid: ids.internetAccess, ip_block_uuid: ids.spareIpBlock },
    [{ op: "add", path: "/routingProtocol/customerRoutes", value: { ipBlock: { uuid: ids.spareIpBlock } } }],
  ],
};
