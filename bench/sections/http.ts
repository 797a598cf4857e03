import assert from "node:assert/strict";
import { Pool } from "undici";
import { type Client, connectHttp, type HttpAccess, type Served } from "../rig/clients.ts";
import { emptyServer } from "../rig/empty.ts";
import { type Contender, underLoad, warmUp } from "../rig/load.ts";
import { DIRECT, type Loads, loadTable, loadTargets, OURS, PEER } from "../rig/load-report.ts";
import { readsOfOneConnection } from "../rig/one-connection.ts";
import { serveOurs } from "../rig/ours.ts";
import { withDatabase } from "../rig/postgres.ts";
import { freePort } from "../rig/processes.ts";
import { figures, targets } from "../rig/report.ts";
import type { Run, Section } from "../rig/section.ts";
import { startUpstream, type Upstream } from "../rig/upstream.ts";

const CLIENTS = 200;
const ON_POSTGRES = "Ours, PostgreSQL";

/** Spreads the clients evenly over the replicas, each with its own token if there are any. */
async function clientsOf(
  replicas: Served[],
  call: (client: Client) => Promise<unknown>,
  { tokens, era }: { tokens?: string[]; era?: HttpAccess["era"] } = {},
): Promise<Contender> {
  const callers = [];
  for (let index = 0; index < CLIENTS; index++) {
    const replica = replicas[index % replicas.length];
    assert.ok(replica);
    const client = await connectHttp({ ...replica, token: tokens?.[index], era });
    callers.push(() => call(client));
  }
  return { children: replicas.map(({ child }) => child), callers };
}

/** A GET is refused just before the token check if it has no token, and just after it if it has. */
async function tokenCheckMs(
  upstream: Upstream,
  { child, url, tokens }: Served & { tokens: string[] },
): Promise<number> {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin);
  const refused = (status: number, withToken: boolean): Contender => ({
    children: [child],
    isLocal: true,
    callers: tokens.map((token) => async () => {
      const reply = await pool.request({
        method: "GET",
        path,
        headers: withToken ? { authorization: `Bearer ${token}` } : {},
      });
      await reply.body.dump();
      assert.equal(reply.statusCode, status);
    }),
  });
  const { checked, unchecked } = await underLoad(
    upstream,
    { checked: refused(405, true), unchecked: refused(401, false) },
    16,
  );
  assert.ok(checked && unchecked);
  return checked.cpu - unchecked.cpu;
}

async function measure({ seed, peer }: Run, postgres?: Record<string, string>): Promise<string[]> {
  const upstream = await startUpstream({ seed, connections: 2000 });
  const reads = await readsOfOneConnection(upstream);
  const single = await serveOurs(upstream, CLIENTS);
  const shared = postgres && (await serveOurs(upstream, CLIENTS, { env: postgres }));
  const pair = shared ?? single;
  const contenders = {
    [OURS]: await clientsOf([single], reads.ours, single),
    "Ours, protocol 2026-07-28": await clientsOf([single], reads.ours, { tokens: single.tokens, era: "modern" }),
    [ON_POSTGRES]: shared && (await clientsOf([shared], reads.ours, shared)),
    [`Ours, two replicas on ${shared ? "PostgreSQL" : "one SQLite file"}`]: await clientsOf(
      [pair, pair.replicaOn(await freePort())],
      reads.ours,
      pair,
    ),
    [PEER]: peer && (await clientsOf([peer.serve(upstream, "all", await freePort())], reads.peer)),
    "Empty SDK server": {
      ...(await clientsOf([(await emptyServer()).serve(await freePort())], reads.empty)),
      isLocal: true,
    },
    [DIRECT]: { children: [], callers: Array(CLIENTS).fill(reads.direct) },
  };
  for (const contender of Object.values(contenders)) if (contender) await warmUp(contender);
  const loads: Loads = new Map();
  for (const clients of [1, 16, CLIENTS]) loads.set(clients, await underLoad(upstream, contenders, clients));

  const checks = [];
  for (const [name, server] of [[OURS, single] as const, [ON_POSTGRES, shared] as const]) {
    const [check, whole] = [server && (await tokenCheckMs(upstream, server)), loads.get(16)?.[name]?.cpu];
    if (check && whole) checks.push([name, check, Math.round((100 * check) / whole)]);
  }
  return [
    loadTable(loads),
    figures(["Server", "CPU for the token and grant check, ms", "Share of a call, %"], checks),
    targets(loadTargets(loads)),
  ];
}

export const http: Section = (run) => {
  const url = process.env.TEST_DATABASE_URL;
  return url ? withDatabase(url, (env) => measure(run, env)) : measure(run);
};
