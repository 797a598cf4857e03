import { pick, type Row } from "../json.ts";
import { routeDialect } from "../query/dialects.ts";
import { routerActions, routerCommands } from "../resources/probes.ts";
import { type PolicyRules, routeAggregations, routeFilters } from "../resources/route-policies.ts";
import { snapshotOf, type TableName } from "../resources/route-tables.ts";
import { bgpActions, routingProtocols } from "../resources/routing-protocols.ts";
import { validateSubnet } from "../resources/validation.ts";
import {
  answer,
  attach,
  type Call,
  create,
  createMany,
  detach,
  JSON_OR_PATCH,
  list,
  listAll,
  matching,
  type Operations,
  patch,
  read,
  remove,
  replace,
  search,
  searchAmong,
  show,
} from "./handlers.ts";
import { CONNECTION, ROUTER } from "./inventory.ts";

const PROTOCOLS = `${CONNECTION}/routingProtocols`;
const PROTOCOL = `${PROTOCOLS}/{routingProtocolId:routingProtocols}`;
const COMMAND = `${ROUTER}/commands/{commandId:routerCommands}`;
const CHANGE = "changes/{changeId:changes}";

const routes = (table: TableName, ...properties: string[]) =>
  searchAmong(({ org, row }) => snapshotOf(org, table, row), routeDialect(...properties));

const directFirst = (a: Row, b: Row): number => Number(a.type === "BGP") - Number(b.type === "BGP");

/** Filters and aggregations have the same operations. `noun` is how their ids spell it: RouteFilter. */
function policyOperations(
  noun: "RouteFilter" | "RouteAggregation",
  { policy, rule, attachment }: PolicyRules,
): Operations {
  const id = `r${noun.slice(1)}`;
  const one = `${policy.name}/{${id}Id:${policy.name}}`;
  const rules = `${one}/${rule.name}`;
  const oneRule = `${rules}/{${id}RuleId:${rule.name}}`;
  const attached = `${CONNECTION}/${policy.name}/{${id}Id:${attachment.name}}`;
  const connectionsOf = ({ org, row }: Call) => {
    const attachments = org.store[attachment.name];
    return attachments
      .findAll(row.uuid)
      .map((each) => pick(attachments.parentOf(each), "href", "type", "uuid", "name"));
  };
  const onRouter = ({ org, row }: Call) =>
    (org.members.get(row) ?? []).flatMap((member) => org.store[attachment.name].under(member));

  return {
    [`search${noun}s`]: ["POST", `${policy.name}/search`, search(policy.name)],
    [`get${noun}ByUuid`]: ["GET", one, show],
    [`get${noun}Changes`]: ["GET", `${one}/changes`, list("changes")],
    [`get${noun}ChangeByUuid`]: ["GET", `${one}/${CHANGE}`, show],
    [`get${noun}Connections`]: ["GET", `${one}/connections`, listAll(connectionsOf)],
    [`create${noun}`]: ["POST", policy.name, create(policy, 202)],
    [`patch${noun}ByUuid`]: ["PATCH", one, patch(policy, 202, { mediaTypes: JSON_OR_PATCH })],
    [`delete${noun}ByUuid`]: ["DELETE", one, remove(policy)],

    [`get${noun}Rules`]: ["GET", rules, list(rule.name)],
    [`search${noun}Rules`]: ["POST", `${rules}/search`, search(rule.name)],
    [`get${noun}RuleByUuid`]: ["GET", oneRule, answer("read", 202, ({ row }) => row)],
    [`get${noun}RuleChanges`]: ["GET", `${oneRule}/changes`, list("changes")],
    [`get${noun}RuleChangeByUuid`]: ["GET", `${oneRule}/${CHANGE}`, show],
    [`create${noun}Rule`]: ["POST", rules, create(rule, 202)],
    [`create${noun}RulesInBulk`]: ["POST", `${rules}/bulk`, createMany(rule)],
    [`replace${noun}RuleByUuid`]: ["PUT", oneRule, replace(rule)],
    [`patch${noun}RuleByUuid`]: ["PATCH", oneRule, patch(rule, 202, { mediaTypes: JSON_OR_PATCH })],
    [`delete${noun}RuleByUuid`]: ["DELETE", oneRule, remove(rule)],

    [`getConnection${noun}s`]: ["GET", `${CONNECTION}/${policy.name}`, listAll(attachment.name)],
    [`getConnection${noun}ByUuid`]: ["GET", attached, show],
    [`searchCloudRouter${noun}Attachments`]: ["POST", `${ROUTER}/${policy.name}/search`, searchAmong(onRouter)],
    [`attachConnection${noun}`]: ["PUT", `${CONNECTION}/${one}`, attach(attachment)],
    [`detachConnection${noun}`]: ["DELETE", attached, detach(attachment)],
  };
}

