import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { simulate } from "../support/harness.ts";
import {
  authorizationRequest,
  obtainCode,
  postForm,
  postMessage,
  publishClient,
  REDIRECT_URI,
  register,
  STORES,
  serve,
  statusFor,
  storeEnvironment,
  Visitor,
} from "../support/remote.ts";

async function start(env: Record<string, string> = {}) {
  const simulator = await simulate();
  return { simulator, admin: simulator.accounts.admin, ...(await serve(simulator, env)) };
}

const json = async (url: string | URL): Promise<any> => (await fetch(url)).json();

describe("discovery", () => {
  test("leads from a 401 to the authorization server", async () => {
    const { url } = await start({ EQUINIX_MCP_TOOLSETS: "default,mutate" });
    const { origin } = new URL(url);
    const refused = await postMessage(url, undefined, { id: 1, method: "tools/list" });
    expect(refused.status).toBe(401);
    const metadataUrl = /^Bearer resource_metadata="(.+)", scope="fabricViewer"$/.exec(
      refused.headers.get("www-authenticate")!,
    )![1]!;
    expect(await json(metadataUrl)).toMatchObject({
      resource: url,
      authorization_servers: [origin],
      scopes_supported: ["fabricViewer", "fabricManager"],
    });
    expect(await json(`${origin}/.well-known/oauth-authorization-server`)).toMatchObject({
      issuer: origin,
      registration_endpoint: `${origin}/oauth/register`,
      revocation_endpoint: `${origin}/oauth/revoke`,
      code_challenge_methods_supported: ["S256"],
      response_types_supported: ["code"],
      grant_types_supported: ["authorization_code", "refresh_token"],
      client_id_metadata_document_supported: true,
      authorization_response_iss_parameter_supported: true,
    });
  });

  test("gives the public URL, whatever the request claims", async () => {
    const { port } = await start({ EQUINIX_MCP_PUBLIC_URL: "https://mcp.example.com", EQUINIX_MCP_ALLOWED_USERS: "*" });
    const headers = { "x-forwarded-host": "elsewhere.example.com" };
    const metadata = await fetch(`http://127.0.0.1:${port}/.well-known/oauth-authorization-server`, { headers });
    expect(await metadata.json()).toMatchObject({ token_endpoint: "https://mcp.example.com/oauth/token" });
  });

  test("with CIMD off, does not offer it and does not know a published client", async () => {
    const { url } = await start({ EQUINIX_MCP_CIMD: "false" });
    const metadata = await json(new URL("/.well-known/oauth-authorization-server", url));
    expect(metadata.client_id_metadata_document_supported).toBeFalsy();
    const page = await new Visitor(url).visit(authorizationRequest(url, await publishClient()).address);
    expect([page.status, page.text]).toEqual([400, expect.stringContaining("invalid_client")]);
  });
});

