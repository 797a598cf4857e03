import type { Call, OperationId } from "../fabric/catalogue.ts";
import type { ReplyTo } from "../fabric/reply.ts";
import { readinessOf } from "../fabric/status.ts";
import { unpriced } from "../pricing/price.ts";
import type { Estate } from "../query/estate.ts";
import { type Item, itemOf } from "../query/item.ts";
import type { Resource } from "../query/resource.ts";
import { quoted } from "../util/escape.ts";
import { textAt } from "../util/json.ts";
import type { Compiled } from "./change-type.ts";
import { checkFailed, stillChanging } from "./fields.ts";

/** Something that a change acts on or uses, as it is now. */
export interface Subject<View extends Item = Item> {
  view: View;
  /** Fabric's own record, in which a field map finds the current values. Everything else reads `view`. */
  row: unknown;
  /** Such as `connection "dc-to-aws"`. */
  words: string;
  project: string | undefined;
  /** The read that gave it. A write to it has the same path parameters. */
  read: Call;
  checks: string[];
}

export const named = (noun: string, { name, uuid }: { name?: string; uuid?: string }) =>
  `${noun} ${quoted(name ?? (uuid || "with no name"))}`;

export async function readSubject<View extends Item>(
  estate: Estate,
  resource: Resource<View>,
  id: string,
): Promise<Subject<View>> {
  const read = resource.get?.(id);
  if (!read) throw new Error(`${resource.name} cannot be read by id.`);
  const row = await estate.read(read);
  return subjectOf(resource.noun, resource.view(row, await estate.now()), row, read);
}

export function subjectOf<View extends Item>(noun: string, view: View, row: unknown, read: Call): Subject<View> {
  return { view, row, words: named(noun, view), project: view.projectId, read, checks: [] };
}

/** The step of a plan that will make a resource which does not exist yet. `resources/planned-state.ts` marks its row. */
export const plannedBy = (row: unknown) => textAt(row, "plannedByStep");

/** Refuses a resource that cannot take a write now. */
export function requireSettled<Ready extends Pick<Subject, "view" | "words" | "checks"> & { row?: unknown }>(
  subject: Ready,
): Ready {
  const { view, words } = subject;
  const status = quoted(view.status ?? "unknown");
  const readiness = readinessOf(view);
  if (readiness === "failed")
    throw checkFailed(`The ${words} has failed or is being deleted: its status is ${status}.`);
  if (readiness === "changing") {
    const change = view.change?.status;
    throw stillChanging(
      `The ${words} has not settled: its status is ${status}${change ? `, and its last change is ${quoted(change)}` : ""}.`,
      "Wait until it has, then propose again.",
    );
  }
  const step = plannedBy(subject.row);
  const check = step
    ? `The ${words} does not exist yet. Step ${step} makes it, and this step waits until it has settled.`
    : `The ${words} exists and has settled.`;
  return { ...subject, checks: [...subject.checks, check] };
}

export const settled = async <View extends Item>(estate: Estate, resource: Resource<View>, id: string) =>
  requireSettled(await readSubject(estate, resource, id));

/** A settled resource that lives under another, whose project it shares. */
export async function settledUnder<Id extends OperationId, View extends Item = Item>(
  estate: Estate,
  parent: Promise<Subject>,
  noun: string,
  read: Call<Id>,
  parse?: (row: ReplyTo<Id>) => View,
): Promise<Subject<View>> {
  const [owner, row] = await Promise.all([parent, estate.read(read)]);
  const view = parse ? parse(row) : (itemOf(row) as View);
  return requireSettled({ ...owner, view, row, read, words: `${named(noun, view)} of ${owner.words}` });
}

/** The projects and checks of resources that a change uses and does not alter. */
export function using(subjects: Subject[]) {
  return { projects: subjects.map(({ project }) => project), checks: subjects.flatMap(({ checks }) => checks) };
}

/** What follows from the resources that a change touches. The first is its target. */
export function detailsOf(target: Subject, ...others: Subject[]) {
  return { target: target.words, ...using([target, ...others]) };
}

export type ChangeDetails = Partial<Omit<Compiled, "call">>;

/** Joins the lists of each part. For anything else the last part wins. */
export function combineDetails<Whole extends ChangeDetails>(
  whole: Whole,
  ...parts: (ChangeDetails | false | undefined)[]
): Whole {
  const all = [whole, ...parts].filter((part) => !!part);
  return Object.assign({}, ...all, {
    effects: all.flatMap((part) => part.effects ?? []),
    warnings: all.flatMap((part) => part.warnings ?? []),
    checks: all.flatMap((part) => part.checks ?? []),
    alters: all.flatMap((part) => part.alters ?? []),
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
export const noPriceFor = (what: string): ChangeDetails => ({
  price: async () => unpriced(`Fabric's price search does not cover ${what}.`),
});
