import type { Hono } from "hono";
import { createAuthority } from "../../auth/authority.ts";
import type { Company } from "../../auth/company/company.ts";
import { perMinute } from "../../auth/rate-limit.ts";
import { linkDestination } from "../../export/link.ts";
import type { Endpoint } from "../../fabric/client/account.ts";
import { enabledToolsFor, toolCountWarning } from "../../mcp/enabled-tools.ts";
import { McpEndpoint } from "../../mcp/http/endpoint.ts";
import { type Level, levelsInUse, reaches } from "../../policy/access.ts";
import { sweepPrices } from "../../pricing/kept-prices.ts";
import type { Database } from "../../store/database.ts";
import { Mailbox } from "../../store/mailbox.ts";
import type { Sealer } from "../../store/sealer.ts";
import { StoredExports } from "../../store/stored-exports.ts";
import type { Log } from "../../util/log.ts";
import { once } from "../../util/once.ts";
import type { PracticeAccount } from "../../web/sign-in-page.tsx";
import { createServices } from "../services.ts";
import { companyNetworkOf } from "../settings/network.ts";
import type { Settings } from "../settings/settings.ts";
import type { LoadBalancer } from "./load-balancer.ts";
import type { Metrics } from "./metrics.ts";
import { createRouter, MCP_PATH } from "./router.ts";

/** What the application runs on. Whoever opened these closes them. */
interface ApplicationDeps {
  origin: string;
  database: Database;
  sealer: Sealer;
  endpoint: Endpoint;
  log: Log;
  metrics: Metrics | undefined;
  company?: Company;
  practice: PracticeAccount[];
  practicePages?: Hono;
  balancer: LoadBalancer;
  isStopping(): boolean;
}

/** The tools for each level that a grant can have. A grant above EQUINIX_MCP_LEVEL gets the tools of that setting. */
function toolsByLevelOf({ toolsets, level: highest }: Settings) {
  const at = (level: Level) => enabledToolsFor({ toolsets, level: reaches(highest, level) ? level : highest });
  return { fabricViewer: at("fabricViewer"), fabricOperator: at("fabricOperator"), fabricManager: at("fabricManager") };
}

/** Joins authorization, the broker, the MCP endpoint and the pages into one request handler. */
export function createApplication(settings: Settings, deps: ApplicationDeps) {
  const { origin, database, sealer, endpoint, log, metrics, company, practice, practicePages, isStopping } = deps;
  const mailbox = new Mailbox(database.db);
  const toolsByLevel = toolsByLevelOf(settings);
  const warning = toolCountWarning(toolsByLevel.fabricManager.definitions.length);
  if (warning) log.warn(warning);

  const resource = `${origin}${MCP_PATH}`;
  const { cimd, concurrency, allowedUsers, trustedProxies } = settings;
  const { extraCertificates } = companyNetworkOf(settings);
  const levels = levelsInUse(settings);
  const simulated = practice.length > 0;
  const boundTo = simulated ? "the simulator" : undefined;
  const authority = createAuthority({
    levels,
    concurrency,
    allowedUsers,
    database,
    sealer,
    endpoint,
    company,
    boundTo,
  });
  const { grants } = authority;
  const exports = new StoredExports(database, sealer);
  const services = createServices(settings, {
    log,
    saveExport: linkDestination(exports, `${origin}/account/exports`),
    audit(record) {
      log.info(record, "call");
      metrics?.called(record);
    },
    storage: async () => ({ proposals: database, journal: database, sealer }),
    async accessOf(grantId) {
      const caller = await grants.inForce(grantId);
      return caller && toolsByLevel[caller.grant.level].access;
    },
    reviewPages: { open: async (changeId) => ({ url: `${origin}/account/changes/${changeId}` }) },
  });
  const limit = perMinute(settings.callsPerMinute);
  const mcp = new McpEndpoint({
    resource,
    grants,
    db: database.db,
    toolsByLevel,
    services,
    simulated,
    limit,
    mailbox,
    sealer,
  });
  // The OAuth provider is slow to load, and a call with a token does not need it.
  const site = once(async () => {
    const { createSite } = await import("../../web/site.tsx");
    return createSite({
      origin,
      resource,
      authority,
      cimd,
      extraCertificates,
      db: database.db,
      sealer,
      reviews: async () => (await services.broker()).reviews,
      exports,
      practice,
      practicePages,
      limit: perMinute(settings.signInsPerMinute),
      trustedProxies,
      log,
    });
  });
  const router = createRouter({
    origin,
    db: database.db,
    balancer: deps.balancer,
    isStopping,
    site: async (request, bindings) => (await site()).fetch(request, bindings),
    async mcp(request, bindings) {
      const response = await mcp.fetch(request, bindings);
      metrics?.responded(response.status);
      return response;
    },
  });
  async function sweep() {
    for (const part of [authority, mailbox, exports, await services.broker()]) await part.sweep();
    await sweepPrices(database.db);
  }
  return { url: resource, fetch: router.fetch, services, sweep };
}
