import { once } from "node:events";
import type { Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { UsageError } from "../../util/failure.ts";
import { isLoopback } from "../loopback.ts";
import type { Settings } from "../settings/settings.ts";
// Loaded early because its RESPONSE_ALREADY_SENT must be made before Hono replaces the global Response.
import "@hono/node-server/utils/response";
import { CredentialVault } from "../../auth/credentials.ts";
import type { Simulator } from "../../simulator/index.ts";
import { openDatabase } from "../../store/open.ts";
import { Sealer } from "../../store/sealer.ts";
import { createLog } from "../../util/log.ts";
import { listen, stopListening } from "../../web/listener.ts";
import { databaseLocation } from "../data-dir.ts";
import { openEndpoint } from "../services.ts";
import { createApplication } from "./application.ts";
import { openCompany } from "./company.ts";
import { LoadBalancer } from "./load-balancer.ts";
import { reportChangedSecret, secretOf } from "./secret.ts";

interface ServeOptions {
  port: number;
  host: string;
  /** Set in practice mode. */
  simulator?: Simulator;
  /** Swaps the global Request and Response for faster ones, which only a process of its own should do. */
  ownsProcess?: boolean;
}

const SWEEP_EVERY_MS = 5 * 60_000;
const GRACE_MS = 5000;
// With the grace that follows it, this covers a call's deadline (mcp/deadline.ts).
const CALLS_END_WITHIN_MS = 45_000;

/** Refuses settings under which a shared server would be unsafe, all at once. */
function checkServeSettings(settings: Settings, host: string): void {
  const { publicUrl } = settings;
  const exposed = !isLoopback(host) || (publicUrl !== undefined && !isLoopback(new URL(publicUrl).hostname));
  const problems = [
    settings.allowUnconfirmed &&
      "EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS cannot be used with serve, since any client could then opt out of the question. For hosts without forms, set EQUINIX_MCP_APPROVAL=form-or-browser.",
    !isLoopback(host) &&
      !publicUrl &&
      `EQUINIX_MCP_PUBLIC_URL is required with --host ${host}: the https origin at which people reach the server.`,
    exposed &&
      !settings.allowedUsers &&
      "EQUINIX_MCP_ALLOWED_USERS is required off loopback: the company addresses and Equinix user names that may sign in, or * for any.",
    settings.databaseUrl &&
      !settings.secret &&
      "EQUINIX_MCP_SECRET is required with EQUINIX_MCP_DATABASE_URL, and must be the same on every replica.",
  ].filter(Boolean);
  if (problems.length) throw new UsageError(problems.join("\n"));
}

/** Behind a load balancer a restart must lose no call. Without one, whoever stops the server wants it gone soon. */
async function stopServing(server: Server, balancer: LoadBalancer, drain: () => Promise<void>): Promise<void> {
  if (!balancer.isPresent) return stopListening(server, GRACE_MS, drain());
  await balancer.giveNotice(server);
  const callsEnded = Promise.race([once(server, "close"), sleep(CALLS_END_WITHIN_MS, undefined, { ref: false })]);
  await stopListening(server, GRACE_MS, Promise.all([drain(), callsEnded]));
}

async function assemble(settings: Settings, options: ServeOptions, onClose: (step: () => unknown) => void) {
  const { host, simulator, ownsProcess = false } = options;
  const log = createLog(settings.logLevel);
  const real = simulator ? undefined : openCompany(settings);
  onClose(() => real?.close());
  const practiceCompany = simulator && (await import("./practice-provider.tsx")).practiceCompany;
  const database = await openDatabase(settings.inMemory ? "memory" : databaseLocation(settings));
  onClose(() => database.close());
  const sealer = new Sealer(await secretOf(settings, database));
  const endpoint = openEndpoint(settings);
  onClose(() => endpoint.close());
  if (!simulator) await reportChangedSecret(database, new CredentialVault(database, sealer, endpoint, 1), log);
  const metrics =
    settings.metricsPort === undefined
      ? undefined
      : await (await import("./metrics.ts")).serveMetrics(settings.metricsPort, host);
  onClose(() => metrics?.close());

  // The default public URL needs the port. Nothing is awaited until the handler is set, so no request misses it.
  const { server, port } = await listen(options.port, host);
  onClose(() => server.close());
  const origin = settings.publicUrl ?? new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`).origin;
  const balancer = new LoadBalancer();
  const isStopping = () => !server.listening;
  const simulated = simulator && practiceCompany?.(settings, simulator, origin, sealer);
  onClose(() => simulated?.close());
  const practice = Object.entries(simulator?.accounts ?? {}).map(([name, account]) => ({ ...account, name }));
  const signIn = { company: (simulated ?? real)?.company, practice, practicePages: simulated?.pages };
  const deps = { origin, database, sealer, endpoint, log, metrics, balancer, isStopping, ...signIn };
  const { url, fetch, services, sweep } = createApplication(settings, deps);
  server.on("request", getRequestListener(fetch, { overrideGlobalObjects: ownsProcess }));
  onClose(() => stopServing(server, balancer, services.drain));

  // Now and not at first use, so that a bad rate card stops the start.
  await services.pricing();
  const sweeping = setInterval(() => sweep().catch((err) => log.error({ err }, "sweep failed")), SWEEP_EVERY_MS);
  onClose(() => clearInterval(sweeping));
  return { url, port, metricsPort: metrics?.port, sweep };
}

/** Starts the whole remote server. It never uses the operator's own Equinix credentials. */
export async function startRemoteServer(settings: Settings, options: ServeOptions) {
  checkServeSettings(settings, options.host);
  const steps: (() => unknown)[] = [];
  /** Lets writes in flight finish, then closes everything. */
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
