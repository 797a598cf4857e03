import { type Finding, OUTAGE_WEIGHT } from "../insight/findings.ts";
import type { ResourceHealth } from "../insight/health.ts";
import type { checkHealth } from "../insight/health-check.ts";
import { ranked } from "../insight/report.ts";
import { statusOf } from "../network/leg-status.ts";
import { routerUuidOf } from "../network/links.ts";
import { byUuid, groupBy } from "../util/lists.ts";
import type { ViewState } from "./data.ts";
import { titleOf, worstFirst } from "./wording.ts";

type Health = Awaited<ReturnType<typeof checkHealth>>;
type Judged = { state: ViewState; status: string };

const BY_LABEL: Record<ResourceHealth["label"], Judged> = {
  ok: { state: "up", status: "Up" },
  down: { state: "fault", status: "Down" },
  stuck: { state: "warning", status: "Stuck" },
  in_progress: { state: "pending", status: "In progress" },
  inactive: { state: "inactive", status: "Not in service" },
  unknown: { state: "unknown", status: "Status unknown" },
};

/** A link that is down is drawn as a fault even while its partner is up, and its finding is only a warning. */
function byFinding({ kind, severity, weight = 0 }: Finding): Judged {
  const isFault = severity === "critical" || weight >= OUTAGE_WEIGHT;
  return { state: kind === "bgp_unknown" ? "unknown" : isFault ? "fault" : "warning", status: titleOf(kind) };
}

/** Gives how to draw each resource that the health check covered. Only what was seen to be up is `up`. */
export function statesOf({ inventory, checked, findings, sessionsById }: Health): (uuid: string) => Judged {
  const problems = groupBy(
    ranked(findings.filter(({ severity }) => severity !== "info")),
    ({ finding }) => finding.about.uuid,
  );
  const labels = new Map(checked.map(({ item, label }) => [item.uuid, label]));
  const connections = byUuid(inventory.scoped.connections);
  const ports = byUuid(inventory.all.ports);

  return (uuid) => {
    const [worst] = worstFirst(problems.get(uuid)?.map(({ finding }) => byFinding(finding)) ?? []);
    if (worst) return worst;
    const [label = "unknown", connection] = [labels.get(uuid), connections.get(uuid)];
    if (label !== "ok" || !connection) return BY_LABEL[label];

    const sessions = routerUuidOf(connection) ? (sessionsById.get(uuid) ?? { unread: "BGP sessions" }) : undefined;
    const { state, cause = "" } = statusOf({ ports }, { connection, sessions });
    if (state === "up") return BY_LABEL.ok;
    if (sessions && !sessionsById.has(uuid)) return { state: "unknown", status: "BGP not read yet" };
    // What else keeps a link down with no finding is a choice or an unfinished order, such as BGP that is switched off.
    const whenDown = cause === "port down" ? "fault" : "inactive";
    return { state: state === "unknown" ? "unknown" : state === "down" ? whenDown : "warning", status: titleOf(cause) };
  };
}
