import { demand, demandOneOf } from "../errors.ts";
import { at, mergeInto, type Row, textAt } from "../json.ts";
import { checkFilter, type Leaf, valuesOf } from "../query/filter.ts";
import type { Organisation } from "../state/organisation.ts";
import { currencyIn, locationOf } from "./metros.ts";
import { TERMS } from "./routers.ts";

const CODE = "EQ-3038010";

/** Every figure here is invented. */
const CONNECTION_TIERS: [mbps: number, monthly: number][] = [
  [10, 40],
  [50, 60],
  [200, 90],
  [500, 130],
  [1000, 180],
  [2000, 260],
  [5000, 340],
  [10_000, 420],
  [25_000, 900],
  [50_000, 1500],
];
const ROUTER_PRICES: Record<string, number> = { LAB: 0, BASIC: 400, STANDARD: 1100, ADVANCED: 2400, PREMIUM: 4200 };
const PORT_PRICES: Record<string, number> = { 1000: 120, 10000: 380, 100000: 1900, 400000: 5200 };
const IX_PORT_PRICES: Record<string, number> = { 1000: 300, 10000: 950, 100000: 4100, 400000: 9800 };
const TERM_FACTORS: Record<string, number> = { 1: 1, 12: 0.9, 24: 0.85, 36: 0.8, 60: 0.75 };

interface Quote {
  /** Decides the currency. */
  metro: string;
  monthly: number | undefined;
  oneOff?: number;
}

interface Product {
  needs: string[];
  /** The property that may have several values, each giving a row. */
  varies: string;
  /** A property that may be left out, and may also have several values. */
  alsoVaries?: string;
  quote(value: (property: string) => string, org: Organisation): Quote;
}

const metroOfIbx = (ibx: string): string => ibx.slice(0, 2);

function quoteConnection(value: (property: string) => string, org: Organisation): Quote {
  const [a, z] = ["aSide", "zSide"].map((side) => {
    const point = `/connection/${side}/accessPoint`;
    const port = org.store.ports.find(value(`${point}/port/uuid`));
    const buyout = value(`${point}/port/settings/buyout`) === "true" || at(port, "/settings/buyout") === true;
    return { metro: value(`${point}/location/metroCode`) || textAt(port, "/location/metroCode"), buyout };
  });
  const scope = value("/connection/zSide/accessPoint/network/scope");
  const bandwidth = Number(value("/connection/bandwidth"));
  demand(a?.metro && (z?.metro || scope), "/filter", "Both sides need a metro", CODE);
  demand(bandwidth > 0, "/connection/bandwidth", "Must be above 0", CODE);

  const listed = CONNECTION_TIERS.find(([mbps]) => bandwidth <= mbps)?.[1];
  if (listed === undefined || (z?.metro && !currencyIn(z.metro))) return { metro: a.metro, monthly: undefined };
  const local = scope ? scope === "LOCAL" : a.metro === z?.metro;
  if (local) return { metro: a.metro, monthly: a.buyout ? 0 : listed };
  const regional = scope ? scope === "REGIONAL" : locationOf(a.metro).region === locationOf(z?.metro ?? "").region;
  return { metro: a.metro, monthly: listed * (regional ? 3 : 6) };
}

