import { wasNeverProvisioned } from "../../fabric/status.ts";
import type { Inventory, ResourceLists } from "../../network/inventory.ts";
import { type Price, times } from "../../pricing/price.ts";
import { type Product, productKey, unknownProduct } from "../../pricing/product.ts";
import type { Item } from "../../query/item.ts";
import type { Connection, End } from "../../resources/connections/model.ts";
import { type PricedEnd, productOfConnection } from "../../resources/connections/price.ts";
import type { Port } from "../../resources/ports/model.ts";
import { portProduct } from "../../resources/ports/price.ts";
import type { Router } from "../../resources/routers/model.ts";
import { routerProduct } from "../../resources/routers/price.ts";
import { PORT_MINIMUM_MONTHS, type Term, termOf } from "../../resources/terms.ts";

export const ESTIMATE_NOTE = "Today's prices, not an invoice. Cloud providers' own fees and taxes are extra.";

// Rough sizes that only decide which prices are asked for first. Prices grow far more slowly than bandwidth does.
const weightOf = (mbps = 0) => Math.sqrt(mbps);
const REMOTE_FACTOR = 3;
const ROUTER_WEIGHT = weightOf(100_000);

/** Something that the account pays for. */
export interface Line<Of extends Item = Item> {
  item: Of;
  resource: "connections" | "ports" | "routers";
  metro?: string;
  product: Product;
  /** How many of the product it is, if several. */
  count?: number;
  weight: number;
  term?: Term;
}

export interface PricedLine extends Line {
  /** Absent while its price search has not ended. */
  price?: Price;
}

export interface UnbilledLine extends Line {
  reason: "paid_by_other_party" | "never_provisioned";
}

/** Gives the product of a connection, with what the lists know of its ends. */
export function connectionProducts({ ports = [], networks = [] }: ResourceLists) {
  const buyouts = new Map(
    ports.map(({ uuid, buyout, packageCode }) => [uuid, buyout ?? packageCode?.startsWith("UNLIMITED")]),
  );
  const scopes = new Map(networks.map(({ uuid, scope }) => [uuid, scope]));
  const known = ({ uuid = "" }: End): PricedEnd => ({ buyout: buyouts.get(uuid), networkScope: scopes.get(uuid) });
  return (connection: Connection) => productOfConnection(connection, known);
}

export const productOfRouter = ({ metro, packageCode, termMonths }: Router) =>
  metro && packageCode ? routerProduct({ metro, packageCode, termMonths }) : unknownProduct("package or metro");

function lineOfPort(item: Port): Line<Port> {
  // A LAG is priced by its members.
  const { metro, physicalPortMbps, physicalPortCount: members = 1 } = item;
  const [count, bandwidthMbps] = members > 1 ? [members, physicalPortMbps] : [1, item.bandwidthMbps];
  const product = bandwidthMbps ? portProduct({ ...item, bandwidthMbps }) : unknownProduct("bandwidth");
  const term = termOf(item, PORT_MINIMUM_MONTHS);
  return { item, resource: "ports", metro, count, product, weight: count * weightOf(bandwidthMbps), term };
}

function lineOfRouter(item: Router): Line<Router> {
  const [product, term] = [productOfRouter(item), termOf(item, item.termMonths)];
  return { item, resource: "routers", metro: item.metro, product, weight: ROUTER_WEIGHT, term };
}

/** What is in scope, by kind. `unbilled` has what the account does not pay for. */
export function linesOf({ all, scoped }: Inventory) {
  const productOf = connectionProducts(all);
  const lineOfConnection = (item: Connection): Line<Connection> => ({
    item,
    resource: "connections",
    metro: item.a.metro,
    product: productOf(item),
    weight: weightOf(item.bandwidthMbps) * (item.a.metro === item.z.metro ? 1 : REMOTE_FACTOR),
    term: termOf(item, item.termMonths),
  });
  const unbilled: UnbilledLine[] = [];
  function isBilled(line: Line<Item & { direction?: string }>): boolean {
    // Billing starts when Equinix's side is provisioned, without waiting for the provider.
    if (wasNeverProvisioned(line.item.status)) unbilled.push({ ...line, reason: "never_provisioned" });
    else if (line.item.direction === "INCOMING") unbilled.push({ ...line, reason: "paid_by_other_party" });
    else return true;
    return false;
  }
  const connections = scoped.connections.map(lineOfConnection).filter(isBilled);
  const ports = (scoped.ports ?? []).map(lineOfPort).filter(isBilled);
  const routers = (scoped.routers ?? []).map(lineOfRouter).filter(isBilled);
  const billed: Line[] = [...connections, ...ports, ...routers];
  return { connections, ports, routers, billed, unbilled };
}

export type Lines = ReturnType<typeof linesOf>;

/** What a line costs, or would cost as another product. */
export function priceOf(prices: Map<string, Price>, line: Line, product = line.product): Price | undefined {
  const price = prices.get(productKey(product));
  return price && times(line.count ?? 1, price);
}

// Only the order of magnitude, for the currencies whose unit is worth far less than a dollar.
const UNITS_IN_A_DOLLAR: Record<string, number> = {
  BRL: 5,
  CNY: 7,
  HKD: 8,
  INR: 80,
  JPY: 150,
  KRW: 1400,
  MXN: 20,
  SEK: 10,
};

/** A finding's weight for an amount. No amount is converted, but 9,000 yen must not rank above 2,000 dollars. */
export function weightOfAmount(price: Price | undefined): number {
  return price?.priced ? (100 * Math.abs(price.monthly_recurring)) / (UNITS_IN_A_DOLLAR[price.currency] ?? 1) : 0;
}

export const monthlyShown = (price: Price | undefined) =>
  price?.priced ? { monthly_recurring: price.monthly_recurring, currency: price.currency } : {};
