import { countWithOurs } from "../rig/count.ts";
import { connectOurs } from "../rig/ours.ts";
import { cpuMs, memoryMb } from "../rig/processes.ts";
import { figures, relative, targets } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { interleaved } from "../rig/statistics.ts";
import { countByMetro } from "../rig/truth.ts";
import { startUpstream } from "../rig/upstream.ts";

const SCANS = 10;

async function scanOf(seed: number, connections: number) {
  const upstream = await startUpstream({ seed, connections });
  const truth = countByMetro(await upstream.ask("rows", "connections"));
  const client = await connectOurs("stdio", upstream);
  return {
    peak: () => memoryMb(client.child, "peak"),
    async scan() {
      const before = cpuMs(client.child);
      const { ms, requests } = await upstream.counting(() => countWithOurs(client, truth));
      return { ms, requests, cpu: cpuMs(client.child) - before };
    },
  };
}

export const scale: Section = async ({ seed }) => {
  const estates = {
    "20": await scanOf(seed, 20),
    "2,000": await scanOf(seed, 2000),
    "20,000": await scanOf(seed, 20_000),
  };
  const scans = await interleaved(
    SCANS,
    Object.fromEntries(Object.entries(estates).map(([size, { scan }]) => [size, scan])),
  );
  return [
    figures(
      ["Connections", "Upstream requests", "Time, ms", "CPU, ms", `Peak memory over ${SCANS} scans, MB`],
      Object.entries(estates).map(([size, { peak }]) => [
        size,
        scans[size]?.requests,
        scans[size]?.ms,
        scans[size]?.cpu,
        peak(),
      ]),
    ),
    targets([
      relative("Time to scan 20,000, against 2,000", scans["20,000"]?.ms, scans["2,000"]?.ms, 12),
      { what: "Peak memory while scanning 20,000", measured: estates["20,000"].peak(), atMost: 200, unit: " MB" },
    ]),
  ];
};
