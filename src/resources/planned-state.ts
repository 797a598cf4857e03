import type { ChangeType, Compiled } from "../change/change-type.ts";
import { assembled } from "../change/field-map.ts";
import { changesAny } from "../change/patch.ts";
import type { Call } from "../fabric/catalogue.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import { asList, asNumber } from "../fabric/reply.ts";
import { masked } from "../fabric/secrets.ts";
import { scanPages } from "../query/pager.ts";
import { at, isRecord, type JsonRecord, rowsOf } from "../util/json.ts";
import { groupBy } from "../util/lists.ts";
import { addressOf, collectionAt, idsIn } from "./addresses.ts";
import { STREAM_QUOTAS } from "./streams/quotas.ts";
import { idInReply } from "./write-summary.ts";

/** A step of a plan. `standIns` are the made-up ids of what it will make. */
interface PlannedWrite extends Pick<Compiled, "call" | "before" | "after">, Pick<ChangeType, "kind" | "resource"> {
  inPlan?: { id: string; standIns: { uuid: string; redundancy_group: string } };
}

const patchesOf = ({ body }: Call) => asList(body as readonly { path: string; value?: unknown }[] | undefined);

/** The lists that show an attachment, and its id in each. A route policy's also shows in the policy's connections. */
function listingsOf(address: string): { list: string; uuid: string }[] {
  const cut = address.lastIndexOf("/");
  const own = { list: address.slice(0, cut), uuid: address.slice(cut + 1) };
  const [, root, connection, policy] = /^(.*)\/connections\/([^/]+)\/(route\w+s\/[^/]+)$/.exec(address) ?? [];
  return connection ? [own, { list: `${root}/${policy}/connections`, uuid: connection }] : [own];
}

/** What a step will have made, as far as its request says: the list it joins, and its rows there. */
function rowsMadeBy({ kind, call, resource, inPlan }: PlannedWrite): { list: string; rows: JsonRecord[] }[] {
  const address = addressOf(call);
  const body = masked(isRecord(call.body) ? call.body : {});
  if (kind === "attach")
    return listingsOf(address).map(({ list, uuid }) => ({
      list,
      rows: [{ ...body, uuid, attachmentStatus: "ATTACHED" }],
    }));
  if (kind !== "create" || !inPlan) return [];
  const ready = {
    plannedByStep: inPlan.id,
    state: ["connection", "network", "port"].includes(resource) ? "ACTIVE" : "PROVISIONED",
    operation: { equinixStatus: "PROVISIONED" },
  };
  if (address.endsWith("/bulk"))
    return [{ list: collectionAt(address), rows: rowsOf(body).map((row) => ({ ...row, ...ready })) }];
  const redundancy = resource === "connection" && {
    redundancy: { priority: at(body, "redundancy", "priority"), group: inPlan.standIns.redundancy_group },
  };
  return [{ list: address, rows: [{ ...body, ...ready, ...redundancy, uuid: inPlan.standIns.uuid }] }];
}

/** The paths that a step patches, if it updates a connection or a router. Those take one field a step. */
export function fieldsPatchedBy({ call }: PlannedWrite): string[] {
  const takesOneField = call.operation === "updateConnectionByUuid" || call.operation === "updateCloudRouterByUuid";
  return takesOneField ? patchesOf(call).map(({ path }) => path) : [];
}

const effects = new WeakMap<PlannedWrite, ReturnType<typeof workOutEffect>>();

function workOutEffect(step: PlannedWrite) {
  const [subject = ""] = idsIn(addressOf(step.call));
  const removed = step.kind === "detach" ? listingsOf(addressOf(step.call)) : [];
  return { step, subject, made: rowsMadeBy(step), removed, standIns: Object.values(step.inPlan?.standIns ?? {}) };
}

/** What a step makes and acts on. Every later step asks, so it is worked out once. */
function effectOf(step: PlannedWrite) {
  const effect = effects.get(step) ?? workOutEffect(step);
  effects.set(step, effect);
  return effect;
}

/** The row that a step acts on, as the step will leave it: a connection or router with its patch, or a stream with its count. */
function leftBy(row: JsonRecord, step: PlannedWrite): JsonRecord {
  if (fieldsPatchedBy(step).length)
    return assembled(
      patchesOf(step.call).map(({ path, value }) => [path, value]),
      row,
    );
  const counter = Object.entries(STREAM_QUOTAS).find(([resource]) => resource === step.resource)?.[1].counter;
  if (!counter || (step.kind !== "create" && !changesAny(step, "attached"))) return row;
  return {
    ...row,
    [counter]: (asNumber((row as Reply.Stream)[counter as "assetsCount"]) ?? 0) + (step.kind === "detach" ? -1 : 1),
  };
}

/** A reader that shows the estate as the earlier steps of a plan will leave it, so that a later step is checked against that. */
export function withPlannedState(reader: Pick<Reader, "read">, earlier: PlannedWrite[]): Pick<Reader, "read"> {
  const source = withPlannedRows(reader, earlier);
  const bySubject = groupBy(earlier.map(effectOf), ({ subject }) => subject);
  const planned = (row: JsonRecord) => {
    const id = idInReply(row)?.toLowerCase();
    return ((id && bySubject.get(id)) || []).reduce((left, { step }) => leftBy(left, step), row);
  };
  return {
    async read(call: Call, signal?: AbortSignal) {
      const reply = await source.read(call, signal);
      if (!isRecord(reply)) return reply;
      return Array.isArray(reply.data) ? { ...reply, data: rowsOf(reply).map(planned) } : planned(reply);
    },
  };
}

/** A reader that finds nothing under a made-up id, and does not ask Fabric about it. */
export function withoutStandIns(reader: Pick<Reader, "read">, standIns: string[]): Pick<Reader, "read"> {
  return {
    read: async (call, signal) =>
      idsIn(call).some((id) => standIns.includes(id)) ? { data: [] } : reader.read(call, signal),
  };
}

/** A reader that also shows what the earlier steps will make, and not what they will detach. */
function withPlannedRows(reader: Pick<Reader, "read">, earlier: PlannedWrite[]): Pick<Reader, "read"> {
  const made = earlier.flatMap((step) => effectOf(step).made);
  const removed = earlier.flatMap((step) => effectOf(step).removed);
  const existing = withoutStandIns(
    reader,
    earlier.flatMap((step) => effectOf(step).standIns),
  );
  return {
    async read(call: Call, signal?: AbortSignal) {
      const address = addressOf(call);
      const one = made
        .filter(({ list }) => address.startsWith(list))
        .flatMap(({ list, rows }) => rows.filter((row) => `${list}/${row.uuid}` === address))[0];
      if (one) return one;

      const list = address.replace(/\/search$/, "");
      // A search's filter is not applied here, since the estate checks every row against its filters anyway.
      const added = made.filter((each) => each.list === list).flatMap(({ rows }) => rows);
      const gone = removed.filter((each) => each.list === list).map(({ uuid }) => uuid.toLowerCase());
      if (added.length + gone.length === 0) return existing.read(call, signal);
      // All on one page, since the planned rows would shift Fabric's page breaks.
      const real = await scanPages(call, existing.read, (rows) => rows, { signal });
      const data = [...real.filter((row) => !gone.includes(idInReply(row)?.toLowerCase() ?? "")), ...added];
      return { pagination: { offset: 0, total: data.length }, data };
    },
  };
}
