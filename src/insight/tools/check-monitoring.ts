import { mayBeInService, readinessOf } from "../../fabric/status.ts";
import { attachToStream } from "../../network/alert-changes.ts";
import { type Coverage, coverageOf, delivers, type Gap, type MonitoredLink } from "../../network/alert-coverage.ts";
import type { Item } from "../../query/item.ts";
import { distinct } from "../../query/resource.ts";
import { type AlertRule, thresholdMbpsOf } from "../../resources/streams/alert-rules.ts";
import { assetIdsOf, type Stream, type StreamAsset } from "../../resources/streams/model.ts";
import { isFull } from "../../resources/streams/quotas.ts";
import { readAlertRules, readAttachments, readSubscriptions, STREAMS } from "../../resources/streams/search.ts";
import { mapInTurns } from "../../util/in-turns.ts";
import { byUuid, groupBy, type NonEmpty } from "../../util/lists.ts";
import { rounded } from "../../util/numbers.ts";
import { type Finding, type Named, named, type Severity, tally } from "../findings.ts";
import { defineInsight, SCOPE } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { rowNamer } from "../projects.ts";
import { closeGap, ensureAlert } from "../suggestions.ts";
import { largestFirst } from "../telemetry.ts";

const MOST_LISTED = 10;
// How many streams are tried as a home for a link that is on none.
const MOST_CANDIDATES = 10;

type Link = MonitoredLink & Pick<Item, "name" | "projectId">;

/** Only the fields that are needed, since a copy of every connection would double what a large estate holds. */
function linkOf({ uuid, name, projectId, bandwidthMbps }: Omit<Link, "kind">, kind: Link["kind"]): Link {
  return { uuid, name, projectId, bandwidthMbps, kind };
}

const ADVICE: Record<Gap, [Severity, string]> = {
  metrics_off: ["warning", "Switch its metrics on."],
  no_rule: ["warning", "Add a usage rule."],
  rule_disabled: ["warning", "Enable the rule."],
  no_destination: ["warning", "Add a subscription to the stream. Nothing is sent to anyone without one."],
  destination_disabled: ["warning", "Enable the subscription."],
  destination_failing: ["warning", "Mend the subscription's address or credential."],
  destination_filtered: [
    "warning",
    "The subscription's eventSelector leaves these events out. Widen it, or add another.",
  ],
  unreachable_threshold: ["warning", "The threshold is not below the bandwidth, so it never fires. Lower it."],
  one_direction: ["info", "Add a rule for the other direction."],
  stale_threshold: [
    "info",
    "The threshold is low for this bandwidth, as after an upgrade. Raise it unless that is meant.",
  ],
};

const ANY_LINK = "*";

async function readStream(job: Job, stream: Stream) {
  const reading = job.estate.reuse({ key: ["rules and subscriptions", stream.uuid], about: stream.uuid }, (estate) =>
    Promise.all([readAlertRules(estate, stream.uuid), readSubscriptions(estate, stream.uuid)]),
  );
  const [rules, subscriptions] = (await job.attempt("rules and subscriptions", reading, stream)) ?? [];
  if (!rules || !subscriptions) return undefined;
  // Rules are indexed by the id that ends each selector, so that no link is compared with every rule.
  const selectors = rules.flatMap((rule) =>
    rule.resources.map((resource) => ({ rule, id: resource.split("/").at(-1) ?? "" })),
  );
  const byLink = groupBy(selectors, ({ id }) => (id.includes("*") ? ANY_LINK : id.toLowerCase()));
  const rulesFor = (uuid: string): AlertRule[] =>
    [uuid.toLowerCase(), ANY_LINK].flatMap((id) => byLink.get(id) ?? []).map(({ rule }) => rule);
  return { stream, rulesFor, subscriptions };
}

type StreamRead = Awaited<ReturnType<typeof readStream>>;

/** Each stream is read only if a link needs it, and a failure is reported once. */
function streamReader(job: Job, streams: Stream[]): (uuid: string) => Promise<StreamRead> {
  const known = byUuid(streams);
  const readings = new Map<string, Promise<StreamRead>>();
  return async (uuid) => {
    const stream = known.get(uuid);
    if (stream && !readings.has(uuid)) readings.set(uuid, readStream(job, stream));
    return readings.get(uuid);
  };
}

