import type { Product } from "../../pricing/product.ts";
import type { Port } from "./model.ts";

/** A `serviceCode` of CX is a Fabric port, which is what none means too. IX is an Internet Exchange port. */
export function portProduct(
  port: Partial<Omit<Port, "accountNumber">> & { bandwidthMbps: number; accountNumber?: string | number },
): Product {
  const { bandwidthMbps, metro, ibx, accountNumber, packageCode, serviceCode = "CX" } = port;
  const sizeAndPlace = `${bandwidthMbps} Mbps, in ${ibx ?? metro ?? "an unknown place"}`;
  const anyPort: Product["search"] = {
    "/type": "VIRTUAL_PORT_PRODUCT",
    "/port/location/ibx": ibx,
    "/port/type": "XF_PORT",
    "/port/bandwidth": bandwidthMbps,
    "/port/connectivitySource/type": port.connectivitySource ?? "COLO",
  };
  // A port of another service has prices of its own, and the rate card's ports are Fabric ports.
  if (serviceCode !== "CX") {
    return {
      basis: `${serviceCode} port, ${sizeAndPlace}`,
      termMonths: 1,
      search: ibx ? { ...anyPort, "/port/serviceCode": serviceCode } : undefined,
    };
  }
  const search: Product["search"] = {
    ...anyPort,
    "/account/accountNumber": accountNumber,
    "/port/serviceType": port.serviceType ?? "MSP",
    "/port/lag/enabled": port.lag ?? false,
    "/port/package/code": packageCode,
    "/port/settings/buyout": packageCode ? undefined : (port.buyout ?? false),
  };
  return {
    basis: `${packageCode ? `${packageCode} port` : "port"}, ${sizeAndPlace}`,
    termMonths: 1,
    search: ibx && accountNumber ? search : undefined,
    card: { section: "ports", facts: { bandwidth_mbps: bandwidthMbps, metro, package: packageCode } },
  };
}
