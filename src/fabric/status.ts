// What Fabric's status words mean. They are open sets, and every resource spells them a little differently.

/** The first pattern that fits decides. */
const PHASES = [
  ["deleted", /^(DEPROVISIONED|DELETED|CANCELLED|DETACHED)$/],
  ["deleting", /DEPROVISION|DELET|^DETACHING$/],
  ["failed", /FAILED|REJECTED|ERROR|^NOT_PROVISIONED$|^OUT_OF_BANDWIDTH$/],
  // Equinix has done its part, and the customer's routing or peering comes next.
  ["awaiting_setup", /^PENDING_(INTERFACE_CONFIGURATION|BGP_PEERING|BGP_CONFIGURATION)$/],
  ["provisioning", /^(PROVISIONING|ORDERING|ATTACHING|CREATING|DRAFT|PENDING.*)$/],
  ["updating", /^(REPROVISIONING|UPDATING)$/],
  ["in_service", /^(PROVISIONED|ACTIVE|ADDED|ATTACHED|AVAILABLE)$/],
  ["inactive", /^(INACTIVE|EXPIRED)$/],
] as const;

export type Phase = (typeof PHASES)[number][0] | "unknown";

export const phaseOf = (status = ""): Phase => PHASES.find(([, words]) => words.test(status))?.[0] ?? "unknown";

/** From a provider, NOT_PROVISIONED is no failure: the customer has yet to accept the connection in its console. */
export const providerPhaseOf = (status?: string): Phase =>
  status === "NOT_PROVISIONED" ? "awaiting_setup" : phaseOf(status);

/** A resource with one of these as its Equinix status is dead even while its `state` reads ACTIVE. */
export const DEAD_EQUINIX_STATUSES = [
  "DEPROVISIONED",
  "DELETED",
  "CANCELLED",
  "REJECTED",
  "REJECTED_ACK",
  "PENDING_DELETE",
];

/** Asked for and not yet applied. Fabric refuses another change until it is. */
export const isChangePending = (status = "") => /^(REQUESTED|SUBMITTED_FOR_APPROVAL|APPROVED)$/.test(status);

/** Failed, deleted, or on its way out. */
export const hasEnded = (status?: string) => hasFailed(status) || isGone(status);

/** Deleted, or on its way out. */
export const isGone = (status?: string) => ["deleting", "deleted"].includes(phaseOf(status));

/** Failed to be made or changed, or failed to be deleted. */
export const hasFailed = (status?: string) => phaseOf(status) === "failed" || status === "NOT_DEPROVISIONED";

/** An order that Equinix never built, and so never billed. */
export const wasNeverProvisioned = (status = "") =>
  /^(DRAFT|FAILED|NOT_PROVISIONED|AUTO_APPROVAL_FAILED)$/.test(status);

export const hasChangeFailed = (status?: string) => phaseOf(status) === "failed";

interface Statuses {
  status?: string;
  dead?: boolean;
  change?: { status?: string };
}

/** Whether it is built and able to carry traffic. Whether it does is its operational status, which is another field. */
export const isInService = ({ dead, status }: Statuses) =>
  !dead && ["in_service", "updating"].includes(phaseOf(status));

/** A resource that Fabric gives no status for is not known to be out of service. */
export const mayBeInService = (item: Statuses) => isInService(item) || (!item.dead && item.status === undefined);

/** Whether a resource can take another write. A status that we do not know leaves that to Fabric. */
export function readinessOf({ status, change }: Statuses): "settled" | "changing" | "failed" {
  // An attachment that is gone, or going, can be made again.
  if (status === "DETACHED" || status === "DETACHING") return status === "DETACHED" ? "settled" : "changing";
  if (hasEnded(status)) return "failed";
  return ["provisioning", "updating"].includes(phaseOf(status)) || isChangePending(change?.status)
    ? "changing"
    : "settled";
}
