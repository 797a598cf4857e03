import { callTo } from "../../fabric/call.ts";
import { getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";
import { isTokenHandle, isUuid } from "../../util/ids.ts";
import { endName } from "../connections/model.ts";
import { type ServiceToken, serviceTokenOf } from "./model.ts";

const search = searchBy("searchServiceTokens");

export const SERVICE_TOKENS: Resource<ServiceToken> = {
  name: "service_tokens",
  noun: "service token",
  keywords: "expire expiry",
  example: { where: { expires: { lt: "+30d" } }, sort: ["expires"] },
  list: (clauses) => (clauses.length ? search(clauses) : callTo("getServiceTokens", {})),
  dialect: { properties: { name: "/name", type: "/type", project_id: "/project/projectId" } },
  get: getBy("getServiceTokenByUuid", "serviceTokenId"),
  // As the subject of an event spells it.
  collections: ["tokens"],
  isId: (text) => isUuid(text) || isTokenHandle(text),
  view: serviceTokenOf,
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
