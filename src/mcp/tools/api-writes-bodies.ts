import { refused } from "../../broker/allowed-writes.ts";
import { accessPointField, type Side } from "../../broker/changes/endpoints.ts";
import {
  assembled,
  bodyFrom,
  emailsFor,
  type FieldMap,
  inFabric,
  inSpec,
  placesIn,
  specFrom,
} from "../../broker/changes/field-map.ts";
import { capped, quoted } from "../../text/escape.ts";
import { at, type JsonRecord, leavesOf, pathText, textAt } from "../../text/json.ts";
import { invalid } from "../../text/problems.ts";

function notCarried(problems: string[]) {
  const next =
    "Leave those fields out. fabric_describe lists what the change type takes; the rest is for the Equinix portal.";
  return invalid("invalid_arguments", "The request", problems, next);
}

/** Going to a spec and back must give every value again. Whatever does not is refused, so that nothing is dropped. */
function assertWhole(given: unknown, rebuilt: unknown, root: string): void {
  const text = (value: unknown) => String(value).toLowerCase();
  const lost = [...leavesOf(given)].filter(
    ([path, value]) => typeof value !== "object" && text(at(rebuilt, ...path)) !== text(value),
  );
  if (lost.length)
    throw notCarried(
      lost.map(([path]) => `${capped(pathText([root, ...path]), 200)}: cannot be carried over into a proposal`),
    );
}

/** Fabric's body as a spec. `implied` is what the change type will send without being told. */
export function carried(
  body: unknown,
  map: FieldMap,
  implied: JsonRecord | ((spec: JsonRecord) => JsonRecord) = {},
): JsonRecord {
  const spec = specFrom(map, body);
  assertWhole(body, bodyFrom(map, spec, typeof implied === "function" ? implied(spec) : implied), "request");
  return spec;
}

/** A JSON Patch list as a spec. */
export function carriedPatch(operations: JsonRecord[], map: FieldMap): JsonRecord {
  const entries = operations.map((operation, index): [string, unknown] => {
    const [op, path] = [textAt(operation, "op"), textAt(operation, "path")];
    const place = placesIn(map).find((each) => each.path === path);
    if (op !== "replace" || !place) throw refused(`The patch ${quoted(`${op} ${path}`)}`);
    const value = inSpec(place, operation.value);
    if (value === undefined) throw refused(`The patch ${quoted(`${op} ${path}`)} with an empty value`);
    if (operations.findIndex((other) => other.path === path) < index)
      throw notCarried([`operations[${index}]: repeats a path`]);
    assertWhole(operation, { op, path, value: inFabric(place, value) }, `operations[${index}]`);
    return [place.name, value];
  });
  return assembled(entries);
}

const ACCESS_POINT = {
  port_uuid: "port/uuid",
  service_profile_uuid: "profile/uuid",
  profile_type: "profile/type",
  cloud_router_uuid: "router/uuid",
  network_uuid: "network/uuid",
  virtual_device_uuid: "virtualDevice/uuid",
  interface_type: "interface/type",
  interface_id: "interface/id",
  "link_protocol.type": "linkProtocol/type",
  "link_protocol.vlan_tag": "linkProtocol/vlanTag",
  "link_protocol.vlan_s_tag": "linkProtocol/vlanSTag",
  "link_protocol.vlan_c_tag": "linkProtocol/vlanCTag",
  metro_code: "location/metroCode",
  authentication_key: "authenticationKey",
  seller_region: "sellerRegion",
  peering_type: "peeringType",
};

/** A body that holds access points, given as the spec's field for each and its path in the body. */
function carriedWithPoints(body: unknown, map: FieldMap, points: Record<string, string>, without = ""): JsonRecord {
  const fields = Object.entries(points).flatMap(([side, root]) =>
    Object.entries(ACCESS_POINT).flatMap(([name, path]) =>
      name === without ? [] : [[`${side}.${name}`, `${root}/${path}`]],
    ),
  );
  const implied = (spec: JsonRecord) =>
    assembled(
      Object.entries(points).map(([side, root]) => {
        const { link_protocol: _, ...given } = (spec[side] ?? {}) as Side;
        const namesEndpoint = Object.entries(given).some(([name, value]) => name.endsWith("_uuid") && value);
        return [root, namesEndpoint ? accessPointField(given) : undefined];
      }),
    );
  return carried(body, { ...map, ...Object.fromEntries(fields) }, implied);
}

const COMMON = { type: "/type", name: "/name", project_id: "/project/projectId" };

export const connectionSpec = (body: unknown) =>
  carriedWithPoints(
    body,
    {
      ...COMMON,
      bandwidth_mbps: "/bandwidth",
      notification_emails: emailsFor("ALL"),
      term_months: "/order/termLength",
      purchase_order_number: "/order/purchaseOrderNumber",
      "redundancy.priority": "/redundancy/priority",
      "redundancy.group": "/redundancy/group",
      "a_side.service_token_uuid": "/aSide/serviceToken/uuid",
      "z_side.service_token_uuid": "/zSide/serviceToken/uuid",
    },
    { a_side: "/aSide/accessPoint", z_side: "/zSide/accessPoint" },
  );

export const actionSpec = (body: unknown) =>
  carriedWithPoints(body, { type: "/type", description: "/description" }, { z_side: "/data/zSide/accessPoint" });

export const networkSpec = (body: unknown) =>
  carried(body, {
    ...COMMON,
    scope: "/scope",
    region: "/location/region",
    metro_code: "/location/metroCode",
    notification_emails: emailsFor("ALL"),
  });

export function tokenSpec(body: unknown): JsonRecord {
  const [side, issuer_side] = at(body, "connection", "aSide") ? ["aSide", "a_side"] : ["zSide", "z_side"];
  const map = {
    ...COMMON,
    description: "/description",
    expiration_date_time: "/expirationDateTime",
    connection_type: "/connection/type",
    allow_remote_connection: "/connection/allowRemoteConnection",
    allow_custom_bandwidth: "/connection/allowCustomBandwidth",
    bandwidth_limit_mbps: "/connection/bandwidthLimit",
    supported_bandwidths_mbps: "/connection/supportedBandwidths",
    notification_emails: emailsFor("NOTIFICATION"),
  };
  const points = { access_point: `/connection/${side}/accessPointSelectors/0` };
  // A token's interface is always of the NETWORK type.
  return { issuer_side, ...carriedWithPoints(body, map, points, "interface_type") };
}
