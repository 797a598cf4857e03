import { setTimeout as sleep } from "node:timers/promises";
import { SIMULATED_ACCOUNTS } from "../../src/simulator/index.ts";
import { signIn } from "../../test/support/remote-core.ts";
import { callTool, connectHttp } from "../rig/clients.ts";
import { serveOurs } from "../rig/ours.ts";
import { memoryMb } from "../rig/processes.ts";
import { quantile, timed } from "../rig/statistics.ts";
import { type Case, HEALTH, mustBeWhole, sized, startSlowFabric } from "./case.ts";
import { follow } from "./follow.ts";

const SPEED = 3;
const BYSTANDERS = 4;
/** Health reads some 6,400 times, eight at once, which takes 80 s at best. */
const GIVE_UP_MS = 150_000;
/** The account has three people, so the first of them asks two different questions. */
const SCANS = [HEALTH, HEALTH, HEALTH, "fabric_check_monitoring"];

export const fourScans: Case = async (run) => {
  const upstream = await startSlowFabric(run, { connections: 20_000, speed: SPEED });
  const { child, url, tokens } = await serveOurs(upstream, SCANS.length);
  const scanners = await Promise.all(tokens.map((token) => connectHttp({ url, token })));
  const { token } = await signIn(url, SIMULATED_ACCOUNTS.other, { level: "fabricViewer" });
  const bystanders = await Promise.all(Array.from({ length: BYSTANDERS }, () => connectHttp({ url, token })));
  const get = { resource: "connections", id: await upstream.ask("otherConnection") };

  /** The p99 of another customer's small calls, for as long as `work` lasts. */
  async function p99During(work: Promise<unknown>): Promise<number> {
    const times: number[] = [];
    let hasEnded = false;
    const ended = work.finally(() => {
      hasEnded = true;
    });
    const calling = bystanders.map(async (client) => {
      while (!hasEnded) times.push((await timed(() => callTool(client, "fabric_get", get))).ms);
    });
    await Promise.all([ended, ...calling]);
    return quantile(times, 0.99);
  }

  return async () => {
    // The first calls sign in to Fabric and compile the code, which would make the quiet figure easy to match.
    await p99During(sleep(1000));
    const quiet = await p99During(sleep(sized(run, 6000)));
    const scans = Promise.all(scanners.map((client, index) => follow(client, SCANS[index] ?? HEALTH, GIVE_UP_MS)));
    const busy = await p99During(scans);
    return [
      mustBeWhole(`Four scans of 20,000 on serve, replies ${SPEED}x as fast`, ...(await scans)),
      {
        what: `Another customer's p99 (${Math.round(busy)} ms) against a quiet server's (${Math.round(quiet)} ms)`,
        measured: busy / quiet,
        atMost: 2,
        unit: "x",
      },
      { what: "The server's peak memory", measured: memoryMb(child, "peak"), atMost: 400, unit: " MB" },
    ];
  };
};
