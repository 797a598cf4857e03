import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { COMPANY_CALLBACK_PATH, COMPANY_START_PATH } from "../auth/company/company.ts";
import { asAddressed } from "../auth/loopback-names.ts";
import { createProvider, OAUTH_ROUTES, type ProviderOptions } from "../auth/provider.ts";
import { inProviderContext } from "../auth/provider-context.ts";
import type { RateLimit } from "../auth/rate-limit.ts";
import type { Reviews } from "../broker/approval/browser-approvals.ts";
import type { StoredExports } from "../store/stored-exports.ts";
import type { Log } from "../util/log.ts";
import { addressReader } from "./address.ts";
import { changeRoutes, withdrawingRevoked } from "./changes/responses.tsx";
import { approvalRoutes } from "./clients/approval.tsx";
import { consentRoutes } from "./clients/consents.tsx";
import { downloadRoutes } from "./downloads.tsx";
import { failedPage, formLimit, pageHeaders, REDIRECTING_PAGE_HEADERS } from "./guards.tsx";
import { HomePage, NoSuchPage } from "./home.tsx";
import { MessagePage } from "./layout.tsx";
import { signInRoutes } from "./sign-in.tsx";
import type { PracticeAccount } from "./sign-in-page.tsx";
import { SIGN_IN_PATH, type Visit, visits } from "./visits.ts";

interface SiteOptions extends ProviderOptions {
  reviews(): Promise<Reviews>;
  exports: StoredExports;
  /** The simulator's accounts. Empty on a real server. */
  practice: PracticeAccount[];
  /** The pages of the simulated company's provider. */
  practicePages: Hono | undefined;
  limit: RateLimit;
  trustedProxies: readonly string[] | undefined;
  log: Log;
}

function limitedByAddress({ origin, limit, trustedProxies }: SiteOptions): (what: string) => MiddlewareHandler<Visit> {
  // The server speaks plain HTTP, so under an https URL a request from this machine has come through a proxy.
  const addressOf = addressReader(trustedProxies ?? (origin.startsWith("https:") ? ["127.0.0.0/8", "::1"] : []));
  return (what) => async (c, next) => {
    const wait = await limit(`${what} ${addressOf(c.env.incoming)}`);
    if (!wait) return next();
    const text = `Too many requests from your address. Try again in ${wait} seconds.`;
    c.header("retry-after", String(wait));
    return c.req.header("accept")?.includes("text/html")
      ? c.html(<MessagePage title="Please wait" text={text} />, 429)
      : c.json({ error: "too_many_requests", error_description: text }, 429);
  };
}

function refusedRequestPage(problem: string): string {
  const text = `The client's request was refused: ${problem}. Start again from your MCP host. If it keeps happening, remove this server there and add it again.`;
  return String(<MessagePage title="This sign-in cannot go on" text={text} />);
}

/** Everything but the MCP endpoint: OAuth, its discovery, and the pages. */
export function createSite(options: SiteOptions): Hono<Visit> {
  const { origin, resource, authority, sealer, practice, log } = options;
  const provider = createProvider(options, refusedRequestPage);
  const { signIns, levels } = authority;
  const simulated = practice.length > 0;
  const { checkCsrf, requireSignIn, requireAccess, requireAccessToApprove } = visits(
    origin,
    simulated,
    signIns,
    sealer.keyFor("forms"),
  );
  const limited = limitedByAddress(options);
  const site = new Hono<Visit>();

  // Before the handler is made, because these routes add to the provider.
  const approvals = approvalRoutes(provider, authority, log);
  const handleOAuth = provider.callback();
  provider.on("server_error", (_ctx, error) => log.error({ err: error }, "authorization failed"));
  const toProvider = async ({ env: { incoming, outgoing } }: Context<Visit>) => {
    for (const [name, value] of Object.entries(REDIRECTING_PAGE_HEADERS)) outgoing.setHeader(name, value);
    await inProviderContext(() => handleOAuth(incoming, outgoing));
    return RESPONSE_ALREADY_SENT;
  };
  // Exact paths only: the provider would also take other spellings, each with an allowance of its own.
  for (const path of [...Object.values(OAUTH_ROUTES), `${OAUTH_ROUTES.authorization}/:uid`])
    site.all(path, limited(path), toProvider);
  site.all("/.well-known/oauth-authorization-server", toProvider);
  site.all("/.well-known/openid-configuration", toProvider);
  // Hosts that do not read the challenge look at the root.
  for (const suffix of [new URL(resource).pathname, ""]) {
    site.use(`/.well-known/oauth-protected-resource${suffix}`, cors()).get((c) =>
      c.json({
        resource: asAddressed(resource, c.req.header("host")),
        resource_name: "Fabric MCP",
        authorization_servers: [origin],
        scopes_supported: levels,
        bearer_methods_supported: ["header"],
      }),
    );
  }

  site.use(pageHeaders());
  if (options.practicePages) site.route("/", options.practicePages);
  site.get("/", (c) => c.html(<HomePage resource={resource} simulated={simulated} />));
  site.on("GET", ["/account", "/account/"], (c) => c.redirect("/account/consents", 303));
  site.post(SIGN_IN_PATH, limited("sign-in"));
  for (const path of [COMPANY_START_PATH, COMPANY_CALLBACK_PATH]) site.get(path, limited(path));
  site.use("/account/*", formLimit, checkCsrf);
  site.route("/", signInRoutes(options));
  site.use("/account/*", requireSignIn);
  site.on("POST", ["/account/approve/*", "/account/changes/*"], requireAccessToApprove);
  site.use("/account/exports/*", requireAccess);
  site.on("POST", ["/account/consents", "/account/approve/*"], withdrawingRevoked(options.reviews));
  site.route("/account/approve", approvals);
  site.route("/account/consents", consentRoutes(authority, log));
  site.route("/account/changes", changeRoutes(options.reviews, authority));
  site.route("/account/exports", downloadRoutes(options.exports, log));

  site.notFound((c) => c.html(<NoSuchPage resource={resource} simulated={simulated} />, 404));
  return site.onError(failedPage(log));
}
