import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { onTestFinished } from "vitest";
import { EXCHANGE_SCOPE, type Simulator } from "../../src/simulator/index.ts";
import { simulate } from "./harness.ts";
import { listenOnLoopback, type SignInOptions, serve, serveReplicas, signIn, Visitor } from "./remote.ts";

export const CLIENT = { id: "fabric-mcp", secret: "the client's secret, for tests" };
export const START = "/account/sign-in/company";

export const companyEnvironment = (issuer: string) => ({
  EQUINIX_MCP_OIDC_ISSUER: issuer,
  EQUINIX_MCP_OIDC_CLIENT_ID: CLIENT.id,
  EQUINIX_MCP_OIDC_CLIENT_SECRET: CLIENT.secret,
  EQUINIX_TOKEN_EXCHANGE_SCOPE: EXCHANGE_SCOPE,
});

/**
 * oidc-provider as a company's provider, which rotates refresh tokens and ends a sign-in whose token is used twice.
 * It asks for no password: the browser is whoever `next` names. The simulator trusts it.
 */
export async function startProvider(simulator: Simulator) {
  const server = createServer();
  const issuer = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  onTestFinished(() => void server.close().closeAllConnections());
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const keys = { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "1" }] };
  simulator.trustProvider({ issuer, audience: CLIENT.id, keys });

  const control = {
    issuer,
    keys,
    env: companyEnvironment(issuer),
    next: "admin",
    /** Each subject's claims. One that is removed is disabled. */
    people: Object.fromEntries(
      ["admin", "operator", "viewer", "guest"].map((role) => [
        role,
        { email: `${role}@example.com`, email_verified: true },
      ]),
    ) as Record<string, any>,
    /** The query of each authorization request, and each refresh token that was issued. */
    asked: [] as any[],
    refreshTokens: [] as string[],
    refreshes: 0,
    /** Runs before the provider does. If it gives `false`, the provider does not. */
    before: undefined as ((ctx: any) => unknown) | undefined,
    /** May alter an answer of the token endpoint. */
    alter: undefined as ((body: any, grantType: string) => unknown) | undefined,
    /** Ends every sign-in so far, as a password reset does. */
    async endSignIns() {
      for (const id of grantIds.splice(0)) await (await provider.Grant.find(id))?.destroy();
    },
  };
  const grantIds: string[] = [];
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        grant_types: ["authorization_code", "refresh_token"],
        // A native client may use any loopback port.
        application_type: "native",
        redirect_uris: ["http://127.0.0.1/account/sign-in/callback"],
      },
    ],
    jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: "1" }] },
    cookies: { keys: ["for tests"] },
    claims: { email: ["email", "email_verified", "xms_edov"] },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    features: { devInteractions: { enabled: false } },
    findAccount: (_ctx, sub) =>
      control.people[sub] && { accountId: sub, claims: () => ({ sub, ...control.people[sub] }) },
  });
  provider.use(async (ctx, next) => {
    if ((await control.before?.(ctx)) === false) return;
    if (ctx.path === "/auth") control.asked.push({ ...ctx.query });
    if (ctx.path.startsWith("/interaction/")) {
      const grant = new provider.Grant({ accountId: control.next, clientId: CLIENT.id });
      grant.addOIDCScope("openid email offline_access");
      grantIds.push(await grant.save());
      const result = { login: { accountId: control.next }, consent: { grantId: grantIds.at(-1) } };
      return ctx.redirect(await provider.interactionResult(ctx.req, ctx.res, result));
    }
    await next();
    if (ctx.path !== "/token" || ctx.status !== 200) return;
    const [body, grantType] = [ctx.body as any, (ctx as any).oidc.params.grant_type];
    if (grantType === "refresh_token") control.refreshes++;
    if (body.refresh_token) control.refreshTokens.push(body.refresh_token);
    await control.alter?.(body, grantType);
  });
  server.on("request", provider.callback());
  return control;
}

export type TestProvider = Awaited<ReturnType<typeof startProvider>>;

/** Follows a redirect to the provider, and gives the address to which it sends the browser back. */
export async function answerFrom(address: URL): Promise<URL> {
  return (await new Visitor(address.origin).visit(address)).leftFor!;
}

/** Goes to the provider and back as often as the server asks, and gives the page where that ends. */
export async function signInAtCompany(visitor: Visitor, start: string | URL = START) {
  let page = await visitor.visit(start);
  while (page.leftFor) page = await visitor.visit(await answerFrom(page.leftFor));
  return page;
}

/** The remote server with company sign-in. With `replicas`, that many behind a round-robin proxy. */
export async function serveCompany(given: Record<string, string> = {}, replicas?: number) {
  const simulator = await simulate();
  const provider = await startProvider(simulator);
  const env = { ...provider.env, ...given };
  const server: any = await (replicas ? serveReplicas(simulator, env, serve, replicas) : serve(simulator, env));
  const pageOf = (role = "admin", visitor = new Visitor(server.url)) => {
    provider.next = role;
    return signInAtCompany(visitor);
  };
  /** Signs in at the company, approves a client, and gives its token. */
  async function tokenOf(role = "admin", options: SignInOptions = {}) {
    const visitor = new Visitor(server.url);
    await pageOf(role, visitor);
    return signIn(server.url, { clientId: "", clientSecret: "" }, { ...options, visitor });
  }
  return { ...server, simulator, provider, pageOf, tokenOf };
}
