import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setDefaultCACertificates } from "node:tls";
import { onTestFinished, vi } from "vitest";
import { EVERY_TOOLSET, scratchDir, simulate } from "../../test/support/harness.ts";
import { databaseOf, listenOnLoopback, spawnRemote, Visitor } from "../../test/support/remote.ts";

export async function startRemote(toolsets = EVERY_TOOLSET, more: Record<string, string> = {}) {
  const simulator = await simulate();
  const env = { EQUINIX_MCP_TOOLSETS: toolsets, ...more };
  return { simulator, ...(await spawnRemote(simulator, env)) };
}
export type Remote = Awaited<ReturnType<typeof startRemote>>;

function forwardTo(port: number, added: Record<string, string>): RequestListener {
  return (incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, ...added };
    const onward = request({ host: "127.0.0.1", port, method, path, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => outgoing.writableFinished || onward.destroy());
    incoming.pipe(onward);
  };
}

/** A server as it is deployed: behind a proxy that speaks https, with a certificate that only this process trusts. */
export async function startRemoteOnHttps(address = "127.0.0.1") {
  const file = join(scratchDir(), "loopback.pem");
  const names = ["-subj", "/CN=loopback", "-addext", `subjectAltName=IP:${address}`];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", file, "-out", `${file}.crt`, ...names],
    { stdio: "ignore" },
  );
  const cert = readFileSync(`${file}.crt`, "utf8");
  setDefaultCACertificates([cert]);
  const proxy = createTlsServer({ key: readFileSync(file), cert });
  onTestFinished(() => void proxy.close().closeAllConnections());
  await once(proxy.listen(0, address), "listening");
  const origin = `https://${address}:${(proxy.address() as AddressInfo).port}`;
  const remote = await startRemote(EVERY_TOOLSET, { EQUINIX_MCP_PUBLIC_URL: origin, EQUINIX_MCP_ALLOWED_USERS: "*" });
  proxy.on("request", forwardTo(remote.port, { "x-forwarded-proto": "https" }));
  return { ...remote, certificateFile: `${file}.crt` };
}

/** For tools that cannot sign in: a URL that adds a real token to each request and changes nothing else. */
export async function withToken(remote: Remote): Promise<string> {
  const { token } = await remote.signIn("admin", { level: "fabricManager" });
  const proxy = createServer(forwardTo(remote.port, { authorization: `Bearer ${token}` }));
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `http://127.0.0.1:${await listenOnLoopback(proxy)}/fabric`;
}

/** Does what a person would with the sign-in address that a program prints, and gives the address it ends at. */
export async function approveInBrowser(remote: Remote, output: () => string): Promise<URL> {
  const address = await vi.waitFor(
    () => {
      const printed = /https?:\S+\/oauth\/authorize\?\S+(?=\s)/.exec(output());
      if (!printed) throw new Error(`No sign-in address in:\n${output()}`);
      return printed[0];
    },
    { timeout: 90_000 },
  );
  const visitor = new Visitor(remote.url);
  const page = await visitor.open(address, remote.simulator.accounts.admin);
  const { leftFor } = await visitor.submit(page, { decision: "approve", level: "fabricManager" });
  if (!leftFor) throw new Error(`The approval did not return to the program: ${page.text}`);
  return leftFor;
}

/** Ends every access token, as the passing of an hour would. The host finds that out from its next call. */
export async function expireAccessTokens({ env }: Remote): Promise<void> {
  const db = await databaseOf(env);
  await db.updateTable("oauth_records").set({ expires_at: Date.now() }).where("kind", "=", "AccessToken").execute();
}
