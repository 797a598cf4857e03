import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { SLOW_FABRIC } from "../../src/simulator/index.ts";
import { stopAll } from "../rig/processes.ts";
import { type Target, targets } from "../rig/report.ts";
import type { Run, Section } from "../rig/section.ts";
import { badListPage, slowBgpRead } from "../slow/bad-replies.ts";
import { type Case, HEALTH } from "../slow/case.ts";
import { firstPage } from "../slow/first-page.ts";
import { besideCost, costTwice } from "../slow/prices.ts";
import { fourQuestions, manyFindings } from "../slow/reading-once.ts";
import { healthAtLimit, largeEstate, longRetryAfter } from "../slow/request-limits.ts";
import { fourScans } from "../slow/shared-server.ts";

type Rows = Record<string, Case>;

/** These spend their time waiting for Fabric, so they run side by side. */
const WAITING: Rows = {
  reuse: fourQuestions,
  pages: manyFindings,
  "limit/window": healthAtLimit({ kind: "fixed-window" }),
  "limit/window-bare": healthAtLimit({ kind: "fixed-window", retryAfter: false }),
  "limit/bucket": healthAtLimit({ kind: "token-bucket" }),
  "limit/bucket-bare": healthAtLimit({ kind: "token-bucket", retryAfter: false }),
  "large/health": largeEstate(HEALTH, { kind: "fixed-window" }),
  "large/monitoring": largeEstate("fabric_check_monitoring", { kind: "token-bucket", retryAfter: false }),
  "retry-after": longRetryAfter,
  "slow-bgp": slowBgpRead,
  "bad-page/truncated": badListPage("truncate"),
  "bad-page/html": badListPage("html"),
  cost: costTwice,
};
/** The last three time small calls, so each has the machine to itself. */
const TURNS: Rows[] = [WAITING, { "first-page": firstPage }, { beside: besideCost }, { serve: fourScans }];

/** A row is chosen by its name, or with its fellows by the part before the slash. */
const namesOf = (row: string) => [row.replace(/\/.*/, ""), row];

export const SLOW_ROWS = [...new Set(TURNS.flatMap(Object.keys).flatMap(namesOf))];

async function measureTogether(rows: Rows, run: Run): Promise<Target[]> {
  const chosen = Object.entries(rows).filter(([row]) => namesOf(row).some((name) => run.rows?.includes(name) ?? true));
  const starting = pLimit(availableParallelism());
  const ready = await Promise.all(chosen.map(async ([row, start]) => ({ row, measure: await starting(start, run) })));
  const measured = await Promise.all(
    ready.map(async ({ row, measure }) =>
      (await measure()).map((target) => ({ ...target, what: `\`${row}\` ${target.what}` })),
    ),
  );
  await stopAll();
  return measured.flat();
}

export const slow: Section = async (run) => {
  const measured: Target[] = [];
  for (const rows of TURNS) measured.push(...(await measureTogether(rows, run)));
  const { latencyMs, priceLatencyMs } = SLOW_FABRIC;
  const priceSeconds = priceLatencyMs.map((ms) => ms / 1000).join(" to ");
  return [
    run.brief
      ? "A brief run, on small estates and with short waits. Its figures say nothing of the targets."
      : `Fabric replies in ${latencyMs} ms, and to a price search in ${priceSeconds} s.`,
    targets(measured),
  ];
};
