import { sum } from "../rig/statistics.ts";
import { type Case, HEALTH, mustBeWhole, startBoth } from "./case.ts";
import { ask, follow, isUnfinished, numberIn } from "./follow.ts";

export const slowBgpRead: Case = async (run) => {
  // The read has to outlast the call, and the default timeout would end it first.
  const { upstream, client } = await startBoth(run, { connections: 2000 }, { EQUINIX_MCP_API_TIMEOUT_MS: "120000" });
  const sessions = await upstream.ask("bgpSessions");
  const faults = upstream.planted.filter(({ area }) => area === "bgp");
  await upstream.ask("stallOneBgpRead");
  return async () => {
    const answer = await ask(client, HEALTH);
    const struck = (await upstream.ask("faultsStruck")) > 0;
    const kinds = [...new Set(faults.map(({ kind }) => kind))];
    const found = sum(kinds.map((kind) => numberIn(answer, "finding_counts", kind)));
    return [
      {
        what: `One BGP read that never ends: sessions missing from the first answer, of ${sessions}`,
        measured: struck ? sessions - numberIn(answer, "counts", "bgp_sessions", "total") : undefined,
        atMost: 1,
      },
      { what: `BGP faults missing from it, of ${faults.length}`, measured: faults.length - found, atMost: 0 },
    ];
  };
};

export const badListPage =
  (kind: "truncate" | "html"): Case =>
  async (run) => {
    const { upstream, client } = await startBoth(run, { connections: 500 });
    const connections = await upstream.ask("liveConnections");
    await upstream.ask("inject", { operation: "searchConnections", skip: 1, [kind]: true });
    return async () => {
      const job = await follow(client, HEALTH, 60_000);
      const struck = (await upstream.ask("faultsStruck")) > 0;
      const counted = numberIn(
        job.answers.find((answer) => !isUnfinished(answer)),
        "counts",
        "connections",
        "total",
      );
      return [
        mustBeWhole(`Health with one ${kind === "html" ? "HTML" : "truncated"} list page`, job),
        {
          what: `Connections miscounted, of ${connections}`,
          measured: struck ? Math.abs(connections - counted) : undefined,
          atMost: 0,
        },
      ];
    };
  };
