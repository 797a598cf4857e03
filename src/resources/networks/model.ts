import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";

export type Network = ReturnType<typeof networkOf>;

export function networkOf(row: Reply.Network) {
  return Object.assign(itemOf(row), {
    equinixStatus: asText(row.operation?.equinixStatus),
    scope: asText(row.scope),
    metro: asText(row.location?.metroCode),
    region: asText(row.location?.region),
    connectionCount: asNumber(row.connectionsCount),
  });
}
