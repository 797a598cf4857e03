import assert from "node:assert/strict";
import { textAt } from "../../src/util/json.ts";
import { type Client, callTool } from "../rig/clients.ts";
import { timed } from "../rig/statistics.ts";
import { checkAnswer, type Job } from "./index.ts";

const MOST_CALLS = 20;

/** Does a job to its end, following the cursor of an answer that is not whole. */
export async function doJob(client: Client, job: Job) {
  const texts: string[] = [];
  const { ms } = await timed(async () => {
    let cursor: string | undefined;
    do {
      const text = await callTool(client, job.tool, { ...job.args, cursor });
      if (texts.push(text) > MOST_CALLS || text.includes('"could_not_read"'))
        throw new Error(`${job.tool} fell short: ${text}`);
      cursor = textAt(JSON.parse(text), "next_cursor");
    } while (cursor);
  });
  checkAnswer(job, texts, "Our");
  if (job.verdict) assert.ok(texts[0]?.includes(`"kind":"${job.verdict}"`), texts[0]);
  return { ms, texts };
}
