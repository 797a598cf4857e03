import { SIMULATED_ACCOUNTS } from "../../accounts.ts";
import { type Row, rowAt } from "../../json.ts";
import { connections } from "../../resources/connections.ts";
import { SLOWDOWN } from "../../resources/metrics.ts";
import { DAY, HOUR, iso } from "../../state/clock.ts";
import { recordEvent } from "../../state/events.ts";
import { update } from "../../state/lifecycle.ts";
import type { Builder } from "../builder.ts";
import { addStream, addSubscription, type Gap, SINKS } from "../monitoring.ts";
import type { Flawed } from "./resilience.ts";
import type { Truth } from "./truth.ts";

const OLD_BANDWIDTH = 500;
const RECENT = 3 * DAY;

export function plantCapacityFaults(builder: Builder, flawed: Flawed, truth: Truth): void {
  const { store, traffic } = builder.org;
  const { onePort, lan, redundant, seattlePort, frankfurtPort } = flawed;

  const resize = { op: "replace", path: "/bandwidth", value: 2000 };
  update(
    builder.ago(26 * HOUR, SIMULATED_ACCOUNTS.operator.userName),
    connections,
    onePort.primary,
    { ...onePort.primary, bandwidth: resize.value },
    resize,
  );
  traffic.set(onePort.primary, { load: 0.96, dropping: true });
  truth.plant("capacity", "hot", onePort.primary, { dropping: true });
  truth.plant("capacity", "pair_overloaded", onePort.primary, { secondary: onePort.secondary.uuid });
  traffic.set(seattlePort, { erring: true });
  truth.plant("capacity", "port_errors", seattlePort);

  traffic.set(lan.primary, { load: 0.002 });
  truth.plant("capacity", "idle", lan.primary);
  for (const link of [redundant.secondary, lan.secondary]) {
    traffic.set(link, { unmeasured: true });
    truth.plant("capacity", "unmeasured", link);
  }
  const outage = builder.ago(40 * HOUR);
  store.connections.update(lan.secondary, {
    operation: { operationalStatus: "DOWN", opStatusChangedAt: iso(outage.now) },
  });
  recordEvent(outage, lan.secondary, {
    type: "connection.status.down",
    message: `${lan.secondary.name} is DOWN`,
    severity: "ERROR",
  });
  truth.plant("orders", "link_down", lan.secondary);

  // More is allocated on this port than it can carry.
  store.ports.update(frankfurtPort, { bandwidth: 1000, physicalPortsSpeed: 1000, availableBandwidth: -1000 });
  truth.plant("capacity", "oversubscribed", frankfurtPort);
}

export function plantLatency({ org }: Builder, truth: Truth): void {
  const since = org.startedAt - 3 * HOUR;
  org.slowSince.set("LD_FR", since).set("FR_LD", since);
  truth.plant("latency", "slow", { uuid: "LD" }, { from: "LD", to: "FR", factor: SLOWDOWN, since: iso(since) });
}

export function plantMonitoringGaps(
  builder: Builder,
  { lan, oneRouter, onePort, london, single }: Flawed,
  truth: Truth,
): Map<Row, Gap> {
  const { org } = builder;
  builder.rewind(80 * DAY);
  const [unheard, muted, failing] = [
    addStream(builder, "unsubscribed"),
    addStream(builder, "muted"),
    // In another project, so that the first stays under its quota of five streams.
    addStream(builder, "legacy", { projectId: org.store.projects.rows[1]?.projectId }),
  ];
  addSubscription(builder, muted, "paused-chat", SINKS.slack, false);
  const dateTime = iso(org.startedAt - 2 * DAY);
  org.store.streamSubscriptions.update(addSubscription(builder, failing, "old-datadog", SINKS.datadog), {
    operation: {
      suspendedDateTime: dateTime,
      errors: [{ errorCode: "EQ-3000000", errorMessage: "The sink answered 403", dateTime }],
    },
  });

  const gaps: [kind: string, link: Row, gap: Gap][] = [
    ["not_attached", lan.primary, { unattached: true }],
    ["metrics_off", lan.secondary, { metricsEnabled: false }],
    ["no_rule", oneRouter.primary, { noRule: true }],
    ["rule_disabled", oneRouter.secondary, { ruleEnabled: false }],
    ["stale_threshold", onePort.primary, { thresholdsFor: OLD_BANDWIDTH }],
    ["no_destination", onePort.secondary, { stream: unheard }],
    ["destination_disabled", london.primary, { stream: muted }],
    ["destination_failing", single, { stream: failing }],
  ];
  for (const [kind, link] of gaps) truth.plant("monitoring", kind, link);
  return new Map(gaps.map(([, link, gap]) => [link, gap]));
}

/** Notes what people did in the last three days, which the other faults have left in the event log. */
export function noteRecentChanges({ org }: Builder, truth: Truth): void {
  for (const event of org.store.cloudEvents.rows) {
    if (event.authtype !== "user" || Date.parse(String(event.time)) < org.startedAt - RECENT) continue;
    const kind = event.severitytext === "ERROR" ? "failed_change" : "user_change";
    truth.plant("changes", kind, rowAt(event, "/data/resource"), {
      event: event.id,
      user: event.authid,
      time: event.time,
    });
  }
}
