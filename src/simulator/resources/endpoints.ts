import { demand, demandOneOf } from "../errors.ts";
import { at, listAt, numberAt, omit, pick, type Row, rowAt, textAt } from "../json.ts";
import type { CollectionName } from "../state/kinds.ts";
import { isGone } from "../state/lifecycle.ts";
import type { Actor, Organisation } from "../state/organisation.ts";
import { locationOf } from "./metros.ts";
import { demandProviderFields, profileSettings } from "./providers.ts";
import { packageOf } from "./routers.ts";
import { type Side, selectorOf } from "./service-tokens.ts";
import { demandFreeVlan, demandUnreserved, normalised, referenceTo } from "./vlans.ts";

/** One end of a connection that is being ordered or changed. */
interface End {
  org: Organisation;
  asset: Row;
  point: Row;
  property: string;
  connection: Row;
  bandwidth: number;
  /** The connection as it stands, whose own use of the asset does not count against it. */
  existing?: Row;
  token?: Row;
}

interface EndpointKind {
  field: string;
  collection: CollectionName;
  /** Refuses what the asset cannot take, and returns what Fabric adds to the access point. */
  admit(end: End): Row;
}

function demandOffered(offer: Row, bandwidth: number): void {
  const offered = listAt(offer, "/supportedBandwidths");
  if (offered.length > 0 && !offer.allowCustomBandwidth) demandOneOf(bandwidth, offered, "/bandwidth");
}

function demandAtMost(bandwidth: number, limit: number, what: string): void {
  demand(bandwidth <= limit, "/bandwidth", `${what} has room for at most ${limit} Mbps`);
}

/** An order from a virtual device, or to an exchange, can leave the seller's metro out. It is then the A side's. */
function impliedLocation(org: Organisation, connection: Row): Row {
  const { collection, asset } = assetAt(org, connection, "aSide") ?? {};
  if (collection === "devices") return pick(asset ?? {}, "metroCode");
  return connection.type === "IX_VC" ? rowAt(asset, "/location") : {};
}

export const ENDPOINTS: Record<string, EndpointKind> = {
  COLO: {
    field: "port",
    collection: "ports",
    admit({ org, asset, point, property, connection, bandwidth, existing, token }) {
      demand(asset.state === "ACTIVE", `${property}/port/uuid`, "The port is not active");
      const link = normalised(rowAt(point, "/linkProtocol"));
      const takesAnyPort = /^(MC|IX)_VC$/.test(textAt(connection, "/type"));
      const isUntaggedFromDevice = link.type === "UNTAGGED" && at(connection, "/aSide/accessPoint/virtualDevice");
      const needsEpl = /^EP(L|LAN|TREE)_VC$/.test(textAt(connection, "/type")) || Boolean(isUntaggedFromDevice);
      const suits = takesAnyPort || connection.type === "ACCESS_EPL_VC" || needsEpl === (asset.serviceType === "EPL");
      demand(suits, `${property}/port/uuid`, `An ${asset.serviceType} port does not take ${connection.type}`);
      const demandLink = takesAnyPort && !point.linkProtocol ? demandUnreserved : demandFreeVlan;
      demandLink(org, asset, link, `${property}/linkProtocol`, [existing?.uuid, token?.uuid]);
      const held = existing && org.members.get(asset)?.includes(existing) ? numberAt(existing, "/bandwidth") : 0;
      demandAtMost(bandwidth, numberAt(asset, "/availableBandwidth") + held, "The port");
      return {
        ...(Boolean(point.linkProtocol) && { linkProtocol: link }),
        port: pick(asset, "href", "type", "uuid", "name"),
        location: locationOf(textAt(asset, "/location/metroCode")),
      };
    },
  },
  SP: {
    field: "profile",
    collection: "serviceProfiles",
    admit({ org, asset, point: given, connection, bandwidth }) {
      const point = { location: impliedLocation(org, connection), ...given };
      demandProviderFields(asset, point);
      if (connection.type !== "IX_VC") demandOffered(profileSettings(asset), bandwidth);
      return {
        profile: pick(asset, "href", "type", "uuid", "name"),
        location: locationOf(textAt(point, "/location/metroCode")),
      };
    },
  },
  CLOUD_ROUTER: {
    field: "router",
    collection: "routers",
    admit({ org, asset, property, bandwidth }) {
      demand(
        /^(PROVISIONED|REPROVISIONING)$/.test(textAt(asset, "/state")),
        `${property}/router/uuid`,
        "The router is not provisioned",
      );
      demandAtMost(bandwidth, numberAt(packageOf(org, asset), "/vcBandwidthMax"), "The router's package");
      return { router: pick(asset, "href", "type", "uuid", "name"), location: asset.location };
    },
  },
  NETWORK: {
    field: "network",
    collection: "networks",
    admit({ asset, property, connection, bandwidth }) {
      demand(asset.state === "ACTIVE", `${property}/network/uuid`, "The request could not be processed", "EQ-3142502");
      demand(connection.type === `${asset.type}_VC`, "/type", `An ${asset.type} network takes ${asset.type}_VC`);
      demandAtMost(bandwidth, asset.scope === "LOCAL" ? 50_000 : 25_000, "A network of this scope");
      return { network: pick(asset, "href", "type", "uuid", "name", "scope"), location: asset.location };
    },
  },
  VD: {
    field: "virtualDevice",
    collection: "devices",
    admit: ({ asset, point }) => ({
      virtualDevice: { type: "EDGE", ...pick(asset, "uuid", "name") },
      interface: { type: "NETWORK", id: 3, ...rowAt(point, "/interface") },
      location: locationOf(textAt(asset, "/metroCode")),
    }),
  },
};

