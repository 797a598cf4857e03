import { brokerSetup } from "../../support/broker.ts";
import { ended } from "../plan/plans.ts";

const PAIRING = "7e51371e-72a3-40b5-b844-2e3efefaee5";

export const KEYS = {
  AWS: "210987654321",
  Azure: "0a0b0c0d-1111-4222-8333-444455556666",
  Google: [`${PAIRING}1/us-east4/1`, `${PAIRING}2/us-east4/2`],
  Oracle: ["ocid1.virtualcircuit.oc1.iad.aaaaprimary", "ocid1.virtualcircuit.oc1.iad.aaaasecondary"],
};
export const ROUTERS = ["dc-router-1", "ny-router-1"];
export const PORTS = ["dc-port-1", "dc-port-2"];
export const GOOGLE_ADDRESSES = [
  { equinix_ipv4: "169.254.61.2/29", peer_ip: "169.254.61.1" },
  { equinix_ipv4: "169.254.87.10/29", peer_ip: "169.254.87.9" },
];

export const connectTo = (provider: string, from: any, more = {}) => ({
  change_type: "cloud_connect",
  spec: { provider, from, bandwidth_mbps: 200, provider_key: KEYS[provider], ...more },
});

export async function cloudSetup(options?: any, simulatorOptions: any = { connections: 8, healthy: true }) {
  const broker = await brokerSetup(options, simulatorOptions);
  const { simulator } = broker;
  const bodiesOf = (path: RegExp): any[] =>
    simulator.writes().flatMap((write: any) => (path.test(write.path) ? [write.body] : []));
  return {
    ...broker,
    run: async (change: any) => ended(broker, await broker.change(change)),
    refuses: (change: any) => broker.refused("fabric_propose_change", change),
    orders: () => bodiesOf(/connections$/),
    protocols: (type: string) => bodiesOf(/routingProtocols$/).filter((body) => body.type === type),
    legs: (name: string): any[] => simulator.estate.connections.filter((row: any) => row.name.startsWith(name)),
    async findings(tool: string, name: string) {
      const { findings } = await broker.call(tool, { fresh: true });
      return findings.filter((finding: any) => finding.name?.startsWith(name));
    },
  };
}
