import { mayBeInService } from "../../fabric/status.ts";
import { metroOf } from "../../network/inventory.ts";
import { isSlow, latencyOf, latestOf } from "../../network/latency.ts";
import { routerUuidOf } from "../../network/links.ts";
import { loadOf } from "../../network/traffic.ts";
import { badArgument } from "../../query/columns.ts";
import { distinct } from "../../query/resource.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { readSeries } from "../../resources/metrics/search.ts";
import type { Metro } from "../../resources/metros/model.ts";
import { METROS } from "../../resources/metros/search.ts";
import { pingsOf } from "../../resources/probes/search.ts";
import { groupBy } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import { DAY_MS } from "../../util/time.ts";
import { type Finding, tally } from "../findings.ts";
import { defineInsight, SCOPE, text } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { rowNamer } from "../projects.ts";
import { largestFirst, readTraffic, usageShown } from "../telemetry.ts";

const HOUR_MS = 3_600_000;
// The published average covers another period than our samples, so a path must be well above it to count as slow.
const SLOW_FACTOR_OVER_PUBLISHED = 1.5;
const MOST_CONNECTIONS_EXAMINED = 10;
const MOST_PATHS = 60;

interface MetroPath {
  from: string;
  to: string;
  connections: Connection[];
}

async function readDirection(job: Job, from: string, to: string) {
  const stem = `equinix.fabric.metro.${from}_${to}`.toLowerCase();
  const [latency, jitter] = [`${stem}.latency`, `${stem}.jitter_avg`];
  const window = { from: job.now - DAY_MS, to: job.now };
  const reading = readSeries(job.estate, `metros/${from}`, [latency, jitter], window);
  const series = await job.attempt("latency", reading, { uuid: `${from} to ${to}` });
  const measured = latencyOf(series?.get(latency), job.now);
  const jitterSeries = series?.get(jitter);
  const jitterNow = latestOf(jitterSeries, job.now);
  const jitterShown = jitterNow === undefined ? undefined : `${jitterNow} ${jitterSeries?.unit ?? ""}`.trim();
  return { isRead: series !== undefined, measured: measured && { ...measured, jitter: jitterShown } };
}

/** The pings that somebody has already run from these connections' routers. */
async function readPings(job: Job, connections: Connection[]) {
  const read = (uuid: string) => job.attempt("earlier pings", pingsOf(job.estate, uuid), { uuid });
  return (await Promise.all(distinct(...connections.map(routerUuidOf)).map(read))).flatMap((pings = []) => pings);
}

async function examineConnections(job: Job, all: Connection[]) {
  const connections = largestFirst(all).slice(0, MOST_CONNECTIONS_EXAMINED);
  const window = { from: job.now - HOUR_MS, to: job.now };
  const [row, pings, ...traffic] = await Promise.all([
    rowNamer(job),
    readPings(job, connections),
    ...connections.map((connection) => readTraffic(job, "connection", connection, window)),
  ]);
  return connections.map((connection, index) => {
    const load = loadOf(traffic[index]?.usage, connection.bandwidthMbps);
    const congested = load === "hot" || Boolean(traffic[index]?.drops) || (load === "unmeasured" ? "unknown" : false);
    const ping = pings.findLast(({ connectionUuid }) => connectionUuid === connection.uuid);
    return {
      ...row(connection),
      ...usageShown(connection, traffic[index]),
      congested,
      last_ping: ping && {
        at: ping.at,
        to: ping.destination,
        loss_percent: ping.lossPercent,
        rtt_ms: ping.averageRttMs,
      },
    };
  });
}

function inferenceFrom(state: string, congestion: (boolean | string)[]): string {
  const isCongested = congestion.includes(true);
  if (state === "slow")
    return `Equinix's path between the metros is slow${isCongested ? ", and a connection on it is congested too" : ""}.`;
  if (state !== "usual")
    return `The path is not measured${isCongested ? ", but a connection on it is congested" : ", so nothing can be said of it"}.`;
  if (isCongested) return "Equinix's path is as usual, and a connection on it is congested.";
  return congestion.length && !congestion.includes("unknown")
    ? "Equinix's path is as usual and the connections examined have room, so look beyond Fabric."
    : "Equinix's path is as usual.";
}

