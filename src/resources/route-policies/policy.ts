import type { PolicyRef } from "../../change/alteration.ts";
import { listed, named, type Subject, settled } from "../../change/subject.ts";
import type { Estate } from "../../query/estate.ts";
import { type Item, itemOf } from "../../query/item.ts";
import type { PolicyRule, RoutePolicy } from "./model.ts";
import { FILTER, type PolicyKind, rulesOf } from "./search.ts";

/** A filter or an aggregation that a change acts on. */
export interface PolicySubject extends Subject<RoutePolicy> {
  kind: PolicyKind;
  rules: PolicyRule[];
  /** Those that it is attached to, as far as the project list shows them. */
  connections: Item[];
}

export async function settledPolicy(estate: Estate, kind: PolicyKind, uuid: string): Promise<PolicySubject> {
  const [subject, rules, connections] = await Promise.all([
    settled(estate, kind.resource, uuid),
    rulesOf(estate, kind, uuid),
    estate.scan(kind.listConnections(uuid), itemOf),
  ]);
  return { ...subject, kind, rules, connections };
}

export const policyRefOf = ({ kind, view }: PolicySubject): PolicyRef => ({
  kind: kind === FILTER ? "filter" : "aggregation",
  uuid: view.uuid,
});

export const namesOf = (connections: Item[]) => listed(connections.map((each) => named("connection", each)).sort());