export const routing: Operations = {
  getConnectionRoutingProtocols: ["GET", PROTOCOLS, list("routingProtocols")],
  getConnectionRoutingProtocolByUuid: ["GET", PROTOCOL, show],
  getConnectionRoutingProtocolsChanges: ["GET", `${PROTOCOL}/changes`, list("changes")],
  getConnectionRoutingProtocolsChangeByUuid: ["GET", `${PROTOCOL}/${CHANGE}`, show],
  getConnectionRoutingProtocolAllBgpActions: ["GET", `${PROTOCOL}/actions`, list("bgpActions")],
  getConnectionRoutingProtocolsBgpActionByUuid: ["GET", `${PROTOCOL}/actions/{actionId:bgpActions}`, show],
  validateRoutingProtocol: ["POST", `${ROUTER}/validate`, read(({ org, row, body }) => validateSubnet(org, row, body))],
  createConnectionRoutingProtocol: ["POST", PROTOCOLS, create(routingProtocols, 202)],
  createConnectionRoutingProtocolsInBulk: ["POST", `${PROTOCOLS}/bulk`, createMany(routingProtocols, directFirst)],
  replaceConnectionRoutingProtocolByUuid: ["PUT", PROTOCOL, replace(routingProtocols)],
  patchConnectionRoutingProtocolByUuid: [
    "PATCH",
    PROTOCOL,
    patch(routingProtocols, 202, { mediaTypes: JSON_OR_PATCH }),
  ],
  postConnectionRoutingProtocolBgpActionByUuid: [
    "POST",
    `${PROTOCOL}/actions`,
    create(bgpActions, 202, { effect: "change" }),
  ],
  deleteConnectionRoutingProtocolByUuid: ["DELETE", PROTOCOL, remove(routingProtocols)],

  searchCloudRouterRoutes: ["POST", `${ROUTER}/routes/search`, routes("active", "/MED")],
  searchConnectionReceivedRoutes: ["POST", `${CONNECTION}/receivedRoutes/search`, routes("received")],
  searchConnectionAdvertisedRoutes: ["POST", `${CONNECTION}/advertisedRoutes/search`, routes("advertised")],

  getCloudRouterActions: ["GET", `${ROUTER}/actions`, listAll(matching("routerActions", { state: "/state" }))],
  searchRouterActions: ["POST", `${ROUTER}/actions/search`, search("routerActions")],
  getCloudRouterActionsByUuid: ["GET", `${ROUTER}/actions/{actionId:routerActions}`, show],
  createCloudRouterAction: ["POST", `${ROUTER}/actions`, create(routerActions, 202, { effect: "change" })],
  getAllCloudRouterCommands: ["GET", `${ROUTER}/commands`, listAll("routerCommands")],
  searchCloudRouterCommands: ["POST", `${ROUTER}/commands/search`, search("routerCommands")],
  getCloudRouterCommand: ["GET", COMMAND, show],
  createCloudRouterCommand: ["POST", `${ROUTER}/commands`, create(routerCommands, 202, { effect: "change" })],
  deleteCloudRouterCommandByUuid: ["DELETE", COMMAND, remove(routerCommands, 204)],

  ...policyOperations("RouteFilter", routeFilters),
  ...policyOperations("RouteAggregation", routeAggregations),
};
