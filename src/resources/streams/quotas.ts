import { checkFailed } from "../../change/fields.ts";
import type { ChangeDetails, Subject } from "../../change/subject.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import type { Estate } from "../../query/estate.ts";
import { quoted } from "../../util/escape.ts";
import type { Stream, StreamPart } from "./model.ts";
import { STREAMS } from "./search.ts";

export const MOST_STREAMS_IN_A_PROJECT = 5;

/** What one stream can hold, by resource, and the field in which it counts them. Streams have no dry run to say so. */
export const STREAM_QUOTAS = {
  stream_asset: { most: 50, counter: "assetsCount", plural: "assets" },
  alert_rule: { most: 50, counter: "alertRulesCount", plural: "alert rules" },
  stream_subscription: { most: 3, counter: "streamSubscriptionsCount", plural: "subscriptions" },
} satisfies Record<StreamPart, { most: number; counter: keyof Reply.Stream; plural: string }>;

export const isFull = ({ counts }: Pick<Stream, "counts">, part: StreamPart) =>
  (counts[part] ?? 0) >= STREAM_QUOTAS[part].most;

export function checkStreamQuota({ view, words }: Subject<Stream>, part: StreamPart): ChangeDetails {
  const { most, plural } = STREAM_QUOTAS[part];
  const held = view.counts[part];
  if (held === undefined) return {};
  if (isFull(view, part))
    throw checkFailed(`A stream holds at most ${most} ${plural}, and the ${words} has ${held}.`, "Use another stream.");
  return { checks: [`The stream has fewer than ${most} ${plural}.`] };
}

export async function checkProjectQuota(estate: Estate, projectId: string): Promise<ChangeDetails> {
  const held = (await estate.all(STREAMS, { where: { project_id: projectId } })).length;
  if (held >= MOST_STREAMS_IN_A_PROJECT) {
    throw checkFailed(
      `A project holds at most ${MOST_STREAMS_IN_A_PROJECT} streams, and project ${quoted(projectId)} has ${held}.`,
      "Use one of those, or another project.",
    );
  }
  return { checks: [`The project has fewer than ${MOST_STREAMS_IN_A_PROJECT} streams.`] };
}