function redeemable({ org, now }: Actor, connection: Row, side: Side, existing?: Row): Row | undefined {
  const property = `/${side}/serviceToken/uuid`;
  if (!at(connection, `/${side}/serviceToken`)) return undefined;
  const token = org.referenced("serviceTokens", textAt(connection, property), property);
  const bandwidth = numberAt(connection, "/bandwidth");
  demand(existing || token.state === "INACTIVE", property, "The token has been used, or is no longer valid");
  demand(existing || Date.parse(textAt(token, "/expirationDateTime")) > now, property, "The token has expired");
  demand(selectorOf(token, side).type, property, "The token is for the other side");
  demandOffered(rowAt(token, "/connection"), bandwidth);
  demandAtMost(bandwidth, numberAt(token, "/connection/bandwidthLimit") || bandwidth, "The token");
  return token;
}

/** Checks one side of a connection, and returns it as Fabric would store it. */
export function resolveSide(actor: Actor, connection: Row, side: Side, existing?: Row): Row {
  const { org } = actor;
  const property = `/${side}/accessPoint`;
  const token = redeemable(actor, connection, side, existing);
  const point = token ? omit(selectorOf(token, side), "hideAssetInfo") : rowAt(connection, property);
  const [type, kind] =
    Object.entries(ENDPOINTS).find(([name, { field }]) => (point.type ? point.type === name : point[field])) ?? [];
  demand(kind, `${property}/type`, "Name a port, profile, router, network, virtual device or service token");

  const reference = `/${kind.field}/uuid`;
  const asset = org.referenced(kind.collection, textAt(point, reference), property + reference);
  demand(!isGone(asset), property + reference, "It has been deleted");
  const bandwidth = numberAt(connection, "/bandwidth");
  const added = kind.admit({ org, asset, point, property, connection, bandwidth, existing, token });
  const resolved: Row = { ...rowAt(connection, `/${side}`), accessPoint: { type, ...point, ...added } };
  if (token) resolved.serviceToken = referenceTo(token);
  return resolved;
}

/** The port, profile, router, network or device at one end of a stored connection. */
export function assetAt(
  org: Organisation,
  connection: Row,
  side: Side,
): { collection: CollectionName; asset: Row } | undefined {
  const point = rowAt(connection, `/${side}/accessPoint`);
  const kind = ENDPOINTS[textAt(point, "/type")];
  const asset = kind && org.store[kind.collection].find(at(point[kind.field], "/uuid"));
  return asset && { collection: kind.collection, asset };
}
