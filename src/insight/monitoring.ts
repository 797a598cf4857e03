import {
  type AlertRule,
  alertRuleOf,
  type Coverage,
  coverageOf,
  destinationOf,
  type Gap,
  type Watched,
} from "../analysis/alerts.ts";
import { isInService } from "../analysis/links.ts";
import { groupBy, rounded } from "../analysis/lists.ts";
import { flagAt } from "../estate/item.ts";
import { resourceOf } from "../estate/resources/index.ts";
import { Selection } from "../estate/selection.ts";
import { textAt } from "../text/json.ts";
import { type Finding, type Named, named, type Severity, tally } from "./findings.ts";
import { type Scope, scopeShown, takeInventory } from "./inventory.ts";
import type { Job } from "./job.ts";
import { attachToStream, closeGap } from "./proposals.ts";

const MOST_LISTED = 10;

type Link = Watched & Named;

const ADVICE: Record<Gap, [Severity, string]> = {
  metrics_off: ["warning", "Switch its metrics on."],
  no_rule: ["warning", "Add a usage rule."],
  rule_disabled: ["warning", "Enable the rule."],
  no_destination: ["warning", "Add a subscription to the stream. Nothing is sent to anyone without one."],
  destination_disabled: ["warning", "Enable the subscription."],
  destination_failing: ["warning", "Mend the subscription's address or credential."],
  unreachable_threshold: ["warning", "The threshold is not below the bandwidth, so it never fires. Lower it."],
  one_direction: ["info", "Add a rule for the other direction."],
  stale_threshold: [
    "info",
    "The threshold is low for this bandwidth, as after an upgrade. Raise it unless that is meant.",
  ],
};

const ANY_LINK = "*";

async function readStream(job: Job, stream: Named) {
  const path = { streamId: stream.uuid };
  const reading = Promise.all([
    job.estate.scan({ operation: "getStreamAlertRules", path }, alertRuleOf),
    job.estate.scan({ operation: "getStreamSubscriptions", path }, destinationOf),
  ]);
  const [rules, destinations] = (await job.attempt("rules and subscriptions", reading, stream)) ?? [];
  if (!rules || !destinations) return undefined;
  // By the id that ends a selector, so that no link is compared with every rule.
  const selectors = rules.flatMap((rule) =>
    rule.resources.map((resource) => ({ rule, id: resource.split("/").at(-1) ?? "" })),
  );
  const byLink = groupBy(selectors, ({ id }) => (id.includes("*") ? ANY_LINK : id.toLowerCase()));
  const rulesFor = (uuid: string): AlertRule[] =>
    [uuid.toLowerCase(), ANY_LINK].flatMap((id) => byLink.get(id) ?? []).map(({ rule }) => rule);
  return { stream, rulesFor, destinations };
}

async function readStreams(job: Job) {
  const streams = await job.estate.all("streams");
  const read = await job.watch(streams.map((stream) => readStream(job, stream)));
  return new Map(streams.map(({ uuid }, index) => [uuid, read[index]]));
}

async function readAttachments({ estate }: Job) {
  const selection = await Selection.of(estate, resourceOf("stream_assets"), {});
  const { kept } = await selection.scan(({ uuid, status }, row) => ({
    uuid,
    isAttached: status === "ATTACHED" || status === "ATTACHING",
    streamUuid: textAt(row, "streamUuid") ?? "",
    metricsEnabled: flagAt(row, "metricsEnabled") === true,
  }));
  return groupBy(
    kept.filter(({ isAttached }) => isAttached),
    ({ uuid }) => uuid,
  );
}

interface Assessed {
  link: Link;
  label: "covered" | "gap" | "unknown";
  /** The stream that comes nearest to covering it. */
  best?: Coverage & { stream: Named; metricsEnabled: boolean };
}

