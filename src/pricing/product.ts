import type * as Reply from "../fabric/generated/replies.ts";
import type { PathThroughLists } from "../util/types.ts";

type Fact = string | number | boolean | undefined;

/** The price search filters on the properties of its own rows, and on two that no row shows. */
type PriceProperty =
  | PathThroughLists<Reply.Price>
  | "/connection/aSide/accessPoint/port/uuid"
  | "/connection/zSide/accessPoint/network/scope";

/** Something that can be priced. Each resource's price.ts describes its own. */
export interface Product {
  /** The product in plain words. */
  basis: string;
  termMonths: number;
  /** The price search's filters. One in a list is one that Fabric takes several of. Absent if too little is known. */
  search?: { [Property in PriceProperty]?: Fact | [Fact] };
  /** The rate card section that could price it, and what its rows may match on. */
  card?: { section: "connections" | "routers" | "ports"; facts: Record<string, Fact> };
}

export const termText = (months: number) => (months > 1 ? `${months}-month term` : "on demand");

/** Something that cannot be priced, because Fabric leaves out one of its facts. */
export const unknownProduct = (fact: string): Product => ({ basis: `Fabric does not give its ${fact}`, termMonths: 1 });

/** Products with one key have one price. */
export const productKey = ({ search, termMonths, basis }: Product) => JSON.stringify([search, termMonths, basis]);
