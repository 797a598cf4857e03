import { createServer, request } from "node:http";
import { onTestFinished, vi } from "vitest";
import { EVERY_TOOLSET, simulate } from "../../test/support/harness.ts";
import { listenOnLoopback, spawnRemote, Visitor } from "../../test/support/remote.ts";

export async function startRemote(toolsets = EVERY_TOOLSET, more: Record<string, string> = {}) {
  const simulator = await simulate();
  const env = { EQUINIX_MCP_TOOLSETS: toolsets, ...more };
  return { simulator, ...(await spawnRemote(simulator, env)) };
}
export type Remote = Awaited<ReturnType<typeof startRemote>>;

/** For tools that cannot sign in: a URL that adds a real token to each request and changes nothing else. */
export async function withToken(remote: Remote): Promise<string> {
  const { token } = await remote.signIn("admin", { level: "fabricManager" });
  const proxy = createServer((incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request({ host: "127.0.0.1", port: remote.port, method, path, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => outgoing.writableFinished || onward.destroy());
    incoming.pipe(onward);
  });
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `http://127.0.0.1:${await listenOnLoopback(proxy)}/fabric`;
}

/** Does what a person would with the sign-in address that a program prints, and gives the address it ends at. */
export async function approveInBrowser(remote: Remote, output: () => string): Promise<URL> {
  const address = await vi.waitFor(
    () => {
      const printed = /http:\S+\/oauth\/authorize\?\S+(?=\s)/.exec(output());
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
