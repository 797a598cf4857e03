import { type Product, termText } from "../../pricing/product.ts";

export function routerProduct(router: { metro: string; packageCode: string; termMonths?: number }): Product {
  const { metro, packageCode, termMonths = 1 } = router;
  return {
    basis: `Cloud Router ${packageCode} in ${metro}, ${termText(termMonths)}`,
    termMonths,
    search: {
      "/type": "CLOUD_ROUTER_PRODUCT",
      "/router/location/metroCode": metro,
      "/router/package/code": [packageCode],
    },
    card: { section: "routers", facts: { package: packageCode, metro } },
  };
}
