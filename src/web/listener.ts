import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";

// Longer than the minute for which proxies keep an idle connection, so that we never close one as they reuse it.
const KEEP_ALIVE_MS = 65_000;

export async function listen(port: number, host: string): Promise<{ server: Server; port: number }> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }).listen(port, host);
  await once(server, "listening");
  return { server, port: (server.address() as AddressInfo).port };
}

/** Takes no more connections, lets `work` finish, and gives the open responses `graceMs` more. */
export async function stopListening(server: Server, graceMs: number, work?: Promise<unknown>): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  const closingIdle = setInterval(() => server.closeIdleConnections(), 20);
  await work;
  const cutOff = setTimeout(() => server.closeAllConnections(), graceMs);
  await closed;
  clearInterval(closingIdle);
  clearTimeout(cutOff);
}
