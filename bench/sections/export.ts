import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { SIMULATED_ACCOUNTS } from "../../src/simulator/index.ts";
import type { JsonRecord } from "../../src/util/json.ts";
import { Visitor } from "../../test/support/remote-core.ts";
import { callTool } from "../rig/clients.ts";
import { connectOurs, oursOnStdio, type Transport } from "../rig/ours.ts";
import { memoryMb, stop } from "../rig/processes.ts";
import { figures, targets, tokensIn } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { startUpstream, type Upstream } from "../rig/upstream.ts";

const CONNECTIONS = 20_000;
const SEARCH = { tool: "fabric_search", arguments: { resource: "connections", status: ["ALL"] } };
const READ = { tool: "fabric_read", arguments: { operation: "searchConnections" } };
const CASES = [
  { ...SEARCH, format: "csv" },
  { ...SEARCH, format: "json" },
  { ...READ, format: "csv" },
  { ...READ, format: "json" },
];
type Case = { tool: string; arguments: JsonRecord; format: string };

// The command has ended before /proc could be read, so it reports its own peak, in kB.
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

async function throughMcp(transport: Transport, upstream: Upstream, asked: Case) {
  const client = await connectOurs(transport, upstream);
  const started = performance.now();
  const result = await callTool(client, "fabric_export", asked);
  const ms = performance.now() - started;
  const { path, url } = JSON.parse(result);
  const text = path ? readFileSync(path, "utf8") : (await new Visitor(url).open(url, SIMULATED_ACCOUNTS.admin)).text;
  const peak = memoryMb(client.child, "peak");
  await stop(client.child);
  return { ms, text, peak, tokens: tokensIn([result]) };
}

async function throughShell(upstream: Upstream, { tool, arguments: given, format }: Case) {
  const { args, env } = oursOnStdio(upstream, { nodeFlags: ["--import", REPORT_PEAK] });
  const words = [...args, "call", tool, JSON.stringify(given), "--format", format, "--quiet"];
  const started = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, words, { env, maxBuffer: 2 ** 28 });
  return { ms: performance.now() - started, text: stdout, peak: Number(stderr) / 1024, tokens: undefined };
}

function rowsIn(text: string, format: string): number {
  if (format === "csv") return text.split("\r\n").length - 2;
  const { rows, data } = JSON.parse(text);
  return (rows ?? data).length;
}

export const exporting: Section = async ({ seed }) => {
  const upstream = await startUpstream({ seed, connections: CONNECTIONS });
  const expected = (await upstream.ask("rows", "connections")).length;
  const measured = [];
  for (const way of ["stdio", "HTTP", "call"] as const) {
    for (const asked of CASES) {
      const { text, ...run } = await upstream.counting<{ ms: number; text: string; peak: number; tokens?: number }>(
        () => (way === "call" ? throughShell(upstream, asked) : throughMcp(way, upstream, asked)),
      );
      const rows = rowsIn(text, asked.format);
      if (rows !== expected) throw new Error(`${way} wrote ${rows} of ${expected} rows of ${asked.tool}.`);
      measured.push({ way, ...asked, ...run, rows, mb: Buffer.byteLength(text) / 1e6 });
    }
  }
  return [
    figures(
      ["Through", "Tool", "Format", "Rows", "File, MB", "Upstream requests", "Time, ms", "Tokens", "Peak memory, MB"],
      measured.map((one) => [
        one.way,
        one.tool,
        one.format,
        one.rows,
        one.mb,
        one.requests,
        one.ms,
        one.tokens,
        one.peak,
      ]),
    ),
    targets([
      { what: "Tokens in a result", measured: Math.max(...measured.map(({ tokens = 0 }) => tokens)), atMost: 300 },
      { what: "Peak memory", measured: Math.max(...measured.map(({ peak }) => peak)), atMost: 200, unit: " MB" },
    ]),
  ];
};
