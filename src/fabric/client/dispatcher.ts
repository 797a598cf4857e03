import tls from "node:tls";
import type { Dispatcher } from "undici";
// undici's index also loads fetch, WebSocket, caches and mocks, which would slow the first call.
import connect from "undici/lib/api/api-connect.js";
import Agent from "undici/lib/dispatcher/agent.js";
import EnvHttpProxyAgent from "undici/lib/dispatcher/env-http-proxy-agent.js";
import Pool from "undici/lib/dispatcher/pool.js";

/** What a company network puts between this machine and Equinix. */
export interface CompanyNetwork {
  /** A whole URL, with the user name and password percent-encoded. */
  proxy?: string;
  /** Hosts that are reached without the proxy, in the format of `NO_PROXY`. */
  noProxy?: string;
  /** PEM text, trusted beside Node's own authorities. */
  extraCertificates?: string;
}

/** The sockets to a proxy. undici opens a tunnel with `connect`, which a pool otherwise gets from the index. */
class ProxyPool extends Pool {
  override connect = connect;
}

function trusting(extraCertificates: string): tls.SecureContext {
  // Naming any authority replaces Node's own. From 22.15 those can include the system's, which only this call lists.
  const { getCACertificates } = tls as { getCACertificates?(): string[] };
  return tls.createSecureContext({ ca: [...(getCACertificates?.() ?? tls.rootCertificates), extraCertificates] });
}

/** undici would send a SOCKS proxy the user name and password still percent-encoded, unless it is given them. */
function socksCredentials(proxy: string) {
  const { username, password } = new URL(proxy);
  return { username: decodeURIComponent(username), password: decodeURIComponent(password) };
}

/** Gives a maker of socket pools that go through `network`. */
export function poolsThrough({ proxy = "", noProxy = "", extraCertificates }: CompanyNetwork) {
  const trust = extraCertificates ? { secureContext: trusting(extraCertificates) } : undefined;
  // Given `proxyTls`, undici would speak TLS to a SOCKS proxy.
  const toProxy = proxy.startsWith("socks") ? socksCredentials(proxy) : { proxyTls: trust };
  // Empty text keeps undici from reading the environment. Plain http means loopback, which no proxy should see.
  const route = { httpProxy: "", httpsProxy: proxy, noProxy, connect: trust, ...toProxy };
  const clientFactory = (origin: URL, options: object) => new ProxyPool(origin, options);
  return (options: Agent.Options): Dispatcher => new EnvHttpProxyAgent({ ...options, ...route, clientFactory });
}

/** The same for one origin. With no proxy there is no route to choose, which undici would do for every request. */
export function poolsTo(origin: string, network: CompanyNetwork): (options: Agent.Options) => Dispatcher {
  if (network.proxy || network.extraCertificates) return poolsThrough(network);
  return (options) => new Pool(origin, options);
}

/** A socket pool that uses no proxy. */
export const directPool = (extraCertificates: string) =>
  new Agent({ connect: { secureContext: trusting(extraCertificates) } });

/** The option that sends a `fetch` through a pool. Node's types name its own copy of undici, but it takes ours too. */
export const through = (dispatcher: Dispatcher) => ({ dispatcher }) as unknown as RequestInit;
