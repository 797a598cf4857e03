import { hasFailed, isGone, phaseOf, providerPhaseOf } from "../fabric/status.ts";
import { type Item, itemOf } from "../query/item.ts";
import type { End } from "../resources/connections/model.ts";
import { cloudAt } from "../resources/service-profiles/clouds.ts";
import type { WriteSummary } from "../resources/write-summary.ts";

const MINUTE_MS = 60_000;
const USUAL_ORDER_MS = 30 * MINUTE_MS;
const USUAL_DELETION_MS = 20 * MINUTE_MS;

export interface Order extends Item {
  providerStatus?: string;
  direction?: string;
  z?: Pick<End, "kind" | "name">;
}

type Party = "us" | "provider" | "equinix" | "unknown";
type NextStep = [party: Party, step: string];

const CHASE_EQUINIX: NextStep = ["equinix", "Open a case with Equinix support."];
const RETRY: NextStep = ["us", "Correct what the errors name, then retry the order."];
const SET_UP_PEERING: NextStep = ["us", "Set up BGP peering in the provider's console."];
const CHASE_PROVIDER: NextStep = ["provider", "Ask the provider to finish its side."];
const ACCEPT_IN_CONSOLE: NextStep = ["us", "Accept the connection in the provider's console."];
const OURS_TO_ACCEPT: NextStep = ["us", "Accept it with connection_action, or reject it in the Equinix portal."];
const PROVE_ASN =
  "Prove that the ASN is yours, unless you have. For RPKI, sign the message that fabric_get shows, and send the signature with asn_update.";

const NEXT_STEPS: Record<string, NextStep> = {
  PROVISIONING: CHASE_EQUINIX,
  REPROVISIONING: CHASE_EQUINIX,
  DEPROVISIONING: CHASE_EQUINIX,
  NOT_DEPROVISIONED: CHASE_EQUINIX,
  TO_BE_DELETED: CHASE_EQUINIX,
  PENDING: CHASE_EQUINIX,
  REQUESTED: CHASE_EQUINIX,
  APPROVED: CHASE_EQUINIX,
  DRAFT: ["us", "Submit or discard the draft in the Equinix portal."],
  PENDING_APPROVAL: ["provider", "Ask the provider to approve it, or accept it in its console if it has one."],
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
  /** The account has yet to accept the connection, or to set up its peering, in the provider's console. */
  inConsole?: "acceptance" | "peering";
  /** Equinix has built its side and charges for it, though the order is not finished. */
  billing?: true;
}

type Unfinished = Pick<Wait, "status" | "since" | "inConsole"> & { failed?: boolean; next?: NextStep };

function unfinishedByProvider(status = ""): Unfinished | undefined {
  const phase = providerPhaseOf(status);
  if (phase === "failed") return { status, failed: true, next: CHASE_PROVIDER };
  if (phase !== "provisioning" && phase !== "awaiting_setup") return undefined;
  // The table's other statuses are Equinix's, and mean something else from a provider.
  if (status.startsWith("PENDING_")) return { status, next: NEXT_STEPS[status] ?? CHASE_PROVIDER };
  return { status, next: phase === "awaiting_setup" ? ACCEPT_IN_CONSOLE : CHASE_PROVIDER };
}

/** Fabric shows a cloud that waits for its own customer as if it waited for the provider. */
function unfinishedInConsole({ status = "", providerStatus = "", z, dead }: Order): Unfinished | undefined {
  const cloud = cloudAt(z);
  const isBuilt = status === "PENDING_APPROVAL" || ["in_service", "awaiting_setup"].includes(phaseOf(status));
  if (!cloud || dead || !isBuilt) return undefined;
  const thenRouting =
    status === "PENDING_INTERFACE_CONFIGURATION" ? " It also lacks its routing: DIRECT, then BGP." : "";
  const waitsIn = (...words: string[]) => [status, providerStatus].find((each) => words.includes(each));
  const [unaccepted, unpeered] = [
    waitsIn("PENDING_APPROVAL", "NOT_PROVISIONED"),
    waitsIn("PENDING_BGP", "PENDING_BGP_PEERING"),
  ];
  if (unaccepted && cloud.acceptance)
    return { status: unaccepted, inConsole: "acceptance", next: ["us", cloud.acceptance + thenRouting] };
  return unpeered ? { status: unpeered, inConsole: "peering", next: ["us", cloud.peering + thenRouting] } : undefined;
}

function unfinished(order: Order): Unfinished | undefined {
  const { status, change, changeLog } = order;
  const since = changeLog.updatedAt ?? changeLog.createdAt;
  // Neither a port that was switched off, nor something with no status at all, is known to be an order.
  if (status === undefined || phaseOf(status) === "inactive") return undefined;
  const inConsole = unfinishedInConsole(order);
  if (inConsole) return { ...inConsole, since };
  if (phaseOf(status) !== "in_service" || order.dead)
    return { status, since, failed: hasFailed(status), next: NEXT_STEPS[status] };
  const byProvider = unfinishedByProvider(order.providerStatus);
  if (byProvider) return { ...byProvider, since };
  if (!change?.pending || !change.status) return undefined;
  return {
    status: change.status,
    since: change.updatedAt ?? change.createdAt ?? since,
    next: NEXT_STEPS[change.status],
  };
}

/** What an order or a change is waiting for, if anything. */
export function waitOf(order: Order, now: number): Wait | undefined {
  const found = unfinished(order);
  if (!found) return undefined;
  const { status, since, inConsole, failed = false, next = ["unknown", "Look at it with fabric_get."] } = found;
  const [waitingOn, step] = order.direction === "INCOMING" && /_APPROVAL$/.test(status) ? OURS_TO_ACCEPT : next;
  const age = now - Date.parse(since ?? "");
  const isOnTime = age < (phaseOf(status) === "deleting" ? USUAL_DELETION_MS : USUAL_ORDER_MS);
  const isBuilt = inConsole !== undefined || ["in_service", "awaiting_setup"].includes(phaseOf(order.status));
  // The side that orders a connection pays for it.
  const billing = (isBuilt && !order.dead && order.z !== undefined && order.direction !== "INCOMING") || undefined;
  return {
    status,
    since,
    ageMs: Number.isNaN(age) ? undefined : age,
    failed,
    stuck: failed || !isOnTime,
    waitingOn,
    step,
    inConsole,
    billing,
  };
}

/** What is left of a write, and whose move it is, from its resource as it is now. */
export function waitingOf(summary: WriteSummary): WriteSummary["waiting"] {
  const { state: status, provider_status: providerStatus, change_status, cloud_profile, incoming, resource } = summary;
  if (resource === "asn" && summary.type === "PUBLIC_ASN" && status === "PENDING")
    return { on: "us", next_step: PROVE_ASN };
  if (resource !== "connection" && resource !== "port" && resource !== "router") return undefined;
  const order: Order = {
    ...itemOf({ state: status, change: { status: change_status } }),
    providerStatus,
    direction: incoming && "INCOMING",
    z: resource === "connection" ? { kind: "profile", name: cloud_profile } : undefined,
  };
  const wait = isGone(status) ? undefined : waitOf(order, 0);
  // A failure is reported as one, with advice of its own.
  if (!wait || wait.failed || wait.waitingOn === "unknown") return undefined;
  const usual = `Equinix is working on it. If that takes over ${USUAL_ORDER_MS / MINUTE_MS} minutes, open a case with its support.`;
  return { on: wait.waitingOn, next_step: wait.waitingOn === "equinix" ? usual : wait.step, billing: wait.billing };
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
