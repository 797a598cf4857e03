const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];

/** The origins at which people reach a server. Plain http means loopback, where it has several names. */
export function originsOf(origin: string): string[] {
  const { protocol, port } = new URL(origin);
  const others = protocol === "http:" ? LOOPBACK_NAMES.map((name) => new URL(`http://${name}:${port}`).origin) : [];
  return [...new Set([origin, ...others])];
}

/** One of the server's own URLs, under the name in a request's Host header. Hosts refuse a resource of another name. */
export function asAddressed(url: string, host: string | undefined): string {
  const { origin } = new URL(url);
  const addressed = `http://${host?.toLowerCase()}`;
  return originsOf(origin).includes(addressed) ? url.replace(origin, addressed) : url;
}
