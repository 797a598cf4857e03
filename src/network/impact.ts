import { sum } from "../util/numbers.ts";

/** Worst first. */
export const RISKS = ["outage", "unknown", "caution", "none"] as const;
export type Risk = (typeof RISKS)[number];

/** Within one risk, worst first. */
const IMPACT_KINDS = [
  "service_down",
  "prefixes_lost",
  "overloaded",
  "route_cap",
  "not_checked",
  "redundancy_lost",
  "not_diverse",
  "port_full",
  "alert_stale",
] as const;
export type ImpactKind = (typeof IMPACT_KINDS)[number];

export interface Impact {
  kind: ImpactKind;
  risk: Exclude<Risk, "none">;
  /** The name of the service's primary connection, or of the router or port that it is about. */
  service: string;
  /** Whole sentences, led by the risk in capitals. */
  message: string;
  /** For `prefixes_lost`, how many. */
  prefixes?: number;
  /** For `route_cap`, the table that is concerned and how many routes it would hold. */
  table?: { router: string; family: number; routes: number; limit: number };
  /** In a plan, the id of the step that brings it about. */
  step?: string;
}

/** One connection at one moment. This is a stored format. */
export interface LinkFacts {
  name: string;
  /** Its A and Z ends, by name. */
  ends: [string, string];
  mbps?: number;
  state: "up" | "impaired" | "down" | "unknown" | "planned";
  /** Why it is not up. */
  cause?: string;
  routes?: { received: number; sent: number };
}

export interface LinkChange {
  /** The worst risk to its service. */
  risk: Risk;
  /** Absent for one that the change orders. */
  before?: LinkFacts;
  after: LinkFacts;
  /** Whether it goes down on the way, and comes back. */
  interrupted?: boolean;
}

export interface Assessment {
  risk: Risk;
  /** Worst first. */
  impact: Impact[];
  /** What is no danger: routes kept and dropped, the age of the evidence, and what Fabric cannot see. */
  notes: string[];
  /** The legs of each service concerned, for a whole change. Earlier releases did not record them. */
  links?: LinkChange[];
}

export function impactOf(kind: ImpactKind, risk: Impact["risk"], service: string, text: string): Impact {
  return { kind, risk, service, message: `${risk.toUpperCase()}: ${text}` };
}

const rankOf = (risk: Risk) => RISKS.indexOf(risk);

export const riskOf = (impact: readonly Impact[]): Risk =>
  RISKS.find((risk) => impact.some((each) => each.risk === risk)) ?? "none";

export const worstFirst = (impact: readonly Impact[]) =>
  impact.toSorted(
    (a, b) => rankOf(a.risk) - rankOf(b.risk) || IMPACT_KINDS.indexOf(a.kind) - IMPACT_KINDS.indexOf(b.kind),
  );

/** Says each thing once, at the first step that it holds for. */
export function assessmentOf(impact: readonly Impact[], notes: readonly string[]): Assessment {
  const firsts = new Map<string, Impact>();
  for (const each of impact) {
    const key = each.kind === "not_checked" ? each.message : `${each.step} ${each.message}`;
    if (!firsts.has(key)) firsts.set(key, each);
  }
  return { risk: riskOf(impact), impact: worstFirst([...firsts.values()]), notes: [...new Set(notes)] };
}

/** Whether a `route_cap` that was shown tells of the same table as one that is found now, and of one at least as full. */
export function coversCap(shown: Impact, now: Impact): boolean {
  const [was, is] = [shown.table, now.table];
  if (!was || !is || was.router !== is.router || was.family !== is.family) return false;
  return rankOf(shown.risk) <= rankOf(now.risk) && was.routes - was.limit >= is.routes - is.limit;
}

/** What a fresh assessment of a step finds that is worse than what the person was shown for it, or as bad and new. */
export function notShown(shown: readonly Impact[], now: readonly Impact[]): Impact[] {
  const accepted = rankOf(riskOf(shown));
  const wasShown = ({ kind, risk, service }: Impact) =>
    shown.some(
      (each) => each.risk === risk && (risk === "unknown" || (each.kind === kind && each.service === service)),
    );
  const alike = (among: readonly Impact[], { kind, service }: Impact) =>
    among.filter((each) => each.kind === kind && each.service === service);
  const prefixesLost = (among: Impact[]) =>
    sum(among.map(({ risk, prefixes = 0 }) => (risk === "outage" ? prefixes : 0)));
  // Accepting one doubt or loss is not accepting that a service may go down, or that more prefixes are lost.
  const hasGrown = (each: Impact) =>
    each.kind === "service_down"
      ? alike(shown, each).length === 0
      : each.risk === "outage" && prefixesLost(alike(now, each)) > prefixesLost(alike(shown, each));
  const isNew = (each: Impact) => rankOf(each.risk) <= accepted && !wasShown(each);
  // A stale alert is judged at the end of a plan, because a later step can retune it.
  return now.filter((each) => each.kind !== "alert_stale" && (isNew(each) || hasGrown(each)));
}
