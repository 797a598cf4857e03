import { setTimeout as sleep } from "node:timers/promises";
import { at } from "../../src/util/json.ts";
import { propose } from "../rig/changes.ts";
import { callTool, connectStdio } from "../rig/clients.ts";
import { EVERY_TOOLSET } from "../rig/ours.ts";
import { stop } from "../rig/processes.ts";
import { median, timed } from "../rig/statistics.ts";
import type { Upstream } from "../rig/upstream.ts";
import { type Case, mustBeWhole, sized, startBoth } from "./case.ts";
import { ask, cursorOf, follow } from "./follow.ts";

const COST = "fabric_estimate_cost";
const CONDITIONS = { connections: 200, limit: { kind: "token-bucket" } } as const;
/** A third of the 290 s that it took with one price search for each product. */
const MOST_SECONDS = 97;
const GETS = 5;
/** A model takes at least this long to ask again. With no pause, these calls alone would pass the request limit. */
const BETWEEN_GETS_MS = 500;

const priceSearches = async (upstream: Upstream) => (await upstream.ask("counts")).servedByOperation.searchPrices ?? 0;

export const costTwice: Case = async (run) => {
  const { upstream, client, command } = await startBoth(run, CONDITIONS);
  return async () => {
    const job = await follow(client, COST, 130_000);
    // Prices are to last the day, so the second question goes to a new process on the same store.
    await stop(client.child);
    const searched = await priceSearches(upstream);
    const again = await ask(await connectStdio(command), COST);
    return [
      mustBeWhole("Cost of 200 connections", job),
      { what: `Its time, with ${searched} price searches`, measured: job.ms / 1000, atMost: MOST_SECONDS, unit: " s" },
      {
        what: "Asked again after a restart: first calls that fail or need another",
        measured: Number(Boolean(again.error ?? cursorOf(again))),
        atMost: 0,
      },
      { what: "Price searches for that", measured: (await priceSearches(upstream)) - searched, atMost: 0 },
    ];
  };
};

export const besideCost: Case = async (run) => {
  const { upstream, client } = await startBoth(run, CONDITIONS, { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET });
  // A router's connection comes with its sessions and filters, which is about seven requests.
  const subjects = [
    { owner: "port", id: upstream.ids.redundantPair.primary },
    { owner: "router", id: upstream.ids.routerConnection },
  ];
  /** The times of each subject's calls. */
  async function timeGets(): Promise<number[][]> {
    const times = subjects.map((): number[] => []);
    for (let round = 0; round < GETS; round++) {
      for (const [index, { id }] of subjects.entries()) {
        times[index]?.push((await timed(() => callTool(client, "fabric_get", { resource: "connections", id }))).ms);
        await sleep(sized(run, BETWEEN_GETS_MS));
      }
    }
    return times;
  }
  return async () => {
    const alone = (await timeGets()).map(median);
    let hasEnded = false;
    void ask(client, COST).finally(() => {
      hasEnded = true;
    });
    while (!hasEnded && (await priceSearches(upstream)) === 0) await sleep(100);
    await sleep(sized(run, 1000));
    const [beside, proposal] = await Promise.all([
      timeGets(),
      propose(client, upstream.ids, "connection_create to a provider"),
    ]);
    const wasRunning = !hasEnded;
    return [
      ...subjects.map(({ owner }, index) => {
        const slowest = Math.max(...(beside[index] ?? []));
        return {
          what: `The slowest of ${GETS} fabric_get calls on a ${owner}'s connection beside a cost job (${Math.round(slowest)} ms) against one alone`,
          measured: wasRunning ? slowest / (alone[index] ?? 0) : undefined,
          atMost: 1.5,
          unit: "x",
        };
      }),
      {
        what: "Proposals beside it that lose their price",
        measured: Number(at(proposal, "price_context", "priced") !== true),
        atMost: 0,
      },
    ];
  };
};
