import type { Product } from "../../pricing/product.ts";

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
    echoed: ["/ipBlock/prefixLength"],
  };
}
