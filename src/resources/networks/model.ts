import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";

export interface Network extends Item {
  equinixStatus?: string;
  scope?: string;
  metro?: string;
  region?: string;
  connectionCount?: number;
}

export function networkOf(row: Reply.Network): Network {
  const item = itemOf(row);
  const equinixStatus = asText(row.operation?.equinixStatus);
  return Object.assign(item, {
    equinixStatus,
    scope: asText(row.scope),
    metro: asText(row.location?.metroCode),
    region: asText(row.location?.region),
    connectionCount: asNumber(row.connectionsCount),
  });
}
