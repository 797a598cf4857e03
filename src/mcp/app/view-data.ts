// The view's data is a resource that the page reads for itself. A tool's result has none of it, so no model sees it.
import { ResourceNotFoundError } from "@modelcontextprotocol/server";
import * as z from "zod";
import { SCOPE, text } from "../../insight/insight-tool.ts";
import { badArgument } from "../../query/columns.ts";
import { Failure } from "../../util/failure.ts";
import { LIMITS, viewJson } from "../../view/bounds.ts";
import { VIEW_DATA_URI, type ViewParts, type ViewReply } from "../../view/data.ts";
import { readPart, replyOf } from "../../view/read-part.ts";
import { type CallOptions, internalFailure } from "../call.ts";
import { msUntil, withDeadline } from "../deadline.ts";
import { insightServicesOf, runAsJob } from "../run-as-job.ts";

const PARTS: (keyof ViewParts)[] = ["map", "traffic", "cost", "link"];
const ARGUMENTS = z.strictObject({
  ...SCOPE,
  since: text.optional(),
  fresh: z.literal("true").optional(),
  cursor: text.optional(),
});

/** A person is watching, so the page is given what has arrived long before a tool would give up waiting. */
const WAIT_MS = { first: 1500, later: 4000 };

async function replyTo(name: keyof ViewParts, query: URLSearchParams, options: CallOptions, cancelled: AbortSignal) {
  const { offer, simulated, arrivedAt = performance.now() } = options;
  const session = await options.session();
  const { services, account, person, address, client } = session;
  const caller = { session, access: offer.access, enabledTools: offer.tools, simulated };
  const controller = new AbortController();
  if (cancelled.aborted) controller.abort();
  cancelled.addEventListener("abort", () => controller.abort());
  let outcome = "ok";
  try {
    const { data, error } = ARGUMENTS.safeParse(Object.fromEntries(query));
    if (error) throw badArgument(z.prettifyError(error));
    const { cursor, fresh, ...question } = data;
    const msLeft = () => Math.min(WAIT_MS[cursor ? "later" : "first"], msUntil("wrapUp", arrivedAt));
    const reading = { services: insightServicesOf(caller), charts: LIMITS.chartsForHost };
    return await withDeadline({ arrivedAt, controller, holdUp: () => account.holdUpSince(arrivedAt) }, () =>
      runAsJob(
        { ...caller, signal: controller.signal, msLeft, progress() {} },
        {
          query: ["view", name, question],
          cursor,
          fresh: Boolean(fresh),
          // Even about one resource, the view shows what its tool has just read.
          isAboutOne: false,
          work: (job) => readPart(job, name, question, reading),
          page: (answer, _after, cursorAt) => ({
            ...replyOf(answer, simulated),
            cursor: answer.progress && cursorAt(),
          }),
        },
      ),
    );
  } catch (error) {
    const foreseen = error instanceof Failure ? error : cancelled.aborted && new Failure("cancelled", "Cancelled.");
    const failure = foreseen || internalFailure(error, undefined, services.log);
    outcome = failure.code;
    return { error: failure.message, gaps: [], notes: [] } satisfies ViewReply<never>;
  } finally {
    const duration_ms = Math.round(performance.now() - arrivedAt);
    services.audit({ person, address, client, tool: "estate_view", outcome, duration_ms });
  }
}

export async function readViewData(uri: string, options: CallOptions, cancelled: AbortSignal): Promise<string> {
  const name = PARTS.find((part) => uri.split("?")[0] === `${VIEW_DATA_URI}/${part}`);
  if (!name) throw new ResourceNotFoundError(uri);
  return viewJson(await replyTo(name, new URL(uri).searchParams, options, cancelled));
}
