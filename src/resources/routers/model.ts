import { type Item, itemOf } from "../../query/item.ts";
import { numberAt, textAt } from "../../util/json.ts";

export interface Router extends Item {
  metro?: string;
  packageCode?: string;
  asn?: number;
  connectionCount?: number;
  termMonths?: number;
  accountNumber?: string;
}

export function routerOf(row: unknown): Router {
  return Object.assign(itemOf(row), {
    metro: textAt(row, "location", "metroCode"),
    packageCode: textAt(row, "package", "code"),
    asn: numberAt(row, "equinixAsn"),
    connectionCount: numberAt(row, "connectionsCount"),
    termMonths: numberAt(row, "order", "termLength"),
    accountNumber: textAt(row, "account", "accountNumber"),
  });
}
