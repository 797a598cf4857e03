import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { callTool } from "../rig/clients.ts";
import { connectOurs } from "../rig/ours.ts";
import { stop } from "../rig/processes.ts";
import type { Question } from "../rig/question.ts";
import { figures, targets, tokensIn } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { timed } from "../rig/statistics.ts";
import { LATENCY_MS, startUpstream, type Upstream } from "../rig/upstream.ts";

const TOPICS = new URL("../questions/", import.meta.url);
const CONNECTIONS = 200;
const MOST_TOKENS = 4000;

async function everyQuestion(): Promise<Question[]> {
  const files = readdirSync(TOPICS).toSorted();
  const topics = await Promise.all(files.map((file) => import(new URL(file, TOPICS).href)));
  return topics.flatMap((topic) => topic.default);
}

/** Each question has a new server, so that it reuses nothing that another one read. */
async function measure(question: Question, upstream: Upstream) {
  const client = await connectOurs("stdio", upstream);
  const args = await question.arguments?.(upstream);
  const { ms, value, requests } = await upstream.counting(() => timed(() => callTool(client, question.tool, args)));
  await stop(client.child);
  const answer = JSON.parse(value);
  assert(question.isPaged ? !answer.progress : !answer.partial, `One call did not answer "${question.asks}"`);
  await question.check(answer, upstream);
  return { ...question, tokens: tokensIn([value]), requests, ms };
}

export const questions: Section = async ({ seed }) => {
  const upstream = await startUpstream({ seed, connections: CONNECTIONS });
  await upstream.ask("setLatency", LATENCY_MS);
  const measured = [];
  for (const question of await everyQuestion()) measured.push(await measure(question, upstream));
  const largest = Math.max(...measured.map(({ tokens }) => tokens));
  return [
    figures(
      ["Question", "Tool", "Tool calls", "Tokens", "Upstream requests", "Time, ms"],
      measured.map(({ asks, tool, tokens, requests, ms }) => [asks, `\`${tool}\``, 1, tokens, requests, ms]),
    ),
    targets([{ what: "Tokens of the largest answer", measured: largest, atMost: MOST_TOKENS }]),
  ];
};
