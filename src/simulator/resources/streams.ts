import { demand, demandOneOf, demandShortName } from "../errors.ts";
import { at, listAt, numberAt, pick, type Row, textAt } from "../json.ts";
import type { CollectionName } from "../state/kinds.ts";
import { count, demandSettled, isGone, type Rules } from "../state/lifecycle.ts";
import type { Organisation } from "../state/organisation.ts";

const COUNTS = { assetsCount: 0, streamSubscriptionsCount: 0, alertRulesCount: 0 };

const QUOTAS = { assetsCount: 50, streamSubscriptionsCount: 3, alertRulesCount: 50 };
const STREAMS_IN_A_PROJECT = 5;

export const hasRoom = (stream: Row, field: keyof typeof QUOTAS): boolean =>
  numberAt(stream, `/${field}`) < QUOTAS[field];

export const hasRoomForStream = (org: Organisation, projectId: unknown): boolean =>
  org.store.streams.rows.filter((stream) => !isGone(stream) && at(stream, "/project/projectId") === projectId).length <
  STREAMS_IN_A_PROJECT;

/** A replace takes no more room. */
function demandRoom(stream: Row, field: keyof typeof QUOTAS, existing: Row | undefined): void {
  demand(existing || hasRoom(stream, field), "streamId", `The stream is at its limit of ${QUOTAS[field]}`);
}

const countedIn =
  (field: keyof typeof COUNTS): Rules["occupy"] =>
  (actor, _row, stream, sign) =>
    count(actor, "streams", stream, field, sign);

export const streams: Rules = {
  name: "streams",
  draft({ org }, body, _parent, existing) {
    demandShortName(body.name);
    if (existing) return { ...body, ...pick(existing, "type", "project", ...Object.keys(COUNTS)) };
    demandOneOf(body.type, ["TELEMETRY_STREAM"], "/type");
    demand(body.project, "/project/projectId", "A required value is missing");
    const hasPlace = hasRoomForStream(org, at(body, "/project/projectId"));
    demand(hasPlace, "/project/projectId", `The project is at its limit of ${STREAMS_IN_A_PROJECT} streams`);
    return { ...body, ...COUNTS };
  },
};

/** Where each kind of asset is kept, and its type when the row has none. Networks cannot be attached. */
const ASSETS: Record<string, [collection: CollectionName | undefined, type?: string]> = {
  ports: ["ports"],
  connections: ["connections"],
  routers: ["routers"],
  metros: ["metros"],
  companyProfiles: ["companyProfiles"],
  projects: ["projects", "PROJECT"],
  networkEdgeDevices: ["devices", "DATA"],
  organizations: [undefined, "ORGANIZATION"],
};

/** What a stream records about an asset. */
export function assetFields(org: Organisation, kind: string, uuid: string): Row {
  demandOneOf(kind, Object.keys(ASSETS), "asset");
  const [collection, type] = ASSETS[kind] ?? [];
  const asset = collection ? org.get(collection, uuid) : {};
  return { ...pick(asset, "href"), uuid, type: type ?? asset.type, projectId: at(asset, "/project/projectId") };
}

export const streamAssets: Rules = {
  name: "streamAssets",
  draft(_actor, body, stream, existing) {
    demandSettled("streams", stream);
    demandRoom(stream, "assetsCount", existing);
    return { metricsEnabled: false, ...body, streamUuid: stream.uuid };
  },
  occupy: countedIn("assetsCount"),
};

export const streamSubscriptions: Rules = {
  name: "streamSubscriptions",
  required: ["/type", "/sink/type"],
  draft(_actor, body, stream, existing) {
    demandShortName(body.name);
    demandSettled("streams", stream);
    demandRoom(stream, "streamSubscriptionsCount", existing);
    return { enabled: true, ...body, ...pick(existing ?? {}, "operation") };
  },
  occupy: countedIn("streamSubscriptionsCount"),
};

export const alertRules: Rules = {
  name: "alertRules",
  required: ["/type", "/metricSelector/include/0", "/resourceSelector/include/0", "/detectionMethod/type"],
  draft({ org }, body, stream, existing) {
    demandShortName(body.name);
    demandRoom(stream, "alertRulesCount", existing);
    for (const subject of listAt(body, "/resourceSelector/include").map(String)) {
      const id = subject.slice(subject.lastIndexOf("/") + 1);
      const attached =
        id === "*" || textAt(org.store.streamAssets.find(id, stream), "/attachmentStatus") === "ATTACHED";
      demand(attached, "/resourceSelector/include", "Attach the asset to the stream first");
    }
    return { enabled: true, ...body };
  },
  occupy: countedIn("alertRulesCount"),
  settle: ({ org }, rule) => org.store.alertRules.update(rule, { state: rule.enabled ? "ACTIVE" : "INACTIVE" }),
};
