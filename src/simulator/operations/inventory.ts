import { at, listAt, textAt } from "../json.ts";
import { whole } from "../query/search.ts";
import { actOnConnection, changeConnection } from "../resources/connection-changes.ts";
import { connections, echoConnection } from "../resources/connections.ts";
import { networks } from "../resources/networks.ts";
import { addToLag, ports } from "../resources/ports.ts";
import { searchPrices } from "../resources/prices.ts";
import { routers } from "../resources/routers.ts";
import { serviceTokens } from "../resources/service-tokens.ts";
import { validateConnection } from "../resources/validation.ts";
import {
  answer,
  bodyOf,
  type Call,
  create,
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

export const CONNECTION = "connections/{connectionId:connections}";
export const PORT = "ports/{portId:ports}";
export const ROUTER = "routers/{routerId:routers}";
const NETWORK = "networks/{networkId:networks}";
const TOKEN = "serviceTokens/{serviceTokenId:serviceTokens}";

function metros({ org, query }: Call) {
  if (query.presence !== "MY_PORTS") return org.store.metros.rows;
  const present = new Set(org.store.ports.rows.map((port) => textAt(port, "/location/metroCode")));
  return org.store.metros.rows.filter((metro) => present.has(textAt(metro, "/code")));
}

export const inventory: Operations = {
  searchConnections: ["POST", "connections/search", search("connections")],
  getConnectionByUuid: ["GET", CONNECTION, show],
  createConnection: [
    "POST",
    "connections",
    create(connections, 201, { dryRun: 200, echo: echoConnection, without: ["state"] }),
  ],
  validateConnections: ["POST", "connections/validate", read(({ org, body }) => validateConnection(org, body))],
  updateConnectionByUuid: [
    "PATCH",
    CONNECTION,
    patch(connections, 202, { dryRun: (connection) => connection, commit: changeConnection }),
  ],
  createConnectionAction: [
    "POST",
    `${CONNECTION}/actions`,
    answer("change", 202, (call) => actOnConnection(call, call.row, bodyOf(call))),
  ],
  deleteConnectionByUuid: ["DELETE", CONNECTION, remove(connections, 200)],

  getPorts: ["GET", "ports", listAll(matching("ports", { name: "/name" }))],
  searchPorts: ["POST", "ports/search", search("ports")],
  getPortByUuid: ["GET", PORT, show],
  getVlans: ["GET", "ports/{portUuid:ports}/linkProtocols", listAll("vlans")],
  getPortPackages: ["GET", "portPackages", read(({ org }) => org.store.portPackages.rows)],
  createPort: ["POST", "ports", create(ports, 202, { dryRun: 200 })],
  updatePortByUuid: ["PATCH", PORT, patch(ports, 202, { dryRun: (port) => whole([port]) })],
  addToLag: [
    "POST",
    `${PORT}/physicalPorts/bulk`,
    answer("create", 200, (call) => whole(addToLag(call, call.row, listAt(call.body, "/data")))),
  ],
  deletePort: ["DELETE", PORT, { ...remove(ports), hasDryRun: true }],

  searchCloudRouters: ["POST", "routers/search", search("routers")],
  getCloudRouterByUuid: ["GET", ROUTER, show],
  getCloudRouterPackages: ["GET", "routerPackages", list("routerPackages")],
  getCloudRouterPackageByCode: ["GET", "routerPackages/{routerPackageCode:routerPackages}", show],
  createCloudRouter: ["POST", "routers", create(routers, 200, { dryRun: 200 })],
  updateCloudRouterByUuid: ["PATCH", ROUTER, patch(routers, 200)],
  deleteCloudRouterByUuid: ["DELETE", ROUTER, remove(routers, 204)],

  searchNetworks: ["POST", "networks/search", search("networks")],
  getNetworkByUuid: ["GET", NETWORK, show],
  getConnectionsByNetworkUuid: ["GET", `${NETWORK}/connections`, listAll(({ org, row }) => org.members.get(row) ?? [])],
  getNetworkChanges: ["GET", `${NETWORK}/changes`, listAll("changes")],
  getNetworkChangeByUuid: ["GET", `${NETWORK}/changes/{changeId:changes}`, show],
  createNetwork: ["POST", "networks", create(networks, 202, { dryRun: 201 })],
  updateNetworkByUuid: ["PATCH", NETWORK, patch(networks, 200)],
  deleteNetworkByUuid: ["DELETE", NETWORK, remove(networks)],

  getServiceTokens: ["GET", "serviceTokens", list("serviceTokens")],
  searchServiceTokens: ["POST", "serviceTokens/search", search("serviceTokens")],
  getServiceTokenByUuid: ["GET", TOKEN, show],
  createServiceToken: ["POST", "serviceTokens", create(serviceTokens, 201, { dryRun: 200 })],
  updateServiceTokenByUuid: ["PATCH", TOKEN, patch(serviceTokens, 200, { dryRun: (token) => token })],
  createServiceTokenAction: ["POST", `${TOKEN}/actions`, answer("change", 202, ({ row }) => row)],
  deleteServiceTokenByUuid: ["DELETE", TOKEN, remove(serviceTokens, 200)],

  getMetros: ["GET", "metros", list(metros)],
  getMetroByCode: ["GET", "metros/{metroCode:metros}", show],
  getAllProjects: ["GET", "/resourceManager/v2/projects", list("projects")],
  searchPrices: ["POST", "prices/search", read(({ org, body }) => whole(searchPrices(org, at(body, "/filter"))))],
  getStatus: [
    "GET",
    "health",
    read(() => ({
      version: "4",
      release: "simulated",
      state: "UP",
      apiServices: [{ route: "/fabric/v4", status: "UP" }],
    })),
  ],
};
