import { at, isRecord, type JsonRecord, listAt } from "../../src/util/json.ts";
import { integer, listOf, objectOf, reference, texts } from "./notation.ts";
import { NOTIFICATION_PATHS, NOTIFICATION_SCHEMAS } from "./notifications.ts";
import { ADDED_PATHS, ADDED_SCHEMAS } from "./version-4-34.ts";

type Schemas = Record<string, JsonRecord>;
type Mend = (schemas: Schemas, paths: JsonRecord) => void;

/** A schema by name, or one of its properties as `Name.property`. A mend that no longer applies must be noticed. */
function found(schemas: Schemas, place: string): JsonRecord {
  const [name = "", property] = place.split(".");
  const schema = property ? at(schemas[name], "properties", property) : schemas[name];
  if (!isRecord(schema)) throw new Error(`The API document has no ${place} to mend.`);
  return schema;
}

const set =
  (place: string, changes: JsonRecord): Mend =>
  (schemas) =>
    Object.assign(found(schemas, place), changes);

const extend =
  (place: string, keyword: string, ...added: string[]): Mend =>
  (schemas) => {
    const schema = found(schemas, place);
    schema[keyword] = [...listAt(schema, keyword), ...added];
  };

const drop =
  (place: string, keyword: string, dropped: string): Mend =>
  (schemas) => {
    const schema = found(schemas, place);
    schema[keyword] = listAt(schema, keyword).filter((entry) => entry !== dropped);
  };

const define =
  (name: string, properties: JsonRecord): Mend =>
  (schemas) => {
    const schema = found(schemas, name);
    schema.properties = { ...(schema.properties as JsonRecord), ...properties };
  };

/** Operations that the document lacks, with the schemas that they name. */
const addOperations =
  (addedPaths: JsonRecord, addedSchemas: Schemas): Mend =>
  (schemas, paths) => {
    Object.assign(paths, addedPaths);
    Object.assign(schemas, addedSchemas);
  };

const move =
  (from: string, to: string): Mend =>
  (_, paths) => {
    if (!paths[from]) throw new Error(`The API document has no ${from} to move.`);
    paths[to] = paths[from];
    delete paths[from];
  };

const textOrNumber = (...places: string[]) => places.map((place) => set(place, { type: ["string", "number"] }));

function everywhere(change: (node: JsonRecord) => void): Mend {
  const visit = (node: unknown): void => {
    if (isRecord(node)) change(node);
    if (typeof node === "object" && node !== null) Object.values(node).forEach(visit);
  };
  return visit;
}

