import { type Item, itemOf } from "../../query/item.ts";
import { at, flagAt, numberAt, numbersAt, textAt } from "../../util/json.ts";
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

export function serviceTokenOf(row: unknown): ServiceToken {
  const item = itemOf(row);
  const expiresAt = textAt(row, "expirationDateTime");
  const [a, z] = ["aSide", "zSide"].map((side) => at(row, "connection", side, "accessPointSelectors", 0));
  const end = endOf({ accessPoint: a ?? z });
  end.name ??= textAt(a ?? z, "port", "portName");
  return Object.assign(item, {
    expiresAt,
    issuerSide: a ? ("a_side" as const) : z ? ("z_side" as const) : undefined,
    connectionType: textAt(row, "connection", "type"),
    bandwidthLimitMbps: numberAt(row, "connection", "bandwidthLimit"),
    supportedBandwidthsMbps: numbersAt(row, "connection", "supportedBandwidths"),
    allowsRemote: flagAt(row, "connection", "allowRemoteConnection"),
    end,
  });
}
