import { sum } from "../rig/statistics.ts";
import { type Case, HEALTH, mustBeWhole, sized, startBoth } from "./case.ts";
import { findingsIn, follow, isUnfinished, numberIn } from "./follow.ts";

const GIVE_UP_MS = 50_000;

export const fourQuestions: Case = async (run) => {
  const { upstream, client } = await startBoth(run, { connections: 2000 });
  return async () => {
    const jobs = [await follow(client, HEALTH, GIVE_UP_MS)];
    const one = await upstream.ask("counts");
    for (const tool of [HEALTH, "fabric_check_resilience", "fabric_draw_topology"])
      jobs.push(await follow(client, tool, GIVE_UP_MS));
    const all = await upstream.ask("counts");
    // What a tool alone needs is any operation that health did not use.
    const own = sum(
      Object.entries(all.servedByOperation).map(([name, count]) => (one.servedByOperation[name] ? 0 : count)),
    );
    return [
      mustBeWhole("Health twice, resilience and topology", ...jobs),
      {
        what: `Their requests (${all.served}, less ${own} that health has no need of) against health's (${one.served})`,
        measured: (all.served - own) / one.served,
        atMost: 1.1,
        unit: "x",
      },
    ];
  };
};

export const manyFindings: Case = async (run) => {
  const { upstream, client } = await startBoth(run, { connections: 2000 });
  await upstream.ask("breakSessions", Math.max(25, sized(run, 300)));
  return async () => {
    let firstPage: { served: number; total: number } | undefined;
    const job = await follow(client, HEALTH, 3 * GIVE_UP_MS, async (answer) => {
      if (firstPage || isUnfinished(answer)) return;
      firstPage = { served: (await upstream.ask("counts")).served, total: numberIn(answer, "finding_counts", "total") };
    });
    const { served } = await upstream.ask("counts");
    const listed = findingsIn(job).size;
    return [
      mustBeWhole(`Listing ${listed} findings`, job),
      { what: "Findings counted and never listed", measured: firstPage && firstPage.total - listed, atMost: 0 },
      { what: "Requests for the later pages", measured: firstPage && served - firstPage.served, atMost: 0 },
    ];
  };
};
