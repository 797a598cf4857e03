import { isInService, mayBeInService } from "../fabric/status.ts";
import type { Inventory } from "../network/inventory.ts";
import { statusOf } from "../network/leg-status.ts";
import { servicesOf } from "../network/links.ts";
import { type Order, spanText, type Wait, waitOf } from "../network/orders.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { CloudEvent } from "../resources/events/model.ts";
import { OLDEST_EVENT_MS, readEvents } from "../resources/events/search.ts";
import type { ServiceToken } from "../resources/service-tokens/model.ts";
import { mapInTurns } from "../util/in-turns.ts";
import { byUuid } from "../util/lists.ts";
import { DAY_MS } from "../util/time.ts";
import { examineBgp } from "./bgp-health.ts";
import { type Finding, OUTAGE_WEIGHT, tally } from "./findings.ts";
import type { Job } from "./job.ts";
import { extendToken, retryOrder } from "./suggestions.ts";

const EXPIRY_WARNING_MS = 14 * DAY_MS;
const CHECKED_LISTS = ["connections", "ports", "routers", "networks"] as const;

export interface ResourceHealth {
  list: (typeof CHECKED_LISTS)[number];
  item: Order & Partial<Pick<Connection, "operationalStatus" | "errors" | "redundancyGroup">>;
  wait?: Wait;
  label: "ok" | "down" | "stuck" | "in_progress" | "inactive" | "unknown";
}

function labelOf({ list, item, wait }: Omit<ResourceHealth, "label">): ResourceHealth["label"] {
  const { status, operationalStatus } = item;
  if (mayBeInService(item) && (operationalStatus === "DOWN" || operationalStatus === "PARTIAL")) return "down";
  if (wait) return wait.stuck ? "stuck" : "in_progress";
  if (status === undefined) return "unknown";
  if (!isInService(item)) return "inactive";
  // Routers and networks have no link status.
  return (list === "connections" || list === "ports") && operationalStatus !== "UP" ? "unknown" : "ok";
}

async function checkStatuses({ scoped }: Inventory, now: number): Promise<ResourceHealth[]> {
  const lists = CHECKED_LISTS.map((list) =>
    mapInTurns(scoped[list] ?? [], (item: ResourceHealth["item"]): ResourceHealth => {
      const wait = waitOf(item, now);
      return { list, item, wait, label: labelOf({ list, item, wait }) };
    }),
  );
  return (await Promise.all(lists)).flat();
}

function unknownFinding({ list, item }: ResourceHealth): Finding {
  return {
    severity: "info",
    kind: "status_unknown",
    about: item,
    evidence: { resource: list, status: item.status ?? "unknown", link: item.operationalStatus },
    next: "Fabric does not say whether it is up. Check it in the Equinix portal or from your own equipment.",
  };
}

/** An order that is stuck, or that is young and will get no further until the account does something. */
function stuckFinding({ list, item, wait }: Required<ResourceHealth>, last: CloudEvent | undefined): Finding {
  const canRetry = list === "connections" && wait.failed && wait.waitingOn === "us";
  return {
    severity: "warning",
    kind: wait.stuck ? "stuck" : "waiting_on_us",
    about: item,
    weight: wait.failed ? OUTAGE_WEIGHT / 2 : 0,
    evidence: {
      resource: list,
      status: wait.status,
      equinix_status: item.status === wait.status ? undefined : item.status,
      provider_status: item.providerStatus,
      age: wait.ageMs === undefined ? "unknown" : spanText(wait.ageMs),
      waiting_on: wait.waitingOn,
      billing: wait.billing,
      errors: item.errors?.length ? item.errors.slice(0, 3) : undefined,
      last_event: last && `${new Date(last.time).toISOString()} ${last.message ?? last.type}`,
    },
    next: wait.step,
    propose: canRetry ? retryOrder(item) : undefined,
  };
}

