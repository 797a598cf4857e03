import tls from "node:tls";
import { type Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";

/** What a company network puts between this machine and Equinix. */
export interface CompanyNetwork {
  /** A whole URL, with the user name and password percent-encoded. */
  proxy?: string;
  /** Hosts that are reached without the proxy, in the format of `NO_PROXY`. */
  noProxy?: string;
  /** PEM text, trusted beside Node's own authorities. */
  extraCertificates?: string;
}

function trusting(extraCertificates: string): tls.SecureContext {
  // Naming any authority replaces Node's own. From 22.15 those can include the system's, which only this call lists.
  const { getCACertificates } = tls as { getCACertificates?(): string[] };
  return tls.createSecureContext({ ca: [...(getCACertificates?.() ?? tls.rootCertificates), extraCertificates] });
}

/** Gives a maker of socket pools that go through `network`. */
export function poolsThrough({ proxy = "", noProxy = "", extraCertificates }: CompanyNetwork) {
  const trust = extraCertificates ? { secureContext: trusting(extraCertificates) } : undefined;
  // Empty text keeps undici from reading the environment. Plain http means loopback, which no proxy should see.
  const route = { httpProxy: "", httpsProxy: proxy, noProxy, connect: trust, proxyTls: trust };
  return (options: Agent.Options): Dispatcher => new EnvHttpProxyAgent({ ...options, ...route });
}