describe("what real hosts send", () => {
  test.each([
    ["another loopback port", {}, { redirect_uri: "http://127.0.0.1:49152/callback" }],
    [
      "a private scheme",
      { application_type: "web", redirect_uris: ["cursor://host/cb"] },
      { redirect_uri: "cursor://host/cb" },
    ],
    [
      "a hosted callback",
      { redirect_uris: ["https://host.example.com/cb"] },
      { redirect_uri: "https://host.example.com/cb" },
    ],
    ["null for what it lacks", { client_name: null, logo_uri: null, scope: null, response_types: null }, {}],
    ["an empty scope", { scope: "" }, { scope: "" }],
    ["scopes of its own", { scope: "mcp openid" }, { scope: "mcp openid offline_access", prompt: "consent" }],
    ["the device grant", { grant_types: ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"] }, {}],
    ["no resource", {}, { resource: undefined }],
  ])("%s", async (_, metadata, request) => {
    const { url, signIn } = await start();
    const { token, tokens, returnedTo } = await signIn("admin", {
      clientId: (await register(url, metadata)).client_id,
      request,
    });
    expect(tokens).toMatchObject({ scope: "fabricViewer", expires_in: 3600, token_type: "Bearer" });
    expect(tokens.id_token).toBeUndefined();
    expect(Object.fromEntries(returnedTo.searchParams)).toMatchObject({
      iss: new URL(url).origin,
      state: "kept-as-sent",
    });
    expect(await statusFor(url, token)).toBe(200);
  });

  test.each([
    [
      "localhost with no port",
      { redirect_uris: ["http://localhost/callback"] },
      { redirect_uri: "http://localhost:49152/callback" },
    ],
    [
      "a fixed port, a hosted callback and the device grant",
      {
        redirect_uris: ["http://127.0.0.1:33418/", "https://host.example.com/redirect"],
        grant_types: ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
      },
      { redirect_uri: "http://127.0.0.1:49152/" },
    ],
    ["no way to authenticate", { token_endpoint_auth_method: undefined }, {}],
    [
      "a key of its own, or none",
      {
        token_endpoint_auth_method: "private_key_jwt",
        token_endpoint_auth_methods_supported: ["none", "private_key_jwt"],
        jwks_uri: "https://127.0.0.1/jwks.json",
      },
      {},
    ],
  ])("a published document with %s", async (_, metadata, request) => {
    const { url, signIn } = await start();
    const { token } = await signIn("admin", { clientId: await publishClient(metadata), request });
    expect(await statusFor(url, token)).toBe(200);
  });

  test("the URL as it was typed, with a trailing slash, as the resource", async () => {
    const { url, admin } = await start();
    const resource = `${url}/`;
    const { form, clientId } = await obtainCode(url, admin, { clientId: await publishClient(), request: { resource } });
    const { refresh_token } = await postForm(url, "/oauth/token", { ...form, resource });
    const renewal = { grant_type: "refresh_token", client_id: clientId, refresh_token, resource };
    expect(await statusFor(resource, (await postForm(url, "/oauth/token", renewal)).access_token)).toBe(200);
  });

  test("a client with a secret must present it", async () => {
    const { url, admin } = await start();
    const { client_id, client_secret } = await register(url, { token_endpoint_auth_method: "client_secret_post" });
    const { form } = await obtainCode(url, admin, { clientId: client_id });
    expect((await postForm(url, "/oauth/token", { ...form, client_secret: "wrong" })).error).toBe("invalid_client");
    expect((await postForm(url, "/oauth/token", { ...form, client_secret })).status).toBe(200);
  });
});

describe("refused", () => {
  test.each([
    ["a wrong verifier", { code_verifier: "w".repeat(43) }, "invalid_grant"],
    ["a missing verifier", { code_verifier: undefined }, "invalid_grant"],
    ["another redirect", { redirect_uri: "http://127.0.0.1/other" }, "invalid_grant"],
    ["a token for another audience", { resource: "https://other.example.com/fabric" }, "invalid_target"],
  ])("%s", async (_, change, error) => {
    const { url, admin } = await start();
    const { form } = await obtainCode(url, admin);
    expect(await postForm(url, "/oauth/token", { ...form, ...change })).toMatchObject({ status: 400, error });
  });

  test.each([
    ["no challenge", { code_challenge: undefined, code_challenge_method: undefined }, "invalid_request"],
    ["a plain challenge", { code_challenge_method: "plain" }, "invalid_request"],
    ["a request for another audience", { resource: "https://other.example.com/fabric" }, "invalid_target"],
    ["approval without the person", { prompt: "none" }, "login_required"],
  ])("%s", async (_, change, error) => {
    const { url, signIn } = await start();
    const { visitor, clientId } = await signIn();
    const { leftFor } = await visitor.visit(authorizationRequest(url, clientId, change).address);
    expect([leftFor?.searchParams.get("error"), leftFor?.searchParams.get("code")]).toEqual([error, null]);
  });

  test("a token that was issued for another audience, though the store is the same", async () => {
    const first = await start();
    const second = await serve(first.simulator, first.env);
    const { token } = await first.signIn();
    expect([await statusFor(first.url, token), await statusFor(second.url, token)]).toEqual([200, 401]);
  });

  test("an unregistered redirect, which is not followed", async () => {
    const { url } = await start();
    const request = authorizationRequest(url, (await register(url)).client_id, {
      redirect_uri: "https://other.example.com/cb",
    });
    const page = await new Visitor(url).visit(request.address);
    expect([page.status, page.leftFor]).toEqual([400, undefined]);
    expect(page.text).toContain("invalid_redirect_uri");
  });

  test.each(["http://host.example.com/cb", "javascript:alert(1)", `${REDIRECT_URI}#fragment`])(
    "registering the redirect %s",
    async (uri) => {
      const { url } = await start();
      expect(await register(url, { redirect_uris: [uri] })).toMatchObject({
        status: 400,
        error: "invalid_redirect_uri",
      });
    },
  );

  test("a forged consent post", async () => {
    const { url, admin, simulator } = await start();
    const visitor = new Visitor(url);
    const page = await visitor.open(authorizationRequest(url, (await register(url)).client_id).address, admin);
    const theirPage = await new Visitor(url).open("/account/consents", simulator.accounts.other);
    const approval = { decision: "approve", level: "fabricViewer" };
    const forgeries = [
      await visitor.submit(page, { ...approval, csrf: "" }),
      await visitor.submit({ ...theirPage, url: page.url }, approval),
      await visitor.submit(page, approval, { origin: "https://other.example.com" }),
      await visitor.submit(page, approval, { "sec-fetch-site": "same-site" }),
      await new Visitor(url).submit(page, approval),
    ];
    expect(forgeries.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
    expect((await visitor.visit("/account/consents")).text).toContain("No client has access");
    const code = (await visitor.submit(page, approval)).leftFor?.searchParams.get("code");
    expect(code).toBeTruthy();
    // The client has not redeemed it, so a second click takes it there again, and makes no other.
    expect((await visitor.submit(page, approval)).leftFor?.searchParams.get("code")).toBe(code);
  });

  test("approving a request that another browser started", async () => {
    const { url, admin } = await start();
    const started = await new Visitor(url).open(
      authorizationRequest(url, (await register(url)).client_id).address,
      admin,
    );
    expect((await new Visitor(url).open(started.url, admin)).status).toBe(400);
  });

  test.each([
    [{ EQUINIX_MCP_TOOLSETS: "default" }, "fabricOperator"],
    [{ EQUINIX_MCP_TOOLSETS: "default,operate", EQUINIX_MCP_LEVEL: "fabricOperator" }, "fabricManager"],
  ])("a level above those offered: %o, %s", async (env, level) => {
    const { signIn } = await start(env);
    await expect(signIn("admin", { level, request: { scope: level } })).rejects.toThrow(/HTTP 400.*offers only/);
  });

  test("by the person, which the client is told", async () => {
    const { url, admin } = await start();
    const visitor = new Visitor(url);
    const page = await visitor.open(authorizationRequest(url, (await register(url)).client_id).address, admin);
    const { leftFor } = await visitor.submit(page, { decision: "refuse", level: "fabricViewer" });
    expect(leftFor?.searchParams.get("error")).toBe("access_denied");
  });

  test("anything but an access token as the bearer", async () => {
    const { url, signIn, simulator } = await start();
    const { code, tokens, visitor } = await signIn("admin", { clientId: await publishClient() });
    for (const other of [code, tokens.refresh_token, simulator.issueToken(), ...visitor.cookies.values()]) {
      expect(await statusFor(url, other)).toBe(401);
    }
  });
});

describe.for(STORES)("single use, on $store", ({ store, skip }) => {
  const refresh = (url: string, client_id: string, refresh_token: string) =>
    postForm(url, "/oauth/token", { grant_type: "refresh_token", client_id, refresh_token });

  test.skipIf(skip)("a reused code is refused, and takes its token with it", async () => {
    const { url, admin } = await start(await storeEnvironment(store));
    const { form } = await obtainCode(url, admin);
    const { access_token } = await postForm(url, "/oauth/token", form);
    expect(await statusFor(url, access_token)).toBe(200);
    expect((await postForm(url, "/oauth/token", form)).error).toBe("invalid_grant");
    expect(await statusFor(url, access_token)).toBe(401);
  });

  test.skipIf(skip)("refresh tokens rotate, and one that is replayed later ends the grant", async () => {
    const { url, signIn } = await start(await storeEnvironment(store));
    const { clientId, tokens } = await signIn("admin", { clientId: await publishClient() });
    const second = await refresh(url, clientId, tokens.refresh_token);
    expect(second.refresh_token).not.toBe(tokens.refresh_token);
    expect(await statusFor(url, second.access_token)).toBe(200);
    skipAhead(32_000);
    expect((await refresh(url, clientId, tokens.refresh_token)).error).toBe("invalid_grant");
    expect(await statusFor(url, second.access_token)).toBe(401);
    expect((await refresh(url, clientId, second.refresh_token)).error).toBe("invalid_grant");
  });

  test.skipIf(skip)("of parallel uses of a code, one succeeds", async () => {
    const { url, admin } = await start(await storeEnvironment(store));
    const successes = async (use: () => Promise<any>) =>
      (await Promise.all(Array.from({ length: 8 }, use))).filter(({ status }) => status === 200).length;
    const { form } = await obtainCode(url, admin);
    expect(await successes(() => postForm(url, "/oauth/token", form))).toBe(1);
  });

  test.skipIf(skip)("a client can revoke its own token, and no other", async () => {
    const { url, signIn } = await start(await storeEnvironment(store));
    const [mine, theirs] = [await signIn(), await signIn()];
    await postForm(url, "/oauth/revoke", { client_id: mine.clientId, token: theirs.token });
    await postForm(url, "/oauth/revoke", { client_id: mine.clientId, token: mine.token });
    expect([await statusFor(url, mine.token), await statusFor(url, theirs.token)]).toEqual([401, 200]);
  });
});
