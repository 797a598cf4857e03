import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { Peer } from "./rig/peer.ts";
import { stopAll } from "./rig/processes.ts";
import type { Section } from "./rig/section.ts";
import { answers } from "./sections/answers.ts";
import { exporting } from "./sections/export.ts";
import { http } from "./sections/http.ts";
import { jobs } from "./sections/jobs.ts";
import { profile } from "./sections/profile.ts";
import { proposals } from "./sections/proposals.ts";
import { questions } from "./sections/questions.ts";
import { recipes } from "./sections/recipes.ts";
import { scale } from "./sections/scale.ts";
import { SLOW_ROWS, slow } from "./sections/slow.ts";
import { startup } from "./sections/startup.ts";
import { stdio } from "./sections/stdio.ts";
import { tools } from "./sections/tools.ts";

const SECTIONS = new Map<string, Section>(
  Object.entries({
    startup,
    stdio,
    http,
    answers,
    questions,
    scale,
    export: exporting,
    slow,
    jobs,
    proposals,
    recipes,
    tools,
    profile,
  }),
);
const PAGE = new URL("../docs/contributing/performance.md", import.meta.url);
const LONGEST_SECTION_MS = 10 * 60_000;

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

/** Replaces what stands between a block's two markers on the page. */
function write(name: string, markdown: string): void {
  const page = readFileSync(PAGE, "utf8");
  const block = new RegExp(`(?<=<!-- bench:${name} -->\n)[^]*?(?=<!-- /bench -->)`);
  if (!block.test(page)) fail(`docs/contributing/performance.md has no place for ${name}.`);
  writeFileSync(
    PAGE,
    page.replace(block, () => `${markdown}\n`),
  );
}

const { values, positionals } = parseArgs({
  options: {
    write: { type: "boolean" },
    seed: { type: "string" },
    rows: { type: "string" },
    brief: { type: "boolean" },
  },
  allowPositionals: true,
});
const seed = Number(values.seed ?? randomInt(1_000_000));
const documents = process.env.FABRIC_OPENAPI_DIR;
const chosen = (positionals.length ? positionals : [...SECTIONS.keys()]).map((name) => ({
  name,
  section: SECTIONS.get(name) ?? fail(`There is no section ${name}. Choose from ${[...SECTIONS.keys()].join(", ")}.`),
}));
if (process.platform !== "linux") fail("The benchmark reads CPU time and memory from /proc, so it needs Linux.");
if (!Number.isInteger(seed)) fail("--seed must be a whole number.");
const { brief } = values;
const rows = values.rows?.split(",");
for (const row of rows ?? [])
  if (!SLOW_ROWS.includes(row)) fail(`There is no row ${row}. Choose from ${SLOW_ROWS.join(", ")}.`);
if (values.write && (rows || brief)) fail("--write needs whole sections, so it cannot go with --rows or --brief.");
if (!documents && values.write) fail("--write needs FABRIC_OPENAPI_DIR, since the page compares with the peer.");
if (!documents) console.log("FABRIC_OPENAPI_DIR is not set, so the peer cannot run and ours is measured alone.\n");

// Leaving through exit() is what ends the child processes.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));

const machine =
  `Measured on ${new Date().toISOString().slice(0, 10)} with Node ${process.versions.node} on Linux: ` +
  `${availableParallelism()} cores (${cpus()[0]?.model.trim()}), ${Math.round(totalmem() / 2 ** 30)} GB, ` +
  `load average ${loadavg()[0]?.toFixed(1)} at the start, seed ${seed}.`;
console.log(machine);
if (values.write) write("machine", machine);

const peer = documents ? new Peer(documents) : undefined;
for (const { name, section } of chosen) {
  const started = Date.now();
  const limit = setTimeout(() => fail(`The section ${name} did not end in time.`), LONGEST_SECTION_MS);
  const markdown = (await section({ seed, peer, rows, brief })).join("\n\n");
  await stopAll();
  clearTimeout(limit);
  console.log(`\n## ${name} (${Math.round((Date.now() - started) / 1000)} s)\n\n${markdown}`);
  if (values.write) write(name, markdown);
}
