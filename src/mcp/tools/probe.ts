import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { callTo } from "../../fabric/call.ts";
import type { Call } from "../../fabric/catalogue.ts";
import { startProbe } from "../../fabric/client/prober.ts";
import { badArgument } from "../../query/columns.ts";
import type { Estate } from "../../query/estate.ts";
import { withoutAddresses } from "../../query/strip-hrefs.ts";
import { routerEnd } from "../../resources/connections/model.ts";
import { CONNECTIONS } from "../../resources/connections/search.ts";
import { ROUTERS } from "../../resources/routers/search.ts";
import { Failure } from "../../util/failure.ts";
import { type JsonRecord, textAt } from "../../util/json.ts";
import { defineTool, type Tool, type ToolContext } from "../tool.ts";

const ACCESS = [{ toolsets: ["probe"], level: "fabricOperator" }] as const;
const FIRST_POLL_MS = 200;
const LONGEST_POLL_MS = 3000;

const id = z.string().trim().min(1).max(500);
// Hosts give a call 60 seconds.
const wait_seconds = z.int().min(0).max(45).default(20).describe("How long to wait for the result");

const FOLLOW_UPS = {
  createCloudRouterAction: ["getCloudRouterActionsByUuid", "actionId"],
  createCloudRouterCommand: ["getCloudRouterCommand", "commandId"],
} as const;

/** Starts a probe and follows it by its own id, since the router's newest can be a colleague's. */
async function probe(
  operation: keyof typeof FOLLOW_UPS,
  routerId: string,
  body: JsonRecord,
  waitSeconds: number,
  { session, estate, signal, msLeft }: ToolContext,
): Promise<JsonRecord> {
  let latest = await startProbe(session.account, { operation, path: { routerId }, body }, signal);
  const [read, parameter] = FOLLOW_UPS[operation];
  const uuid = textAt(latest, "uuid");
  const followUp: Call = { operation: read, path: { routerId, [parameter]: uuid ?? "" } };
  const isPending = () => (textAt(latest, "state") ?? "PENDING") === "PENDING";
  const deadline = Date.now() + Math.min(waitSeconds * 1000, msLeft());
  let unread: string | undefined;
  for (let pause = FIRST_POLL_MS; uuid && isPending() && !unread && Date.now() < deadline; pause *= 2) {
    await sleep(Math.min(pause, LONGEST_POLL_MS, deadline - Date.now()), undefined, { signal });
    try {
      latest = await estate.read(followUp);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      unread = `It was started, but its progress could not be read. ${error.message}`;
    }
  }
  return {
    state: textAt(latest, "state") ?? "PENDING",
    data: withoutAddresses(latest),
    note: unread,
    next_step:
      uuid && isPending()
        ? `It is still running. Call fabric_read with ${read} and ${JSON.stringify(followUp.path)}; do not start another.`
        : undefined,
  };
}

/** The router and connection of a probe. Finding them also holds both to the project list. */
async function targetOf(estate: Estate, routerName: string | undefined, connectionName: string | undefined) {
  const connection = connectionName === undefined ? undefined : await estate.find(CONNECTIONS, connectionName);
  const own = connection && routerEnd(connection)?.uuid;
  if (connection && !own) throw badArgument("That connection is not on a Cloud Router.");
  const wanted = routerName ?? own;
  if (!wanted) throw badArgument("Give router_uuid or connection_uuid.");
  const router = await estate.find(ROUTERS, wanted);
  if (own && own.toLowerCase() !== router.uuid.toLowerCase())
    throw badArgument("That connection is on another router.");
  return { router, connection: connection && { uuid: connection.uuid } };
}

const REFRESHES = {
  active: "ROUTE_TABLE_ENTRY_UPDATE",
  advertised: "ADVERTISED_ROUTE_ENTRY_UPDATE",
  received: "RECEIVED_ROUTE_ENTRY_UPDATE",
  bgp_status: "BGP_SESSION_STATUS_UPDATE",
} as const;

const refreshRoutes = defineTool({
  name: "refresh_routes",
  title: "Refresh routes",
  description: "Renews Fabric's snapshot of a Cloud Router's routes or BGP status. Changes no configuration.",
  effect: "probe",
  access: ACCESS,
  input: z.strictObject({
    router_uuid: id.optional(),
    route_type: z.enum(["active", "advertised", "received", "bgp_status"]).default("active"),
    connection_uuid: id.optional().describe("Needed for advertised and received"),
    wait_seconds,
  }),
  async run({ router_uuid, route_type, connection_uuid, wait_seconds: wait }, context) {
    const isOfConnection = route_type === "advertised" || route_type === "received";
    if (isOfConnection && !connection_uuid) throw badArgument(`Refreshing ${route_type} routes needs connection_uuid.`);
    const { router, connection } = await targetOf(context.estate, router_uuid, connection_uuid);
    const body = { type: REFRESHES[route_type], connection: route_type === "active" ? undefined : connection };
    return probe("createCloudRouterAction", router.uuid, body, wait, context);
  },
});

async function peerOf(estate: Estate, connectionId: string): Promise<string> {
  const [peer] = await estate.scan(callTo("getConnectionRoutingProtocols", { path: { connectionId } }), (row) =>
    row.state === "DEPROVISIONED"
      ? undefined
      : (textAt(row, "bgpIpv4", "customerPeerIp") ?? textAt(row, "bgpIpv6", "customerPeerIp")),
  );
  if (!peer) throw badArgument("That connection has no BGP peer to aim at. Give destination.");
  return peer;
}

const createRouterCommand = defineTool({
  name: "create_router_command",
  title: "Ping or trace from a router",
  description: "Runs a ping or a traceroute from a Cloud Router over one of its connections. Changes no configuration.",
  effect: "probe",
  access: ACCESS,
  input: z.strictObject({
    connection_uuid: id.describe("The source connection"),
    router_uuid: id.optional(),
    type: z.enum(["PING_COMMAND", "TRACEROUTE_COMMAND"]).default("PING_COMMAND"),
    destination: z
      .string()
      .regex(/^[0-9a-z:][0-9a-z:.-]{0,252}$/i, "must be an IP address or a host name")
      .optional()
      .describe("Default: the connection's BGP peer"),
    name: z.string().trim().min(1).max(50).optional(),
    timeout: z.int().min(1).optional().describe("Seconds"),
    data_bytes: z.int().min(16).max(9000).optional().describe("Ping only"),
    probes: z.int().min(1).optional().describe("Traceroute only"),
    hops_max: z.int().min(1).max(30).optional().describe("Traceroute only"),
    wait_seconds,
  }),
  async run(input, context) {
    const { type, name, timeout, data_bytes: dataBytes, probes, hops_max: hopsMax } = input;
    if (type === "PING_COMMAND" ? probes || hopsMax : dataBytes) {
      throw badArgument("data_bytes is for a ping, and probes and hops_max are for a traceroute.");
    }
    const { router, connection } = await targetOf(context.estate, input.router_uuid, input.connection_uuid);
    const destination = input.destination ?? (await peerOf(context.estate, connection?.uuid ?? ""));
    const request = { destination, sourceConnection: connection, timeout, dataBytes, probes, hopsMax };
    const body = { type, name, project: { projectId: router.projectId }, request };
    return probe("createCloudRouterCommand", router.uuid, body, input.wait_seconds, context);
  },
});

export const tools: Tool[] = [refreshRoutes, createRouterCommand];
