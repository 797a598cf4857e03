import { demand } from "../errors.ts";
import { at, isRow, listAt, omit, type Row } from "../json.ts";
import { DIALECTS } from "../query/dialects.ts";
import { alertRules, assetFields, streamAssets, streamSubscriptions, streams } from "../resources/streams.ts";
import {
  answer,
  attachTo,
  type Call,
  create,
  detach,
  type Handler,
  list,
  type Operations,
  remove,
  replace,
  search,
  show,
} from "./handlers.ts";

const STREAM = "streams/{streamId:streams}";
const ASSET = `${STREAM}/{asset}/{assetId}`;
const DEVICE = `${STREAM}/devices/{deviceId}`;
const SUBSCRIPTION = `${STREAM}/subscriptions/{subscriptionId:streamSubscriptions}`;
const RULE = `${STREAM}/alertRules/{alertRuleId:alertRules}`;

const namedAsset = ({ org, params }: Call): Row =>
  params.deviceId
    ? { ...assetFields(org, "networkEdgeDevices", params.deviceId), type: "VIRTUAL_DEVICE" }
    : assetFields(org, params.asset ?? "", params.assetId ?? "");

/** Only the search says which stream and project an asset is in. */
const unplaced = (handler: Handler): Handler => ({
  ...handler,
  run(call) {
    const { status, body } = handler.run(call);
    return { status, body: isRow(body) && omit(body, "streamUuid", "projectId") };
  },
});

/** Runs a handler on the stream's record of the asset that the path names. */
const onAttached = (handler: Handler): Handler => ({
  ...handler,
  run: (call) =>
    handler.run({ ...call, parent: call.row, row: call.org.get("streamAssets", namedAsset(call).uuid, call.row) }),
});

/** The body's interfaces take the place of all that were attached. */
function attachDevice(call: Call): Row {
  const hasInterfaces = listAt(call.body, "/interfaces").length > 0;
  demand(!hasInterfaces || at(call.body, "/metricsEnabled") === true, "/metricsEnabled", "Interfaces need metrics");
  return attachTo(call, streamAssets, call.row, namedAsset(call));
}

/** Only the read of one device shows its interfaces. */
const withoutInterfaces = (handler: Handler): Handler => ({
  ...handler,
  run(call) {
    const { status, body } = handler.run(call);
    const data = listAt(body, "/data")
      .filter(isRow)
      .map((row) => omit(row, "interfaces"));
    return { status, body: isRow(body) && { ...body, data } };
  },
});

const searchSubscriptions = search("streamSubscriptions", ({ org }) => {
  const ofStream = (pointer: string) => (subscription: Row) =>
    at(org.store.streamSubscriptions.parentOf(subscription), pointer);
  return {
    ...DIALECTS.streamSubscriptions,
    derived: { "/streamUuid": ofStream("/uuid"), "/project/projectId": ofStream("/project/projectId") },
  };
});

export const streamOperations: Operations = {
  getStreams: ["GET", "streams", list("streams")],
  searchStreams: ["POST", "streams/search", search("streams")],
  getStreamByUuid: ["GET", STREAM, show],
  createStreams: ["POST", "streams", create(streams, 202)],
  updateStreamByUuid: ["PUT", STREAM, replace(streams)],
  deleteStreamByUuid: ["DELETE", STREAM, remove(streams)],

  searchStreamAssets: ["POST", "streamAssets/search", withoutInterfaces(search("streamAssets"))],
  getStreamAssetByUuid: ["GET", ASSET, unplaced(onAttached(show))],
  updateStreamAssetByUuid: [
    "PUT",
    ASSET,
    unplaced(answer("change", 202, (call) => attachTo(call, streamAssets, call.row, namedAsset(call)))),
  ],
  deleteStreamAssetByUuid: ["DELETE", ASSET, unplaced(onAttached(detach(streamAssets)))],
  getStreamDevice: ["GET", DEVICE, unplaced(onAttached(show))],
  updateStreamDevice: ["PUT", DEVICE, unplaced(answer("change", 202, attachDevice))],

  getStreamSubscriptions: ["GET", `${STREAM}/subscriptions`, list("streamSubscriptions")],
  searchStreamSubscriptions: ["POST", "streamSubscriptions/search", searchSubscriptions],
  getStreamSubscriptionByUuid: ["GET", SUBSCRIPTION, show],
  createStreamSubscriptions: ["POST", `${STREAM}/subscriptions`, create(streamSubscriptions, 202)],
  updateStreamSubscriptionByUuid: ["PUT", SUBSCRIPTION, replace(streamSubscriptions)],
  deleteStreamSubscriptionByUuid: ["DELETE", SUBSCRIPTION, remove(streamSubscriptions)],

  getStreamAlertRules: ["GET", `${STREAM}/alertRules`, list("alertRules")],
  getStreamAlertRuleByUuid: ["GET", RULE, show],
  createStreamAlertRules: ["POST", `${STREAM}/alertRules`, create(alertRules, 202)],
  updateStreamAlertRuleByUuid: ["PUT", RULE, replace(alertRules)],
  deleteStreamAlertRuleByUuid: ["DELETE", RULE, remove(alertRules)],
};
