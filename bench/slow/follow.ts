import { setTimeout as sleep } from "node:timers/promises";
import { at, type JsonRecord, listAt, textAt } from "../../src/util/json.ts";
import type { Client } from "../rig/clients.ts";

export interface Answer {
  body: unknown;
  /** The error's code, if the call failed. */
  error?: string;
}

export interface Followed {
  answers: Answer[];
  ms: number;
  /** The last call gave an answer with no cursor and nothing that it could not read. */
  isWhole: boolean;
  /** How it ended, in a few words. */
  outcome: string;
}

/** A model takes at least this long to ask again, and it keeps an answer that comes at once from being polled in a tight loop. */
const PAUSE_MS = 500;

export async function ask(client: Client, name: string, args: JsonRecord = {}): Promise<Answer> {
  const result = await client.request("tools/call", { name, arguments: args });
  const body: unknown = JSON.parse(textAt(result, "content", 0, "text") ?? "{}");
  if (!at(result, "isError")) return { body };
  return { body, error: textAt(body, "error", "code") ?? textAt(body, "error") ?? "an error" };
}

export const cursorOf = ({ body }: Answer) => textAt(body, "next_cursor");

export const numberIn = (answer: Answer | undefined, ...path: string[]) => Number(at(answer?.body, ...path) ?? 0);

/** Whether the job behind the answer is still reading. Otherwise a cursor leads only to more findings. */
export const isUnfinished = (answer: Answer) =>
  numberIn(answer, "progress", "done") < numberIn(answer, "progress", "total");

function outcomeOf(last: Answer): string {
  if (last.error) return `failed with ${last.error}`;
  if (cursorOf(last)) return "given up";
  return at(last.body, "could_not_read") ? "ended with parts unread" : "whole";
}

/** Calls a tool and follows `next_cursor` to the end. No new call starts after `giveUpMs`. */
export async function follow(
  client: Client,
  tool: string,
  giveUpMs: number,
  afterEach?: (answer: Answer) => Promise<void>,
): Promise<Followed> {
  const started = performance.now();
  const answers: Answer[] = [];
  for (let cursor: string | undefined; ; ) {
    const answer = await ask(client, tool, { cursor });
    answers.push(answer);
    await afterEach?.(answer);
    cursor = cursorOf(answer);
    const ms = performance.now() - started;
    if (!cursor || ms > giveUpMs) {
      const outcome = outcomeOf(answer);
      const summary = `${outcome} after ${answers.length} ${answers.length === 1 ? "call" : "calls"}, ${Math.round(ms / 1000)} s`;
      return { answers, ms, isWhole: outcome === "whole", outcome: summary };
    }
    if (isUnfinished(answer)) await sleep(PAUSE_MS);
  }
}

/** Every finding that some call listed, once each. */
export function findingsIn({ answers }: Followed): Set<string> {
  const findings = answers.flatMap(({ body }) => listAt(body, "findings"));
  return new Set(findings.map((finding) => ["kind", "uuid", "family"].map((field) => at(finding, field)).join(" ")));
}

/** The calls that failed, or that came back with a cursor and neither a finding nor progress to show. */
export function uselessCalls({ answers }: Followed): number {
  return answers.filter((answer, index) => {
    if (answer.error) return true;
    const hasFindings = listAt(answer.body, "findings").length > 0;
    if (!cursorOf(answer)) return false;
    if (!isUnfinished(answer)) return !hasFindings;
    const looksClean = !hasFindings && at(answer.body, "finding_counts", "total") === 0;
    return looksClean || numberIn(answer, "progress", "done") === numberIn(answers[index - 1], "progress", "done");
  }).length;
}
