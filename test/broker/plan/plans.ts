const EMAILS = { notification_emails: ["noc@example.com"] };
export const SERVICE_KEY = "0f0e0d0c-0b0a-4908-8706-050403020100";
export const BGP_KEY = "a-key-for-bgp";

export const step = (id: string, change_type: string, spec: any) => ({ id, change_type, spec });
export const plan = (...steps: any[]) => ({ change_type: "plan", spec: { steps } });

/** A router, two legs to Azure, and DIRECT and BGP on each. */
export function onRamp({ ids }, more = {}) {
  const leg = (id: string, redundancy: any) =>
    step(id, "connection_create", {
      type: "IP_VC",
      name: `azure-${id}`,
      bandwidth_mbps: 1000,
      a_side: { cloud_router_uuid: "@router.uuid" },
      z_side: {
        service_profile_uuid: ids.profiles.azure,
        metro_code: "DC",
        authentication_key: SERVICE_KEY,
        peering_type: "PRIVATE",
      },
      redundancy,
      ...EMAILS,
      ...more,
    });
  const routing = (id: string, host: number) => [
    step(`${id}-direct`, "routing_protocol_create", {
      connection_uuid: `@${id}.uuid`,
      type: "DIRECT",
      equinix_ipv4: `192.0.2.${host}/30`,
    }),
    step(`${id}-bgp`, "routing_protocol_create", {
      connection_uuid: `@${id}.uuid`,
      type: "BGP",
      customer_asn: 12076,
      ipv4: { peer_ip: `192.0.2.${host + 1}` },
      bgp_auth_key: BGP_KEY,
    }),
  ];
  return plan(
    step("router", "router_create", {
      name: "on-ramp",
      metro_code: "DC",
      package: "STANDARD",
      account_number: ids.accountNumber,
      ...EMAILS,
      ...more,
    }),
    leg("one", { priority: "PRIMARY" }),
    leg("two", { priority: "SECONDARY", primary_uuid: "@one.uuid" }),
    ...routing("one", 1),
    ...routing("two", 5),
  );
}

/** A network, and three ports that join it. */
export function sharedLan({ ids }) {
  const member = (port: string) =>
    step(port, "connection_create", {
      type: "EVPLAN_VC",
      name: `lan-${port}`,
      bandwidth_mbps: 200,
      a_side: { port_uuid: ids[port], link_protocol: { type: "dot1q", vlan_tag: 1300 } },
      z_side: { network_uuid: "@lan.uuid" },
      ...EMAILS,
    });
  return plan(
    step("lan", "network_create", { type: "EVPLAN", name: "shared-lan", scope: "GLOBAL", ...EMAILS }),
    ...["port", "secondPort", "remotePort"].map(member),
  );
}

/** Follows a change until it is no longer running. */
export async function ended(broker: any, change: any) {
  for (;;) {
    const status = await broker.getChange(change);
    if (status.state !== "sending") return status;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
