import type { InsightServices } from "../insight/insight-tool.ts";
import { Job } from "../insight/job.ts";
import { LIMITS } from "./bounds.ts";
import type { ViewParts, ViewReplies } from "./data.ts";
import { exportedPage } from "./page.ts";
import { readPart, replyOf, type ViewQuestion } from "./read-part.ts";

/** With `call --fail-on` the tool runs in the same job as the view, and two sweeps cannot share a name. */
class ViewJob extends Job {
  override sweep: Job["sweep"] = (units, examine, name = "checks") => super.sweep(units, examine, `view: ${name}`);
}

/** Reads these parts to their end, and gives the page and how many connections it has. */
export async function readPage(
  { surroundings, isWhole }: Job,
  names: (keyof ViewParts)[],
  question: ViewQuestion,
  { services, simulated }: { services: InsightServices; simulated: boolean },
) {
  const job = new ViewJob(surroundings, { isWhole });
  const charts = LIMITS.chartsInFile;
  const heads = await Promise.all(names.map((name) => readPart(job, name, question, { services, charts })));
  const answer = await job.conclude({});
  const replies: ViewReplies = Object.fromEntries(
    heads.map((head, index) => [names[index], replyOf({ ...answer, head }, simulated)]),
  );
  // The page already tells of these. The export's result and the file's name must too.
  const { unread } = surroundings.record;
  for (const message of heads.flatMap(({ gaps }) => gaps))
    unread.push({ what: "all of the estate", error: "too_large", message });
  const unpriced = replies.cost?.part?.unpriced;
  if (unpriced)
    unread.push({ what: "prices", error: "unpriced", message: `Items in no total of the page: ${unpriced}.` });
  return { html: await exportedPage(replies), connections: replies.map?.part?.links.length ?? 0 };
}
