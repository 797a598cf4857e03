import { at, listAt, textAt } from "../util/json.ts";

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
}

/** The latest change to a resource. */
export interface Change {
  uuid?: string;
  type?: string;
  status?: string;
  createdAt?: string;
  updatedAt?: string;
  /** Asked for and not yet applied. Fabric refuses another change until it is. */
  pending: boolean;
}

export const DEAD_STATES: readonly string[] = ["DEPROVISIONED", "DELETED", "CANCELLED"];
const PENDING_CHANGES = ["REQUESTED", "SUBMITTED_FOR_APPROVAL", "APPROVED"];

/** The project that a row of any reply says it is in, in lower case. */
export function projectIdOf(row: unknown): string | undefined {
  return (
    textAt(row, "project", "projectId") ??
    textAt(row, "projectId") ??
    textAt(row, "equinixproject")
  )?.toLowerCase();
}

export function changeLogOf(row: unknown): ChangeLog {
  // Fabric spells it both ways, and Network Edge keeps these on the row itself.
  const log = at(row, "changeLog") ?? at(row, "changelog") ?? row;
  return {
    createdBy: textAt(log, "createdBy"),
    createdAt: textAt(log, "createdDateTime") ?? textAt(log, "createdDate"),
    updatedBy: textAt(log, "updatedBy") ?? textAt(log, "lastUpdatedBy"),
    updatedAt: textAt(log, "updatedDateTime") ?? textAt(log, "lastUpdatedDate"),
  };
}

export function changeOf(row: unknown): Change | undefined {
  const change = at(row, "change");
  if (!change) return undefined;
  const status = textAt(change, "status");
  return {
    uuid: textAt(change, "uuid"),
    type: textAt(change, "type"),
    status,
    createdAt: textAt(change, "createdDateTime"),
    updatedAt: textAt(change, "updatedDateTime"),
    pending: PENDING_CHANGES.includes(status ?? ""),
  };
}

export function itemOf(row: unknown): Item {
  const state = textAt(row, "state") ?? textAt(row, "status");
  return {
    uuid: textAt(row, "uuid") ?? "",
    name: textAt(row, "name"),
    type: textAt(row, "type"),
    state,
    status: state,
    dead: DEAD_STATES.includes(state ?? ""),
    projectId: projectIdOf(row),
    changeLog: changeLogOf(row),
  };
}

export function flagAt(value: unknown, ...path: string[]): boolean | undefined {
  const found = at(value, ...path);
  return typeof found === "boolean" ? found : undefined;
}

export function numbersAt(value: unknown, ...path: string[]): number[] {
  return listAt(value, ...path)
    .map(Number)
    .filter(Number.isFinite);
}
