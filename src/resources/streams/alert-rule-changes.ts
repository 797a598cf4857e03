import * as z from "zod";
import { isAttached } from "../../change/attachment.ts";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMapOf, numberAsText } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny } from "../../change/patch.ts";
import { assertNoneLost, replacedFields } from "../../change/replace.ts";
import {
  type ChangeDetails,
  combineDetails,
  detailsOf,
  type Subject,
  settled,
  settledUnder,
} from "../../change/subject.ts";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import { readinessOf } from "../../fabric/status.ts";
import type { Estate } from "../../query/estate.ts";
import { quoted } from "../../util/escape.ts";
import { bitRate } from "../../util/numbers.ts";
import { type AlertRule, directionsWatched } from "./alert-rules.ts";
import { fieldsInWords, firingWords, ruleWithWindow } from "./alert-words.ts";
import type { Stream } from "./model.ts";
import { checkStreamQuota } from "./quotas.ts";
import { STREAMS } from "./search.ts";
import { type Asset, assetId, assetType, BILLED, checkAssetId, readAttachment } from "./stream-changes.ts";

const ROOT = "/fabric/v4/";

const watched = field.withRules(
  z.strictObject({
    type: assetType,
    uuid: assetId.or(z.literal("*")),
    root: z.literal("*/").optional().describe(`In place of ${ROOT}, as Terraform writes it`),
  }),
  ({ type, uuid }, complain) => checkAssetId(type, uuid, "uuid", complain),
);
type WatchedAsset = z.output<typeof watched>;

const selectorOf = ({ root, type, uuid }: WatchedAsset) => `${root ?? ROOT}${type}/${uuid}`;

function assetIn(selector: unknown) {
  const [, root = "", type, uuid] = /^(.*?)([^/]*)\/([^/]*)$/.exec(String(selector)) ?? [];
  return { type, uuid, ...(root !== ROOT && { root }) };
}

/** The assets that the rule has already are spelt as the rule spells them, so that none reads as removed. */
function speltAsIn(rule: AlertRule, assets: WatchedAsset[]) {
  const held = rule.resources.map(assetIn);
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

export const ALERT_FIELDS: FieldMapOf<BodyOf<"createStreamAlertRules">> = {
  name: "/name",
  description: "/description",
  enabled: "/enabled",
  metrics: "/metricSelector/include",
  assets: {
    path: "/resourceSelector/include",
    toFabric: (assets: WatchedAsset[]) => assets.map(selectorOf),
    fromFabric: (selectors) => (Array.isArray(selectors) ? selectors.map(assetIn) : []),
  },
  method: "/detectionMethod/type",
  window: "/detectionMethod/windowSize",
  operand: "/detectionMethod/operand",
  warning_threshold: numberAsText("/detectionMethod/warningThreshold"),
  critical_threshold: numberAsText("/detectionMethod/criticalThreshold"),
};

function assertHasThreshold({ method, thresholds }: AlertRule): void {
  if (method === "THRESHOLD" && thresholds.length === 0)
    throw field.checkFailed("A THRESHOLD rule needs warning_threshold or critical_threshold.");
}

/** Usage is in bit/s and bandwidth in Mbps, which is easy to get wrong by a million. */
function thresholdsAsShares(rule: AlertRule, { type }: WatchedAsset, { view, words }: Asset): string[] {
  const mbps = view.bandwidthMbps;
  if (!mbps || rule.inPercent || directionsWatched(rule, type.replace(/s$/, "")).length === 0) return [];
  return rule.thresholds.map(
    ({ level, value }) =>
      `The ${level} threshold is ${bitRate(value)}, ${Number((value / mbps / 1e4).toPrecision(3))}% of the ${mbps} Mbps of ${words}.`,
  );
}

/** Every asset must be on the stream before a rule can watch it. */
async function checkAssets(
  estate: Estate,
  stream: Promise<Subject<Stream>>,
  stream_uuid: string,
  assets: WatchedAsset[],
  rule: AlertRule,
) {
  const each = assets.map(async (asset): Promise<ChangeDetails> => {
    if (asset.uuid === "*") return {};
    const spec = { stream_uuid, asset_type: asset.type, asset_uuid: asset.uuid };
    const { holder, thing, row, view } = await readAttachment(estate, spec, stream);
    if (!isAttached(row) || readinessOf(view) !== "settled")
      throw field.checkFailed(
        `The ${thing.words} is not yet attached to the ${holder.words}.`,
        "Propose stream_asset_attach first; a plan does both.",
      );
    return {
      projects: [thing.project],
      checks: [`The ${thing.words} is attached to the stream.`],
      effects: thresholdsAsShares(rule, asset, thing),
      warnings:
        view.metricsEnabled === false ? [`The ${thing.words} sends no metrics, so the rule cannot fire for it.`] : [],
    };
  });
  return combineDetails<ChangeDetails>({}, ...(await Promise.all(each)));
}

function alteringAlerts(given: AlertRule, replaces?: string): ChangeDetails {
  const { enabled, metrics, resources, method, firesBelow, thresholds, inPercent } = given;
  const rule = { enabled, metrics, resources, method, firesBelow, thresholds, inPercent };
  const unreachable = inPercent && !firesBelow ? thresholds.filter(({ value }) => value > 100) : [];
  const warnings = unreachable.map(({ level }) => `The ${level} threshold is over 100%, so it will not be reached.`);
  return { alters: [{ kind: "alert_rule", replaces, rule }], warnings };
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
      const rule = ruleWithWindow(body);
      assertHasThreshold(rule);
      const reading = settled(estate, STREAMS, spec.stream_uuid);
      const [stream, assetChecks] = await Promise.all([
        reading,
        checkAssets(estate, reading, spec.stream_uuid, spec.assets, rule),
      ]);
      const call = callTo("createStreamAlertRules", { path: { streamId: spec.stream_uuid }, body });
      const hasNoSubscription = !stream.view.counts.stream_subscription;
      return combineDetails(
        { ...detailsOf(stream), call, target: `new alert rule ${quoted(spec.name)} on ${stream.words}` },
        { effects: [firingWords(rule)] },
        checkStreamQuota(stream, "alert_rule"),
        assetChecks,
        alteringAlerts(rule),
        BILLED,
        hasNoSubscription && { effects: ["Until the stream has a subscription, nobody is told when the rule fires."] },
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
      const read = callTo("getStreamAlertRuleByUuid", { path: { streamId: spec.stream_uuid, alertRuleId: spec.uuid } });
      const rule = await settledUnder(estate, stream, "alert rule", read, ruleWithWindow);
      const { compiled, body } = await replacedFields(rule, context, {
        operation: "updateStreamAlertRuleByUuid",
        map: ALERT_FIELDS,
        spec: { ...spec, assets: spec.assets && speltAsIn(rule.view, spec.assets) },
      });
      const updated = ruleWithWindow(body);
      assertHasThreshold(updated);
      assertNoneLost("assets", rule.view.resources, updated.resources);
      return combineDetails(
        compiled,
        { inWords: { before: fieldsInWords(rule.view), after: fieldsInWords(updated) } },
        updated.enabled && { effects: [firingWords(updated)] },
        await checkAssets(estate, stream, spec.stream_uuid, spec.assets ?? [], updated),
        alteringAlerts(updated, rule.view.uuid),
        spec.enabled === false &&
          changesAny(compiled, "enabled") && { warnings: ["The alert is silenced until it is enabled again."] },
      );
    },
  }),
];
