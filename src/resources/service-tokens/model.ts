import { flagAt, type Item, itemOf, numbersAt } from "../../query/item.ts";
import { getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";
import { isTokenHandle, isUuid } from "../../util/ids.ts";
import { at, numberAt, textAt } from "../../util/json.ts";
import { type End, endName, endOf } from "../connections/model.ts";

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

const search = searchBy("searchServiceTokens");

export const serviceTokens: Resource<ServiceToken> = {
  noun: "service token",
  list: (clauses) => (clauses.length ? search(clauses) : { operation: "getServiceTokens" }),
  dialect: { properties: { name: "/name", type: "/type", project_id: "/project/projectId" } },
  get: getBy("getServiceTokenByUuid", "serviceTokenId"),
  isId: (text) => isUuid(text) || isTokenHandle(text),
  view(row, now) {
    const token = serviceTokenOf(row);
    // Fabric can leave a token ACTIVE or INACTIVE past its date.
    return !token.dead && Date.parse(token.expiresAt ?? "") < now ? { ...token, status: "EXPIRED" } : token;
  },
  columns: {
    ...ITEM_COLUMNS,
    uuid: { kind: "handle", read: (token) => token.uuid },
    state: { kind: "code", read: (token) => token.state },
    expires: { kind: "time", read: (token) => token.expiresAt },
    issuer_side: { read: (token) => token.issuerSide },
    connection_type: { kind: "code", read: (token) => token.connectionType },
    bandwidth_limit_mbps: { kind: "number", read: (token) => token.bandwidthLimitMbps },
    bandwidths_mbps: { kind: "number", read: (token) => token.supportedBandwidthsMbps },
    metro: { kind: "code", read: (token) => token.end.metro },
    asset: { read: (token) => endName(token.end) },
    asset_uuid: { kind: "id", read: (token) => token.end.uuid },
  },
  shown: ["uuid", "name", "status", "expires", "issuer_side", "connection_type", "metro", "asset"],
};
