import { isInService } from "../fabric/status.ts";
import type { Change, Item } from "../query/item.ts";

const MINUTE_MS = 60_000;
const PATIENCE_MS = 30 * MINUTE_MS;
const DELETION_PATIENCE_MS = 20 * MINUTE_MS;

export interface Order extends Item {
  providerStatus?: string;
  direction?: string;
  change?: Change;
}

type Party = "us" | "provider" | "equinix" | "unknown";
type Move = [party: Party, step: string];

const CHASE_EQUINIX: Move = ["equinix", "Open a case with Equinix support."];
const RETRY: Move = ["us", "Correct what the errors name, then retry the order."];
const SET_UP_PEERING: Move = ["us", "Set up BGP peering in the provider's console."];
const CHASE_PROVIDER: Move = ["provider", "Ask the provider to finish its side."];
const OURS_TO_ACCEPT: Move = ["us", "Accept or reject it."];

const MOVES: Record<string, Move> = {
  PROVISIONING: CHASE_EQUINIX,
  REPROVISIONING: CHASE_EQUINIX,
  DEPROVISIONING: CHASE_EQUINIX,
  NOT_DEPROVISIONED: CHASE_EQUINIX,
  TO_BE_DELETED: CHASE_EQUINIX,
  PENDING: CHASE_EQUINIX,
  REQUESTED: CHASE_EQUINIX,
  APPROVED: CHASE_EQUINIX,
  DRAFT: ["us", "Submit or discard the draft in the Equinix portal."],
  PENDING_APPROVAL: ["provider", "Ask the provider to approve it. A cloud connection is accepted in its console."],
  SUBMITTED_FOR_APPROVAL: ["provider", "Ask the provider to approve the change. The old values apply until then."],
  PENDING_AUTO_APPROVAL: CHASE_PROVIDER,
  PENDING_PROVIDER_VLAN: CHASE_PROVIDER,
  PENDING_PROVIDER_VLAN_ERROR: CHASE_PROVIDER,
  PENDING_CONFIGURATION: CHASE_PROVIDER,
  PENDING_BGP_PEERING: SET_UP_PEERING,
  PENDING_BGP: SET_UP_PEERING,
  PENDING_INTERFACE_CONFIGURATION: ["us", "Add its routing protocols: DIRECT, then BGP."],
  PENDING_CROSS_CONNECT: ["us", "Have the cross connect completed at the patch panel."],
  NOT_PROVISIONED: RETRY,
  AUTO_APPROVAL_FAILED: RETRY,
  FAILED: RETRY,
};
const FAILURE = /^NOT_(DE)?PROVISIONED$|FAILED$|ERROR$|^REJECTED$/;
const PROVIDER_UNFINISHED = /^(PENDING_|PROVISIONING$|ORDERING$|FAILED$|ERROR$|REJECTED$)/;

export interface Wait {
  /** The status that it waits in. */
  status: string;
  /** Fabric does not say when a state began, so this is its last update. */
  since?: string;
  ageMs?: number;
  failed: boolean;
  /** Failed, or waiting for longer than is usual. */
  stuck: boolean;
  waitingOn: Party;
  step: string;
}

function unfinished(order: Order): { status: string; since?: string; move?: Move } | undefined {
  const { status, providerStatus = "", change, changeLog } = order;
  const since = changeLog.updatedAt ?? changeLog.createdAt;
  // Neither a port that was switched off, nor something with no status at all, is known to be an order.
  if (status === "INACTIVE" || status === undefined) return undefined;
  if (!isInService(order) || status === "REPROVISIONING") return { status, since, move: MOVES[status] };
  if (PROVIDER_UNFINISHED.test(providerStatus)) {
    const move = providerStatus.startsWith("PENDING_") ? MOVES[providerStatus] : undefined;
    return { status: providerStatus, since, move: move ?? CHASE_PROVIDER };
  }
  if (!change?.pending || !change.status) return undefined;
  return { status: change.status, since: change.updatedAt ?? change.createdAt ?? since, move: MOVES[change.status] };
}

/** What an order or a change is waiting for, if anything. */
export function waitOf(order: Order, now: number): Wait | undefined {
  const found = unfinished(order);
  if (!found) return undefined;
  const { status, since, move = ["unknown", "Look at it with fabric_get."] } = found;
  const [waitingOn, step] = order.direction === "INCOMING" && /_APPROVAL$/.test(status) ? OURS_TO_ACCEPT : move;
  const age = now - Date.parse(since ?? "");
  const failed = FAILURE.test(status);
  const isYoung = age < (status === "DEPROVISIONING" ? DELETION_PATIENCE_MS : PATIENCE_MS);
  return {
    status,
    since,
    ageMs: Number.isNaN(age) ? undefined : age,
    failed,
    stuck: failed || !isYoung,
    waitingOn,
    step,
  };
}

/** A span as people say it, to the nearest whole unit. */
export function spanText(ms: number): string {
  const minutes = Math.max(0, Math.round(ms / MINUTE_MS));
  return minutes < 120
    ? `${minutes}m`
    : minutes < 2880
      ? `${Math.round(minutes / 60)}h`
      : `${Math.round(minutes / 1440)}d`;
}