interface Assessed {
  link: Link;
  label: "covered" | "gap" | "unknown";
  /** The stream that comes nearest to covering it. */
  best?: Coverage & { stream: Stream; attachment: StreamAsset; metricsEnabled: boolean; takesRule: boolean };
  /** For a link on no stream, a stream that would deliver its alerts. */
  candidate?: Named;
}

function stateShown({ link, best }: Assessed) {
  const threshold = best?.rule && thresholdMbpsOf(best.rule, link.bandwidthMbps);
  return {
    resource: `${link.kind}s`,
    stream: best ? named(best.stream) : "none",
    through_project: best?.attachment.isProject || undefined,
    metrics: link.kind === "router" ? undefined : best?.metricsEnabled,
    rule: best && link.kind !== "router" ? (best.rule ? best.rule.uuid : "none") : undefined,
    threshold_mbps: threshold,
    threshold_percent:
      threshold !== undefined && link.bandwidthMbps ? rounded((100 * threshold) / link.bandwidthMbps) : undefined,
    destination: best && (best.destination?.state ?? "none"),
  };
}

function findingOf(assessed: Assessed): Finding {
  const { link, best, candidate: stream } = assessed;
  const [gap, ...later] = best?.gaps ?? [];
  const common = { about: link, evidence: stateShown(assessed) };
  // For a port or a router the recipe would take in its connections too, so those get single changes.
  const isConnection = link.kind === "connection";
  if (!best || !gap) {
    const rule = link.kind === "router" ? "" : ", then add a rule";
    const next = `Attach it to a stream${stream ? "" : " that has room and a working subscription, or create one"}${rule}.`;
    const propose = stream && (isConnection ? ensureAlert(stream, link, true) : attachToStream(stream.uuid, link));
    return { ...common, severity: "warning", kind: "not_attached", next, propose };
  }
  const [severity, advice] = ADVICE[gap];
  const needsOwnAttachment = gap === "metrics_off" && best.attachment.isProject;
  const next = needsOwnAttachment ? "Its project sends events alone. Attach it with metrics on." : advice;
  const subscription = gap.startsWith("destination") ? best.destination?.subscription : undefined;
  const evidence = {
    ...common.evidence,
    subscription: subscription && { ...named(subscription), error: subscription.error },
    later_gaps: later.length ? later : undefined,
  };
  const single = closeGap(gap, best.stream, link, best);
  const lacksRoom =
    single?.change_type === "alert_rule_create"
      ? isFull(best.stream, "alert_rule")
      : needsOwnAttachment && isFull(best.stream, "stream_asset");
  const finding = { ...common, severity, kind: gap, evidence };
  const lacksRule = best.gaps.some((each) => each === "no_rule" || each === "one_direction");
  const suitsRecipe = isConnection && lacksRule && best.takesRule && readinessOf(best.attachment) === "settled";
  const propose = suitsRecipe ? ensureAlert(best.stream, link, gap !== "no_rule" && gap !== "one_direction") : single;
  return lacksRoom
    ? { ...finding, next: `${next} This stream is full, so use another.` }
    : { ...finding, next, propose };
}

/** Whether the stream has room for a new rule, and would deliver its alerts. */
const takesRule = ({ stream, subscriptions }: NonNullable<StreamRead>, { kind }: Link) =>
  readinessOf(stream) === "settled" && !isFull(stream, "alert_rule") && delivers(kind, subscriptions, true);

function assess(link: Link, attachments: StreamAsset[], reads: Map<string, StreamRead>): Assessed {
  const found = attachments.map((attachment) => {
    const read = reads.get(attachment.streamUuid ?? "");
    if (!read) return undefined;
    const metricsEnabled = !attachment.isProject && attachment.metricsEnabled === true;
    const coverage = coverageOf(link, { ...read, metricsEnabled, rules: read.rulesFor(link.uuid) });
    return { ...coverage, stream: read.stream, attachment, metricsEnabled, takesRule: takesRule(read, link) };
  });
  // The link's own attachment is preferred, unless its project's already covers it.
  const distance = ({ gaps, attachment }: NonNullable<Assessed["best"]>) =>
    attachment.isProject && gaps.length ? Number.MAX_SAFE_INTEGER : gaps.length;
  const [best] = found.filter((one) => one !== undefined).sort((a, b) => distance(a) - distance(b));
  // A project's stream gets no metrics, so failing to read it leaves only a router in doubt.
  const isUnknown = attachments.some(({ isProject }, index) => !found[index] && (!isProject || link.kind === "router"));
  const lacksStatus = !best?.attachment.status || best?.destination?.state === "unknown";
  const canTakeLink = (read: StreamRead) => read && !isFull(read.stream, "stream_asset") && takesRule(read, link);
  return {
    link,
    best,
    candidate: best ? undefined : [...reads.values()].find(canTakeLink)?.stream,
    label: best?.gaps.length === 0 ? (lacksStatus ? "unknown" : "covered") : isUnknown ? "unknown" : "gap",
  };
}

