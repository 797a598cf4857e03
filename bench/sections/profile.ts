import { existsSync, readFileSync } from "node:fs";
import type { Profiler, Runtime } from "node:inspector";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { npm } from "../../scripts/package/npm.ts";
import { connectHttp, connectStdio } from "../rig/clients.ts";
import { drive, warmUp } from "../rig/load.ts";
import { readsOfOneConnection } from "../rig/one-connection.ts";
import { oursOnStdio, ROOT, serveOurs } from "../rig/ours.ts";
import { scratchDir, stop } from "../rig/processes.ts";
import { figures } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { sum } from "../rig/statistics.ts";
import { startUpstream } from "../rig/upstream.ts";

const CLIENTS = 16;
const PROFILED_MS = 4000;

/** The first pattern that a frame's source file matches names its part. */
const PARTS: [string, RegExp][] = [
  ["Garbage collection", /^\(garbage/],
  ["V8 and the event loop", /^\(program/],
  ["MCP SDK", /@modelcontextprotocol/],
  ["zod, mostly for the SDK", /node_modules\/zod/],
  ["undici", /node_modules\/undici|^wasm:/],
  ["Database", /node_modules\/(@?libsql|kysely|pg)/],
  ["Hono", /node_modules\/@?hono/],
  ["Log", /node_modules\/(pino|sonic-boom)/],
  ["Other libraries", /node_modules/],
  ["Our code", /\/src\//],
  ["Node: loading and compiling modules", /^node:internal\/(modules|bootstrap)|^node:(internal\/)?vm/],
  ["Node: sockets, pipes, HTTP and the rest", /./],
];

const maps = new Map<string, SourceMap | undefined>();

function sourceOf({ url, functionName, lineNumber, columnNumber }: Runtime.CallFrame): string {
  if (!url.startsWith("file:")) return url || (functionName.startsWith("(") ? functionName : "");
  if (!maps.has(url)) {
    const file = new URL(`${url}.map`);
    maps.set(url, existsSync(file) ? new SourceMap(JSON.parse(readFileSync(file, "utf8"))) : undefined);
  }
  const entry = maps.get(url)?.findEntry(lineNumber, columnNumber);
  return entry && "originalSource" in entry ? entry.originalSource : url;
}

const microseconds = () => Number(process.hrtime.bigint() / 1000n);

/** Each part's share of the busy samples between two times. A built-in function counts for its caller. */
function sharesIn(file: string, from: number, to: number): Map<string, number> {
  const { nodes, samples = [], timeDeltas = [], startTime }: Profiler.Profile = JSON.parse(readFileSync(file, "utf8"));
  const sources = new Map<number, string>();
  for (const { id, callFrame, children = [] } of nodes) {
    const source = sourceOf(callFrame) || (sources.get(id) ?? "");
    for (const each of [id, ...children]) sources.set(each, source);
  }
  const counts = new Map<string, number>();
  let time = startTime;
  for (const [index, id] of samples.entries()) {
    time += timeDeltas[index] ?? 0;
    const source = sources.get(id) ?? "";
    const [part] = PARTS.find(([, pattern]) => pattern.test(source)) ?? [];
    if (part && source !== "(idle)" && time >= from && time <= to) counts.set(part, (counts.get(part) ?? 0) + 1);
  }
  const total = sum([...counts.values()]);
  return new Map([...counts].map(([part, count]) => [part, Math.round((100 * count) / total)]));
}

export const profile: Section = async ({ seed }) => {
  npm(["run", "build", "--", "--sourcemap"], ROOT);
  const upstream = await startUpstream({ seed, connections: 2000 });
  const reads = await readsOfOneConnection(upstream);
  const signedIn = await serveOurs(upstream, CLIENTS);
  await stop(signedIn.child);

  const starts = {
    async stdio(nodeFlags: string[]) {
      const client = await connectStdio(oursOnStdio(upstream, { nodeFlags }));
      return { child: client.child, clients: Array(CLIENTS).fill(client) };
    },
    async HTTP(nodeFlags: string[]) {
      const { child, url } = signedIn.replicaOn(signedIn.port, nodeFlags);
      return { child, clients: await Promise.all(signedIn.tokens.map((token) => connectHttp({ url, token }))) };
    },
  };
  const columns = new Map<string, Map<string, number>>();
  for (const [transport, start] of Object.entries(starts)) {
    const folder = process.env.BENCH_PROFILE_DIR ?? scratchDir();
    const name = `${transport}.cpuprofile`;
    const { child, clients } = await start(["--cpu-prof", `--cpu-prof-dir=${folder}`, `--cpu-prof-name=${name}`]);
    const started = microseconds();
    const contender = { children: [child], callers: clients.map((client) => () => reads.ours(client)) };
    await warmUp(contender);
    const warm = microseconds();
    await drive(contender, CLIENTS, PROFILED_MS);
    const ended = microseconds();
    await stop(child);
    columns.set(`Start-up, ${transport}, %`, sharesIn(join(folder, name), 0, started));
    columns.set(`A call, ${transport}, %`, sharesIn(join(folder, name), warm, ended));
  }
  const rows = PARTS.map(([part]) => [part, ...[...columns.values()].map((shares) => shares.get(part) ?? 0)]);
  return [figures(["Where the main thread's time goes", ...columns.keys()], rows)];
};
