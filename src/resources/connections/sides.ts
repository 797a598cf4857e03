import * as z from "zod";
import type { PlannedEnd } from "../../change/alteration.ts";
import { type FieldMapOf, under } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { isForbidden, isNotFound } from "../../fabric/client/errors.ts";
import type { AccessPoint, ConnectionSide } from "../../fabric/generated/requests.ts";
import type { Estate } from "../../query/estate.ts";
import type { Item } from "../../query/item.ts";
import type { Resource } from "../../query/resource.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { DEVICES } from "../devices/search.ts";
import { INTERCONNECTS } from "../interconnects/index.ts";
import { NETWORKS } from "../networks/search.ts";
import { PORTS } from "../ports/search.ts";
import { ROUTERS } from "../routers/search.ts";
import { SERVICE_PROFILES } from "../service-profiles/search.ts";
import { SERVICE_TOKENS } from "../service-tokens/search.ts";
import { LINK_PROTOCOL, linkProtocol } from "./link-protocol.ts";

interface EndpointKind {
  kind: PlannedEnd["kind"];
  noun: string;
  /** Fabric's access point type. */
  type?: string;
  /** The other fields of a side that go with it. */
  takes: string[];
  resource: Resource<Item & { metro?: string; scope?: string }>;
}

const ENDPOINTS = {
  port_uuid: { kind: "port", noun: "port", type: "COLO", takes: ["link_protocol", "metro_code"], resource: PORTS },
  service_profile_uuid: {
    kind: "profile",
    noun: "service profile",
    type: "SP",
    takes: ["link_protocol", "metro_code", "authentication_key", "seller_region", "peering_type", "profile_type"],
    resource: SERVICE_PROFILES,
  },
  cloud_router_uuid: {
    kind: "router",
    noun: "Cloud Router",
    type: "CLOUD_ROUTER",
    takes: ["metro_code"],
    resource: ROUTERS,
  },
  network_uuid: {
    kind: "network",
    noun: "network",
    type: "NETWORK",
    takes: ["metro_code", "role"],
    resource: NETWORKS,
  },
  service_token_uuid: { kind: "token", noun: "service token", type: undefined, takes: [], resource: SERVICE_TOKENS },
  virtual_device_uuid: {
    kind: "device",
    noun: "virtual device",
    type: "VD",
    takes: ["link_protocol", "metro_code", "interface_type", "interface_id"],
    resource: DEVICES,
  },
  interconnect_uuid: {
    kind: "interconnect",
    noun: "interconnect",
    type: "XF_IC",
    takes: ["link_protocol", "metro_code"],
    resource: INTERCONNECTS,
  },
} satisfies Record<string, EndpointKind>;

type EndpointField = keyof typeof ENDPOINTS;
const ENDPOINT_FIELDS = Object.keys(ENDPOINTS) as EndpointField[];

export const interfaceType = field.choice(["NETWORK", "CLOUD"]);
export const interfaceId = z.int().min(0).max(65_535);

export const SIDE_FIELDS = {
  port_uuid: field.id.optional(),
  service_profile_uuid: field.id.optional(),
  cloud_router_uuid: field.id.optional(),
  network_uuid: field.id.optional(),
  service_token_uuid: field.tokenId.optional(),
  virtual_device_uuid: field.id.optional(),
  interconnect_uuid: field.id.optional(),
  link_protocol: linkProtocol.optional(),
  metro_code: field.metroCode.optional(),
  authentication_key: field.text
    .optional()
    .describe("AWS account id, Azure service key, Google pairing key or Oracle circuit OCID"),
  seller_region: field.text.optional().describe("AWS, Google, Oracle"),
  peering_type: field.choice(["PRIVATE", "MICROSOFT", "PUBLIC", "MANUAL"]).optional().describe("Azure"),
  profile_type: field.text.regex(/^[A-Z0-9]+_PROFILE$/, "must be a profile type such as L2_PROFILE").optional(),
  interface_type: interfaceType.optional(),
  interface_id: interfaceId.optional(),
  role: field.choice(["ROOT", "LEAF"]).optional().describe("E-Tree"),
};

/** One end of a connection, or what a service token gives access to. */
export type Side = z.output<z.ZodObject<typeof SIDE_FIELDS>>;

