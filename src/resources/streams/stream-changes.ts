import * as z from "zod";
import { attached, attachmentAt, detached, isAttached } from "../../change/attachment.ts";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMapOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny } from "../../change/patch.ts";
import { replacedFields } from "../../change/replace.ts";
import { combineDetails, noPriceFor, readSubject, type Subject, settled } from "../../change/subject.ts";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import type { Item } from "../../query/item.ts";
import { quoted } from "../../util/escape.ts";
import { isUuid } from "../../util/ids.ts";
import { COMPANY_PROFILES } from "../company-profiles/search.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { DEVICES } from "../devices/search.ts";
import { PORTS } from "../ports/search.ts";
import { ROUTERS } from "../routers/search.ts";
import { type Stream, streamAssetOf } from "./model.ts";
import { checkProjectQuota, checkStreamQuota } from "./quotas.ts";
import { STREAMS } from "./search.ts";

export const BILLED = noPriceFor("streams, which need an entitlement and may be billed");

export const STREAM_FIELDS: FieldMapOf<BodyOf<"createStreams">> = {
  name: "/name",
  description: "/description",
  project_id: "/project/projectId",
};

const ASSET_FIELDS: FieldMapOf<BodyOf<"updateStreamAssetByUuid">> = { metrics_enabled: "/metricsEnabled" };

// Only these are allowed: with `subscriptions` or `alertRules` in its address, the DELETE that detaches would delete one.
export const assetType = field.choice([
  "ports",
  "connections",
  "routers",
  "metros",
  "organizations",
  "projects",
  "networkEdgeDevices",
  "companyProfiles",
]);
type AssetType = z.output<typeof assetType>;

const RESOURCE_OF = {
  ports: PORTS,
  connections: CONNECTIONS,
  routers: ROUTERS,
  networkEdgeDevices: DEVICES,
  companyProfiles: COMPANY_PROFILES,
} as const;
const isResource = (type: unknown): type is keyof typeof RESOURCE_OF =>
  typeof type === "string" && Object.hasOwn(RESOURCE_OF, type);

export const assetId = z
  .string()
  .regex(/^[A-Za-z0-9][A-Za-z0-9-]{0,63}$/, "must be an id")
  .describe("A UUID. For a metro its code, and for a project or an organization its id");

export function checkAssetId(type: unknown, id: unknown, name: string, complain: field.Complain): void {
  if (isResource(type) && typeof id === "string" && id !== "*" && !isUuid(id)) complain(name, "must be a UUID");
}

export type Asset = Subject<Item & { bandwidthMbps?: number }>;

/** A metro belongs to nobody, so it counts as being in the stream's project. An organization spans projects. */
async function assetOf(estate: Estate, stream: Promise<Subject>, type: AssetType, id: string): Promise<Asset> {
  if (isResource(type)) return readSubject<Item>(estate, RESOURCE_OF[type], id);
  const owner = await stream;
  const project = type === "metros" ? owner.project : type === "projects" ? id : undefined;
  return { ...owner, row: undefined, checks: [], project, words: `${type.replace(/s$/, "")} ${quoted(id)}` };
}

const asset = { stream_uuid: field.id, asset_type: assetType, asset_uuid: assetId };
type AssetSpec = z.output<z.ZodObject<typeof asset>>;

const assetRules = ({ asset_type, asset_uuid }: Partial<AssetSpec>, complain: field.Complain) =>
  checkAssetId(asset_type, asset_uuid, "asset_uuid", complain);

export async function readAttachment(
  estate: Estate,
  { stream_uuid, asset_type, asset_uuid }: AssetSpec,
  stream: Promise<Subject<Stream>> = settled(estate, STREAMS, stream_uuid),
) {
  const path = { streamId: stream_uuid, asset: asset_type, assetId: asset_uuid };
  const [holder, thing, row] = await Promise.all([
    stream,
    assetOf(estate, stream, asset_type, asset_uuid),
    attachmentAt(estate, callTo("getStreamAssetByUuid", { path })),
  ]);
  return { holder, thing, row, path, view: streamAssetOf(row ?? {}) };
}

