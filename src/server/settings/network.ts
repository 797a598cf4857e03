import { readFileSync } from "node:fs";
import type { CompanyNetwork } from "../../fabric/client/account.ts";
import { messageOf, UsageError } from "../../util/failure.ts";
import { endpointUrl } from "../upstream.ts";
import type { Settings } from "./settings.ts";
import { holdsPlaceholder } from "./variables.ts";

// A password can hold anything, so the address is what follows the last `@`.
const PROXY = /^(?:([a-z][a-z\d+.-]*):\/\/)?(?:([^:]*)(?::(.*))?@)?([^@]*)$/is;
const CERTIFICATE = /-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----[^-]+-----END \1-----/g;

/** A user name or password is taken as percent-encoded if it can be, and otherwise as typed. */
function percentEncoded(typed: string): string {
  try {
    return encodeURIComponent(/[#/?]/.test(typed) ? typed : decodeURIComponent(typed));
  } catch {
    return encodeURIComponent(typed);
  }
}

/** No error repeats any part of the value: in a mistyped one, any part could be the password. */
function proxyUrl(name: string, typed: string): string {
  if (holdsPlaceholder(typed)) throw new UsageError(`${name} holds a variable that was not filled in. Write it out.`);
  const [, written = "http", user, password = "", address] = PROXY.exec(typed) ?? [];
  // undici's SOCKS client always leaves the name look-up to the proxy, which is what the `h` asks for.
  const scheme = written.toLowerCase().replace("socks5h", "socks5");
  if (!["http", "https", "socks", "socks5"].includes(scheme))
    throw new UsageError(`${name} must be an http, https or socks5 proxy.`);
  const url = URL.canParse(`${scheme}://${address}`) ? new URL(`${scheme}://${address}`) : undefined;
  if (!url || !/^([\w.-]+|\[.*\])$/.test(url.hostname) || url.pathname.length > 1 || url.search || url.hash)
    throw new UsageError(
      `${name} must be one proxy's address, such as proxy.example.com:3128 or http://user:password@proxy.example.com:3128. A PAC file cannot be used.`,
    );
  const credentials = user === undefined ? "" : `${percentEncoded(user)}:${percentEncoded(password)}@`;
  return `${scheme}://${credentials}${url.host}`;
}

/** Takes Windows' semicolons and `*example.com` too, and URLs in place of names. */
function noProxyList(typed: string): string {
  const hosts = typed.split(/[\s,;]+/).map((host) => host.replace(/^https?:\/\/|^\*(?=\w)|\/$/gi, ""));
  return hosts.includes("*") ? "*" : hosts.filter(Boolean).join(",");
}

function certificatesIn(path: string): string {
  let text: string;
  try {
    text = readFileSync(path, "latin1");
  } catch (error) {
    throw new UsageError(`NODE_EXTRA_CA_CERTS cannot be read: ${messageOf(error)}`);
  }
  const certificates = text.match(CERTIFICATE);
  if (certificates) return certificates.join("\n");
  throw new UsageError(
    `NODE_EXTRA_CA_CERTS names ${path}, which holds no PEM certificate. On Windows, export it as "Base-64 encoded X.509".`,
  );
}

/** The proxy and certificates for reaching `url`. Plain http is loopback, which needs neither, so they go unchecked. */
export function companyNetworkOf(settings: Settings, url = endpointUrl(settings)): CompanyNetwork {
  const { httpsProxy, httpProxy, noProxy, extraCaCerts } = settings;
  if (!url.startsWith("https:")) return {};
  return {
    proxy: httpsProxy ? proxyUrl("HTTPS_PROXY", httpsProxy) : httpProxy && proxyUrl("HTTP_PROXY", httpProxy),
    noProxy: noProxy && noProxyList(noProxy),
    extraCertificates: extraCaCerts && certificatesIn(extraCaCerts),
  };
}