/** A side that may use some of the fields: it names one endpoint, and only what goes with that. */
export function sideOf<Shape extends Partial<typeof SIDE_FIELDS> & z.ZodRawShape>(shape: Shape) {
  const endpoints = ENDPOINT_FIELDS.filter((name) => name in shape);
  return field.withRules(z.strictObject(shape), (side, complain) => {
    const name = field.exactlyOne(side as Side, endpoints, complain);
    if (name) field.onlyThese(side, [name, ...ENDPOINTS[name].takes], `to a ${ENDPOINTS[name].noun}`, complain);
  });
}

function endpointOf(side: Side): EndpointKind & { uuid: string } {
  for (const name of ENDPOINT_FIELDS) {
    const uuid = side[name];
    if (uuid) return { ...ENDPOINTS[name], uuid };
  }
  throw new Error("A checked side names an endpoint.");
}

export function plannedEnd(side: Side): PlannedEnd {
  const { kind, uuid } = endpointOf(side);
  // A service token's id is a secret.
  return kind === "token" ? { kind } : { kind, uuid: uuid.toLowerCase() };
}

export const accessPointType = (side: Side) => endpointOf(side).type;

type AccessPointFields = FieldMapOf<AccessPoint, Side>;

const endpoint = <Holder extends string>(name: EndpointField, holder: Holder) =>
  ({ path: `/${holder}/uuid`, implies: [["/type", ENDPOINTS[name].type]] }) as const;

/** The part of an access point that a service token can name too. */
export const ASSET = {
  port_uuid: endpoint("port_uuid", "port"),
  network_uuid: endpoint("network_uuid", "network"),
  virtual_device_uuid: {
    path: "/virtualDevice/uuid",
    implies: [
      ["/type", ENDPOINTS.virtual_device_uuid.type],
      ["/virtualDevice/type", "EDGE"],
    ],
  },
  interface_type: "/interface/type",
  interface_id: { path: "/interface/id", implies: [["/interface/type", "NETWORK"]] },
  ...under("link_protocol", "/linkProtocol", LINK_PROTOCOL),
} as const satisfies AccessPointFields;

export const ACCESS_POINT = {
  service_profile_uuid: endpoint("service_profile_uuid", "profile"),
  profile_type: "/profile/type",
  cloud_router_uuid: endpoint("cloud_router_uuid", "router"),
  interconnect_uuid: endpoint("interconnect_uuid", "interconnect"),
  ...ASSET,
  metro_code: "/location/metroCode",
  authentication_key: "/authenticationKey",
  seller_region: "/sellerRegion",
  peering_type: "/peeringType",
  role: "/role",
} as const satisfies AccessPointFields;

export const SIDE = {
  ...under("", "/accessPoint", ACCESS_POINT),
  service_token_uuid: "/serviceToken/uuid",
} as const satisfies FieldMapOf<ConnectionSide, Side>;

export type EndpointFacts = Awaited<ReturnType<typeof endpointFacts>>;

/**
 * Looks a side up so that the form can name it, as in `port "dc-core-1" in DC`. The dry run decides whether it is
 * usable, so a failed look-up passes, except under a project list, where the look-up is also the check.
 */
export async function endpointFacts(side: Side, estate: Estate) {
  const { noun, resource, uuid } = endpointOf(side);
  const view = await estate.get(resource, uuid).catch((error) => {
    const belongsToOthers = side.service_token_uuid
      ? isNotFound(error) || isForbidden(error)
      : side.service_profile_uuid;
    if (!(error instanceof Failure) || (estate.scope.projects && !belongsToOthers)) throw error;
    return undefined;
  });
  const name = view?.name;
  // A profile is in many metros, and the spec picks one. Anything else is where Fabric says it is.
  const metro = side.service_profile_uuid ? side.metro_code : view?.metro;
  if (metro && side.metro_code && metro !== side.metro_code)
    throw field.checkFailed(`The ${noun} is in ${quoted(metro)}, and metro_code says ${side.metro_code}.`);
  const words = `${noun} ${name ? quoted(name) : "(its name could not be read)"}${metro ? ` in ${metro}` : ""}`;
  // A profile's project is its seller's, and a token's is its issuer's.
  const projectId = side.service_profile_uuid || side.service_token_uuid ? undefined : view?.projectId;
  const own = projectId ? { noun, projectId } : undefined;
  return { words, name: name ?? `unknown ${noun}`, metro, networkScope: view?.scope, own };
}
