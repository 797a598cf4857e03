import { propose, SAMPLES, type Sample } from "../rig/changes.ts";
import { connectOurs, EVERY_TOOLSET } from "../rig/ours.ts";
import { figures, relative, targets } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { interleaved, timed } from "../rig/statistics.ts";
import { LATENCY_MS, startUpstream } from "../rig/upstream.ts";

export const proposals: Section = async ({ seed }) => {
  const upstream = await startUpstream({ seed, connections: 2000, latencyMs: LATENCY_MS });
  const client = await connectOurs("stdio", upstream, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });

  /** Proposes, then sends the proposal's own dry run and price lookup straight to the simulator. */
  async function measure(sample: Sample) {
    await upstream.ask("recording");
    const { ms } = await timed(() => propose(client, upstream.ids, sample));
    const sent = await upstream.ask("recording");
    let floor = 0;
    for (const { operation, dryRun, method, path, query, rawBody, headers } of sent) {
      if (!dryRun && operation !== "searchPrices") continue;
      const again = () =>
        upstream.direct(method, `${path}?${new URLSearchParams(query)}`, rawBody, headers["content-type"]);
      floor = Math.max(floor, (await timed(again)).ms);
    }
    return { ms, floor, requests: sent.length };
  }
  const all = await interleaved(5, Object.fromEntries(SAMPLES.map((type) => [type, () => measure(type)])));
  const rows = Object.entries(all);
  return [
    figures(
      ["Change type", "Upstream requests", "Proposal, ms", "The slower of its dry run and price lookup, ms"],
      rows.map(([type, each]) => [type, each?.requests, each?.ms, each?.floor || "has neither"]),
    ),
    targets(
      rows.flatMap(([type, each]) => (each?.floor ? relative(`${type}, against that`, each.ms, each.floor, 1.2) : [])),
    ),
  ];
};
