import { fork } from "node:child_process";
import { once } from "node:events";
import pLimit from "p-limit";
import { Pool } from "undici";
import type { SimulatorOptions } from "../../src/simulator/index.ts";
import { tracked } from "./processes.ts";
import type { Controls } from "./simulator-process.ts";

export const LATENCY_MS = 100;

export type Upstream = Awaited<ReturnType<typeof startUpstream>>;

/** A simulated Fabric on loopback, in a process of its own. */
export async function startUpstream(options: SimulatorOptions & { seed: number; connections: number }) {
  const child = tracked(fork(new URL("simulator-process.ts", import.meta.url), [JSON.stringify(options)]));
  await once(child, "message");
  const oneAtATime = pLimit(1);
  const ask = <Name extends keyof Controls>(name: Name, ...argument: Parameters<Controls[Name]>) =>
    oneAtATime(async (): Promise<ReturnType<Controls[Name]>> => {
      child.send([name, ...argument]);
      const [[answer]] = await once(child, "message");
      return answer;
    });
  const facts = await ask("facts");
  const pool = new Pool(facts.url);

  return {
    ...facts,
    ask,
    /** The floor: one request with no server in between. */
    async direct(method: string, path: string, body?: string, type = "application/json"): Promise<string> {
      const headers = { authorization: `Bearer ${facts.token}`, "content-type": type };
      const reply = await pool.request({ method, path, headers, body });
      const text = await reply.body.text();
      if (reply.statusCode >= 300) throw new Error(`The simulator refused ${method} ${path}: ${text}`);
      return text;
    },
    /** What `work` gives, with the number of requests that reached the simulator meanwhile. */
    async counting<Value extends object>(work: () => Promise<Value>): Promise<Value & { requests: number }> {
      const before = await ask("received");
      const value = await work();
      return { ...value, requests: (await ask("received")) - before };
    },
  };
}
