import { generateKeyPairSync } from "node:crypto";
import Provider, { type Adapter, errors, interactionPolicy } from "oidc-provider";
import { LEVELS } from "../policy/access.ts";
import type { Db } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import { NO_RECORDS, recordsOf } from "./adapter.ts";
import type { Authority } from "./authority.ts";
import { fetchTrusting, tidyClientMetadata } from "./client-metadata.ts";
import { approvalLifetime, inSeconds, LIFETIME } from "./lifetimes.ts";
import { originsOf } from "./loopback-names.ts";
import { rotatingTokens } from "./rotating-tokens.ts";
import { levelAskedFor, noteAskedLevel } from "./scopes.ts";

export const OAUTH_ROUTES = {
  authorization: "/oauth/authorize",
  token: "/oauth/token",
  registration: "/oauth/register",
  revocation: "/oauth/revoke",
  jwks: "/oauth/jwks",
};

export interface ProviderOptions {
  origin: string;
  /** The MCP endpoint's URL: the only audience that a token can have. */
  resource: string;
  cimd: boolean;
  /** PEM text, trusted beside Node's own authorities when a client's metadata document is fetched. */
  extraCertificates: string | undefined;
  db: Db;
  sealer: Sealer;
  authority: Authority;
}

/** Some hosts name the resource as the person typed it. */
function spellingsOf(resource: string): string[] {
  const { origin, pathname } = new URL(resource);
  return originsOf(origin).flatMap((name) => [`${name}${pathname}`, `${name}${pathname}/`]);
}

/** The provider reads grants from our own table, so that there is one record of what is in force. */
function grantRecords({ authority: { grants }, resource }: ProviderOptions): Adapter {
  return {
    ...NO_RECORDS,
    async find(id) {
      const grant = (await grants.inForce(id))?.grant;
      if (!grant) return undefined;
      const { person: accountId, client_id: clientId, level, expires_at } = grant;
      return {
        jti: id,
        kind: "Grant",
        accountId,
        clientId,
        resources: Object.fromEntries(spellingsOf(resource).map((spelling) => [spelling, level])),
        exp: inSeconds(expires_at),
      };
    },
    async destroy(id) {
      await grants.revoke([id]);
    },
  };
}

/** `errorPage` gives the HTML for a request that cannot be sent back to its client. */
export function createProvider(options: ProviderOptions, errorPage: (problem: string) => string): Provider {
  const { origin, resource, authority, extraCertificates, db, sealer } = options;
  const grants = grantRecords(options);
  const special: Record<string, Adapter> = {
    Grant: grants,
    Session: NO_RECORDS,
    RefreshToken: rotatingTokens(db, sealer, grants.destroy),
  };
  // The provider insists on a signing key. Tokens are opaque and no ID token is issued, so it signs nothing.
  const unusedKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });

  // The provider keeps no session, so every request stops at the login prompt. That is our approval page.
  const policy = interactionPolicy.base();
  policy.get("consent")?.checks.clear();

  const provider = new Provider(origin, {
    adapter: (kind) => special[kind] ?? recordsOf(kind, db, sealer, grants.destroy),
    routes: OAUTH_ROUTES,
    ...(extraCertificates && { fetch: fetchTrusting(extraCertificates) }),
    jwks: { keys: [unusedKey] },
    cookies: { keys: [sealer.keyFor("provider cookies").toString("hex")] },
    scopes: [...authority.levels],
    extraParams: ["asked_scope"],
    responseTypes: ["code"],
    pkce: { required: () => true },
    clientAuthMethods: ["none", "client_secret_basic", "client_secret_post"],
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    clientBasedCORS: (_ctx, from, client) => client.redirectUris?.some((uri) => new URL(uri).origin === from) ?? false,
    extraClientMetadata: {
      // The validator runs once for each name here, whether or not the client sent it.
      properties: ["tidied"],
      validator: (_ctx, _name, _value, metadata) => tidyClientMetadata(metadata),
    },
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    interactions: { policy, url: (_ctx, { uid }) => `/account/approve/${uid}` },
    expiresWithSession: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    revokeGrantPolicy: () => true,
    ttl: {
      AccessToken: inSeconds(LIFETIME.accessToken),
      AuthorizationCode: inSeconds(LIFETIME.code),
      Interaction: inSeconds(LIFETIME.authorizationRequest),
      Session: inSeconds(LIFETIME.code),
      // Counted from the approval that the token descends from, so that a later approval does not extend it.
      RefreshToken: (_ctx, token, { clientId }) =>
        Math.max(1, inSeconds(approvalLifetime(clientId)) - token.totalLifetime()),
      Grant: inSeconds(LIFETIME.grant),
    },
    renderError(ctx, { error, error_description }) {
      // An error that was meant to be redirected comes with the status of a redirect.
      ctx.status = Math.max(ctx.status, 400);
      ctx.type = "html";
      ctx.body = errorPage(error_description ? `${error_description} (${error})` : error);
    },
    features: {
      devInteractions: { enabled: false },
      dPoP: { enabled: false },
      pushedAuthorizationRequests: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      userinfo: { enabled: false },
      registration: { enabled: true, issueRegistrationAccessToken: false },
      revocation: { enabled: true, allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId },
      clientIdMetadataDocument: { enabled: options.cimd, ack: "draft-03" },
      resourceIndicators: {
        defaultResource: () => resource,
        useGrantedResource: () => true,
        getResourceServerInfo(_ctx, wanted) {
          if (!spellingsOf(resource).includes(wanted))
            throw new errors.InvalidTarget(`the only resource here is ${resource}`);
          return { audience: resource, scope: LEVELS.join(" "), accessTokenFormat: "opaque" };
        },
      },
    },
  });

  // Anyone can register any address, so redirecting errors would be an open redirect (RFC 9700, section 4.11.2).
  provider.on("authorization.error", ({ oidc }, error) => {
    const isLoopback = String(oidc.params?.redirect_uri).startsWith("http:");
    if (oidc.route === "authorization" && !isLoopback) error.allow_redirect = false;
  });

  provider.proxy = true;
  provider.use((ctx, next) => {
    // The provider builds its addresses from these. They come from the setting, never from the request.
    const { host, protocol } = new URL(origin);
    Object.assign(ctx.req.headers, { "x-forwarded-host": host, "x-forwarded-proto": protocol.slice(0, -1) });
    // The person picks the level, whatever scope the client asked for.
    if (ctx.path === OAUTH_ROUTES.authorization)
      ctx.query = { ...ctx.query, asked_scope: String(ctx.query.scope ?? ""), scope: LEVELS.join(" ") };
    return next();
  });
  provider.use(async (ctx, next) => {
    await next();
    const grantId = ctx.oidc?.route === "resume" && ctx.oidc.entities.AuthorizationCode?.grantId;
    if (grantId) await noteAskedLevel(db, grantId, levelAskedFor(ctx.oidc.params?.asked_scope));
  });
  return provider;
}
