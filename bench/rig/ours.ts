import { fileURLToPath } from "node:url";
import { request } from "undici";
import { SIMULATED_ACCOUNTS } from "../../src/simulator/index.ts";
import { signIn } from "../../test/support/remote-core.ts";
import { connectHttp, connectStdio, onceListening } from "./clients.ts";
import { type Command, freePort, scratchDir, startNode } from "./processes.ts";
import type { Upstream } from "./upstream.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const EVERY_TOOLSET = "default,api,probe,mutate,operate,provision";
const BUNDLE = `${ROOT}dist/main.js`;
const { admin, operator, viewer } = SIMULATED_ACCOUNTS;

interface Options {
  env?: Record<string, string>;
}

export function oursOnStdio(
  upstream: Upstream,
  { env, nodeFlags = [] }: Options & { nodeFlags?: string[] } = {},
): Command {
  return {
    args: [...nodeFlags, BUNDLE],
    env: {
      EQUINIX_API_ENDPOINT: upstream.url,
      EQUINIX_STS_ENDPOINT: upstream.url,
      EQUINIX_API_CLIENTID: admin.clientId,
      EQUINIX_API_CLIENTSECRET: admin.clientSecret,
      EQUINIX_MCP_DATA_DIR: scratchDir(),
      ...env,
    },
  };
}

/** Starts `serve`, with its rate limits out of the way, and signs clients in through its real OAuth flow. */
export async function serveOurs(upstream: Upstream, clients: number, { env: given }: Options = {}) {
  const port = await freePort();
  const env = {
    EQUINIX_API_ENDPOINT: upstream.url,
    EQUINIX_STS_ENDPOINT: upstream.url,
    EQUINIX_MCP_PUBLIC_URL: `http://127.0.0.1:${port}`,
    EQUINIX_MCP_DATA_DIR: scratchDir(),
    EQUINIX_MCP_CALLS_PER_MINUTE: "1000000000",
    EQUINIX_MCP_SIGN_INS_PER_MINUTE: "1000000000",
    ...given,
  };
  /** Starts one more process on the same store. */
  const replicaOn = (at: number, nodeFlags: string[] = []) => ({
    child: startNode({ args: [...nodeFlags, BUNDLE, "serve", "--port", String(at)], env }),
    url: `http://127.0.0.1:${at}/fabric`,
  });
  const { child, url } = replicaOn(port);
  await onceListening(async () => (await request(new URL("/readyz", url))).body.dump());

  const level = given?.EQUINIX_MCP_TOOLSETS ? "fabricManager" : "fabricViewer";
  const tokens: string[] = [];
  while (tokens.length < clients) {
    const person = [admin, operator, viewer][tokens.length % 3] ?? admin;
    tokens.push((await signIn(url, person, { level })).token);
  }
  return { child, url, port, tokens, replicaOn };
}

export const TRANSPORTS = ["stdio", "HTTP"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export async function connectOurs(transport: Transport, upstream: Upstream, options?: Options) {
  if (transport === "stdio") return connectStdio(oursOnStdio(upstream, options));
  const { child, url, tokens } = await serveOurs(upstream, 1, options);
  return { child, ...(await connectHttp({ url, token: tokens[0] })) };
}
