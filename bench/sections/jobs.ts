import assert from "node:assert/strict";
import pLimit from "p-limit";
import { checkAnswer, jobsOn } from "../jobs/index.ts";
import { doJob } from "../jobs/ours.ts";
import { Transcript } from "../jobs/transcript.ts";
import { callTool } from "../rig/clients.ts";
import { connectOurs } from "../rig/ours.ts";
import { callOperation, type Peer } from "../rig/peer.ts";
import { stop } from "../rig/processes.ts";
import { figures, relative, type Target, targets, tokensIn } from "../rig/report.ts";
import type { Run, Section } from "../rig/section.ts";
import { sum, timed } from "../rig/statistics.ts";
import { LATENCY_MS, startUpstream, type Upstream } from "../rig/upstream.ts";

const MANY_CALLS = 40;

/** Each job has a new process with a token and an empty cache. */
async function onOurs(upstream: Upstream) {
  const done = [];
  for (const job of jobsOn(upstream)) {
    const client = await connectOurs("stdio", upstream);
    await callTool(client, "fabric_get", { resource: "ports", id: upstream.ids.port });
    done.push({ tool: job.tool, ...(await upstream.counting(() => doJob(client, job))) });
    await stop(client.child);
  }
  return done;
}

/** Two jobs run at a time, since each spends its minutes waiting for the simulator. */
async function onPeer(upstream: Upstream, peer: Peer) {
  const client = await peer.connect("stdio", upstream, "all");
  await callOperation(client, "getPortByUuid", { portId: upstream.ids.port });
  const { done, requests } = await upstream.counting(async () => ({
    done: await pLimit(2).map(jobsOn(upstream), async (job) => {
      const transcript = new Transcript(client);
      const { ms } = await timed(() => job.onPeer(transcript));
      checkAnswer(job, transcript.texts, "The peer's");
      return { ms, texts: transcript.texts };
    }),
  }));
  assert.equal(requests, sum(done.map(({ texts }) => texts.length)));
  return done;
}

/** Each side has a simulator of its own with the same estate, so that their requests are counted apart. */
async function sideBySide({ seed, peer }: Run, connections: number) {
  const estate = () => startUpstream({ seed, connections, latencyMs: LATENCY_MS });
  const [forUs, forPeer] = [await estate(), await estate()];
  const [ours, theirs] = await Promise.all([onOurs(forUs), peer && onPeer(forPeer, peer)]);
  const costOf = ({ ms, texts }: { ms: number; texts: string[] }) => ({
    calls: texts.length,
    tokens: tokensIn(texts),
    seconds: ms / 1000,
  });
  return ours.map(({ tool, requests, ...done }, index) => {
    const scripted = theirs?.[index];
    return { tool: `\`${tool}\``, ours: { ...costOf(done), requests }, peer: scripted && costOf(scripted) };
  });
}

type Compared = Awaited<ReturnType<typeof sideBySide>>;

function tableOf(size: string, compared: Compared): string {
  return figures(
    [
      `${size} connections`,
      "Calls",
      "Tokens",
      "Requests",
      "Seconds",
      "Peer: calls and requests",
      "Peer: tokens",
      "Peer: seconds",
    ],
    compared.map(({ tool, ours, peer }) => [
      tool,
      ours.calls,
      ours.tokens,
      ours.requests,
      ours.seconds,
      peer?.calls,
      peer?.tokens,
      peer?.seconds,
    ]),
  );
}

function targetsOf(compared: Compared): Target[] {
  const worst = (figure: "calls" | "tokens") => Math.max(...compared.map(({ ours }) => ours[figure]));
  return [
    { what: "Calls for any job on 200 connections", measured: worst("calls"), atMost: 1 },
    { what: "Tokens for any job on 200 connections", measured: worst("tokens"), atMost: 4000 },
    ...compared
      .filter(({ peer }) => peer && peer.calls >= MANY_CALLS)
      .flatMap(({ tool, ours, peer }) => [
        relative(`${tool} on 200: tokens, against the peer`, ours.tokens, peer?.tokens, 0.05),
        relative(`${tool} on 200: time, against the peer`, ours.seconds, peer?.seconds, 0.25),
      ]),
  ];
}

export const jobs: Section = async (run) => {
  const small = await sideBySide(run, 200);
  const large = await sideBySide(run, 2000);
  return [tableOf("200", small), tableOf("2,000", large), targets(targetsOf(small))];
};
