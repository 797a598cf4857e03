import { type Item, itemOf } from "../../query/item.ts";
import { numberAt, textAt } from "../../util/json.ts";

export interface Network extends Item {
  equinixStatus?: string;
  scope?: string;
  metro?: string;
  region?: string;
  connectionCount?: number;
}

export function networkOf(row: unknown): Network {
  const item = itemOf(row);
  const equinixStatus = textAt(row, "operation", "equinixStatus");
  return Object.assign(item, {
    equinixStatus,
    scope: textAt(row, "scope"),
    metro: textAt(row, "location", "metroCode"),
    region: textAt(row, "location", "region"),
    connectionCount: numberAt(row, "connectionsCount"),
  });
}