/** The links that are on the same streams are one unit of work. */
async function assessAll(job: Job, links: Link[], streams: Stream[], attachments: StreamAsset[]): Promise<Assessed[]> {
  const read = streamReader(job, streams);
  const byAsset = groupBy(attachments, ({ uuid }) => uuid.toLowerCase());
  const attachmentsOf = (link: Link) => assetIdsOf(link).flatMap((id) => byAsset.get(id) ?? []);
  const streamsOf = (link: Link) => distinct(...attachmentsOf(link).map(({ streamUuid = "" }) => streamUuid)).sort();
  const candidatesFor = ({ projectId }: Link) =>
    streams
      .toSorted((a, b) => Number(b.projectId === projectId) - Number(a.projectId === projectId))
      .slice(0, MOST_CANDIDATES)
      .map(({ uuid }) => uuid);
  const examine = async (alike: NonEmpty<Link>) => {
    const own = streamsOf(alike[0]);
    const readings = (own.length ? own : candidatesFor(alike[0])).map(async (id) => [id, await read(id)] as const);
    const reads = new Map(await Promise.all(readings));
    return mapInTurns(alike, (link) => assess(link, attachmentsOf(link), reads));
  };
  const unitOf = (link: Link) => [link, streamsOf(link).join() || `none in ${link.projectId}`] as const;
  const unitKeys = new Map(await mapInTurns(largestFirst(links), unitOf));
  const units = groupBy(unitKeys.keys(), (link) => unitKeys.get(link) ?? "");
  return (await job.sweep(units, examine)).flat();
}

export default defineInsight({
  name: "fabric_check_monitoring",
  title: "Check monitoring",
  description: "Links with no stream, metrics, usage alert or working destination.",
  input: SCOPE,
  async run(job, scope) {
    const [inventory, streams, everyAttachment] = await Promise.all([
      takeInventory(job, scope, { lists: ["ports", "routers"] }),
      job.estate.all(STREAMS),
      scope.resource ? undefined : readAttachments(job.estate),
    ]);
    const kinds = (["connection", "port", "router"] as const).filter((kind) => inventory.scoped[`${kind}s`]);
    const links = kinds.flatMap((kind) =>
      (inventory.scoped[`${kind}s`] ?? []).flatMap((item) => (mayBeInService(item) ? [linkOf(item, kind)] : [])),
    );
    const attachments = everyAttachment ?? (await readAttachments(job.estate, links.flatMap(assetIdsOf)));
    const assessed = await assessAll(job, links, streams, attachments);

    const having = (label: Assessed["label"]) => assessed.filter((one) => one.label === label);
    const row = await rowNamer(job);
    const covered = await mapInTurns(having("covered"), (one) => ({ ...row(one.link), ...stateShown(one) }));
    if (having("unknown").length)
      job.note(
        "A link is unknown when it is on a stream that cannot be read here, or when its attachment or subscription has no status.",
      );
    if (having("gap").length > 1)
      job.note("The recipe alerts_ensure, given a percent and this scope, closes many gaps under one approval.");
    const labels = new Map(assessed.map(({ link, label }) => [link.uuid, label]));
    const countOf = (kind: string) =>
      tally(links.filter((link) => link.kind === kind).map(({ uuid }) => labels.get(uuid) ?? "not_read_yet"));
    const head = {
      scope: scopeShown(inventory),
      counts: Object.fromEntries(kinds.map((kind) => [`${kind}s`, countOf(kind)])),
      streams: streams.length,
      covered_by_threshold: tally(
        covered.flatMap(({ threshold_percent: at }) => (at === undefined ? [] : `${5 * Math.round(at / 5)}%`)),
      ),
      covered: covered.length <= MOST_LISTED ? covered : undefined,
    };
    return job.report(head, await mapInTurns(having("gap"), findingOf));
  },
});