/** Where Fabric's OpenAPI document contradicts its own examples or the live API. Each defect, and its mend. */
const MENDS: Record<string, Mend[]> = {
  "A patch value is typed as an object, and is mostly a string, a number or a list": [
    everywhere(({ properties }) => {
      if (isRecord(properties) && properties.op && at(properties, "value", "type") === "object") properties.value = {};
    }),
  ],
  "The branches of a oneOf overlap, so valid values match several": [
    everywhere((node) => {
      if (!Array.isArray(node.oneOf)) return;
      node.anyOf = node.oneOf;
      delete node.oneOf;
    }),
  ],
  "A required field is misspelt or does not exist": [
    drop("CloudRouterPostRequest", "required", "notification"),
    extend("CloudRouterPostRequest", "required", "notifications"),
    drop("AppLinkPostRequest", "required", "ipv4"),
  ],
  "A required field is absent from the document's own examples": [
    drop("BGPConnectionIpv4", "required", "enabled"),
    drop("BGPConnectionIpv6", "required", "enabled"),
    drop("AppServicePostRequest", "required", "endpoint"),
    drop("InterconnectPackage", "required", "type"),
    drop("StreamSubscriptionPutRequest", "required", "type"),
    drop("GatewayPostRequest", "required", "localAsn"),
  ],
  "Some searches take the reply's pagination, which requires a total": [
    drop("Pagination", "required", "total"),
    drop("Pagination", "required", "limit"),
  ],
  "The connection search spells ILIKE as ILKE": [
    drop("Expression.operator", "enum", "ILKE"),
    extend("Expression.operator", "enum", "ILIKE"),
  ],
  "The lists of filter properties leave out some that examples and Equinix's own tools use": [
    extend("SearchFieldName", "enum", "/direction", "/changeLog/updatedDateTime"),
    ...["aSide", "zSide"].map((side) =>
      extend("SearchFieldName", "enum", ...["S", "C"].map((tag) => `/${side}/accessPoint/linkProtocol/vlan${tag}Tag`)),
    ),
    extend("PortSearchFieldName", "enum", "/settings/productCode", "/changeLog/createdDateTime", "/bandwidth"),
    extend("PortSearchFieldName", "enum", "/encapsulation/type", "/package/code", "/lagEnabled", "/location/ibx"),
  ],
  "Examples send numbers where text is declared, and text where numbers are": textOrNumber(
    "RoutingProtocolBFD.interval",
    "DetectionMethod.warningThreshold",
    "DetectionMethod.criticalThreshold",
    "PortEncapsulation.tagProtocolId",
    "PortOrderPurchaseOrder.number",
    "PortOrderPurchaseOrder.amount",
    "PortDemarcationPoint.patchPanelPortA",
    "PortDemarcationPoint.patchPanelPortB",
    "LoaDemarcationPoint.patchPanelPortA",
    "LoaDemarcationPoint.patchPanelPortB",
    "Phone.number",
    "SimplifiedAccount.accountNumber",
    "SimplifiedAccountRequest.accountNumber",
  ),
  "Examples give additional information of any scalar type": [
    set("ConnectionSideAdditionalInfo.value", { type: ["string", "number", "boolean"] }),
  ],
  "Examples send fields that are not declared": [
    define("SimplifiedLinkProtocol", { vlanTagMin: { type: "integer" }, vlanTagMax: { type: "integer" } }),
    (schemas, paths) => define("PortRequest", { endCustomer: found(schemas, "Port.endCustomer") })(schemas, paths),
    define("PortDemarcationPoint", { cage: { type: "string" }, cabinet: { type: "string" } }),
    define("SimplifiedAccount", { accountReferenceId: { type: "string" } }),
    define("AppServicePostRequest", { endpoints: {} }),
    define("StreamSubscriptionSinkSetting", { changeUri: { type: "string" }, alertUri: { type: "string" } }),
  ],
  "Equinix's Terraform provider orders a port with fields that are not declared": [
    define("PortRequest", { additionalInfo: { type: "array", items: reference("PortAdditionalInfo") } }),
    define("PortSettings", { sharedPortType: { type: "boolean" } }),
  ],
  "Internet Access routing names its base schema, and only a discriminator leads to the real ones": [
    define("InternetAccessPostRequest", {
      routingProtocol: {
        anyOf: ["Bgp", "Direct", "Static"].map((kind) => reference(`InternetAccessRoutingProtocol${kind}Request`)),
      },
    }),
  ],
  "Equinix's catalogue of events gives an event's resource its change, or the dates and assets of a maintenance": [
    define("ResourceData", {
      ...texts(
        "description",
        "incidentRefId",
        "servicerId",
        "startDateTime",
        "endDateTime",
        "deferredDateTime",
        "duration",
      ),
      assets: { type: "array", items: { type: "object", properties: texts("href", "type", "uuid") } },
      change: { type: "object", properties: { ...texts("uuid", "type", "status"), data: {} } },
    }),
  ],
  "Version 4.34 has more operations and values, and moves one search": [
    addOperations(ADDED_PATHS, ADDED_SCHEMAS),
    move("/fabric/v4/latestOperationalEvents/search", "/fabric/v4/liveEvents/search"),
    set("Order.termLength", { maximum: 60 }),
    extend("AccessPointType", "enum", "IC"),
    extend("StreamAsset.type", "enum", "VIRTUAL_DEVICE"),
    define("StreamAsset", { interfaces: listOf(objectOf({ id: integer, ...texts("href", "uuid", "type") })) }),
    extend("StreamSubscriptionSink.type", "enum", "DYNATRACE"),
    extend("StreamSubscriptionSinkCredential.type", "enum", "API_TOKEN"),
    define("StreamSubscriptionSinkCredential", texts("apiToken")),
  ],
  "Notices of maintenance and incidents come from a neighbouring API": [
    addOperations(NOTIFICATION_PATHS, NOTIFICATION_SCHEMAS),
  ],
};

/** Changes the Fabric document in place. */
export function mend(document: JsonRecord): void {
  const [schemas, paths] = [at(document, "components", "schemas") as Schemas, document.paths as JsonRecord];
  for (const apply of Object.values(MENDS).flat()) apply(schemas, paths);
}
