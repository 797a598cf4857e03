// Which stream each link's alert goes on, within the quotas of streams and the length of a plan.
import { attachToStream, createRule, thresholdsAt, updateRule, watchesOnly } from "../../network/alert-changes.ts";
import { delivers, type MonitoredLink, ruleCoverage, unalertedAt } from "../../network/alert-coverage.ts";
import { distinct } from "../../query/resource.ts";
import { type ChangeRequest, changeRequest } from "../../resources/change-request.ts";
import type { Direction } from "../../resources/metrics/model.ts";
import type { AlertRule } from "../../resources/streams/alert-rules.ts";
import type { Stream, StreamAsset, StreamPart, Subscription } from "../../resources/streams/model.ts";
import { isFull, MOST_STREAMS_IN_A_PROJECT } from "../../resources/streams/quotas.ts";
import type { JsonRecord } from "../../util/json.ts";
import type { NonEmpty } from "../../util/lists.ts";
import { referenceTo } from "../plan/references.ts";
import { MOST_STEPS } from "../propose/proposal.ts";
import type { WrittenPlan } from "./recipe.ts";

export interface AlertedLink extends MonitoredLink {
  name?: string;
  /** The project in which a stream for it is looked for first, and made. */
  projectId?: string;
  attachments: StreamAsset[];
}

export interface OfferedStream extends Pick<Stream, "uuid" | "name" | "projectId" | "counts"> {
  rules: AlertRule[];
  /** Those of its subscriptions that go where the alerts should. */
  subscriptions: Subscription[];
}

/** A stream, and what the plan does to it. Its counts include what the plan adds. */
export interface PlannedStream extends OfferedStream {
  isNew: boolean;
  subscribes: boolean;
  links: AlertedLink[];
  attachments: ChangeRequest[];
  ruleUpdates: ChangeRequest[];
  newRules: Map<string, { directions: Direction[]; links: NonEmpty<AlertedLink> }>;
}

interface AlertOrder {
  percent: number;
  /** The streams that hold one of the links, or have room for one. */
  streams: OfferedStream[];
  /** Every stream that counts towards a project's quota. */
  allStreams: Pick<Stream, "name" | "projectId">[];
  isDestinationGiven: boolean;
  /** The request for a subscription. Without it no stream can be made, since none would deliver. */
  subscription?: JsonRecord;
}

/** What one stream lacks for one link. */
interface Lack {
  stream: PlannedStream;
  attachment: boolean;
  ruleUpdate?: ChangeRequest;
  /** Those that need a new rule. */
  directions: Direction[];
  /** What the stream gets one more of. */
  parts: StreamPart[];
  steps: number;
}

export type Placement = "covered" | "planned" | "no_stream" | "no_steps";

const planned = (stream: OfferedStream, isNew = false): PlannedStream => ({
  ...stream,
  counts: { ...stream.counts },
  isNew,
  subscribes: false,
  links: [],
  attachments: [],
  ruleUpdates: [],
  newRules: new Map(),
});

/** A stream that an earlier run made before it stopped. A project holds few streams, and this server deletes none. */
const isLeftOver = ({ name = "", counts }: OfferedStream) =>
  /^alerts-\d+$/.test(name) && Object.values(counts).every((count) => count === 0);

const ruleKeyOf = ({ kind }: MonitoredLink, directions: Direction[]) => `${kind} ${directions}`;

/** The link's own rule as it should be, if it is switched off or far from fitting, and mending it would help. */
function mendedRule(link: AlertedLink, { uuid, rules }: OfferedStream, percent: number) {
  const { rule, gaps } = ruleCoverage(link, rules);
  if (!rule || !watchesOnly(rule, [link]) || !gaps.some((gap) => gap !== "one_direction")) return undefined;
  const helps = (changes: Partial<AlertRule>) =>
    unalertedAt(percent, link, [...rules, { ...rule, ...changes }]).length < unalertedAt(percent, link, rules).length;
  const enabling = rule.enabled ? {} : { enabled: true };
  const changes = [enabling, { ...enabling, thresholds: thresholdsAt(percent, rule, link.bandwidthMbps) }].find(helps);
  return changes && { rule: { ...rule, ...changes }, request: updateRule(uuid, rule, changes) };
}

export class AlertPlacement {
  readonly #order: AlertOrder;
  readonly #streams: Map<string, PlannedStream>;
  /** Whether a link may go on another project's stream without that being a guess. A new destination names its project instead. */
  readonly #mayCrossProjects: boolean;
  #steps = 0;

  constructor(order: AlertOrder) {
    this.#order = order;
    this.#streams = new Map(order.streams.map((stream) => [stream.uuid, planned(stream)]));
    const open = order.streams.filter(
      (stream) => !isFull(stream, "stream_asset") && delivers("connection", stream.subscriptions, true),
    );
    const hasOneProject = distinct(...open.map(({ projectId }) => projectId)).length === 1;
    this.#mayCrossProjects = !order.subscription && (order.isDestinationGiven || hasOneProject);
  }

