import { callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import type { Item } from "../../query/item.ts";
import {
  block,
  idOf,
  oneOf,
  required,
  secretOr,
  type TerraformSettings,
  terraformResource,
} from "../terraform-resource.ts";
import { type BgpSession, protocolOf, type RoutingProtocol } from "./model.ts";

const KIND = { type: "equinix_fabric_routing_protocol", noun: "routing protocol" };

const sessionBlock = (session: BgpSession | undefined) =>
  session &&
  block({
    customer_peer_ip: required("peer's address", session.peerIp),
    enabled: session.state !== "disabled",
    outbound_as_prepend_count: session.prependCount?.toString(),
    inbound_med: session.inboundMed,
    outbound_med: session.outboundMed,
  });

function bfdBlock({ enabled, intervalMs }: BgpSession["bfd"]) {
  // Left out, the interval would be the provider's default of 100, which is a change where Fabric has none.
  return enabled || intervalMs !== undefined ? block({ enabled, interval: intervalMs?.toString() ?? "" }) : undefined;
}

function bgpSettings({ sessions }: RoutingProtocol, row: Reply.RoutingProtocolData): TerraformSettings {
  const { asn, asOverride, bfd, hasKey } = required("sessions", sessions[0]);
  const isCapped = sessions.some(({ routesMax }) => routesMax !== undefined);
  return {
    body: {
      customer_asn: asn,
      as_override_enabled: asOverride,
      bgp_auth_key: secretOr("bgp_auth_key", row.bgpAuthKey),
      bgp_ipv4: sessionBlock(sessions.find(({ family }) => family === 4)),
      bgp_ipv6: sessionBlock(sessions.find(({ family }) => family === 6)),
      bfd: bfdBlock(bfd),
    },
    // A mistyped variable would otherwise replace the key, and take the session down.
    ignoreChanges: hasKey ? ["bgp_auth_key"] : [],
    remarks: isCapped ? ["It has a route limit, which the provider does not know. An update is sent without it."] : [],
  };
}

const directSettings = ({ interfaces }: RoutingProtocol): TerraformSettings => ({
  body: {
    direct_ipv4: block({ equinix_iface_ip: interfaces[4] }),
    direct_ipv6: block({ equinix_iface_ip: interfaces[6] }),
  },
});

export async function protocolsInTerraform(estate: Estate, connection: Pick<Item, "uuid" | "name">) {
  const call = callTo("getConnectionRoutingProtocols", { path: { connectionId: connection.uuid } });
  const records = await estate.scan(call, (row) => ({ protocol: protocolOf(row), row }));
  const direct = records.flatMap(({ protocol }) => (protocol.type === "DIRECT" ? protocol.uuid : []));
  return records.map(({ protocol, row }) => {
    // Many protocols have no name, or the same one.
    const name = `${connection.name ?? ""} ${protocol.type ?? ""}`;
    return terraformResource(KIND, { ...protocol, name }, `${connection.uuid}/${protocol.uuid}`, () => {
      const type = required("type", oneOf("routing protocol", row.type, "BGP DIRECT"));
      const settings = type === "BGP" ? { ...bgpSettings(protocol, row), after: direct } : directSettings(protocol);
      const body = { connection_uuid: idOf(connection.uuid), type, name: asText(row.name), ...settings.body };
      return { ...settings, body };
    });
  });
}
