import { at, type Row } from "../json.ts";
import type { CollectionName } from "../state/kinds.ts";
import type { Dialect } from "./filter.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

const COMPARE = words("= != > >= < <=");
const MATCH = [...COMPARE, "LIKE", "ILIKE", "IN", "BETWEEN"];
const NULLS = ["IS NULL", "IS NOT NULL"];
const IDENTITY = words("/uuid /name /state /project/projectId");
const DATES = words("/changeLog/createdDateTime /changeLog/updatedDateTime /changeLog/deletedDateTime");

const EITHER_SIDE = words(`
  /accessPoint/type /accessPoint/name /accessPoint/account/accountName /accessPoint/port/uuid /accessPoint/port/name
  /accessPoint/location/metroCode /accessPoint/location/metroName /accessPoint/virtualDevice/uuid
  /accessPoint/virtualDevice/name /accessPoint/linkProtocol/vlanTagMin /accessPoint/linkProtocol/vlanTagMax
  /accessPoint/linkProtocol/vlanSTag /accessPoint/linkProtocol/vlanCTag /serviceToken/uuid`);

const endName = (side: string) => (row: Row) =>
  ["port", "profile", "router", "network", "virtualDevice"].map((end) => at(row, `/${side}/accessPoint/${end}/name`));

const connections: Dialect = {
  operators: [...MATCH, "ILKE", ...NULLS],
  properties: [
    ...IDENTITY,
    ...DATES,
    ...EITHER_SIDE.flatMap((property) => [`/aSide${property}`, `/zSide${property}`]),
    ...words(`
      /type /bandwidth /isRemote /direction /geoScope /account/orgId /change/status /redundancy/group
      /redundancy/priority /changeLog/createdBy /changeLog/deletedBy /changeLog/lastUpdatedBy /operation/equinixStatus
      /operation/providerStatus /operation/maintenanceStatus /operation/lockEnabled /aSide/accessPoint/router/uuid
      /aSide/accessPoint/account/accountNumber /zSide/accessPoint/profile/uuid /zSide/accessPoint/network/uuid
      /zSide/accessPoint/authenticationKey /zSide/accessPoint/sellerRegion /zSide/accessPoint/role
      /zSide/internetAccess/uuid`),
  ],
  // The live search has been seen to accept this filter and return other projects' rows.
  mistaken: ["/project/projectId"],
  derived: {
    "/aSide/accessPoint/name": endName("aSide"),
    "/zSide/accessPoint/name": endName("zSide"),
    "/changeLog/lastUpdatedBy": (row) => at(row, "/changelog/updatedBy"),
  },
  code: "EQ-3142501",
};

const policies: Dialect = { shape: "group", operators: [...MATCH, "NOT IN"] };
const policyRules = words("/uuid /name /type /state /prefix");

export const routeDialect = (...extra: string[]): Dialect => ({
  shape: "and-or",
  operators: [...COMPARE, "BETWEEN", "LIKE", "IN", "NOT BETWEEN", "NOT LIKE", "NOT IN", "~*"],
  properties: [...words("/type /prefix /nextHop /state /*"), ...extra],
});

export const DIALECTS: Partial<Record<CollectionName, Dialect>> = {
  connections,
  ports: {
    shape: "or-and",
    operators: [...MATCH, "NOT IN"],
    properties: [
      ...IDENTITY,
      ...words(`
        /location/metroCode /location/ibx /device/name /account/orgId /account/accountNumber /bandwidth /lagEnabled
        /encapsulation/type /package/code /operation/maintenanceStatus /operation/lockEnabled
        /physicalPorts/tether/crossConnectId /physicalPorts/interface/name`),
    ],
    code: "EQ-3046106",
  },
  routers: {
    shape: "and-or",
    operators: [...MATCH, "NOT BETWEEN", "NOT LIKE", "NOT IN"],
    properties: [
      ...IDENTITY,
      ...DATES,
      ...words("/type /location/metroCode /location/metroName /package/code /connectionsCount /*"),
    ],
  },
  networks: {
    operators: [...MATCH, "NOT BETWEEN", "NOT LIKE", "NOT ILIKE", "NOT IN"],
    properties: [
      ...IDENTITY,
      ...DATES,
      ...words(`
        /type /scope /operation/equinixStatus /location/region /location/metroCode /connectionsCount /account/orgId
        /account/globalCustId /*`),
    ],
  },
  serviceTokens: {
    operators: [...MATCH, "NOT IN", "NOT BETWEEN"],
    properties: [
      ...IDENTITY,
      ...DATES,
      ...words(`
        /type /expirationDateTime /connection/aSide/accessPointSelectors/port/uuid
        /connection/zSide/accessPointSelectors/port/uuid`),
    ],
  },
  serviceProfiles: {
    shape: "flat",
    operators: ["="],
    properties: [...IDENTITY, "/type", "/visibility", "/metros/code"],
  },
  routeFilters: policies,
  routeAggregations: policies,
  routeFilterRules: { properties: [...policyRules, "/prefixMatch"] },
  routeAggregationRules: { properties: policyRules },
  routerActions: { shape: "and-or", properties: words("/type /state /connection/uuid") },
  routerCommands: {
    shape: "and-or",
    properties: words("/type /name /state /request/destination /request/sourceConnection/uuid"),
  },
  cloudEvents: {
    shape: "flat",
    star: true,
    sort: [{ property: "/time", direction: "DESC" }],
    // An event about a routing protocol or a rule is also found under the resource that holds it.
    derived: { "/subject": ({ subject }) => [subject, String(subject).split("/", 5).join("/")] },
    operators: [...MATCH, ...NULLS],
    properties: words(
      "/subject /equinixproject /equinixorganization /id /type /time /severitytext /equinixalert /authid /authtype",
    ),
    needsOneOf: words("/subject /equinixproject /equinixorganization"),
  },
  timeServices: { shape: "and-or", properties: [...IDENTITY, "/type", "/package/code", "/account/accountNumber"] },
  streams: { shape: "and-or", hidesDeleted: true, properties: [...IDENTITY, "/description"] },
  streamSubscriptions: {
    shape: "and-or",
    properties: [...IDENTITY, "/description", "/streamUuid"],
    hidesDeleted: true,
  },
  ipBlocks: { shape: "flat", operators: ["="] },
  exchangeServices: { operators: ["="] },
};