async function examinePath(
  job: Job,
  { from, to, connections }: MetroPath,
  metros: Promise<Metro[] | undefined>,
  inDepth: boolean,
) {
  const directions = await Promise.all([readDirection(job, from, to), readDirection(job, to, from)]);
  const publishedFrom = async (a: string, b: string) =>
    (await metros)?.find(({ code }) => code === a)?.connected.find(({ code }) => code === b)?.latencyMs;
  const published = (await publishedFrom(from, to)) ?? (await publishedFrom(to, from));
  const [worse] = directions
    .flatMap(({ measured }) => measured ?? [])
    .sort((a, b) => Number(b.slowSince !== undefined) - Number(a.slowSince !== undefined) || b.nowMs - a.nowMs);
  const hasRisen = worse?.slowSince !== undefined;
  const isHigh = worse && published !== undefined && isSlow(worse.nowMs, published, SLOW_FACTOR_OVER_PUBLISHED);
  const withoutFigures = directions.every(({ isRead }) => isRead) ? "unmeasured" : "unreadable";
  const state = hasRisen || isHigh ? "slow" : worse ? "usual" : withoutFigures;
  const figures = {
    now_ms: worse?.nowMs,
    baseline_ms: worse?.baselineMs,
    published_ms: published,
    jitter: worse?.jitter,
  };
  const row = { path: `${from}-${to}`, state, ...figures, connections: connections.length };
  if (state !== "slow" && !inDepth) return { row, findings: [] };

  const examined = await examineConnections(job, connections);
  const congestion = examined.map(({ congested }) => congested);
  const detail = { examined, inference: inferenceFrom(state, congestion) };
  if (state !== "slow") return { row: { ...row, ...detail }, findings: [] };
  const ping = connections.some(routerUuidOf) ? ` For loss, ping with create_router_command.` : "";
  const finding: Finding = {
    severity: "warning",
    kind: "slow",
    about: { uuid: row.path },
    stakeMbps: sum(connections.map(({ bandwidthMbps = 0 }) => bandwidthMbps)),
    evidence: {
      uuid: undefined,
      path: row.path,
      ...figures,
      since: worse?.slowSince === undefined ? "before the last 24h" : new Date(worse.slowSince).toISOString(),
      connections: connections.length,
      ...detail,
    },
    next: `Open a case with Equinix.${ping}`,
  };
  return { row, findings: [finding] };
}

export default defineInsight({
  name: "fabric_get_latency",
  title: "Get latency",
  description: "Latency now against the baseline, from metro to `to`, or on every path in use.",
  input: { ...SCOPE, to: text.optional() },
  rowsIn: ["paths"],
  async run(job, { to: otherMetro, ...scope }) {
    const metros = job.attempt("published latencies", job.estate.all(METROS));
    const [inventory, to] = await Promise.all([
      takeInventory(job, scope, { lists: [] }),
      metroOf(job, otherMetro),
      metros,
    ]);
    const from = inventory.scope.metro;
    if (to && !from) throw badArgument("`to` needs `metro`, the other end.");
    if (to && to === from) throw badArgument("Fabric measures latency between two metros, and not within one.");

    const remote = inventory.scoped.connections.filter(
      (one) => mayBeInService(one) && one.a.metro && one.z.metro && one.a.metro !== one.z.metro,
    );
    const pairOf = (...codes: (string | undefined)[]) => codes.sort().join("-");
    const inUse = groupBy(largestFirst(remote), ({ a, z }) => pairOf(a.metro, z.metro));
    const paths: MetroPath[] =
      from && to
        ? [{ from, to, connections: inUse.get(pairOf(from, to)) ?? [] }]
        : [...inUse.values()].map((all) => ({
            from: all[0].a.metro ?? "",
            to: all[0].z.metro ?? "",
            connections: all,
          }));
    const examined = await job.sweep(
      paths.map((path) => [pairOf(path.from, path.to), path] as const),
      (path) => examinePath(job, path, metros, paths.length === 1),
    );

    job.note("Round-trip times between metros, in the worse direction. Fabric does not measure a single connection.");
    if (paths.length === 0)
      job.note("No connection in this scope joins two metros. Give `metro` and `to` for any pair.");
    const rows = examined.map(({ row }) => row).sort((a, b) => b.connections - a.connections);
    const reachable = from && !to ? (await metros)?.find(({ code }) => code === from)?.connected : undefined;
    const most = job.most(MOST_PATHS);
    const head = {
      scope: scopeShown(inventory),
      counts: { paths: tally(rows.map(({ state }) => state)) },
      paths: rows.slice(0, most),
      less_used_paths_left_out: rows.length > most ? rows.length - most : undefined,
      published_ms_to: reachable && Object.fromEntries(reachable.map(({ code, latencyMs }) => [code, latencyMs])),
    };
    const findings = examined.flatMap((unit) => unit.findings);
    return job.report(head, findings);
  },
});
