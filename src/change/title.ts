// What a change is called, wherever a person reads of it: in a host's form, on a page and in a list.
import { quoted } from "../util/escape.ts";
import type { JsonRecord } from "../util/json.ts";
import { groupBy } from "../util/lists.ts";
import { sum } from "../util/numbers.ts";
import type { ChangeType, Compiled, Headline } from "./change-type.ts";
import { nameAndUnit } from "./field-words.ts";
import { changesAny } from "./patch.ts";

const NOUNS: Record<string, string> = {
  asn: "ASN",
  internet_access: "Internet Access service",
  ip_block: "IP block",
  lag_member: "LAG member",
  stream_asset: "stream attachment",
};

/** A change type's `resource` in words. */
export const nounOf = (resource: string) =>
  NOUNS[resource] ?? resource.replace(/^app_/, "application_").replaceAll("_", " ");

export const headlineText = ({ action, name, afterName }: Headline) =>
  [action, name && quoted(name, Infinity), afterName].filter(Boolean).join(" ");

type Update = Pick<Compiled, "before" | "after">;

/** The words before and after the name of what is changed, for one field that moves. */
type Phrase = (before: unknown, after: unknown) => [action: string, afterName?: string];

/** For the fields that many kinds of resource have. */
const USUAL_PHRASES: Record<string, Phrase> = {
  bandwidth_mbps: (from, to) => ["Resize", `${from === undefined ? "" : `from ${from} `}to ${to} Mbps`],
  term_months: (_, to) => ["Change the term of", `to ${to} ${to === 1 ? "month" : "months"}`],
  name: (_, to) => ["Rename", `to ${quoted(String(to))}`],
  notification_emails: () => ["Change who is notified about"],
  enabled: (_, on) => [on ? "Enable" : "Disable"],
};

const MOST_FIELDS_NAMED = 2;

/** What an update does. Of several fields that move, one with a phrase in `own` speaks for the rest. */
export function updateWords(update: Update, own: Record<string, Phrase> = {}): Pick<Headline, "action" | "afterName"> {
  const moving = Object.keys({ ...update.before, ...update.after }).filter((field) => changesAny(update, field));
  const field = Object.keys(own).find((each) => moving.includes(each)) ?? (moving.length === 1 ? moving[0] : undefined);
  // A caller's own patch names its fields by Fabric's paths.
  const phrase = field && (own[field] ?? USUAL_PHRASES[field.replace(/^\//, "").replace(/^bandwidth$/, "$&_mbps")]);
  if (phrase) {
    const [action, afterName] = phrase(update.before?.[field], update.after?.[field]);
    return { action, afterName };
  }
  const names = new Set(
    moving.map((each) => (each === "given_anew" ? "secret" : nameAndUnit(each).name.replace(/ enabled$/, ""))),
  );
  const isShort = names.size > 0 && names.size <= MOST_FIELDS_NAMED;
  // The fields come last, as a form cuts the end of a long title.
  return { action: "Update", afterName: isShort ? `(${[...names].join(", ")})` : undefined };
}

const VERBS: Record<string, string> = { create: "Create", attach: "Attach", detach: "Detach", action: "Act on" };
const PREPOSITIONS: Record<string, string> = { Attach: "to", Detach: "from" };
// An attachment's target is `thing "name" on holder "name"`, and a name can hold " on " too.
const AFTER_FIRST_NAME = /^([^"]*"(?:[^"\\]|\\.)*") on /;

const verbOf = (changeType: string) => VERBS[changeType.split("_").at(-1) ?? ""] ?? "Update";

/** A change's target, as it reads after its verb. */
function objectOf(changeType: string, target: string): string {
  const preposition = PREPOSITIONS[verbOf(changeType)];
  return preposition ? target.replace(AFTER_FIRST_NAME, `$1 ${preposition} `) : target.replace(/^(\d+ )?new /, "$1");
}

export function changeTitle(change: Update & Pick<Compiled, "target" | "headline"> & { changeType: string }): string {
  const { changeType, target, headline } = change;
  if (headline) return headlineText(headline);
  const verb = verbOf(changeType);
  const { action, afterName } = verb === "Update" ? updateWords(change) : { action: verb, afterName: undefined };
  return [action, objectOf(changeType, target), afterName].filter(Boolean).join(" ");
}

/** For many steps of one type: what each does, such as `Create alert rule:`, and how a target reads after that. */
export function groupWords(changeType: string): { action: string; nameOf(target: string): string } {
  const verb = verbOf(changeType);
  const noun = nounOf(changeType.replace(/_[a-z]+$/, ""));
  const isOnStream = verb in PREPOSITIONS && changeType.startsWith("stream_");
  return {
    action: isOnStream ? `${verb} ${PREPOSITIONS[verb]} stream:` : `${verb} ${noun}:`,
    nameOf: (target) => target.replace(new RegExp(`^(new )?(${noun} )?`), ""),
  };
}

type Counted = Pick<ChangeType, "kind" | "resource"> & { target: string; spec: JsonRecord };

/** One step can make several rules or ports, and several steps can change one thing. */
function countOf(steps: Counted[]): number {
  if (steps[0]?.kind !== "create") return new Set(steps.map(({ target }) => target)).size;
  return sum(steps.map(({ spec: { rules, count } }) => (Array.isArray(rules) ? rules.length : Number(count ?? 1))));
}

/** What some steps do, such as `change 1 router; create 2 connections`. What exists comes first, as a form cuts the end. */
export function stepsInWords(steps: Counted[]): string {
  const clauses: [verb: string, kinds: ChangeType["kind"][]][] = [
    ["change", ["update", "action"]],
    ["end", ["detach"]],
    ["create", ["create", "attach"]],
  ];
  const said = clauses.flatMap(([verb, kinds]) => {
    const chosen = steps.filter(({ kind }) => kinds.includes(kind));
    const things = [...groupBy(chosen, ({ resource }) => nounOf(resource))].map(([noun, alike]) => {
      const count = countOf(alike);
      return `${count} ${noun}${count === 1 ? "" : "s"}`;
    });
    return things.length ? `${verb} ${things.join(", ")}` : [];
  });
  return said.join("; ");
}
