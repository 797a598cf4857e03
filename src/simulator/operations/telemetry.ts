import { demand, demandFields, demandOneOf } from "../errors.ts";
import { at, listAt, numberAt, type Row, rowAt, textAt } from "../json.ts";
import { DIALECTS } from "../query/dialects.ts";
import { checkFilter, type Dialect, type Leaf, valuesOf, wildcard } from "../query/filter.ts";
import { page, select, whole } from "../query/search.ts";
import { type Measured, measure, summarise, type Window } from "../resources/metrics.ts";
import { DAY, iso, MINUTE } from "../state/clock.ts";
import { type Call, list, type Operations, read, search, show } from "./handlers.ts";
import { CONNECTION, PORT } from "./inventory.ts";

const METRICS_LIMIT = 10;
const METRICS_CODE = "EQ-3045002";
const EVENT_DAYS = 90;
const CLOCK_SKEW = MINUTE;
const MEASURED: Measured[] = ["connections", "ports", "metros"];

const METRIC_FILTERS: Dialect = {
  shape: "flat",
  operators: ["=", ">", ">=", "<", "<=", "BETWEEN", "IN"],
  properties: ["/subject", "/name", "/dataPoints/endDateTime", "/time", "/interval", "/value"],
};

function timeOf(text: string | undefined, otherwise: number): number {
  if (text === undefined) return otherwise;
  const time = Date.parse(text);
  demand(text.includes("T") && !Number.isNaN(time), "/time", "Use a full timestamp", "EQ-3036013");
  return time;
}

/** A day up to now, unless the caller says otherwise. */
function between(now: number, from?: string, to?: string): Window {
  const end = timeOf(to, now);
  return { from: timeOf(from, end - DAY), to: end };
}

function windowIn(leaves: Leaf[], now: number): Window {
  const onTime = leaves.filter(({ property }) => property === "/time" || property === "/dataPoints/endDateTime");
  const bound = (sign: string) =>
    onTime.find(({ operator }) => operator.startsWith(sign) || operator === "BETWEEN")?.values;
  return between(now, bound(">")?.[0], bound("<")?.at(-1));
}

const anyName = (patterns: string[]) => {
  const tests = patterns.map((pattern) => wildcard(pattern, "*"));
  return (name: string) => tests.some((test) => test(name));
};

function metricsOf({ org, now }: Call, asset: unknown, id: unknown, names: string[], window: Window): Row[] {
  const kind = MEASURED.find((each) => each === asset);
  demand(kind, "/subject", "Only connections, ports and metros have metrics", "EQ-3036013");
  return measure(org, kind, org.get(kind, id), anyName(names), { ...window, to: Math.min(window.to, now) });
}

function searchMetrics(call: Call) {
  const leaves = checkFilter(at(call.body, "/filter"), METRIC_FILTERS);
  const [subject, another] = valuesOf(leaves, "/subject");
  const names = valuesOf(leaves, "/name");
  demand(subject && !another, "/subject", "Give exactly one subject", "EQ-3036013");
  demand(names.length > 0, "/name", "Give at least one metric name", "EQ-3036013");
  const [, asset, id] = /^\/fabric\/v4\/(\w+)\/([\w-]+)$/.exec(subject) ?? [];
  const window = {
    ...windowIn(leaves, call.now),
    interval: valuesOf(leaves, "/interval")[0],
    lastOnly: valuesOf(leaves, "/value")[0] === "last",
  };
  return page(metricsOf(call, asset, id, names, window), at(call.body, "/pagination"), METRICS_LIMIT, METRICS_CODE);
}

function metricsByAsset(call: Call) {
  const { query, params, now } = call;
  demandFields(query, ["/name"]);
  demand(query.limit === undefined, "limit", "Send no limit", METRICS_CODE);
  const window = between(now, query.fromDateTime, query.toDateTime);
  return whole(metricsOf(call, params.asset, params.assetId, textAt(query, "/name").split(","), window));
}

function metricsByName(call: Call) {
  demandFields(call.query, ["/name"]);
  demandOneOf(call.query.value, ["last"], "value");
  const window = { ...between(call.now), lastOnly: true };
  const metrics = call.org.store.metros.rows.flatMap(({ code }) =>
    metricsOf(call, "metros", code, [textAt(call.query, "/name")], window),
  );
  return page(metrics, { limit: 5000, ...call.query }, 5000);
}

