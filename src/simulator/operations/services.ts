import { isRow, listAt } from "../json.ts";
import { asns, internetAccessServices, ipBlocks } from "../resources/services.ts";
import type { CollectionName } from "../state/kinds.ts";
import {
  create,
  type Handler,
  JSON_ONLY,
  list,
  listAll,
  matching,
  type Operations,
  patch,
  read,
  remove,
  search,
  show,
} from "./handlers.ts";

const INTERNET = "internetAccessServices/{uuid:internetAccessServices}";
const IP_BLOCK = "ipBlocks/{uuid:ipBlocks}";
const ASN = "asns/{asnId:asns}";
const CROSS_CONNECT = "crossConnects/{crossConnectId:crossConnects}";
const TIME = "timeServices/{serviceId:timeServices}";
const INTERCONNECT = "interconnects/{interconnectId:interconnects}";
const GATEWAY = "gateways/{gatewayId:gateways}";
const COMPANY = "companyProfiles/{companyProfileId:companyProfiles}";
const LOGO = "logos/{uuid:logos}";
const LOA = "loas/{loaId:loas}";

const PNG_SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
const image: Handler = {
  effect: "read",
  run: () => ({ status: 200, body: PNG_SIGNATURE, headers: { "content-type": "image/png" } }),
};

/** A list whose reply has no `pagination`. */
const bare = (name: CollectionName) => read(({ org, row }) => ({ data: org.store[name].under(row) }));

/** The smaller products. Most can be read and deleted, but not ordered. */
export const services: Operations = {
  searchEiaServices: ["POST", "internetAccessServices/search", search("internetAccessServices")],
  getEiaService: ["GET", INTERNET, show],
  createEiaService: ["POST", "internetAccessServices", create(internetAccessServices, 202)],
  patchEiaService: ["PATCH", INTERNET, patch(internetAccessServices, 202, { mediaTypes: JSON_ONLY })],
  deleteEiaService: ["DELETE", INTERNET, remove(internetAccessServices)],

  searchIpBlocks: ["POST", "ipBlocks/search", search("ipBlocks")],
  getIpBlock: ["GET", IP_BLOCK, show],
  submitIpBlock: ["POST", "ipBlocks", create(ipBlocks, 202)],
  deleteIpBlockById: ["DELETE", IP_BLOCK, remove(ipBlocks)],

  searchAsns: ["POST", "asns/search", search("asns")],
  getAsnById: ["GET", ASN, show],
  createAsn: ["POST", "asns", create(asns, 202)],
  patchAsnById: ["PATCH", ASN, patch(asns, 202, { mediaTypes: JSON_ONLY })],

  searchCrossConnects: ["POST", "crossConnects/search", search("crossConnects")],
  getCrossConnectByUuid: ["GET", CROSS_CONNECT, show],
  searchCrossConnectAction: ["POST", `${CROSS_CONNECT}/actions/search`, search("crossConnectActions")],
  getCrossConnectActionByUuid: ["GET", `${CROSS_CONNECT}/actions/{actionId:crossConnectActions}`, show],
  getCrossConnectAttachmentsByUuid: ["GET", `${CROSS_CONNECT}/attachments`, bare("crossConnectAttachments")],
  getCrossConnectNotesByUuid: ["GET", `${CROSS_CONNECT}/notes`, list("crossConnectNotes")],
  getCrossConnectSchedulesByUuid: ["GET", `${CROSS_CONNECT}/schedules`, bare("crossConnectBookings")],
  getCrossConnectServicesByUuid: ["GET", `${CROSS_CONNECT}/services`, bare("crossConnectServices")],
  searchCrossConnectSchedules: ["POST", "crossConnectSchedules/search", search("crossConnectSchedules")],

  searchTimeServices: ["POST", "timeServices/search", search("timeServices")],
  getTimeServicesById: ["GET", TIME, show],
  getTimeServicesConnectionsByServiceId: [
    "GET",
    `${TIME}/connections`,
    listAll(({ row }) => listAt(row, "/connections").filter(isRow)),
  ],
  getTimeServicesPackages: ["GET", "timeServicePackages", listAll("timeServicePackages")],
  getTimeServicesPackageByCode: ["GET", "timeServicePackages/{packageCode:timeServicePackages}", show],
  deleteTimeServiceById: ["DELETE", TIME, remove({ name: "timeServices" })],

  searchInterconnects: ["POST", "interconnects/search", search("interconnects")],
  getInterconnectByUuid: ["GET", INTERCONNECT, show],
  getInterconnectPackages: ["GET", "interconnectPackages", list("interconnectPackages")],
  deleteInterconnectByUuid: ["DELETE", INTERCONNECT, remove({ name: "interconnects" })],

  searchExchangeService: ["POST", "exchangeServices/search", search("exchangeServices")],
  getExchangeServiceById: ["GET", "exchangeServices/{exchangeServiceId:exchangeServices}", show],
  searchOpticalConnect: ["POST", "opticalConnects/search", search("opticalConnects")],
  getOpticalConnectByUuid: ["GET", "opticalConnects/{opticalConnectId:opticalConnects}", show],
  getSubscriptionById: ["GET", "marketplaceSubscriptions/{subscriptionId:marketplaceSubscriptions}", show],
  getGatewayByUuid: ["GET", GATEWAY, show],
  deleteGatewayByUuid: ["DELETE", GATEWAY, remove({ name: "gateways" })],

  searchCompanyProfile: ["POST", "companyProfiles/search", search("companyProfiles")],
  getCompanyProfile: ["GET", COMPANY, show],
  getCompanyProfileServiceProfiles: ["GET", `${COMPANY}/serviceProfiles`, bare("companyServiceProfiles")],
  getTags: ["GET", `${COMPANY}/tags`, listAll("companyTags")],
  getCompanyProfilePrivateServices: ["GET", `${COMPANY}/privateServices`, bare("companyPrivateServices")],
  deleteCompanyProfile: ["DELETE", COMPANY, remove({ name: "companyProfiles" }, 200)],
  listTags: ["GET", "tags", list(matching("tags", { type: "/type" }))],
  getTagByUuid: ["GET", "tags/{uuid:tags}", show],
  getLogoByUuid: ["GET", LOGO, image],
  deleteLogoByUuid: ["DELETE", LOGO, remove({ name: "logos" })],

  searchLoa: ["POST", "loas/search", search("loas")],
  getLoaByUuid: ["GET", LOA, show],
  searchLoaAction: ["POST", `${LOA}/actions/search`, search("loaActions")],
  getLoaActionsByUuid: ["GET", `${LOA}/actions/{actionId:loaActions}`, show],
  getLoaConsumersByLoaId: ["GET", `${LOA}/consumers`, listAll("loaConsumers")],
  getLoaNotesByUuid: ["GET", `${LOA}/notes`, bare("loaNotes")],
};
