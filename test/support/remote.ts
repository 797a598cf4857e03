import { createServer } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished, vi } from "vitest";
import { databaseLocation } from "../../src/server/data-dir.ts";
import { startRemoteServer } from "../../src/server/remote/remote-server.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import type { AccountName, Simulator } from "../../src/simulator/index.ts";
import { openDatabase } from "../../src/store/open.ts";
import { withBroker } from "./broker.ts";
import { type ClientOptions, connectClient, scratchDir } from "./harness.ts";
import { POSTGRES, scratchDatabase } from "./postgres.ts";
import {
  listenOnLoopback,
  REDIRECT_URI,
  type SignInOptions,
  signIn,
  spawnServe,
  startRoundRobin,
} from "./remote-core.ts";

export * from "./remote-core.ts";

type Environment = Record<string, string>;

/** For `describe.each`: the stores, each with whether it must be skipped here. */
export const STORES = [
  { store: "SQLite", skip: false },
  { store: "PostgreSQL", skip: !POSTGRES },
];

export async function storeEnvironment(store: string): Promise<Environment> {
  if (store === "SQLite") return { EQUINIX_MCP_DATA_DIR: scratchDir() };
  return {
    EQUINIX_MCP_DATABASE_URL: await scratchDatabase(),
    EQUINIX_MCP_SECRET: "a secret for tests only, 32 or more long",
  };
}

export function serveEnvironment(simulator: Simulator, env: Environment = {}): Environment {
  return {
    EQUINIX_API_ENDPOINT: simulator.url,
    EQUINIX_MCP_PACE_WRITES: "false",
    EQUINIX_STS_ENDPOINT: simulator.url,
    EQUINIX_MCP_DATA_DIR: env.EQUINIX_MCP_DATA_DIR ?? scratchDir(),
    EQUINIX_MCP_LOG_LEVEL: "error",
    ...env,
  };
}

/** A real SDK client that already has a token. */
export async function connectWithToken(url: string, token: string, options?: ClientOptions) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return withBroker(await connectClient(new StreamableHTTPClientTransport(new URL(url), { requestInit }), options));
}

function peopleOf(simulator: Simulator, url: string) {
  return {
    signIn: (account: AccountName = "admin", options?: SignInOptions) =>
      signIn(url, simulator.accounts[account], options),
    /** Signs in and connects a client. */
    async connect(account: AccountName = "admin", options: SignInOptions & ClientOptions = {}) {
      const signedIn = await signIn(url, simulator.accounts[account], options);
      return { ...signedIn, ...(await connectWithToken(url, signedIn.token, options)) };
    },
  };
}

/** The server's database, for looking at what it stored. */
export async function databaseOf(env: Environment) {
  const database = await openDatabase(databaseLocation(parseSettings(env)));
  onTestFinished(() => database.close());
  return database.db;
}

/** The remote server from source, in this process. */
export async function serve(simulator: Simulator, given: Environment = {}) {
  const env = serveEnvironment(simulator, given);
  const server = await startRemoteServer(parseSettings(env), { host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  return { ...server, env, ...peopleOf(simulator, server.url) };
}

/** The built program as a child process, which can be killed. */
export async function spawnRemote(simulator: Simulator, given: Environment = {}, args?: string[]) {
  const env = serveEnvironment(simulator, given);
  const server = await spawnServe(env, args);
  onTestFinished(async () => void (await server.close("SIGKILL")));
  return { ...server, env, ...peopleOf(simulator, server.url) };
}

/** Replicas of one store behind a round-robin proxy. Each also has a `direct` address. */
export async function serveReplicas<Replica extends { port: number }>(
  simulator: Simulator,
  given: Environment,
  start: (simulator: Simulator, env: Environment) => Promise<Replica>,
  count = 2,
) {
  const proxy = await startRoundRobin();
  onTestFinished(() => proxy.close());
  const env = serveEnvironment(simulator, { EQUINIX_MCP_PUBLIC_URL: proxy.origin, ...given });
  const started: Replica[] = [];
  // One after the other: within one process, SQLite's wait for a lock would block its holder.
  while (started.length < count) started.push(await start(simulator, env));
  const replicas = started.map((replica) => ({ ...replica, direct: `http://127.0.0.1:${replica.port}/fabric` }));
  proxy.ports.push(...replicas.map(({ port }) => port));
  return { url: proxy.url, proxy, env, replicas, ...peopleOf(simulator, proxy.url) };
}

/**
 * Publishes a client metadata document on loopback, and gives its client id. The server would refuse that address,
 * so this process's own `fetch` carries the one https URL there. It works for servers in this process only.
 */
export async function publishClient(metadata: Record<string, unknown> = {}): Promise<string> {
  const host = createServer((_request, response) => {
    const document = {
      client_id: clientId,
      client_name: "Published client",
      redirect_uris: [REDIRECT_URI],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
      ...metadata,
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify(document));
  });
  const clientId: string = `https://127.0.0.1:${await listenOnLoopback(host)}/client.json`;
  const realFetch = globalThis.fetch;
  vi.stubGlobal("fetch", (url: any, init: any) =>
    String(url) === clientId ? realFetch(clientId.replace("https:", "http:")) : realFetch(url, init),
  );
  onTestFinished(() => {
    vi.unstubAllGlobals();
    host.close();
  });
  return clientId;
}
