import { ifReadable } from "../../fabric/client/errors.ts";
import type { Price } from "../../pricing/price.ts";
import type { Pricer } from "../../pricing/pricer.ts";
import { type Product, termText, unknownProduct } from "../../pricing/product.ts";
import type { Estate } from "../../query/estate.ts";
import { NETWORKS } from "../networks/search.ts";
import type { Connection, End } from "./model.ts";

/** An end behind a service token has no `type`. */
export interface PricedEnd extends Pick<End, "type" | "metro" | "portUuid"> {
  buyout?: boolean;
  profileUuid?: string;
  networkScope?: string;
}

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
          "/connection/bandwidth": [bandwidthMbps],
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

/** A connection that exists. `known` adds to, or overrides, what its row says of an end. */
export function productOfConnection(connection: Connection, known: (end: End) => PricedEnd): Product {
  const { type, bandwidthMbps, termMonths, geoScope, a, z } = connection;
  if (!type || !bandwidthMbps) return unknownProduct("type or bandwidth");
  const priced = (end: End): PricedEnd => ({
    type: end.type,
    metro: end.metro,
    portUuid: end.portUuid,
    profileUuid: end.kind === "profile" ? end.uuid : undefined,
    ...known(end),
  });
  return connectionProduct({ type, bandwidthMbps, termMonths, geoScope, a: priced(a), z: priced(z) });
}

/** The monthly price of a connection that exists, or would. */
export async function connectionPrice(connection: Connection, estate: Estate, pricer: Pricer): Promise<Price> {
  const { a, z } = connection;
  const network = z.kind === "network" && z.uuid ? await ifReadable(estate.get(NETWORKS, z.uuid)) : undefined;
  const product = (metro: string | undefined) =>
    productOfConnection(connection, (end) => (end === a ? { metro } : { networkScope: network?.scope }));
  // A port's UUID tells Fabric its package too, which its metro does not.
  return pricer.price(product(a.kind === "port" ? undefined : a.metro), async () => product(a.metro));
}
