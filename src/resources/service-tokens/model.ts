import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumber, asNumbers, asText } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { type End, endOf } from "../connections/model.ts";

/** Its `uuid` is the handle. A new, usable token is INACTIVE, and `status` is EXPIRED once its date has passed. */
export interface ServiceToken extends Item {
  expiresAt?: string;
  issuerSide?: "a_side" | "z_side";
  connectionType?: string;
  bandwidthLimitMbps?: number;
  supportedBandwidthsMbps: number[];
  allowsRemote?: boolean;
  /** What the token lets its holder connect to. */
  end: End;
}

export function serviceTokenOf(row: Reply.ServiceToken): ServiceToken {
  const item = itemOf(row);
  const expiresAt = asText(row.expirationDateTime);
  const [a, z] = [row.connection?.aSide, row.connection?.zSide].map((side) => asList(side?.accessPointSelectors)[0]);
  const end = endOf({ accessPoint: a ?? z });
  end.name ??= asText((a ?? z)?.port?.portName);
  return Object.assign(item, {
    expiresAt,
    issuerSide: a ? ("a_side" as const) : z ? ("z_side" as const) : undefined,
    connectionType: asText(row.connection?.type),
    bandwidthLimitMbps: asNumber(row.connection?.bandwidthLimit),
    supportedBandwidthsMbps: asNumbers(row.connection?.supportedBandwidths),
    allowsRemote: asFlag(row.connection?.allowRemoteConnection),
    end,
  });
}
