import { describe, expect, test, vi } from "vitest";
import { POSTGRES } from "../support/postgres.ts";
import { violations } from "./model/invariants.ts";
import { play } from "./model/schedule.ts";
import { scheduler } from "./model/scheduler.ts";
import { STALLS, stalled } from "./model/stalls.ts";
import { createWorld, type World } from "./model/world.ts";

vi.mock("node:timers/promises", async (original) => ({
  ...(await original<object>()),
  setTimeout: (await import("./model/scheduler.ts")).scheduler.sleep,
}));

const FIRST_SEED = Number(process.env.FAULTS_SEED ?? 1);
const SCHEDULES = Number(process.env.FAULTS_SCHEDULES ?? 200);
const BATCH = 200;
if (!(SCHEDULES >= 1)) throw new Error("FAULTS_SCHEDULES must be a number of 1 or more.");

/** Plays one schedule and judges it. Gives what happened in it, for counting. */
async function judged(world: World, seed: number, schedule = play): Promise<string[]> {
  const networksBefore = await world.reset(seed).then(() => world.simulator.estate.networks);
  const actions = await schedule(world);
  const { history, simulator } = world;
  const remains = { journal: await world.journal(), networks: simulator.estate.networks, networksBefore };
  expect(history.writes.map(({ request }) => request)).toEqual(simulator.writes());
  const where = schedule === play ? `seed ${seed}` : "a stall";
  const broken = [...violations(history, remains)].map((violation) => `Invariant broken in ${where}: ${violation}`);
  if (broken.length) expect.fail([...broken, ...scheduler.trace].join("\n"));
  return [
    ...actions,
    ...history.writes.map(({ applied }) => (applied ? "write applied" : "write not applied")),
    ...history.results.map(({ content }) => `result ${content.error ?? content.state ?? content.phase}`),
  ];
}

const batches = Array.from({ length: Math.ceil(SCHEDULES / BATCH) }, (_, index) => ({
  from: FIRST_SEED + index * BATCH,
  to: FIRST_SEED + Math.min((index + 1) * BATCH, SCHEDULES) - 1,
}));

describe.each(["SQLite", "PostgreSQL"])("two replicas on %s", (store) => {
  const skip = store === "PostgreSQL" && !POSTGRES;

  // These windows are too narrow to leave to chance.
  test.skipIf(skip).for(STALLS)("keep every invariant when $name stalls at each step in turn", async (stall) => {
    const world = await createWorld(store);
    let step = 0;
    while ((await judged(world, 0, () => stalled(world, stall, step))).includes("stall")) step++;
    expect(step).toBeGreaterThan(4);
  });

  test.skipIf(skip).for(batches)(
    "keep every invariant in schedules $from to $to",
    { timeout: 900_000 },
    async ({ from, to }, { annotate }) => {
      const world = await createWorld(store);
      const counts: Record<string, number> = {};
      for (let seed = from; seed <= to; seed++)
        for (const event of await judged(world, seed)) counts[event] = (counts[event] ?? 0) + 1;
      await annotate(JSON.stringify(counts));
      if (to - from + 1 < BATCH) return;
      // Schedules that never got far would keep every invariant too.
      expect(counts["write applied"]).toBeGreaterThan(BATCH / 4);
      for (const outcome of ["executed", "not_executed", "outcome_unknown", "token_already_used", "plan_stopped"])
        expect(counts).toHaveProperty([`result ${outcome}`]);
    },
  );
});

test("a seed names one interleaving, whatever ran before it", async () => {
  const world = await createWorld("SQLite");
  const traceOf = (seed: number) => judged(world, seed).then(() => scheduler.trace);
  const seeds = [1, 2, 3, 4, 5, 6, 7, 8];
  const first = new Map();
  for (const seed of seeds) first.set(seed, await traceOf(seed));
  for (const seed of seeds.toReversed()) expect(await traceOf(seed)).toEqual(first.get(seed));
  expect(new Set([...first.values()].map(String)).size).toBe(seeds.length);
});
