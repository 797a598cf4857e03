import type { Connection, End } from "../resources/connections/model.ts";

type Fact = string | number | boolean | undefined;

/** Something that can be priced. */
export interface Product {
  /** The product in plain words. */
  basis: string;
  termMonths: number;
  /** The price search's filters, by property. Absent where too little is known to search. */
  search?: Record<string, Fact>;
  /** The rate card section that could price it, and what its rows may match on. */
  card?: { section: "connections" | "routers" | "ports"; facts: Record<string, Fact> };
}

export interface PricedEnd {
  /** Fabric's access point type: COLO, SP, CLOUD_ROUTER, VD or NETWORK. Unknown behind a service token. */
  type?: string;
  metro?: string;
  portUuid?: string;
  buyout?: boolean;
  profileUuid?: string;
  networkScope?: string;
}

const termText = (months: number) => (months > 1 ? `${months}-month term` : "on demand");

interface ConnectionShape {
  type: string;
  bandwidthMbps: number;
  a: PricedEnd;
  z: PricedEnd;
  termMonths?: number;
  geoScope?: string;
}

export function connectionProduct({ type, bandwidthMbps, a, z, termMonths = 1, geoScope }: ConnectionShape): Product {
  const searchable = a.type && z.type && (a.metro || a.portUuid) && (z.metro || z.networkScope);
  const place = (end: PricedEnd) =>
    [end.type ?? "unknown end", end.metro ?? end.networkScope].filter(Boolean).join(" ");
  const remote = a.metro && z.metro ? a.metro !== z.metro : undefined;
  return {
    basis: `${type}, ${bandwidthMbps} Mbps, ${place(a)} to ${place(z)}, ${termText(termMonths)}`,
    termMonths,
    search: searchable
      ? {
          "/type": "VIRTUAL_CONNECTION_PRODUCT",
          "/connection/type": type,
          "/connection/bandwidth": bandwidthMbps,
          "/connection/geoScope": geoScope,
          "/connection/aSide/accessPoint/type": a.type,
          "/connection/aSide/accessPoint/location/metroCode": a.metro,
          "/connection/aSide/accessPoint/port/uuid": a.metro ? undefined : a.portUuid,
          "/connection/aSide/accessPoint/port/settings/buyout": a.buyout,
          "/connection/zSide/accessPoint/type": z.type,
          "/connection/zSide/accessPoint/location/metroCode": z.networkScope ? undefined : z.metro,
          "/connection/zSide/accessPoint/profile/uuid": z.profileUuid,
          "/connection/zSide/accessPoint/network/scope": z.networkScope,
        }
      : undefined,
    card: {
      section: "connections",
      facts: { type, bandwidth_mbps: bandwidthMbps, a_metro: a.metro, z_metro: z.metro, remote },
    },
  };
}

/** Something that cannot be priced, because Fabric leaves out one of its facts. */
export const unknownProduct = (fact: string): Product => ({ basis: `Fabric does not give its ${fact}`, termMonths: 1 });

/** A connection that exists. `known` adds to, or overrides, what its row says of an end. */
export function productOfConnection(connection: Connection, known: (end: End) => PricedEnd): Product {
  const { type, bandwidthMbps, termMonths, a, z } = connection;
  if (!type || !bandwidthMbps) return unknownProduct("type or bandwidth");
  const priced = (end: End): PricedEnd => ({
    type: end.type,
    metro: end.metro,
    portUuid: end.portUuid,
    profileUuid: end.kind === "profile" ? end.uuid : undefined,
    ...known(end),
  });
  return connectionProduct({ type, bandwidthMbps, termMonths, a: priced(a), z: priced(z) });
}

/** Products with one key share a price search. */
export const productKey = ({ search, termMonths, basis }: Product) => JSON.stringify([search, termMonths, basis]);

export function routerProduct(router: { metro: string; packageCode: string; termMonths?: number }): Product {
  const { metro, packageCode, termMonths = 1 } = router;
  return {
    basis: `Cloud Router ${packageCode} in ${metro}, ${termText(termMonths)}`,
    termMonths,
    search: {
      "/type": "CLOUD_ROUTER_PRODUCT",
      "/router/location/metroCode": metro,
      "/router/package/code": packageCode,
    },
    card: { section: "routers", facts: { package: packageCode, metro } },
  };
}

interface PortShape {
  bandwidthMbps: number;
  metro?: string;
  ibx?: string;
  accountNumber?: string | number;
  packageCode?: string;
  buyout?: boolean;
  serviceType?: string;
  /** CX for a Fabric port, which is what none means too; IX for an Internet Exchange port. */
  serviceCode?: string;
  connectivitySource?: string;
  lag?: boolean;
}

/** A port of another service. It has prices of its own, and the rate card's ports are Fabric ports. */
function servicePortProduct({ serviceCode, bandwidthMbps, metro, ibx, connectivitySource }: PortShape): Product {
  return {
    basis: `${serviceCode} port, ${bandwidthMbps} Mbps, in ${ibx ?? metro ?? "an unknown place"}`,
    termMonths: 1,
    search: ibx
      ? {
          "/type": "VIRTUAL_PORT_PRODUCT",
          "/port/location/ibx": ibx,
          "/port/type": "XF_PORT",
          "/port/bandwidth": bandwidthMbps,
          "/port/serviceCode": serviceCode,
          "/port/connectivitySource/type": connectivitySource ?? "COLO",
        }
      : undefined,
  };
}

export function portProduct(port: PortShape): Product {
  if (port.serviceCode && port.serviceCode !== "CX") return servicePortProduct(port);
  const { bandwidthMbps, metro, ibx, accountNumber, packageCode } = port;
  return {
    basis: `${[packageCode, "port"].filter(Boolean).join(" ")}, ${bandwidthMbps} Mbps, in ${ibx ?? metro ?? "an unknown place"}`,
    termMonths: 1,
    search:
      ibx && accountNumber
        ? {
            "/type": "VIRTUAL_PORT_PRODUCT",
            "/account/accountNumber": accountNumber,
            "/port/location/ibx": ibx,
            "/port/type": "XF_PORT",
            "/port/bandwidth": bandwidthMbps,
            "/port/serviceType": port.serviceType ?? "MSP",
            "/port/connectivitySource/type": port.connectivitySource ?? "COLO",
            "/port/lag/enabled": port.lag ?? false,
            "/port/package/code": packageCode,
            "/port/settings/buyout": packageCode ? undefined : (port.buyout ?? false),
          }
        : undefined,
    card: { section: "ports", facts: { bandwidth_mbps: bandwidthMbps, metro, package: packageCode } },
  };
}

export function ipBlockProduct(block: { type: "IPv4" | "IPv6"; prefixLength: number; metro: string }): Product {
  const { type, prefixLength, metro } = block;
  return {
    basis: `${type} /${prefixLength} block in ${metro}`,
    termMonths: 1,
    search: {
      "/type": "IP_BLOCK_PRODUCT",
      "/ipBlock/type": type,
      "/ipBlock/prefixLength": prefixLength,
      "/ipBlock/location/metroCode": metro,
    },
  };
}
