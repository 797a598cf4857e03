import * as z from "zod";
import { isAttached } from "../../change/attachment.ts";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMap, numberAsText } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { moves } from "../../change/patch.ts";
import { assertNoneLost, replacedFields } from "../../change/replace.ts";
import { about, type ChangeDetails, type Subject, settled, settledUnder, together } from "../../change/subject.ts";
import type { Estate } from "../../query/estate.ts";
import { quoted } from "../../util/escape.ts";
import { at, flagAt, type JsonRecord, listAt, numberAt, textAt } from "../../util/json.ts";
import { settling } from "../read-back.ts";
import { checkStreamQuota } from "./quotas.ts";
import { STREAMS } from "./search.ts";
import { assetId, assetIdProblem, assetType, BILLED, onStream } from "./stream-changes.ts";

const ROOT = "/fabric/v4/";

const watched = field.withRules(
  z.strictObject({
    type: assetType,
    uuid: assetId.or(z.literal("*")),
    root: z.literal("*/").optional().describe(`In place of ${ROOT}, as Terraform writes it`),
  }),
  ({ type, uuid }, complain) => {
    const problem = assetIdProblem(type, uuid);
    if (problem) complain("uuid", problem);
  },
);
type Watched = z.output<typeof watched>;

const selectorOf = (asset: unknown) =>
  `${textAt(asset, "root") ?? ROOT}${textAt(asset, "type")}/${textAt(asset, "uuid")}`;

function assetIn(selector: unknown) {
  const [, root = "", type, uuid] = /^(.*?)([^/]*)\/([^/]*)$/.exec(String(selector)) ?? [];
  return { type, uuid, ...(root !== ROOT && { root }) };
}

/** The assets that the rule has already are spelt as the rule spells them, so that none reads as removed. */
function speltAsIn(rule: unknown, assets: Watched[]) {
  const held = listAt(rule, "resourceSelector", "include").map(assetIn);
  return assets.map(
    (asset) =>
      held.find(({ type, uuid }) => type === asset.type && uuid?.toLowerCase() === asset.uuid.toLowerCase()) ?? asset,
  );
}

const settings = {
  name: field.shortName,
  metrics: z.array(field.text).min(1).max(20),
  assets: z.array(watched).min(1).max(50),
  method: field.choice(["THRESHOLD", "OUTLIER"]),
  window: z
    .string()
    .regex(/^PT\d+[MH]$/, "must be a duration such as PT15M")
    .optional(),
  operand: field.choice(["ABOVE", "BELOW"]).optional(),
  warning_threshold: z.number().min(0).max(1e15).optional(),
  critical_threshold: z.number().min(0).max(1e15).optional(),
  enabled: z.boolean().optional(),
  description: field.text.optional(),
};

export const ALERT_FIELDS: FieldMap = {
  name: "/name",
  description: "/description",
  enabled: "/enabled",
  metrics: "/metricSelector/include",
  assets: {
    path: "/resourceSelector/include",
    toFabric: (assets) => listAt(assets).map(selectorOf),
    fromFabric: (selectors) => listAt(selectors).map(assetIn),
  },
  method: "/detectionMethod/type",
  window: "/detectionMethod/windowSize",
  operand: "/detectionMethod/operand",
  warning_threshold: numberAsText("/detectionMethod/warningThreshold"),
  critical_threshold: numberAsText("/detectionMethod/criticalThreshold"),
};

const thresholdsOf = (rule: JsonRecord) =>
  ["warning", "critical"].flatMap((level) => {
    const value = numberAt(rule, "detectionMethod", `${level}Threshold`);
    return value === undefined ? [] : [{ level, value }];
  });

function assertDetects(rule: JsonRecord): void {
  if (at(rule, "detectionMethod", "type") === "THRESHOLD" && thresholdsOf(rule).length === 0)
    throw field.checkFailed("A THRESHOLD rule needs warning_threshold or critical_threshold.");
}

/** Usage is in bit/s and bandwidth in Mbps, which is easy to get wrong by a million. */
function sharesOf(rule: JsonRecord, { row, words }: Subject): string[] {
  const mbps = numberAt(row, "bandwidth");
  if (!mbps || !listAt(rule, "metricSelector", "include").some((metric) => /bandwidth_.x\.usage$/.test(String(metric))))
    return [];
  return thresholdsOf(rule).map(
    ({ level, value }) =>
      `The ${level} threshold is ${value / 1e6} Mbps, ${Number((value / mbps / 1e4).toPrecision(3))}% of the ${mbps} Mbps of ${words}.`,
  );
}