  /** The streams that the plan changes. */
  get changed(): PlannedStream[] {
    return [...this.#streams.values()].filter(({ links }) => links.length > 0);
  }

  place(link: AlertedLink): Placement {
    for (const lack of this.#choicesFor(link)) {
      if (!lack) continue;
      if (lack.steps === 0 && lack.directions.length === 0 && !lack.stream.subscribes) return "covered";
      if (this.#steps + lack.steps > MOST_STEPS) return "no_steps";
      this.#supply(link, lack);
      return "planned";
    }
    return "no_stream";
  }

  /** Stream by stream, so that a plan which stops leaves some links with a whole alert. */
  steps(): WrittenPlan["steps"] {
    const { percent, subscription: body = {} } = this.#order;
    return this.changed.flatMap((stream, index) => {
      const { uuid, name = "", projectId: project_id = "" } = stream;
      const numbered = (noun: string, requests: ChangeRequest[]) =>
        requests.map((request, serial) => ({ id: `${noun}-${index + 1}-${serial + 1}`, ...request }));
      const rules = [...stream.newRules.values()].map(({ links, directions }) =>
        createRule(uuid, links, percent, directions),
      );
      const subscription = changeRequest("stream_subscription_create", { stream_uuid: uuid, body });
      return [
        ...(stream.isNew ? [{ id: name, ...changeRequest("stream_create", { name, project_id }) }] : []),
        ...numbered("subscribe", stream.subscribes ? [subscription] : []),
        ...numbered("attach", stream.attachments),
        ...numbered("retune", stream.ruleUpdates),
        ...numbered("rule", rules),
      ];
    });
  }

  /** Best first. A stream that somebody else uses gets a new subscription for an outside link only as a last resort. */
  *#choicesFor(link: AlertedLink): Generator<Lack | undefined> {
    const holding = link.attachments.flatMap(({ streamUuid = "" }) => this.#streams.get(streamUuid) ?? []);
    const work = ({ steps, directions }: Lack) => steps + directions.length;
    yield* holding.flatMap((stream) => this.#lackOn(stream, link) ?? []).sort((a, b) => work(a) - work(b));

    const open = [...this.#streams.values()].filter((stream) => !isFull(stream, "stream_asset"));
    const delivering = open.filter((stream) => stream.subscribes || delivers(link.kind, stream.subscriptions, true));
    const isHome = ({ projectId }: OfferedStream) => projectId === link.projectId;
    const candidates = [
      ...delivering.filter(isHome),
      ...open.filter(isHome).filter(isLeftOver),
      ...this.#newStreamIn(link.projectId),
      ...(this.#mayCrossProjects ? delivering : []),
      ...open.filter(isHome),
    ];
    for (const stream of candidates) yield this.#lackOn(stream, link);
  }

  #newStreamIn(projectId: string | undefined): PlannedStream[] {
    const { subscription, allStreams } = this.#order;
    const all = [...allStreams, ...this.changed.filter(({ isNew }) => isNew)];
    const held = all.filter((stream) => stream.projectId === projectId).length;
    if (!subscription || !projectId || held >= MOST_STREAMS_IN_A_PROJECT) return [];
    let serial = 1;
    while (all.some(({ name }) => name === `alerts-${serial}`)) serial++;
    const name = `alerts-${serial}`;
    const counts = { stream_asset: 0, alert_rule: 0, stream_subscription: 0 };
    return [planned({ uuid: referenceTo(name, "uuid"), name, projectId, counts, rules: [], subscriptions: [] }, true)];
  }

  /** It is absent if the stream cannot be made to alert on this link. */
  #lackOn(stream: PlannedStream, link: AlertedLink): Lack | undefined {
    const { percent, subscription } = this.#order;
    const isRouter = link.kind === "router";
    // A project on a stream brings its routers' events, but no link's metrics.
    const held = link.attachments.find(
      ({ streamUuid, isProject }) => streamUuid === stream.uuid && (isRouter || !isProject),
    );
    const attachment = !held || !(isRouter || held.metricsEnabled);
    const mended = isRouter ? undefined : mendedRule(link, stream, percent);
    const rules = mended ? [...stream.rules, mended.rule] : stream.rules;
    const directions = isRouter ? [] : unalertedAt(percent, link, rules);
    const inPercent = directions.length > 0 || ruleCoverage(link, rules).rule?.inPercent;
    const needsSubscription = !stream.subscribes && !delivers(link.kind, stream.subscriptions, inPercent);
    const needsRule = directions.length > 0 && !stream.newRules.has(ruleKeyOf(link, directions));

    const added = { stream_asset: !held, alert_rule: needsRule, stream_subscription: needsSubscription };
    const parts = (Object.keys(added) as StreamPart[]).filter((part) => added[part]);
    if ((needsSubscription && !subscription) || parts.some((part) => isFull(stream, part))) return undefined;
    const needsStream = !this.#streams.has(stream.uuid);
    const steps = [needsStream, needsSubscription, attachment, mended, needsRule].filter(Boolean).length;
    return { stream, attachment, ruleUpdate: mended?.request, directions, parts, steps };
  }

  #supply(link: AlertedLink, { stream, attachment, ruleUpdate, directions, parts, steps }: Lack): void {
    this.#streams.set(stream.uuid, stream);
    this.#steps += steps;
    for (const part of parts) stream.counts[part] = (stream.counts[part] ?? 0) + 1;
    stream.links.push(link);
    stream.subscribes ||= parts.includes("stream_subscription");
    if (attachment) stream.attachments.push(attachToStream(stream.uuid, link));
    if (ruleUpdate) stream.ruleUpdates.push(ruleUpdate);
    if (directions.length === 0) return;
    const key = ruleKeyOf(link, directions);
    if (!stream.newRules.get(key)?.links.push(link)) stream.newRules.set(key, { directions, links: [link] });
  }
}
