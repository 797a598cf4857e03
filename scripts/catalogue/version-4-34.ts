// The interface of the operations that we use of those that Fabric 4.34 adds to 4.31.
import type { JsonRecord } from "../../src/util/json.ts";
import { integer, json, listOf, objectOf, oneOf, reference, text, texts } from "./notation.ts";

/** A part of a reply whose fields we pass on and never read. */
const anyObject = { type: "object" };
const pageOf = (row: object) => objectOf({ data: listOf(row), pagination: reference("Pagination") });

const asnFields = {
  type: oneOf("PUBLIC_ASN PRIVATE_ASN"),
  project: reference("Project"),
  number: integer,
  rirRegion: oneOf("AFRINIC APNIC ARIN LACNIC RIPE_NCC"),
  ownershipChallengeDetails: objectOf(
    { type: oneOf("RPKI LOA"), ...texts("message", "signature", "contentFormat", "documentReference") },
    "type",
  ),
  location: reference("SimplifiedLocation"),
  range: oneOf("16_BIT 32_BIT"),
};
const side = objectOf({ location: objectOf(texts("ibxCode")), demarcationPoint: anyObject });

export const ADDED_SCHEMAS = {
  CreateAsnRequest: objectOf(asnFields, "project", "type"),
  Asn: objectOf({
    ...texts("href", "uuid", "state"),
    ...asnFields,
    assets: listOf(anyObject),
    changeLog: reference("Changelog"),
  }),
  CrossConnect: objectOf({
    ...texts("href", "uuid", "type", "name", "state", "mediaType", "mediaSubType", "circuitId", "serialNumber"),
    aSide: side,
    zSide: side,
    account: anyObject,
    order: anyObject,
    changeLog: reference("Changelog"),
  }),
  SortedSearchRequest: objectOf({
    filter: reference("SearchExpression"),
    pagination: reference("PaginationRequest"),
    sort: listOf(objectOf({ direction: oneOf("DESC ASC"), property: text })),
  }),
};

interface Added {
  reply: object;
  body?: object;
  query?: string[];
  status?: number;
}

const searchFor = (row: object): Added => ({ body: reference("SortedSearchRequest"), reply: pageOf(row) });
const [asn, crossConnect, streamAsset] = [reference("Asn"), reference("CrossConnect"), reference("StreamAsset")];
const parts = { reply: objectOf({ data: listOf(anyObject) }) };
const patches = listOf(objectOf({ op: oneOf("add remove replace"), path: text, value: {} }, "op", "path", "value"));
const streamed = objectOf({ metricsEnabled: { type: "boolean" }, interfaces: listOf(objectOf({ id: integer }, "id")) });
const CROSS_CONNECT = "crossConnects/{crossConnectId}";
const STREAM_DEVICE = "streams/{streamId}/devices/{deviceId}";

const OPERATIONS: Record<string, [method: string, path: string, Added]> = {
  searchAsns: ["post", "asns/search", searchFor(asn)],
  getAsnById: ["get", "asns/{asnId}", { reply: asn }],
  createAsn: ["post", "asns", { body: reference("CreateAsnRequest"), reply: asn, status: 202 }],
  patchAsnById: ["patch", "asns/{asnId}", { body: patches, reply: asn, status: 202 }],

  searchCrossConnects: ["post", "crossConnects/search", searchFor(crossConnect)],
  getCrossConnectByUuid: ["get", CROSS_CONNECT, { reply: crossConnect }],
  searchCrossConnectAction: ["post", `${CROSS_CONNECT}/actions/search`, searchFor(anyObject)],
  getCrossConnectActionByUuid: ["get", `${CROSS_CONNECT}/actions/{actionId}`, { reply: anyObject }],
  getCrossConnectAttachmentsByUuid: ["get", `${CROSS_CONNECT}/attachments`, parts],
  getCrossConnectNotesByUuid: [
    "get",
    `${CROSS_CONNECT}/notes`,
    { query: ["offset", "limit"], reply: pageOf(anyObject) },
  ],
  getCrossConnectSchedulesByUuid: ["get", `${CROSS_CONNECT}/schedules`, parts],
  getCrossConnectServicesByUuid: ["get", `${CROSS_CONNECT}/services`, parts],
  searchCrossConnectSchedules: ["post", "crossConnectSchedules/search", searchFor(anyObject)],

  getStreamDevice: ["get", STREAM_DEVICE, { reply: streamAsset }],
  updateStreamDevice: ["put", STREAM_DEVICE, { body: streamed, reply: streamAsset, status: 202 }],
};

export const ADDED_PATHS: Record<string, JsonRecord> = {};
for (const [operationId, [method, path, { reply, body, query = [], status = 200 }]] of Object.entries(OPERATIONS)) {
  const parameters = [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: "path", required: true, schema: text })),
    ...query.map((name) => ({ name, in: "query", schema: integer })),
  ];
  const definition = { operationId, parameters, requestBody: body && json(body), responses: { [status]: json(reply) } };
  ADDED_PATHS[`/fabric/v4/${path}`] = { ...ADDED_PATHS[`/fabric/v4/${path}`], [method]: definition };
}