function stateShown({ link, best }: Assessed) {
  const threshold = best?.rule?.thresholdMbps;
  return {
    resource: `${link.kind}s`,
    stream: best ? named(best.stream) : "none",
    metrics: link.kind === "router" ? undefined : best?.metricsEnabled,
    rule: best && link.kind !== "router" ? (best.rule ? best.rule.uuid : "none") : undefined,
    threshold_mbps: threshold,
    threshold_percent:
      threshold !== undefined && link.bandwidthMbps ? rounded((100 * threshold) / link.bandwidthMbps) : undefined,
    destination: best && (best.destination?.state ?? "none"),
  };
}

function findingOf(assessed: Assessed, heard: Named[]): Finding {
  const { link, best } = assessed;
  const [gap, ...later] = best?.gaps ?? [];
  const common = { about: link, weight: link.bandwidthMbps, evidence: stateShown(assessed) };
  if (!best || !gap) {
    const [stream] = heard;
    const next = `${stream ? "Attach it to a stream" : "Create a stream with a subscription, attach it"}, then add a rule.`;
    return {
      ...common,
      severity: "warning",
      kind: "not_attached",
      next,
      propose: stream && attachToStream(stream, link),
    };
  }
  const [severity, next] = ADVICE[gap];
  const subscription = gap.startsWith("destination") ? best.destination : undefined;
  const evidence = {
    ...common.evidence,
    subscription: subscription && { ...named(subscription), error: subscription.error },
    later_gaps: later.length ? later : undefined,
  };
  return { ...common, severity, kind: gap, evidence, next, propose: closeGap(gap, best.stream, link, best) };
}

export async function checkMonitoring(job: Job, scope: Scope) {
  const [inventory, streams, attachments] = await Promise.all([
    takeInventory(job, scope, { lists: ["ports", "routers"] }),
    readStreams(job),
    readAttachments(job),
  ]);
  const assess = (link: Link): Assessed => {
    const found = (attachments.get(link.uuid) ?? []).map(({ streamUuid, metricsEnabled }) => {
      const read = streams.get(streamUuid);
      const attachment = read && { metricsEnabled, rules: read.rulesFor(link.uuid), destinations: read.destinations };
      return attachment && { ...coverageOf(link, attachment), stream: read.stream, metricsEnabled };
    });
    const [best] = found.filter((one) => one !== undefined).sort((a, b) => a.gaps.length - b.gaps.length);
    return { link, best, label: best?.gaps.length === 0 ? "covered" : found.includes(undefined) ? "unknown" : "gap" };
  };
  const kinds = (["connection", "port", "router"] as const).filter((kind) => inventory.scoped[`${kind}s`]);
  const assessed = kinds.flatMap((kind) =>
    (inventory.scoped[`${kind}s`] ?? []).flatMap((item) => (isInService(item) ? assess({ ...item, kind }) : [])),
  );

  const heard = [...streams.values()].flatMap((read) =>
    read?.destinations.some(({ state }) => state === "working") ? read.stream : [],
  );
  const having = (label: Assessed["label"]) => assessed.filter((one) => one.label === label);
  const covered = having("covered").map((one) => ({ ...named(one.link), ...stateShown(one) }));
  if (having("unknown").length) job.note("A link is unknown when it is on a stream that cannot be read here.");
  const head = {
    scope: scopeShown(inventory),
    counts: Object.fromEntries(
      kinds.map((kind) => [
        `${kind}s`,
        tally(assessed.filter(({ link }) => link.kind === kind).map(({ label }) => label)),
      ]),
    ),
    streams: { total: streams.size, with_a_working_destination: heard.length },
    covered_by_threshold: tally(
      covered.flatMap(({ threshold_percent: at }) => (at === undefined ? [] : `${5 * Math.round(at / 5)}%`)),
    ),
    covered: covered.length <= MOST_LISTED ? covered : undefined,
  };
  return job.report(
    head,
    having("gap").map((one) => findingOf(one, heard)),
  );
}