const PRODUCTS: Record<string, Product> = {
  VIRTUAL_CONNECTION_PRODUCT: {
    needs: ["/connection/type", "/connection/aSide/accessPoint/type", "/connection/zSide/accessPoint/type"],
    varies: "/connection/bandwidth",
    quote: quoteConnection,
  },
  CLOUD_ROUTER_PRODUCT: {
    needs: ["/router/location/metroCode"],
    varies: "/router/package/code",
    quote: (value) => ({
      metro: value("/router/location/metroCode"),
      monthly: ROUTER_PRICES[value("/router/package/code")],
    }),
  },
  VIRTUAL_PORT_PRODUCT: {
    needs: ["/port/location/ibx", "/port/type"],
    varies: "/port/bandwidth",
    alsoVaries: "/port/package/code",
    quote(value) {
      const metro = metroOfIbx(value("/port/location/ibx"));
      const service = value("/port/serviceCode") || "CX";
      if (service !== "CX")
        return { metro, monthly: service === "IX" ? IX_PORT_PRICES[value("/port/bandwidth")] : undefined, oneOff: 450 };
      demand(value("/account/accountNumber"), "/account/accountNumber", "This filter is required", CODE);
      const unlimited =
        value("/port/settings/buyout") === "true" || value("/port/package/code").startsWith("UNLIMITED");
      const listed = PORT_PRICES[value("/port/bandwidth")];
      return {
        metro,
        monthly: listed && listed * (unlimited ? 4 : 1),
        oneOff: 450,
      };
    },
  },
  IP_BLOCK_PRODUCT: {
    needs: ["/ipBlock/type", "/ipBlock/location/metroCode"],
    varies: "/ipBlock/prefixLength",
    quote: (value) => ({
      metro: value("/ipBlock/location/metroCode"),
      monthly: 3 * 2 ** Math.max(0, 32 - Number(value("/ipBlock/prefixLength"))),
    }),
  },
  PRECISION_TIME_PRODUCT: {
    needs: ["/account/accountNumber", "/timeService/type"],
    varies: "/timeService/package/code",
    quote(value) {
      const location = "/connection/aSide/accessPoint/location";
      const metro = value(`${location}/metroCode`) || metroOfIbx(value(`${location}/ibx`));
      return { metro, monthly: value("/timeService/package/code").endsWith("ENTERPRISE") ? 700 : 250 };
    },
  },
  OPTICAL_CONNECT_PRODUCT: {
    needs: [
      "/account/accountNumber",
      "/opticalConnect/aSide/location/ibxCode",
      "/opticalConnect/zSide/location/ibxCode",
    ],
    varies: "/opticalConnect/bandwidth",
    quote: (value) => ({
      metro: metroOfIbx(value("/opticalConnect/aSide/location/ibxCode")),
      monthly: 950,
      oneOff: 600,
    }),
  },
};

/** A price row repeats the product that was asked for, with numbers and booleans in their own types. */
function echo(leaves: Leaf[], value: (property: string) => string): Row {
  const row: Row = {};
  for (const { property } of leaves.filter((leaf) => !leaf.property.endsWith("/port/uuid"))) {
    const text = value(property);
    const typed = /^(\d{1,15}|true|false)$/.test(text) ? (/\d/.test(text) ? Number(text) : text === "true") : text;
    const [top = "", ...nested] = property.split("/").slice(1);
    mergeInto(row, { [top]: nested.reduceRight<unknown>((inner, field) => ({ [field]: inner }), typed) });
  }
  return row;
}

export function searchPrices(org: Organisation, filter: unknown): Row[] {
  const leaves = checkFilter(filter, { shape: "flat", operators: ["=", "IN"], maxExpressions: 16, code: CODE });
  const [type = ""] = valuesOf(leaves, "/type");
  const product = Object.hasOwn(PRODUCTS, type) ? PRODUCTS[type] : undefined;
  demand(product, "/type", "Name one product type", CODE);
  for (const property of [...product.needs, product.varies]) {
    demand(valuesOf(leaves, property).length > 0, property, "This filter is required", CODE);
  }
  const terms = valuesOf(leaves, "/termLength").map(Number);
  for (const term of terms) demandOneOf(term, TERMS, "/termLength", CODE);

  const { varies, alsoVaries = "" } = product;
  const [firstOption = "", ...otherOptions] = valuesOf(leaves, alsoVaries);
  const variants = valuesOf(leaves, varies).flatMap((each) =>
    [firstOption, ...otherOptions].map((option) => ({ [varies]: each, [alsoVaries]: option })),
  );
  return variants.flatMap((variant) => {
    const value = (property: string) => variant[property] ?? valuesOf(leaves, property)[0] ?? "";
    const { metro, monthly, oneOff } = product.quote(value, org);
    const currency = currencyIn(metro);
    if (monthly === undefined || !currency) return [];
    return (terms.length > 0 ? terms : [1]).map((termLength) => {
      const charge = (kind: string, price: number) => ({
        type: kind,
        price: Math.round(price * org.customer.priceFactor * 100) / 100,
      });
      const charges = [charge("MONTHLY_RECURRING", monthly * (TERM_FACTORS[termLength] ?? 1))];
      if (oneOff) charges.push(charge("NON_RECURRING", oneOff));
      return { ...echo(leaves, value), code: `SIM.${type}`, name: `Simulated ${type}`, currency, termLength, charges };
    });
  });
}