async function stuckOrders(job: Job, checked: ResourceHealth[], withLastEvents: boolean): Promise<Finding[]> {
  const stuck = checked.flatMap((one) =>
    one.wait?.stuck || one.wait?.waitingOn === "us" ? [{ ...one, wait: one.wait }] : [],
  );
  const subjectOf = ({ list, item }: ResourceHealth) => `${list}/${item.uuid}`;
  const oldest = stuck.reduce((most, { wait }) => Math.max(most, wait.ageMs ?? OLDEST_EVENT_MS), 0);
  const window = { from: job.now - Math.min(oldest + DAY_MS, OLDEST_EVENT_MS), to: job.now };
  const subjects = withLastEvents ? stuck.map(subjectOf) : [];
  const reading = job.estate.reuse({ key: ["last events", subjects] }, async (estate) => {
    const events = await readEvents(estate, { subjects }, window);
    return new Map(events.map((event) => [event.owner, event]));
  });
  const latest = await job.attempt("last events", reading);
  return stuck.map((order) => stuckFinding(order, latest?.get(subjectOf(order))));
}

function downLinks(checked: ResourceHealth[], { all }: Inventory): Finding[] {
  const down = checked.filter(({ label }) => label === "down");
  const groups = new Set(down.flatMap(({ item }) => item.redundancyGroup ?? []));
  const partners = all.connections.filter(({ redundancyGroup }) => redundancyGroup && groups.has(redundancyGroup));
  const services = servicesOf(partners.filter(mayBeInService));
  const ports = byUuid(all.ports);
  const partnerUp = new Map<string, boolean | "unknown">();
  for (const legs of services.values()) {
    for (const leg of legs.length > 1 ? legs : []) {
      const states = legs
        .filter((other) => other !== leg)
        .map((other) => statusOf({ ports }, { connection: other }).state);
      partnerUp.set(leg.uuid, states.includes("up") || (states.includes("unknown") && "unknown"));
    }
  }
  return down.map(({ list, item }) => ({
    severity: partnerUp.get(item.uuid) === true || item.operationalStatus === "PARTIAL" ? "warning" : "critical",
    kind: list === "ports" ? "port_down" : "link_down",
    about: item,
    weight: OUTAGE_WEIGHT,
    evidence: { status: item.operationalStatus, partner_up: partnerUp.get(item.uuid) },
    next:
      list === "ports"
        ? "Check the optic and the cross connect. fabric_check_resilience with if_down shows what depends on it."
        : "Check the ports or devices at both ends, then open a case with Equinix.",
  }));
}

function expiringToken(token: ServiceToken, now: number): Finding[] {
  const left = Date.parse(token.expiresAt ?? "") - now;
  // A token is INACTIVE until somebody uses it.
  if (token.status !== "INACTIVE" || !(left < EXPIRY_WARNING_MS)) return [];
  const evidence = { expires: token.expiresAt, left: spanText(left) };
  const next = "Have it redeemed, or extend it.";
  return [{ severity: "info", kind: "token_expiring", about: token, evidence, next, propose: extendToken(token, now) }];
}

export async function examineHealth(job: Job, inventory: Inventory, { withLastEvents = true } = {}) {
  const { scoped } = inventory;
  const checked = await checkStatuses(inventory, job.now);
  const expiring = scoped.service_tokens?.map((token) => expiringToken(token, job.now));
  const [stuck, bgp] = await Promise.all([stuckOrders(job, checked, withLastEvents), examineBgp(job, inventory)]);
  const counted = CHECKED_LISTS.filter((list) => scoped[list]).map((list) => [
    list,
    tally(checked.filter((one) => one.list === list).map(({ label }) => label)),
  ]);
  return {
    checked,
    sessionsById: bgp.sessionsById,
    counts: {
      ...Object.fromEntries(counted),
      service_tokens: expiring && tally(expiring.map((found) => (found.length ? "expiring" : "other"))),
      ...bgp.counts,
    },
    findings: [
      ...downLinks(checked, inventory),
      ...bgp.findings,
      ...stuck,
      ...(expiring ?? []).flat(),
      ...checked.filter(({ label }) => label === "unknown").map(unknownFinding),
    ],
  };
}
