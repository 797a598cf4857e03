import { NAMED_READ_LIST } from "../../src/mcp/hosted-names/read-names.ts";
import { idName, snakeCase } from "../../src/mcp/hosted-names/read-tools.ts";
import type { JsonRecord } from "../../src/util/json.ts";
import { jobsOn } from "../jobs/index.ts";
import { doJob } from "../jobs/ours.ts";
import { confirm, propose, SAMPLES } from "../rig/changes.ts";
import { type Client, callTool } from "../rig/clients.ts";
import { connectOurs, EVERY_TOOLSET, TRANSPORTS } from "../rig/ours.ts";
import { callOperation } from "../rig/peer.ts";
import { stopAll } from "../rig/processes.ts";
import { figures } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { median, timed } from "../rig/statistics.ts";
import { startUpstream, type Upstream } from "../rig/upstream.ts";

const SIZES = [20, 2000, 20_000];
const MOST_RUNS = 5;
const ENOUGH_MS = 300;

/** A slow call is made once, and a quick one several times for a median. */
async function typicalMs(run: () => Promise<{ ms: number }>): Promise<number> {
  const times: number[] = [];
  const end = performance.now() + ENOUGH_MS;
  while (times.length < MOST_RUNS && performance.now() < end) times.push((await run()).ms);
  return median(times);
}

type Case = [label: string, run: () => Promise<{ ms: number }>];

function casesFor(client: Client, upstream: Upstream): Case[] {
  const { ids } = upstream;
  const plain = (tool: string, args: JsonRecord, note = ""): Case => [
    `\`${tool}\`${note}`,
    () => timed(() => callTool(client, tool, args)),
  ];
  const connectionId = ids.routerConnection;
  return [
    plain("fabric_search", { resource: "connections" }, ", a first page"),
    plain("fabric_search", { resource: "connections", group_by: ["status"] }, ", a count"),
    plain("fabric_get", { resource: "connections", id: connectionId }, ", by UUID"),
    plain("fabric_get", { resource: "connections", id: "head-office-wan" }, ", by name"),
    plain("fabric_describe", { topic: "bgp routes" }),
    plain("fabric_read", { operation: "getConnectionRoutingProtocols", arguments: { connectionId } }),
    ...jobsOn(upstream).map((job): Case => [`\`${job.tool}\``, () => doJob(client, job)]),
    plain("search_routes", { router_uuid: ids.router }),
    plain("refresh_routes", { router_uuid: ids.router, wait_seconds: 0 }),
    plain("create_router_command", { connection_uuid: connectionId, wait_seconds: 0 }),
    ...SAMPLES.map(
      (type): Case => [`\`fabric_propose_change\`, ${type}`, () => timed(() => propose(client, ids, type))],
    ),
    [
      "`fabric_confirm_change`, network_create",
      async () => {
        const proposal = await propose(client, ids, "network_create");
        return timed(() => confirm(client, proposal));
      },
    ],
    plain("fabric_get_change", {}),
  ];
}

/** Each of the one-endpoint read tools, as a call on each side that finds something. */
async function endpointReads(upstream: Upstream) {
  const reads = [];
  for (const read of NAMED_READ_LIST) {
    const { method, path, params, query, body } = await upstream.ask("sampleCall", read.operation);
    const own = [
      ...Object.entries(params).map(([name, value]) => [read.renamed?.[name] ?? idName(name), value]),
      ...Object.entries(query).map(([name, value]) => [snakeCase(name), value]),
    ];
    const search = new URLSearchParams(
      Object.entries(query).map(([name, value]): [string, string] => [name, `${value}`]),
    );
    reads.push({
      operation: read.operation,
      ours: (client: Client) => callTool(client, read.name, { ...Object.fromEntries(own), ...body }),
      peer: (client: Client) => callOperation(client, read.operation, { ...params, ...query, ...body }),
      direct: () => upstream.direct(method, `${path}?${search}`, JSON.stringify(body)),
    });
  }
  return reads;
}

export const tools: Section = async ({ seed, peer }) => {
  const rows = new Map<string, number[]>();
  const note = (label: string, ms: number) => rows.set(label, [...(rows.get(label) ?? []), ms]);
  for (const connections of SIZES) {
    const upstream = await startUpstream({ seed, connections });
    const reads = await endpointReads(upstream);
    for (const transport of TRANSPORTS) {
      const ours = await connectOurs(transport, upstream, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });
      const theirs = await peer?.connect(transport, upstream, "all");
      // The first call of a process is timed under start-up.
      await callTool(ours, "fabric_get", { resource: "ports", id: upstream.ids.port });
      for (const [label, run] of casesFor(ours, upstream)) note(label, await typicalMs(run));

      const times = { ours: [] as number[], peer: [] as number[], direct: [] as number[] };
      for (const read of reads) {
        times.ours.push(await typicalMs(() => timed(() => read.ours(ours))));
        if (theirs && peer?.serves(read.operation))
          times.peer.push(await typicalMs(() => timed(() => read.peer(theirs))));
        times.direct.push(await typicalMs(() => timed(read.direct)));
      }
      note(`The ${reads.length} one-endpoint reads: slowest`, Math.max(...times.ours));
      note("The one-endpoint reads: median", median(times.ours));
      if (theirs) note("The same on the peer: median", median(times.peer));
      note("The same, direct to the simulator: median", median(times.direct));
    }
    await stopAll();
  }
  const columns = SIZES.flatMap((size) => TRANSPORTS.map((transport) => `${size.toLocaleString("en")}, ${transport}`));
  return [
    figures(
      ["ms, by connections and transport", ...columns],
      [...rows].map(([label, times]) => [label, ...times]),
    ),
  ];
};
