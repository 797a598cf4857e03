import { callTool } from "../rig/clients.ts";
import { readsOfOneConnection } from "../rig/one-connection.ts";
import { median, timed } from "../rig/statistics.ts";
import { type Case, startBoth } from "./case.ts";

const TIMES = 5;

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times = [];
  while (times.length < TIMES) times.push((await timed(work)).ms);
  return median(times);
}

export const firstPage: Case = async (run) => {
  const { upstream, client } = await startBoth(run, { connections: 2000 });
  const reads = await readsOfOneConnection(upstream);
  return async () => {
    const one = await medianMs(() => reads.ours(client));
    const page = await medianMs(() => callTool(client, "fabric_search", { resource: "connections", limit: 100 }));
    return [
      {
        what: `A first page of 100 connections (${Math.round(page)} ms) against one round trip (${Math.round(one)} ms)`,
        measured: page / one,
        atMost: 1.3,
        unit: "x",
      },
    ];
  };
};