const statistics = (kind: Measured) =>
  read((call) => {
    const { startDateTime, endDateTime, viewPoint } = call.query;
    demandFields(call.query, ["/startDateTime", "/endDateTime"]);
    const [inbound, outbound] = metricsOf(
      call,
      kind,
      call.row.uuid,
      ["*.usage"],
      between(call.now, startDateTime, endDateTime),
    ).map((metric) => summarise(listAt(metric, "/datapoints").map((point) => numberAt(point, "/value") / 1e6)));
    return { startDateTime, endDateTime, viewPoint, bandwidthUtilization: { unit: "Mbps", inbound, outbound } };
  });

function demandEventWindow({ from, to }: Window, now: number): void {
  demand(to - from < EVENT_DAYS * DAY, "/time", `The window must be under ${EVENT_DAYS} days`, "EQ-3036013");
  demand(to <= now + CLOCK_SKEW, "/time", "The window must not end in the future", "EQ-3036013");
}

function eventDialect({ body, now }: Call): Dialect {
  const dialect = DIALECTS.cloudEvents ?? {};
  demandEventWindow(windowIn(checkFilter(at(body, "/filter"), dialect), now), now);
  return dialect;
}

function eventsOfAsset({ org, params, query, now }: Call): Row[] {
  const { from, to } = between(
    now,
    query.fromDateTime ?? iso(timeOf(query.toDateTime, now) - (EVENT_DAYS - 1) * DAY),
    query.toDateTime,
  );
  demandEventWindow({ from, to }, now);
  const owners: Record<string, string> = { projects: "/equinixproject", organizations: "/equinixorganization" };
  const owner = owners[params.asset ?? ""];
  const and = [
    {
      property: owner ?? "/subject",
      operator: "=",
      values: [owner ? params.assetId : `/fabric/v4/${params.asset}/${params.assetId}`],
    },
    { property: "/time", operator: "BETWEEN", values: [iso(from), iso(to)] },
  ];
  return select(org.store.cloudEvents.rows, { filter: { and } }, DIALECTS.cloudEvents ?? {});
}

/** The newest event about each subject's operational status. */
function lastOperationalEvents(call: Call) {
  const newestFirst = select(
    call.org.store.cloudEvents.rows,
    { filter: at(call.body, "/filter") },
    { ...DIALECTS.cloudEvents, properties: ["/subject"], operators: ["=", "IN"] },
  );
  const operational = newestFirst.filter((event) => textAt(event, "/type").includes(".status."));
  const bySubject = new Map(operational.toReversed().map((event) => [event.subject, event]));
  return page([...bySubject.values()], at(call.body, "/pagination"));
}

/** Each field of the filter lists the values that a notice may have. */
function notifications({ org, body }: Call) {
  const filters = Object.entries(rowAt(body, "/filter"));
  const sign = at(body, "/sort/0/direction") === "ASC" ? 1 : -1;
  const found = org.store.notifications.rows
    .filter((row) => filters.every(([field, values]) => [values].flat().includes(row[field])))
    .sort((a, b) => sign * textAt(a, "/createdDateTime").localeCompare(textAt(b, "/createdDateTime")));
  return page(found, { limit: 25, ...rowAt(body, "/pagination") });
}

export const telemetry: Operations = {
  searchMetrics: ["POST", "metrics/search", read(searchMetrics)],
  getMetricByAssetId: ["GET", "{asset}/{assetId}/metrics", read(metricsByAsset)],
  getMetricByName: ["GET", "metrics", read(metricsByName)],
  getPortStatsByPortUuid: ["GET", `${PORT}/stats`, statistics("ports")],
  getConnectionStatsByPortUuid: ["GET", `${CONNECTION}/stats`, statistics("connections")],

  searchCloudEvents: ["POST", "cloudevents/search", search("cloudEvents", eventDialect)],
  searchLastOpEvents: ["POST", "liveEvents/search", read(lastOperationalEvents)],
  getNotifications: ["POST", "/notifications/v2/events/findAll", read(notifications)],
  getCloudEvent: ["GET", "cloudevents/{cloudEventId:cloudEvents}", show],
  getCloudEventByAssetId: ["GET", "{asset}/{assetId}/cloudevents", list(eventsOfAsset)],
};
