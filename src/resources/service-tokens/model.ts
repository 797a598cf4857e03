import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asNumbers, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";
import { endOf } from "../connections/model.ts";

/** Its `uuid` is the handle. A new, usable token is INACTIVE, and `status` is EXPIRED once its date has passed. */
export type ServiceToken = ReturnType<typeof serviceTokenOf>;

export function serviceTokenOf(row: Reply.ServiceToken, now: number) {
  const item = itemOf(row);
  const expiresAt = asText(row.expirationDateTime);
  // Fabric can leave a token ACTIVE or INACTIVE past its date.
  if (!item.dead && Date.parse(expiresAt ?? "") < now) item.status = "EXPIRED";
  const [a, z] = [row.connection?.aSide, row.connection?.zSide].map((side) => asList(side?.accessPointSelectors)[0]);
  const end = endOf({ accessPoint: a ?? z });
  end.name ??= asText((a ?? z)?.port?.portName);
  return Object.assign(item, {
    expiresAt,
    issuerSide: a ? ("a_side" as const) : z ? ("z_side" as const) : undefined,
    connectionType: asText(row.connection?.type),
    bandwidthLimitMbps: asNumber(row.connection?.bandwidthLimit),
    supportedBandwidthsMbps: asNumbers(row.connection?.supportedBandwidths),
    /** What the token lets its holder connect to. */
    end,
  });
}
