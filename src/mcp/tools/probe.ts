import * as z from "zod";
import { text } from "../../insight/insight-tool.ts";
import { badArgument } from "../../query/columns.ts";
import type { Estate } from "../../query/estate.ts";
import { withoutAddresses } from "../../query/strip-hrefs.ts";
import { routerEnd } from "../../resources/connections/model.ts";
import { CONNECTIONS } from "../../resources/connections/search.ts";
import { PROBE, type ProbeContext, type ProbeOutcome, runCommand, runRefresh } from "../../resources/probes/run.ts";
import { ROUTERS } from "../../resources/routers/search.ts";
import { sessionsOf } from "../../resources/routing-protocols/search.ts";
import { defineTool, type Tool, type ToolContext } from "../tool.ts";

// Hosts give a call 60 seconds.
const wait_seconds = z.int().min(0).max(45).default(20).describe("How long to wait for the result");

function probeContext({ session, estate, signal, msLeft }: ToolContext, waitSeconds: number): ProbeContext {
  return { account: session.account, estate, signal, waitMs: () => Math.min(waitSeconds * 1000, msLeft()) };
}

function resultOf({ state, record, followUp, readFailure }: ProbeOutcome) {
  return {
    state,
    data: withoutAddresses(record),
    note: readFailure && `It was started, but its progress could not be read. ${readFailure.message}`,
    next_step:
      followUp &&
      `It is still running. Call fabric_read with ${followUp.operation} and ${JSON.stringify(followUp.path)}; do not start another.`,
  };
}

/** The router and connection of a probe. Finding them also holds both to the project list. */
async function targetOf(estate: Estate, routerName: string | undefined, connectionName: string | undefined) {
  const connection = connectionName === undefined ? undefined : await estate.find(CONNECTIONS, connectionName);
  const connectionsRouter = connection && routerEnd(connection)?.uuid;
  if (connection && !connectionsRouter) throw badArgument("That connection is not on a Cloud Router.");
  const wanted = routerName ?? connectionsRouter;
  if (!wanted) throw badArgument("Give router_uuid or connection_uuid.");
  const router = await estate.find(ROUTERS, wanted);
  if (connectionsRouter && connectionsRouter.toLowerCase() !== router.uuid.toLowerCase())
    throw badArgument("That connection is on another router.");
  return { router, connectionId: connection?.uuid };
}

const refreshRoutes = defineTool({
  name: "refresh_routes",
  title: "Refresh routes",
  description: "Renews Fabric's snapshot of a Cloud Router's routes or BGP status. Changes no configuration.",
  effect: "probe",
  access: [PROBE],
  input: z.strictObject({
    router_uuid: text.optional(),
    route_type: z.enum(["active", "advertised", "received", "bgp_status"]).default("active"),
    connection_uuid: text.optional().describe("Needed for advertised and received"),
    wait_seconds,
  }),
  async run({ router_uuid, route_type, connection_uuid, wait_seconds: wait }, context) {
    const isOfConnection = route_type === "advertised" || route_type === "received";
    if (isOfConnection && !connection_uuid) throw badArgument(`Refreshing ${route_type} routes needs connection_uuid.`);
    const { router, connectionId } = await targetOf(context.estate, router_uuid, connection_uuid);
    return resultOf(await runRefresh(probeContext(context, wait), router, route_type, connectionId));
  },
});

async function peerOf(estate: Estate, connectionId: string): Promise<string> {
  const peer = (await sessionsOf(estate, connectionId)).find(({ peerIp }) => peerIp)?.peerIp;
  if (!peer) throw badArgument("That connection has no BGP peer to aim at. Give destination.");
  return peer;
}

const createRouterCommand = defineTool({
  name: "create_router_command",
  title: "Ping or trace from a router",
  description: "Runs a ping or a traceroute from a Cloud Router over one of its connections. Changes no configuration.",
  effect: "probe",
  access: [PROBE],
  input: z.strictObject({
    connection_uuid: text.describe("The source connection"),
    router_uuid: text.optional(),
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
    const { router, connectionId = "" } = await targetOf(context.estate, input.router_uuid, input.connection_uuid);
    const destination = input.destination ?? (await peerOf(context.estate, connectionId));
    const request = { destination, sourceConnection: { uuid: connectionId }, timeout, dataBytes, probes, hopsMax };
    return resultOf(await runCommand(probeContext(context, input.wait_seconds), router, { type, name, request }));
  },
});

export const tools: Tool[] = [refreshRoutes, createRouterCommand];
