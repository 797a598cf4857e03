import { fakeSecret } from "../accounts.ts";
import { numberAt, pick, type Row, uuidOf } from "../json.ts";
import {
  alertRules,
  assetFields,
  hasRoom,
  hasRoomForStream,
  streamAssets,
  streamSubscriptions,
  streams,
} from "../resources/streams.ts";
import { DAY } from "../state/clock.ts";
import { subjectOf } from "../state/events.ts";
import { isGone } from "../state/lifecycle.ts";
import type { Builder } from "./builder.ts";

/** How one link's monitoring departs from the complete set-up. */
export interface Gap {
  unattached?: boolean;
  stream?: Row;
  metricsEnabled?: boolean;
  noRule?: boolean;
  ruleEnabled?: boolean;
  /** The bandwidth that the thresholds were worked out for. */
  thresholdsFor?: number;
}

export const addStream = (builder: Builder, name: string, project = builder.org.defaultProject()): Row =>
  builder.add(streams, {
    type: "TELEMETRY_STREAM",
    name,
    description: `Telemetry for ${name}`,
    project,
  });

export const SINKS = {
  splunk: {
    type: "SPLUNK_HEC",
    uri: "https://splunk.example.com/collector",
    credential: { type: "ACCESS_TOKEN", accessToken: fakeSecret("splunk") },
  },
  slack: { type: "SLACK", uri: `https://hooks.example.com/${fakeSecret("webhook")}` },
  datadog: {
    type: "DATADOG",
    host: "metrics.example.com",
    credential: { type: "API_KEY", apiKey: fakeSecret("datadog") },
    settings: { applicationKey: fakeSecret("application") },
  },
};

export const addSubscription = (builder: Builder, stream: Row, name: string, sink: Row, enabled = true): Row =>
  builder.add(streamSubscriptions, { type: "STREAM_SUBSCRIPTION", name, enabled, sink }, stream);

function addRule(builder: Builder, stream: Row, link: Row, kind: string, gap: Gap): void {
  const bitsAt = (percent: number) => String((gap.thresholdsFor ?? numberAt(link, "/bandwidth")) * 10_000 * percent);
  const rule = {
    type: "METRIC_ALERT",
    name: `usage-${uuidOf(link).slice(0, 8)}`,
    enabled: gap.ruleEnabled ?? true,
    metricSelector: { include: ["rx", "tx"].map((direction) => `equinix.fabric.${kind}.bandwidth_${direction}.usage`) },
    resourceSelector: { include: [subjectOf(link)] },
    detectionMethod: {
      type: "THRESHOLD",
      windowSize: "PT15M",
      operand: "ABOVE",
      warningThreshold: bitsAt(80),
      criticalThreshold: bitsAt(90),
    },
  };
  builder.add(alertRules, rule, stream);
}

// The first stream keeps room for more.
const FIRST_STREAM_ASSETS = 45;

/** The first project keeps room for another stream. An estate that fills the others gets projects for its streams. */
function projectWithRoom({ org }: Builder): Row {
  const { projects } = org.store;
  const last = projects.rows.at(-1);
  const open = [...projects.rows.slice(1, 3), last].find((project) => hasRoomForStream(org, project?.projectId));
  const added = () =>
    projects.add({ ...last, projectId: org.random.uuid(), projectName: `Telemetry ${projects.rows.length}` });
  return pick(open ?? added(), "projectId");
}

/** Puts every port, router and connection on a stream, with a usage alert on each link, but for `gaps`. */
export function seedMonitoring(builder: Builder, gaps: Map<Row, Gap>) {
  const { org } = builder;
  builder.rewind(80 * DAY);
  const stream = addStream(builder, "production");
  const streamSubscription = addSubscription(builder, stream, "noc-splunk", SINKS.splunk);
  addSubscription(builder, stream, "noc-chat", SINKS.slack);
  const filled = [stream];
  function streamWithRoom(): Row {
    const last = filled.at(-1) ?? stream;
    if (last === stream ? numberAt(stream, "/assetsCount") < FIRST_STREAM_ASSETS : hasRoom(last, "assetsCount"))
      return last;
    const serial = filled.length + 1;
    const next = addStream(builder, `production-${serial}`, serial > 2 ? projectWithRoom(builder) : undefined);
    addSubscription(builder, next, `noc-splunk-${serial}`, SINKS.splunk);
    filled.push(next);
    return next;
  }

  for (const kind of ["port", "router", "connection"] as const) {
    for (const asset of org.store[`${kind}s`].rows) {
      const gap = gaps.get(asset) ?? {};
      if (gap.unattached || isGone(asset)) continue;
      const home = gap.stream ?? streamWithRoom();
      builder.add(
        streamAssets,
        { ...assetFields(org, `${kind}s`, uuidOf(asset)), metricsEnabled: gap.metricsEnabled ?? true },
        home,
      );
      if (kind !== "router" && !gap.noRule) addRule(builder, home, asset, kind, gap);
    }
  }
  return { stream, streamSubscription, alertRule: org.store.alertRules.under(stream)[0] };
}
