import type { Compiled } from "../../change/change-type.ts";
import { listed, named, type Subject, settled } from "../../change/subject.ts";
import type { Call } from "../../fabric/catalogue.ts";
import type { Estate } from "../../query/estate.ts";
import type { Item } from "../../query/item.ts";
import { quoted } from "../../util/escape.ts";
import type { PolicyRule, RoutePolicy } from "./model.ts";
import { aggregationPreview, filterPreview } from "./preview.ts";
import { connectionsUsing, FILTER, type PolicyKind, rulesOf } from "./search.ts";

/** A filter or an aggregation that a change acts on. */
export interface PolicySubject extends Subject<RoutePolicy> {
  kind: PolicyKind;
  rules: PolicyRule[];
  connections: Item[];
}

export async function settledPolicy(estate: Estate, kind: PolicyKind, uuid: string): Promise<PolicySubject> {
  const [subject, rules, connections] = await Promise.all([
    settled(estate, kind.resource, uuid),
    rulesOf(estate, kind, uuid),
    connectionsUsing(estate, kind, uuid),
  ]);
  return { ...subject, kind, rules, connections };
}

export const previewFor = (kind: PolicyKind) => (kind === FILTER ? filterPreview : aggregationPreview);

export const namesOf = (connections: Item[]) => listed(connections.map((each) => named("connection", each)).sort());

/** `call` creates the policy. */
export function createPolicy(
  { resource }: PolicyKind,
  spec: { name: string; project_id: string },
  call: Call,
): Compiled {
  return {
    call,
    target: `new ${resource.noun} ${quoted(spec.name)}`,
    projects: [spec.project_id],
    effects: ["It has no rules, and changes no route until it is attached to a connection."],
  };
}
