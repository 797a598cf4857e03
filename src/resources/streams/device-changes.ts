import * as z from "zod";
import { attached, attachmentAt, isAttached } from "../../change/attachment.ts";
import { defineChange } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { changesAny } from "../../change/patch.ts";
import { combineDetails, readSubject, settled } from "../../change/subject.ts";
import { callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumber } from "../../fabric/reply.ts";
import { DEVICES } from "../devices/search.ts";
import { checkStreamQuota } from "./quotas.ts";
import { STREAMS } from "./search.ts";
import { BILLED } from "./stream-changes.ts";

const ascending = (ids: number[]) => [...new Set(ids)].sort((a, b) => a - b);

export const streamDeviceAttach = defineChange({
  name: "stream_device_attach",
  summary: "Send the metrics of a Network Edge device's interfaces to a stream. Those already on it stay.",
  resource: "stream_asset",
  kind: "attach",
  spec: z.strictObject({
    stream_uuid: field.id,
    device_uuid: field.id,
    interface_ids: z.array(z.int().min(0)).min(1).max(100),
  }),
  example: { stream_uuid: field.exampleId(1), device_uuid: field.exampleId(2), interface_ids: [4] },
  async compile({ stream_uuid, device_uuid, interface_ids }, { estate }) {
    const path = { streamId: stream_uuid, deviceId: device_uuid };
    const [holder, thing, row] = await Promise.all([
      settled(estate, STREAMS, stream_uuid),
      readSubject(estate, DEVICES, device_uuid),
      attachmentAt(estate, callTo("getStreamDevice", { path })),
    ]);
    const known = thing.view.interfaceIds;
    const absent = known.length ? interface_ids.filter((id) => !known.includes(id)) : [];
    if (absent.length)
      throw field.checkFailed(`The ${thing.words} has no interface ${absent.join(", ")}. It has ${known.join(", ")}.`);
    const current = isAttached(row) ? (row as Reply.StreamAsset) : {};
    const had = ascending(asList(current.interfaces).flatMap(({ id }) => asNumber(id) ?? []));
    // Fabric detaches every interface that the request leaves out, and takes interfaces only with metrics on.
    const all = ascending([...had, ...interface_ids]);
    const call = callTo("updateStreamDevice", {
      path,
      body: { metricsEnabled: true, interfaces: all.map((id) => ({ id })) },
    });
    const { before, after, ...change } = attached({ holder, thing, row }, call);
    return combineDetails(
      {
        ...change,
        call,
        before: { ...before, metrics_enabled: asFlag(current.metricsEnabled), interface_ids: had },
        after: { ...after, metrics_enabled: true, interface_ids: all },
        effects: ["The events and metrics of these interfaces go to every subscription of the stream."],
      },
      BILLED,
      changesAny({ before, after }, "attached") && checkStreamQuota(holder, "stream_asset"),
    );
  },
});
