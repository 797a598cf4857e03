import assert from "node:assert/strict";
import { type JsonRecord, listAt, numberAt, rowsOf } from "../../src/util/json.ts";
import { type Client, callTool } from "../rig/clients.ts";
import { countWithOurs } from "../rig/count.ts";
import { connectOurs } from "../rig/ours.ts";
import { invokeSearch } from "../rig/peer.ts";
import { figures, relative, type Target, targets, tokensIn } from "../rig/report.ts";
import type { Run, Section } from "../rig/section.ts";
import { interleaved, timed } from "../rig/statistics.ts";
import { countByMetro } from "../rig/truth.ts";
import { LATENCY_MS, startUpstream, type Upstream } from "../rig/upstream.ts";

const LIST_BUDGETS = { core: 1300, default: 3000, "default,mutate,operate,provision": 5500 };
const PAGE = 100;

async function toolLists(upstream: Upstream, { peer }: Run) {
  const rows: [string, number, number][] = [];
  const budgets: Target[] = [];
  async function measure(name: string, client: Client): Promise<number> {
    const tools = listAt(await client.request("tools/list"), "tools");
    const tokens = tokensIn([JSON.stringify(tools)]);
    rows.push([name, tools.length, tokens]);
    return tokens;
  }
  for (const [toolsets, atMost] of Object.entries(LIST_BUDGETS)) {
    const client = await connectOurs("stdio", upstream, { env: { EQUINIX_MCP_TOOLSETS: toolsets } });
    const measured = await measure(`Ours, \`${toolsets}\``, client);
    budgets.push({ what: `Tokens of \`tools/list\` with \`${toolsets}\``, measured, atMost });
  }
  if (peer) {
    await measure("Peer, `all`", await peer.connect("stdio", upstream, "all"));
    const dynamic = await peer.connect("stdio", upstream, "dynamic");
    await measure("Peer, `dynamic`", dynamic);
    const discovery = [
      await callTool(dynamic, "list-api-endpoints"),
      await callTool(dynamic, "get-api-endpoint-schema", { endpoint: "/fabric/v4/connections/search" }),
    ];
    rows.push(["Peer, `dynamic`: finding out how to search", 3, tokensIn(discovery)]);
  }
  return { table: figures(["Tool list", "Tools", "Tokens"], rows), budgets };
}

const pageOf = (client: Client, offset: number) => invokeSearch(client, { pagination: { offset, limit: PAGE } });

async function countWithPeer(client: Client, truth: Record<string, number>, isParallel: boolean) {
  const { ms, value: texts } = await timed(async () => {
    const first = await pageOf(client, 0);
    const pages = [Promise.resolve(first)];
    for (let offset = PAGE; offset < (numberAt(JSON.parse(first), "pagination", "total") ?? 0); offset += PAGE) {
      pages.push(pageOf(client, offset));
      if (!isParallel) await pages.at(-1);
    }
    return Promise.all(pages);
  });
  assert.deepEqual(countByMetro(texts.flatMap((text) => rowsOf(JSON.parse(text)))), truth);
  return { ms, texts };
}

export const answers: Section = async (run) => {
  const upstream = await startUpstream({ seed: run.seed, connections: 2000 });
  const lists = await toolLists(upstream, run);
  const connections = await upstream.ask("rows", "connections");
  const truth = countByMetro(connections);
  const ours = await connectOurs("stdio", upstream);
  const theirs = await run.peer?.connect("stdio", upstream, "dynamic");
  await upstream.ask("setLatency", LATENCY_MS);

  const costOf = (work: () => Promise<{ ms: number; texts: string[] }>) => async () => {
    const { ms, texts, requests } = await upstream.counting(work);
    return { calls: texts.length, tokens: tokensIn(texts), requests, ms };
  };
  const listing = (work: () => Promise<string>) =>
    costOf(async () => {
      const { ms, value: text } = await timed(work);
      assert.equal(connections.filter(({ uuid }) => text.includes(String(uuid))).length, PAGE);
      return { ms, texts: [text] };
    });
  const search: JsonRecord = { resource: "connections", limit: PAGE };
  const all = await interleaved(5, {
    "100 connections: ours": listing(() => callTool(ours, "fabric_search", search)),
    "100 connections: peer": theirs && listing(() => pageOf(theirs, 0)),
    "2,000 by metro: ours": costOf(() => countWithOurs(ours, truth)),
    "2,000 by metro: peer, page by page": theirs && costOf(() => countWithPeer(theirs, truth, false)),
    "2,000 by metro: peer, later pages at once": theirs && costOf(() => countWithPeer(theirs, truth, true)),
  });
  const count = all["2,000 by metro: ours"];
  return [
    lists.table,
    figures(
      ["Question", "Tool calls", "Tokens", "Upstream requests", "Time, ms"],
      Object.entries(all).map(([name, { calls, tokens, requests, ms }]) => [name, calls, tokens, requests, ms]),
    ),
    targets([
      ...lists.budgets,
      { what: "Tokens of 100 connections", measured: all["100 connections: ours"]?.tokens, atMost: 9000 },
      { what: "Tokens of 2,000 counted by metro", measured: count?.tokens, atMost: 300 },
      relative(
        "Its time, against the peer's page by page",
        count?.ms,
        all["2,000 by metro: peer, page by page"]?.ms,
        0.3,
      ),
    ]),
  ];
};
