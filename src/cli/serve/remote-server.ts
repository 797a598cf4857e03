import { getRequestListener } from "@hono/node-server";
import { createAuthority } from "../../auth/authority.ts";
import { perMinute } from "../../auth/rate-limit.ts";
import { Endpoint } from "../../fabric/account.ts";
import { McpEndpoint } from "../../mcp/http/endpoint.ts";
import { offerFor, toolCountWarning } from "../../mcp/offer.ts";
import type { CallRecord } from "../../mcp/session.ts";
import { type Level, levelsInUse, reaches } from "../../policy/access.ts";
import { Mailbox } from "../../store/mailbox.ts";
import { openDatabase } from "../../store/open.ts";
import { Sealer } from "../../store/sealer.ts";
import { createLog } from "../../text/log.ts";
import { listen, stopListening } from "../../web/listener.ts";
import { refusedRequestPage } from "../../web/pages/layout.tsx";
import type { PracticeAccount } from "../../web/pages/sign-in.tsx";
import { createSite } from "../../web/site.tsx";
import { databaseLocation } from "../data-dir.ts";
import { createServices } from "../services.ts";
import type { Settings } from "../settings.ts";
import { endpointUrl } from "../upstream.ts";
import { checkServeSettings } from "./checks.ts";
import { createRouter, MCP_PATH } from "./router.ts";
import { secretOf } from "./secret.ts";

export interface ServeOptions {
  port: number;
  host: string;
  /** The simulator's accounts, in practice mode. */
  practice?: PracticeAccount[];
  /** Swaps the global Request and Response for faster ones, which only a process of its own should do. */
  ownsProcess?: boolean;
}

export interface RemoteServer {
  /** The public URL of the MCP endpoint. */
  url: string;
  port: number;
  metricsPort: number | undefined;
  /** Removes expired rows. It also runs by itself. */
  sweep(): Promise<void>;
  /** Lets writes in flight finish, then closes everything. */
  close(): Promise<void>;
}

const SWEEP_EVERY_MS = 5 * 60_000;
const GRACE_MS = 5000;

/** One offer for each level that a grant can have. A bound lowered since the grant was made still holds. */
function offersOf({ toolsets, level: bound }: Settings) {
  const at = (level: Level) => offerFor({ toolsets, level: reaches(bound, level) ? level : bound });
  return { fabricViewer: at("fabricViewer"), fabricOperator: at("fabricOperator"), fabricManager: at("fabricManager") };
}

async function assemble(settings: Settings, options: ServeOptions, onClose: (step: () => unknown) => void) {
  const { host, practice = [], ownsProcess = false } = options;
  const log = createLog(settings.logLevel);
  const database = await openDatabase(databaseLocation(settings));
  onClose(() => database.close());
  const sealer = new Sealer(await secretOf(settings, database));
  const mailbox = new Mailbox(database.db);
  const endpoint = new Endpoint(endpointUrl(settings), settings.apiTimeoutMs);
  onClose(() => endpoint.close());
  const metrics =
    settings.metricsPort === undefined
      ? undefined
      : await (await import("./metrics.ts")).serveMetrics(settings.metricsPort, host);
  onClose(() => metrics?.close());

  const offers = offersOf(settings);
  const warning = toolCountWarning(offers.fabricManager.definitions.length);
  if (warning) log.warn(warning);
  const audit = (record: CallRecord) => {
    log.info(record, "call");
    metrics?.called(record);
  };

  // The default public URL needs the port. Nothing is awaited until the handler is set, so no request misses it.
  const { server, port } = await listen(options.port, host);
  let drain = async () => {};
  onClose(() => stopListening(server, GRACE_MS, drain()));
  const origin = settings.publicUrl ?? new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`).origin;
  const resource = `${origin}${MCP_PATH}`;
  const { cimd, concurrency, allowedUsers, trustedProxies } = settings;
  const authority = createAuthority({
    origin,
    resource,
    levels: levelsInUse(settings),
    cimd,
    concurrency,
    allowedUsers,
    database,
    sealer,
    endpoint,
    errorPage: refusedRequestPage,
  });
  const { grants } = authority;
  const services = createServices(settings, {
    log,
    audit,
    storage: async () => ({ proposals: database, journal: database, sealer }),
    async standing(grantId) {
      const caller = await grants.inForce(grantId);
      return caller && offers[caller.grant.level].access;
    },
    reviewPages: { open: async (changeId) => ({ url: `${origin}/account/changes/${changeId}` }) },
  });
  drain = services.drain;
  const mcp = new McpEndpoint({
    resource,
    grants,
    offers,
    services,
    simulated: practice.length > 0,
    limit: perMinute(settings.callsPerMinute),
    mailbox,
    sealer,
  });
  const site = createSite({
    origin,
    resource,
    authority,
    reviews: async () => (await services.broker()).reviews,
    practice,
    csrfKey: sealer.keyFor("forms"),
    limit: perMinute(settings.signInsPerMinute),
    trustedProxies,
    log,
  });
  const router = createRouter({
    origin,
    checkDatabase: () => database.db.selectFrom("schema_version").selectAll().execute(),
    isStopping: () => !server.listening,
    site: site.fetch,
    async mcp(request) {
      const response = await mcp.fetch(request);
      metrics?.responded(response.status);
      return response;
    },
  });
  server.on("request", getRequestListener(router.fetch, { overrideGlobalObjects: ownsProcess }));
  // Now and not at first use, so that a bad rate card stops the start and old proposals are swept.
  await services.broker();

  async function sweep() {
    for (const part of [authority, mailbox, services]) await part.sweep();
  }
  const sweeping = setInterval(() => sweep().catch((err) => log.error({ err }, "sweep failed")), SWEEP_EVERY_MS);
  onClose(() => clearInterval(sweeping));
  return { url: resource, port, metricsPort: metrics?.port, sweep };
}

/** Starts the whole remote server. It never uses the operator's own Equinix credentials. */
export async function startRemoteServer(settings: Settings, options: ServeOptions): Promise<RemoteServer> {
  checkServeSettings(settings, options.host);
  const steps: (() => unknown)[] = [];
  async function close() {
    for (const step of steps.splice(0).reverse()) await step();
  }
  try {
    return { ...(await assemble(settings, options, (step) => steps.push(step))), close };
  } catch (error) {
    await close();
    throw error;
  }
}
