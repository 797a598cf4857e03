import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asText } from "../../fabric/reply.ts";
import { HclBlock } from "../../util/hcl.ts";
import {
  block,
  idOf,
  leaveOut,
  oneOf,
  orderBlock,
  projectBlock,
  required,
  secretOr,
  terraformResource,
  withNameAndContacts,
} from "../terraform-resource.ts";
import type { Connection } from "./model.ts";

const KIND = { type: "equinix_fabric_connection", noun: "connection" };

const TYPES = "EVPL_VC EPL_VC IP_VC IPWAN_VC ACCESS_EPL_VC EVPLAN_VC EPLAN_VC EIA_VC IA_VC EC_VC EVPTREE_VC";
const GEO_SCOPES = "CANADA CONUS JAPAN UK AUSTRALIA BRAZIL SWITZERLAND";
const END_TYPES = "COLO VD VG SP IGW SUBNET CLOUD_ROUTER NETWORK METAL_NETWORK";
const PROFILE_TYPES = "L2_PROFILE L3_PROFILE ECIA_PROFILE ECMC_PROFILE IA_PROFILE";

/**
 * The provider's update sends none of these to a built connection, and a change of `geo_scope` replaces it. No
 * configuration can match the sides as they are read back: a profile's `uuid` holds its name, a router comes twice, and
 * every side has a service token, if only an empty one.
 */
const FIXED_ONCE_ORDERED = ["a_side", "z_side", "additional_info", "geo_scope", "order", "redundancy"];

function linkProtocolBlock(link: Reply.SimplifiedLinkProtocol | undefined) {
  if (asNumber(link?.vlanTagMin) !== undefined) leaveOut("The provider has no setting for a range of VLANs.");
  return block({
    type: oneOf("link protocol", link?.type, "UNTAGGED DOT1Q QINQ EVPN_VXLAN"),
    vlan_tag: asNumber(link?.vlanTag),
    vlan_s_tag: asNumber(link?.vlanSTag),
    vlan_c_tag: asNumber(link?.vlanCTag),
  });
}

function accessPointBlock(side: string, point: Reply.AccessPoint) {
  const { profile, virtualDevice: device, interface: deviceInterface } = point;
  const type = oneOf("kind of end", point.type, END_TYPES);
  // Fabric also shows the port and the VLAN that a provider chose, which are no part of an order to its profile.
  const ordered: Reply.AccessPoint = type === "SP" ? {} : point;
  return block({
    type,
    role: oneOf("role", point.role, "LEAF ROOT"),
    seller_region: asText(point.sellerRegion),
    peering_type: oneOf("peering type", point.peeringType, "PRIVATE MICROSOFT PUBLIC MANUAL"),
    authentication_key: secretOr(`${side}_authentication_key`, point.authenticationKey),
    port: block({ uuid: asText(ordered.port?.uuid) }),
    router: block({ uuid: idOf(asText(point.router?.uuid)) }),
    network: block({ uuid: idOf(asText(point.network?.uuid)) }),
    profile:
      profile &&
      block({
        type: required("profile's type", oneOf("profile type", profile.type, PROFILE_TYPES)),
        uuid: required("profile's UUID", asText(profile.uuid)),
      }),
    virtual_device:
      device && block({ type: asText(device.type), uuid: required("device's UUID", asText(device.uuid)) }),
    interface: block({ type: asText(deviceInterface?.type), id: asNumber(deviceInterface?.id) }),
    link_protocol: linkProtocolBlock(ordered.linkProtocol),
    location: block({ metro_code: asText(point.location?.metroCode) }),
  });
}

function additionalInfo(prefix: string, entries: Reply.Connection["additionalInfo"]) {
  const pairs = asList(entries).map(({ key, value }, index) => ({
    key: asText(key) ?? "",
    value: secretOr(`${prefix}info_${index + 1}`, value) ?? "",
  }));
  return pairs.length ? pairs : undefined;
}

function sideBlock(name: "a" | "z", side: Reply.ConnectionSide | undefined) {
  const settings = block({
    access_point: side?.accessPoint ? accessPointBlock(name, side.accessPoint) : undefined,
    service_token: block({ uuid: secretOr(`${name}_service_token`, side?.serviceToken?.uuid) }),
    additional_info: additionalInfo(`${name}_`, side?.additionalInfo)?.map((pair) => new HclBlock(pair)),
  });
  return required(`${name.toUpperCase()} side`, settings);
}

export const connectionInTerraform = (connection: Connection, row: Reply.Connection) =>
  terraformResource(KIND, connection, connection.uuid, () => {
    if (connection.direction === "INCOMING")
      leaveOut("It is incoming, so it is for the company that ordered it to manage.");
    // There is no `description`: the provider does not read it back, so it would show as a change.
    const body = {
      type: required("type", oneOf("connection type", row.type, TYPES)),
      bandwidth: required("bandwidth", connection.bandwidthMbps),
      geo_scope: oneOf("geographic scope", row.geoScope, GEO_SCOPES),
      additional_info: additionalInfo("", row.additionalInfo),
      project: projectBlock(row.project?.projectId),
      order: orderBlock(row.order),
      redundancy: block({
        group: connection.redundancyGroup,
        priority: oneOf("priority", connection.redundancyPriority, "PRIMARY SECONDARY"),
      }),
      a_side: sideBlock("a", row.aSide),
      z_side: sideBlock("z", row.zSide),
    };
    return withNameAndContacts(row, { body, ignoreChanges: FIXED_ONCE_ORDERED });
  });
