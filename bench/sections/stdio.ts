import type { ChildProcess } from "node:child_process";
import { type Client, connectStdio } from "../rig/clients.ts";
import { emptyServer } from "../rig/empty.ts";
import { type Contender, underLoad, warmUp } from "../rig/load.ts";
import { DIRECT, type Loads, loadTable, loadTargets, OURS, PEER } from "../rig/load-report.ts";
import { readsOfOneConnection } from "../rig/one-connection.ts";
import { connectOurs } from "../rig/ours.ts";
import { targets } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { startUpstream } from "../rig/upstream.ts";

const IN_FLIGHT = 16;

const sharing = (client: Client & { child: ChildProcess }, call: (client: Client) => Promise<unknown>): Contender => ({
  children: [client.child],
  callers: Array(IN_FLIGHT).fill(() => call(client)),
});

export const stdio: Section = async ({ seed, peer }) => {
  const upstream = await startUpstream({ seed, connections: 2000 });
  const reads = await readsOfOneConnection(upstream);
  const contenders = {
    [OURS]: sharing(await connectOurs("stdio", upstream), reads.ours),
    [PEER]: peer && sharing(await peer.connect("stdio", upstream, "all"), reads.peer),
    "Empty SDK server": { ...sharing(await connectStdio((await emptyServer()).onStdio), reads.empty), isLocal: true },
    [DIRECT]: { children: [], callers: Array(IN_FLIGHT).fill(reads.direct) },
  };
  for (const contender of Object.values(contenders)) if (contender) await warmUp(contender);
  const loads: Loads = new Map();
  for (const clients of [1, IN_FLIGHT]) loads.set(clients, await underLoad(upstream, contenders, clients));
  return [loadTable(loads), targets(loadTargets(loads))];
};
