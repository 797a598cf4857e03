// Keeps the built `serve` busy on loopback while Fabric misbehaves. Fails on a wrong reply, or if memory grows.
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import * as z from "zod";
import { type Fault, startSimulator } from "../../../src/simulator/index.ts";
import { Random } from "../../../src/simulator/state/random.ts";
import { listenOnLoopback, spawnServe } from "../../../test/support/remote-core.ts";
import { COLLECTING, FIFTHS, memoryVerdicts, type Sample, sampleAtRest } from "./memory.ts";
import { connectUser } from "./user.ts";

const { values } = parseArgs({ options: { seconds: { type: "string" }, clients: { type: "string" } } });
const { seconds, clients } = z
  .object({
    seconds: z.coerce.number().int().min(10).max(3600).default(600),
    clients: z.coerce.number().int().min(2).max(1000).default(200),
  })
  .parse(values);

const JOBS_A_SECOND = 25;
const EXPIRE_TOKENS_EVERY_SECONDS = 45;
const FAULTS: Fault[] = [
  { status: 429, headers: { "retry-after": "1" }, probability: 0.005 },
  { status: 503, probability: 0.02 },
  { status: 500, when: "after", probability: 0.01 },
  { reset: true, probability: 0.01 },
  { reset: true, when: "after", probability: 0.01 },
  // Replies overtake one another.
  { delayMs: 300, probability: 0.05 },
];

async function freePort(): Promise<number> {
  const probe = createServer();
  const port = await listenOnLoopback(probe);
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

const simulator = await startSimulator({ healthy: true, settleMs: 0, tokenSeconds: 30, logRequests: false });
const [dataDir, metricsPort] = [mkdtempSync(join(tmpdir(), "fabric-soak-")), await freePort()];
const server = await spawnServe({
  EQUINIX_API_ENDPOINT: simulator.url,
  EQUINIX_MCP_PACE_WRITES: "false",
  EQUINIX_STS_ENDPOINT: simulator.url,
  EQUINIX_MCP_DATA_DIR: dataDir,
  EQUINIX_MCP_TOOLSETS: "default,operate",
  EQUINIX_MCP_LOG_LEVEL: "error",
  EQUINIX_MCP_METRICS_PORT: String(metricsPort),
  EQUINIX_MCP_CALLS_PER_MINUTE: "100000",
  EQUINIX_MCP_SIGN_INS_PER_MINUTE: "100000",
  NODE_OPTIONS: COLLECTING,
});

try {
  const users = [];
  while (users.length < clients) users.push(await connectUser(simulator, server.url, users.length));
  for (const fault of FAULTS) simulator.inject(fault);
  simulator.setLatency(20);

  const random = new Random(1);
  const [idle, running] = [[...users], new Set<Promise<unknown>>()];
  const outcomes = new Map<string, number>();
  const findings: string[] = [];
  const samples: Sample[] = [];
  async function work(tick: number): Promise<void> {
    // A second's jobs start together, so that different people's calls overlap.
    for (const user of idle.splice(0, JOBS_A_SECOND)) {
      const job = user.work(random.next()).then(
        (outcome) => outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1),
        (error) => findings.push(String(error)),
      );
      running.add(job);
      void job.then(() => running.delete(job) && idle.push(user));
    }
    if (tick % EXPIRE_TOKENS_EVERY_SECONDS === 0) simulator.expireTokens();
    await sleep(1000);
  }
  for (let tick = 1; samples.length < FIFTHS; ) {
    for (const end = Date.now() + (seconds * 1000) / FIFTHS; Date.now() < end; ) await work(tick++);
    await Promise.all(running);
    samples.push(await sampleAtRest(metricsPort));
  }
  await Promise.all(users.map((user) => user.close()));

  const calls = users.reduce((sum, user) => sum + user.calls(), 0);
  const cpu = Number(samples.at(-1)?.cpuSeconds);
  console.log(`${clients} clients made ${calls} calls in ${seconds} s. The server used ${cpu.toFixed(0)} s of CPU.`);
  console.log(
    `Jobs: ${[...outcomes]
      .sort()
      .map((entry) => entry.join(" "))
      .join(", ")}`,
  );
  const verdicts = memoryVerdicts(samples);
  for (const { measure, levels, flat } of verdicts)
    console.log(
      `${measure}, at rest after each fifth: ${levels.map((mb) => mb.toFixed(1)).join(" ")} (${flat ? "flat" : "GROWING"})`,
    );
  const logged = server
    .stderr()
    .split("\n")
    .filter((line) => line.includes('"level":"error"'));
  console.log(`Wrong replies: ${findings.length}. Errors logged: ${logged.length}.`);
  for (const line of [...findings.slice(0, 10), ...logged.slice(0, 10)]) console.log(line.slice(0, 1000));
  const passed = outcomes.has("change") && !findings.length && !logged.length && verdicts.every(({ flat }) => flat);
  process.exitCode = passed ? 0 : 1;
} finally {
  await server.close();
  await simulator.close();
  rmSync(dataDir, { recursive: true, force: true });
}
