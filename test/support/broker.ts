import { ACCEPT, connect, type ServerOptions, simulate } from "./harness.ts";

/** The broker document's example. */
export const EXAMPLE = {
  change_type: "connection_create",
  spec: {
    type: "EVPL_VC",
    name: "dc-port-to-aws",
    bandwidth_mbps: 500,
    notification_emails: ["noc@example.com"],
    a_side: {
      port_uuid: "c1e3a8f0-0000-0000-0000-000000000000",
      link_protocol: { type: "dot1q", vlan_tag: 1000 },
    },
    z_side: { service_profile_uuid: "69ee618d-0000-0000-0000-000000000000", metro_code: "DC" },
  },
};

/** Fabric takes any number of these, so nothing but the broker stands between a retry and a duplicate. */
export const NETWORK = {
  change_type: "network_create",
  spec: { type: "EVPLAN", name: "test-lan", scope: "GLOBAL", notification_emails: ["noc@example.com"] },
};

export const exampleWith = (fields: any) => ({ ...EXAMPLE, spec: { ...EXAMPLE.spec, ...fields } });

/** Adds the broker's tools as short functions to a connected client. */
export function withBroker<Connected extends { call: any; attempt: any }>(mcp: Connected) {
  const propose = (change: any = EXAMPLE) => mcp.call("fabric_propose_change", change);
  const confirm = (proposal: any, options?: any) =>
    mcp.attempt("fabric_confirm_change", { confirm_token: proposal.confirm_token }, options);
  return {
    ...mcp,
    propose,
    confirm,
    /** Proposes, then confirms. */
    change: async (change?: any) => confirm(await propose(change)),
    getChange: (change: any) => mcp.call("fabric_get_change", { change_id: change.change_id }),
  };
}

export const brokerOptions = (options: ServerOptions = {}): ServerOptions => ({
  onForm: () => ACCEPT,
  ...options,
  env: { EQUINIX_MCP_TOOLSETS: "default,mutate,operate,provision", ...options.env },
});

/** A simulator, and a client of a server that can write to it. The person accepts unless `onForm` says otherwise. */
export async function brokerSetup(options: ServerOptions = {}, simulatorOptions?: Parameters<typeof simulate>[0]) {
  const simulator = await simulate(simulatorOptions);
  return { simulator, ...withBroker(await connect(simulator, brokerOptions(options))) };
}
