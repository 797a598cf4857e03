import type { Call } from "../fabric/catalogue.ts";
import { unpriced } from "../pricing/price.ts";
import type { Estate } from "../query/estate.ts";
import { projectIdOf } from "../query/item.ts";
import { type ResourceName, resourceOf } from "../resources/index.ts";
import { settling, stateOf } from "../resources/read-back.ts";
import { quoted } from "../util/escape.ts";
import { textAt } from "../util/json.ts";
import type { Compiled } from "./change-type.ts";
import { checkFailed } from "./fields.ts";

/** Something that a change acts on or uses, as it is now. */
export interface Subject {
  row: unknown;
  /** Such as `connection "dc-to-aws"`. */
  words: string;
  project: string | undefined;
  /** The read that gave it. A write to it has the same path parameters. */
  read: Call;
  checks: string[];
}

export const named = (noun: string, row: unknown) =>
  `${noun} ${quoted(textAt(row, "name") ?? textAt(row, "prefix") ?? textAt(row, "uuid") ?? "with no name")}`;

export async function found(estate: Estate, name: ResourceName, id: string): Promise<Subject> {
  const { noun, get } = resourceOf(name);
  if (!get) throw new Error(`${name} cannot be read by id.`);
  const row = await estate.read(get(id));
  return { row, words: named(noun, row), project: projectIdOf(row), read: get(id), checks: [] };
}

/** Refuses a resource that cannot take a write now. */
export function ready(subject: Subject): Subject {
  const { row, words } = subject;
  const status = quoted(stateOf(row) ?? "unknown");
  const standing = settling(row);
  if (standing === "failed") throw checkFailed(`The ${words} has failed or is being deleted: its status is ${status}.`);
  if (standing === "changing") {
    const change = textAt(row, "change", "status");
    throw checkFailed(
      `The ${words} has not settled: its status is ${status}${change ? `, and its last change is ${quoted(change)}` : ""}.`,
      "Wait until it has, then propose again.",
    );
  }
  return { ...subject, checks: [...subject.checks, `The ${words} exists and has settled.`] };
}

export const settled = async (estate: Estate, name: ResourceName, id: string) => ready(await found(estate, name, id));

/** A settled resource that lives under another, whose project it shares. */
export async function settledUnder(estate: Estate, parent: Promise<Subject>, noun: string, read: Call) {
  const [owner, row] = await Promise.all([parent, estate.read(read)]);
  return ready({ ...owner, row, read, words: `${named(noun, row)} of ${owner.words}` });
}

/** What follows from the resources that a change touches. The first is its target. */
export function about(target: Subject, ...others: Subject[]) {
  const all = [target, ...others];
  return {
    target: target.words,
    projects: all.map(({ project }) => project),
    checks: all.flatMap(({ checks }) => checks),
  };
}

export type Findings = Partial<Omit<Compiled, "call">>;

/** Joins the lists of each part. For anything else the last part wins. */
export function together<Whole extends Findings>(whole: Whole, ...parts: (Findings | false | undefined)[]): Whole {
  const all = [whole, ...parts].filter((part) => !!part);
  return Object.assign({}, ...all, {
    effects: all.flatMap((part) => part.effects ?? []),
    warnings: all.flatMap((part) => part.warnings ?? []),
    checks: all.flatMap((part) => part.checks ?? []),
    projects: all.flatMap((part) => part.projects ?? []),
  });
}

const MOST_LISTED = 20;

/** A list for a sentence, which says how many it leaves out. */
export function listed(items: string[]): string {
  const rest = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** For something that is, or may be, billed, and that Fabric's price search does not cover. */
export const noPriceFor = (what: string): Findings => ({
  price: async () => unpriced(`Fabric's price search does not cover ${what}.`),
});
