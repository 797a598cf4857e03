import type * as Reply from "../fabric/generated/replies.ts";
import { asText, asTexts } from "../fabric/reply.ts";
import { DEAD_EQUINIX_STATUSES, hasEnded, isChangePending, phaseOf } from "../fabric/status.ts";
import { isRecord } from "../util/json.ts";

export interface ChangeLog {
  createdBy?: string;
  createdAt?: string;
  updatedBy?: string;
  updatedAt?: string;
}

/** What the view of every resource has. Any field can be missing from a reply, and states are open sets. */
export interface Item {
  /** A service token's handle, a metro's code, a project's id, and otherwise the UUID. */
  uuid: string;
  name?: string;
  type?: string;
  /** Fabric's own `state` field. */
  state?: string;
  /** What an engineer would call its status. It is `state`, unless another field tells the truth better. */
  status?: string;
  /** Deleted, cancelled or rejected. Searches keep returning such rows. */
  dead: boolean;
  projectId?: string;
  changeLog: ChangeLog;
  change?: Change;
}

/** The latest change to a resource. */
export type Change = ReturnType<typeof changeOf>;

/** Network Edge keeps a row's history on the row itself, under names of its own. */
type History = Reply.Changelog &
  Pick<Reply.EdgeVirtualDeviceDetailsResponse, "createdDate" | "lastUpdatedBy" | "lastUpdatedDate">;

/** The fields that rows of any resource can have. */
type AnyRow = History &
  Pick<Reply.Connection, "uuid" | "name" | "type" | "state" | "change" | "changeLog" | "operation" | "project"> &
  Partial<Record<"status" | "attachmentStatus" | "prefix" | "projectId" | "equinixproject", Reply.Scalar>> & {
    changelog?: Reply.Changelog;
  };

const asRow = (row: unknown): AnyRow => (isRecord(row) ? row : {});

/** The project that a row of any reply says it is in, in lower case. */
export function projectIdOf(row: unknown): string | undefined {
  const { project, projectId, equinixproject } = asRow(row);
  return (asText(project?.projectId) ?? asText(projectId) ?? asText(equinixproject))?.toLowerCase();
}

export function changeLogOf(given: unknown): ChangeLog {
  const row = asRow(given);
  const log: History = row.changeLog ?? row.changelog ?? row;
  return {
    createdBy: asText(log.createdBy),
    createdAt: asText(log.createdDateTime) ?? asText(log.createdDate),
    updatedBy: asText(log.updatedBy) ?? asText(log.lastUpdatedBy),
    updatedAt: asText(log.updatedDateTime) ?? asText(log.lastUpdatedDate),
  };
}

function changeOf(change: Reply.Change) {
  const status = asText(change.status);
  return {
    uuid: asText(change.uuid),
    type: asText(change.type),
    status,
    createdAt: asText(change.createdDateTime),
    updatedAt: asText(change.updatedDateTime),
    /** The fields that it patched. The document declares one patch, and Fabric can send a list. */
    paths: asTexts([change.data ?? []].flat().map((patch) => patch?.path)),
    /** Asked for and not yet applied. Fabric refuses another change until it is. */
    pending: isChangePending(status),
  };
}

export function itemOf(given: unknown): Item {
  const row = asRow(given);
  const state = asText(row.state) ?? asText(row.status);
  // `state` can mislead: a usable network is INACTIVE, and a rejected connection ACTIVE.
  const truer = asText(row.attachmentStatus) ?? asText(row.operation?.equinixStatus);
  const isDead = truer === "DETACHED" || DEAD_EQUINIX_STATUSES.includes(truer ?? "");
  return {
    uuid: asText(row.uuid) ?? "",
    // A rule or an IP block goes by its prefix.
    name: asText(row.name) ?? asText(row.prefix),
    type: asText(row.type),
    state,
    // One field can say that it has failed while the other still reads well.
    status: isDead ? truer : phaseOf(state) === "deleted" ? state : ([truer, state].find(hasEnded) ?? truer ?? state),
    dead: isDead || phaseOf(state) === "deleted",
    projectId: projectIdOf(row),
    changeLog: changeLogOf(row),
    change: row.change ? changeOf(row.change) : undefined,
  };
}

/** An attachment that Fabric lists counts unless it is detached or has failed: it may be in force already, or still. */
export const isInForce = ({ status }: Item) => !["deleted", "failed"].includes(phaseOf(status));