const example: AssetSpec = {
  stream_uuid: field.exampleId(1),
  asset_type: "connections",
  asset_uuid: field.exampleId(2),
};

export const STREAM_CHANGES = [
  defineChange({
    name: "stream_create",
    summary: "Create a telemetry stream, for assets, alert rules and subscriptions.",
    resource: "stream",
    kind: "create",
    spec: z.strictObject({ name: field.shortName, description: field.text.optional(), project_id: field.projectId }),
    example: { name: "noc-telemetry", project_id: field.exampleId(9) },
    notes: ["Then stream_asset_attach, alert_rule_create and stream_subscription_create. A plan does them all."],
    compile: async (spec, { estate }) => ({
      call: callTo("createStreams", { body: bodyFrom(STREAM_FIELDS, spec, { type: "TELEMETRY_STREAM" }) }),
      target: `new stream ${quoted(spec.name)}`,
      projects: [spec.project_id],
      effects: ["It sends nothing to anyone until it has assets and a subscription."],
      ...BILLED,
      ...(await checkProjectQuota(estate, spec.project_id)),
    }),
  }),
  defineChange({
    name: "stream_update",
    summary: "Change a stream's name or description.",
    resource: "stream",
    kind: "update",
    spec: field.update({ uuid: field.id }, { name: field.shortName, description: field.text }),
    example: { uuid: field.exampleId(1), name: "production-noc" },
    async compile(spec, context) {
      const stream = await settled(context.estate, STREAMS, spec.uuid);
      const replace = { operation: "updateStreamByUuid" as const, map: STREAM_FIELDS, spec, without: ["type"] };
      return (await replacedFields(stream, context, replace)).compiled;
    },
  }),
  defineChange({
    name: "stream_asset_attach",
    summary: "Attach a connection, port, router or other asset to a stream, or switch its metrics.",
    resource: "stream_asset",
    kind: "attach",
    spec: field.withRules(z.strictObject({ ...asset, metrics_enabled: z.boolean().optional() }), assetRules),
    example: { ...example, metrics_enabled: true },
    notes: ["A new asset sends only events unless metrics_enabled is true, and alert rules need metrics."],
    async compile(spec, { estate }) {
      const attachment = await readAttachment(estate, spec);
      // If the body left it out, Fabric would switch off the metrics of an asset that is attached already.
      const metrics_enabled =
        spec.metrics_enabled ?? (isAttached(attachment.row) && attachment.view.metricsEnabled === true);
      const settings = { map: ASSET_FIELDS, spec: { metrics_enabled } };
      const change = attached(attachment, { operation: "updateStreamAssetByUuid", path: attachment.path }, settings);
      const silenced = !metrics_enabled && !changesAny(change, "attached");
      return combineDetails(
        change,
        BILLED,
        changesAny(change, "attached") && checkStreamQuota(attachment.holder, "stream_asset"),
        {
          effects: [
            `Its events${metrics_enabled ? " and metrics go" : ", but not its metrics, go"} to every subscription of the stream.`,
          ],
          warnings: silenced ? ["Its metrics stop, and so do the alerts on them."] : [],
        },
      );
    },
  }),
  defineChange({
    name: "stream_asset_detach",
    summary: "Take an asset off a stream. The asset itself stays.",
    resource: "stream_asset",
    kind: "detach",
    spec: field.withRules(z.strictObject(asset), assetRules),
    example,
    async compile(spec, { estate }) {
      const attachment = await readAttachment(estate, spec);
      return combineDetails(
        detached(attachment, callTo("deleteStreamAssetByUuid", { path: attachment.path }), ASSET_FIELDS),
        {
          warnings: ["Its events and metrics stop reaching the stream, and so do the alerts on it."],
        },
      );
    },
  }),
];
