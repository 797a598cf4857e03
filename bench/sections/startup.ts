import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { listAt } from "../../src/util/json.ts";
import { type Client, connectHttp, connectStdio, type Served } from "../rig/clients.ts";
import { emptyServer } from "../rig/empty.ts";
import { readsOfOneConnection } from "../rig/one-connection.ts";
import { oursOnStdio, serveOurs } from "../rig/ours.ts";
import { cpuMs, freePort, memoryMb, startNode, stop } from "../rig/processes.ts";
import { figures, relative, targets } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { interleaved, timed } from "../rig/statistics.ts";
import { startUpstream } from "../rig/upstream.ts";

const ROUNDS = 11;
const SETTLE_MS = 100;

async function coldStart(
  connect: () => Promise<Client & { child: ChildProcess }>,
  call: (client: Client) => Promise<unknown>,
) {
  const { ms: listed, value: client } = await timed(async () => {
    const connected = await connect();
    assert.ok(listAt(await connected.request("tools/list"), "tools").length);
    return connected;
  });
  const cpu = cpuMs(client.child);
  await sleep(SETTLE_MS);
  const idle = memoryMb(client.child, "now");
  const { ms: firstCall } = await timed(() => call(client));
  await sleep(SETTLE_MS);
  const used = memoryMb(client.child, "now");
  await stop(client.child);
  return { listed, cpu, answered: listed + firstCall, idle, used };
}

async function bareNode() {
  const { ms, value: child } = await timed(async () => {
    const started = startNode({ args: ["-e", "process.stdout.write('.'); process.stdin.resume()"] });
    await once(started.stdout, "data");
    return started;
  });
  const [cpu, memory] = [cpuMs(child), memoryMb(child, "now")];
  await stop(child);
  return { listed: ms, cpu, answered: ms, idle: memory, used: memory };
}

const overHttp = async ({ child, ...access }: Served, token?: string) => ({
  child,
  ...(await connectHttp({ ...access, token })),
});

export const startup: Section = async ({ seed, peer }) => {
  const upstream = await startUpstream({ seed, connections: 20 });
  const reads = await readsOfOneConnection(upstream);
  const empty = await emptyServer();
  const signedIn = await serveOurs(upstream, 1);
  await stop(signedIn.child);
  const port = await freePort();

  const all = await interleaved(ROUNDS, {
    "Ours, stdio": () => coldStart(() => connectStdio(oursOnStdio(upstream)), reads.ours),
    "Peer, stdio": peer && (() => coldStart(() => connectStdio(peer.onStdio(upstream, "dynamic")), reads.dynamicPeer)),
    "Empty SDK server, stdio": () => coldStart(() => connectStdio(empty.onStdio), reads.empty),
    "Ours, HTTP": () => coldStart(() => overHttp(signedIn.replicaOn(signedIn.port), signedIn.tokens[0]), reads.ours),
    "Peer, HTTP": peer && (() => coldStart(() => overHttp(peer.serve(upstream, "dynamic", port)), reads.dynamicPeer)),
    "Empty SDK server, HTTP": () => coldStart(() => overHttp(empty.serve(port)), reads.empty),
    "Bare Node": bareNode,
  });
  const [ours, theirs] = [all["Ours, stdio"], all["Peer, stdio"]];
  return [
    figures(
      ["Server", "To `tools/list`, ms", "CPU by then, ms", "To a first result, ms", "Idle, MB", "After a call, MB"],
      Object.entries(all).map(([name, each]) => [name, each.listed, each.cpu, each.answered, each.idle, each.used]),
    ),
    targets([
      relative("Start to `tools/list` on stdio, against the peer", ours?.listed, theirs?.listed, 0.5),
      relative("The same over HTTP", all["Ours, HTTP"]?.listed, all["Peer, HTTP"]?.listed, 0.5),
      relative("Idle memory on stdio, against the peer", ours?.idle, theirs?.idle, 1),
    ]),
  ];
};