async function watching(
  estate: Estate,
  stream: Promise<Subject>,
  stream_uuid: string,
  assets: Watched[],
  rule: JsonRecord,
) {
  const each = assets.map(async ({ type, uuid }): Promise<ChangeDetails> => {
    if (uuid === "*") return {};
    const { holder, thing, row } = await onStream(estate, { stream_uuid, asset_type: type, asset_uuid: uuid }, stream);
    if (!isAttached(row) || settling(row) !== "settled")
      throw field.checkFailed(
        `The ${thing.words} is not yet attached to the ${holder.words}.`,
        "Propose stream_asset_attach first; a plan does both.",
      );
    return {
      projects: [thing.project],
      checks: [`The ${thing.words} is attached to the stream.`],
      effects: sharesOf(rule, thing),
      warnings:
        flagAt(row, "metricsEnabled") === false
          ? [`The ${thing.words} sends no metrics, so the rule cannot fire for it.`]
          : [],
    };
  });
  return together<ChangeDetails>({}, ...(await Promise.all(each)));
}

export const ALERT_RULE_CHANGES = [
  defineChange({
    name: "alert_rule_create",
    summary: "Create an alert on a metric of assets that are attached to a stream.",
    resource: "alert_rule",
    kind: "create",
    spec: z.strictObject({ stream_uuid: field.id, ...settings }),
    example: {
      stream_uuid: field.exampleId(1),
      name: "aws-usage-80",
      metrics: ["equinix.fabric.connection.bandwidth_tx.usage"],
      assets: [{ type: "connections", uuid: field.exampleId(2) }],
      method: "THRESHOLD",
      window: "PT15M",
      operand: "ABOVE",
      warning_threshold: 800_000_000,
      critical_threshold: 900_000_000,
    },
    notes: ["Thresholds are in the metric's unit: 80% of 1 Gbps is 800000000 bit/s. OUTLIER is for metro latency."],
    async compile(spec, { estate }) {
      const body = bodyFrom(ALERT_FIELDS, spec, { type: "METRIC_ALERT" });
      assertDetects(body);
      const reading = settled(estate, STREAMS, spec.stream_uuid);
      const [stream, findings] = await Promise.all([
        reading,
        watching(estate, reading, spec.stream_uuid, spec.assets, body),
      ]);
      const call = { operation: "createStreamAlertRules" as const, path: stream.read.path, body };
      const unheard = !numberAt(stream.row, "streamSubscriptionsCount");
      return together(
        { ...about(stream), call, target: `new alert rule ${quoted(spec.name)} on ${stream.words}` },
        checkStreamQuota(stream, "alert_rule"),
        findings,
        BILLED,
        unheard && { effects: ["Until the stream has a subscription, nobody is told when the rule fires."] },
      );
    },
  }),
  defineChange({
    name: "alert_rule_update",
    summary: "Change an alert rule's thresholds, metrics or assets, or switch it on or off.",
    resource: "alert_rule",
    kind: "update",
    spec: field.update({ stream_uuid: field.id, uuid: field.id }, settings),
    example: { stream_uuid: field.exampleId(1), uuid: field.exampleId(2), warning_threshold: 700_000_000 },
    notes: [
      "Every field that is left out is kept. assets is given whole, and must still hold those that the rule has.",
    ],
    async compile(spec, context) {
      const { estate } = context;
      const stream = settled(estate, STREAMS, spec.stream_uuid);
      const path = { streamId: spec.stream_uuid, alertRuleId: spec.uuid };
      const rule = await settledUnder(estate, stream, "alert rule", { operation: "getStreamAlertRuleByUuid", path });
      const { compiled, body } = await replacedFields(rule, context, {
        operation: "updateStreamAlertRuleByUuid",
        map: ALERT_FIELDS,
        spec: { ...spec, assets: spec.assets && speltAsIn(rule.row, spec.assets) },
      });
      assertDetects(body);
      assertNoneLost(
        "assets",
        ...[rule.row, body].map((each) => listAt(each, "resourceSelector", "include").map(String)),
      );
      return together(
        compiled,
        await watching(estate, stream, spec.stream_uuid, spec.assets ?? [], body),
        spec.enabled === false &&
          moves(compiled, "enabled") && { warnings: ["The alert is silenced until it is enabled again."] },
      );
    },
  }),
];
