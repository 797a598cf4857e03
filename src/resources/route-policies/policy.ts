import { checkFailed } from "../../change/fields.ts";
import { type ChangeDetails, listed, named, type Subject, settled, together } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import type { Estate } from "../../query/estate.ts";
import { type JsonRecord, numberAt, textAt } from "../../util/json.ts";
import { type Family, parsePrefix, samePrefix } from "../../util/prefixes.ts";
import { isLive } from "../connections/interruption.ts";
import { aggregationPreview, filterPreview } from "./preview.ts";
import { ROUTE_AGGREGATIONS, ROUTE_FILTERS } from "./search.ts";

/** Route filters and route aggregations work alike: a policy has rules, and is attached to connections. */
export const FILTER = {
  name: "route_filter",
  word: "Filter",
  noun: "route filter",
  resource: ROUTE_FILTERS,
  preview: filterPreview,
} as const;
export const AGGREGATION = {
  name: "route_aggregation",
  word: "Aggregation",
  noun: "route aggregation",
  resource: ROUTE_AGGREGATIONS,
  preview: aggregationPreview,
} as const;
export type PolicyKind = typeof FILTER | typeof AGGREGATION;

export interface Policy extends Subject {
  kind: PolicyKind;
  uuid: string;
  family: Family;
  rules: JsonRecord[];
  /** The connections that it is attached to, as far as the project list shows them. */
  users: JsonRecord[];
}

export const familyOfPolicy = (row: unknown): Family => (/IPv6/i.test(textAt(row, "type") ?? "") ? 6 : 4);

export async function policyOf(estate: Estate, kind: PolicyKind, uuid: string): Promise<Policy> {
  const path = { [`route${kind.word}Id`]: uuid };
  const [subject, rules, users] = await Promise.all([
    settled(estate, kind.resource, uuid),
    estate.scan({ operation: `getRoute${kind.word}Rules`, path }, isLive),
    estate.scan({ operation: `getRoute${kind.word}Connections`, path }, (row) => row),
  ]);
  return { ...subject, kind, uuid, family: familyOfPolicy(subject.row), rules, users };
}

export const attachmentsOn = (estate: Estate, { word }: PolicyKind, connectionId: string) =>
  estate.scan({ operation: `getConnectionRoute${word}s`, path: { connectionId } }, (row) => row);

export const namesOf = (connections: JsonRecord[]) => listed(connections.map((row) => named("connection", row)).sort());

/** Refuses new rules that are of the wrong family, or repeat a prefix. */
export function rulesFit({ family, words }: Policy, others: JsonRecord[], added: JsonRecord[]): ChangeDetails {
  const taken = others.flatMap((rule) => parsePrefix(textAt(rule, "prefix") ?? "") ?? []);
  for (const rule of added) {
    const prefix = parsePrefix(textAt(rule, "prefix") ?? "");
    if (prefix?.family !== family) throw checkFailed(`The ${words} is for IPv${family}, and ${rule.prefix} is not.`);
    if (taken.some((other) => samePrefix(other, prefix)))
      throw checkFailed(`The ${words} would have two rules for ${rule.prefix}.`);
    taken.push(prefix);
  }
  return { checks: [`Each prefix is IPv${family}, and none is repeated.`] };
}

const MOST_PREVIEWED = 10;

/** What new rules do to every connection that shares the policy. */
export async function effectOfRules(estate: Estate, policy: Policy, after: JsonRecord[]): Promise<ChangeDetails> {
  const { kind, users, family, row, rules: before, words } = policy;
  const unseen = (numberAt(row, "connectionsCount") ?? 0) > users.length;
  // Those that the project list hides would be changed too.
  const projects = unseen ? [undefined] : [];
  if (users.length === 0 && !unseen)
    return { effects: [`The ${words} is attached to no connection, so no route changes yet.`] };
  const previews = users.slice(0, MOST_PREVIEWED).map(async (user) => {
    const connection = { uuid: textAt(user, "uuid") ?? "", words: named("connection", user) };
    const path = { ...policy.read.path, connectionId: connection.uuid };
    const attachment = await ifReadable(estate.read({ operation: `getConnectionRoute${kind.word}ByUuid`, path }));
    if (!attachment) return { warnings: [`How it is attached to ${connection.words} could not be read.`] };
    const inbound = textAt(attachment, "direction") === "INBOUND";
    return kind.preview(estate, { connection, policy: row, family, inbound, before, after });
  });
  const warnings = [
    `It takes effect at once on every connection that shares the ${words}: ${namesOf(users) || "Fabric does not list them"}.`,
    ...(users.length > MOST_PREVIEWED ? [`Only the first ${MOST_PREVIEWED} of those connections are previewed.`] : []),
  ];
  return together<ChangeDetails>({ projects, warnings }, ...(await Promise.all(previews)));
}
