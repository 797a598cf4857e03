import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { companyOf } from "../../src/auth/company/company.ts";
import { createApplication } from "../../src/server/remote/application.ts";
import { openEndpoint, openTokenService } from "../../src/server/services.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { EXCHANGE_SCOPE } from "../../src/simulator/index.ts";
import { openDatabase } from "../../src/store/open.ts";
import { Sealer } from "../../src/store/sealer.ts";
import { sqliteDriver } from "../../src/store/sqlite-driver.ts";
import { createLog } from "../../src/util/log.ts";
import { skipAhead } from "../support/clock.ts";
import { CLIENT } from "../support/company.ts";
import { scratchDir, simulate } from "../support/harness.ts";
import {
  connectWithToken,
  listenOnLoopback,
  postForm,
  serveEnvironment,
  signIn,
  statusFor,
} from "../support/remote.ts";

// How things stood when each file was written. Nothing here connects to these addresses.
const SECRET = "the secret of the stored formats, for tests";
const PROVIDER = { issuer: "http://127.0.0.1:46511", refreshToken: "7vq3SM_UCXdEHP4RaZpIXo1hF3JUaUHhxm7OD30Qnuu" };
const FORMATS = [
  {
    file: "format-2.sql",
    writtenAt: 1798875608649,
    endpoint: "http://127.0.0.1:41555",
    origin: "http://127.0.0.1:32949",
    token: "kH2BOT9u-dtl0liDDN3sqyNnAkKMqTzl0ZAVzM4wuP7",
    user: "admin@example.com",
  },
  {
    file: "format-4.sql",
    writtenAt: 1798899521659,
    endpoint: "http://127.0.0.1:38545",
    origin: "http://127.0.0.1:36787",
    token: "Rip1gUCA_mO4lGYVBtYbIVPbu8EoqkgUsqvR1m35suF",
    user: "operator@example.com",
  },
];

/** The provider of format-4.sql, as a `fetch`. It knows that file's refresh token and no other. */
async function storedProvider(simulator: any) {
  const { issuer, refreshToken } = PROVIDER;
  const { privateKey, publicKey } = await generateKeyPair("RS256");
  simulator.trustProvider({ issuer, audience: CLIENT.id, keys: { keys: [await exportJWK(publicKey)] } });
  return async (url: string, { body }: RequestInit) => {
    if (!url.endsWith("/token")) return Response.json({ issuer, token_endpoint: `${issuer}/token` });
    if (new URLSearchParams(String(body)).get("refresh_token") !== refreshToken)
      return Response.json({ error: "invalid_grant" }, { status: 400 });
    const iat = Math.floor(Date.now() / 1000);
    const who = { sub: "operator", email: "operator@example.com", email_verified: true };
    const claims = { iss: issuer, aud: CLIENT.id, ...who, iat, exp: iat + 300 };
    const id_token = await new SignJWT(claims).setProtectedHeader({ alg: "RS256" }).sign(privateKey);
    return Response.json({ token_type: "Bearer", access_token: "unused", id_token });
  };
}

/** Today's server on a stored database, at the time when that was written. */
async function serveStored(format: (typeof FORMATS)[number], origin?: string) {
  const file = join(scratchDir(), "data.sqlite");
  new (await sqliteDriver())(file).exec(readFileSync(new URL(format.file, import.meta.url), "utf8"));
  skipAhead(format.writtenAt - Date.now());
  const simulator = await simulate();
  const server = createServer();
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}/fabric`;
  const settings = parseSettings(serveEnvironment(simulator, { EQUINIX_MCP_ALLOWED_USERS: format.user }));
  const [database, fabric] = [await openDatabase({ file }), openEndpoint(settings)];
  const provider = { ...PROVIDER, clientId: CLIENT.id, clientSecret: CLIENT.secret, timeoutMs: 30_000 };
  const application = createApplication(settings, {
    origin: origin ?? new URL(url).origin,
    database,
    sealer: new Sealer(SECRET),
    // The credentials are bound to the address of that day, and the requests go to today's simulator.
    endpoint: { ...fabric, url: format.endpoint, send: fabric.send.bind(fabric) } as any,
    company: companyOf(
      { ...provider, fetch: await storedProvider(simulator) },
      openTokenService(settings, EXCHANGE_SCOPE),
    ),
    log: createLog("error"),
    metrics: undefined,
    practice: [],
    isStopping: () => false,
  });
  server.on("request", getRequestListener(application.fetch as any, { overrideGlobalObjects: false }));
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await database.close();
  });

  return { simulator, url };
}

test.each(FORMATS)("a host's token from $file still reads Fabric, on a server with company sign-in", async (format) => {
  const { simulator, url } = await serveStored(format, format.origin);
  const { call } = await connectWithToken(url, format.token);
  expect((await call("fabric_search", { resource: "metros" })).total).toBeGreaterThan(0);
  expect(simulator.requests.at(-1)!.user).toBe(format.user);
});

test("a client that format 2 registered without the refresh grant can refresh after its next approval", async () => {
  const { simulator, url } = await serveStored(FORMATS[0]!);
  const client_id = "Qog-_cnrg0pUWOmHRtNoamd-VVMeUMuvveSnxefQJOt";
  const { tokens } = await signIn(url, simulator.accounts.admin, { clientId: client_id });
  skipAhead(2 * 3_600_000);
  const form = { grant_type: "refresh_token", client_id, refresh_token: tokens.refresh_token };
  expect(await statusFor(url, (await postForm(url, "/oauth/token", form)).access_token)).toBe(200);
});
