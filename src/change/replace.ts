import { isDeepStrictEqual } from "node:util";
import { uncheckedCall } from "../fabric/call.ts";
import type { OperationId } from "../fabric/catalogue.ts";
import { isStarred, masked } from "../fabric/secrets.ts";
import { refused } from "../policy/allowed-writes.ts";
import { quoted } from "../util/escape.ts";
import { at, isRecord, type JsonRecord } from "../util/json.ts";
import { type Path, pathText } from "../util/paths.ts";
import { leavesOf } from "../util/walk-json.ts";
import type { CompileContext, Compiled } from "./change-type.ts";
import { bodyFrom, type FieldMap, merged } from "./field-map.ts";
import { checkFailed } from "./fields.ts";
import { compared } from "./patch.ts";
import { withoutNulls } from "./spec.ts";
import { detailsOf, listed, type Subject } from "./subject.ts";

// What Fabric sets is left out, and everything else goes back, so that a field newer than our catalogue is not lost.
const SET_BY_FABRIC =
  /^(href|uuid|state|change|change[lL]og|operation|project|connection|account|equinixAsn|\w+sCount)$/;

function writable(row: unknown): JsonRecord {
  const present = withoutNulls(row);
  const fields = Object.entries(isRecord(present) ? present : {}).filter(([name]) => !SET_BY_FABRIC.test(name));
  // An address family of BGP reports its live status among its settings.
  const settingsOf = ({ operation: _, ...settings }: JsonRecord) => settings;
  return Object.fromEntries(fields.map(([name, value]) => [name, isRecord(value) ? settingsOf(value) : value]));
}

function secretPlaces(body: unknown): Path[] {
  const shown = masked(body);
  return [...leavesOf(body)].flatMap(([path, value]) => (isDeepStrictEqual(at(shown, ...path), value) ? [] : [path]));
}

export function unreadableSecret(name: string) {
  return checkFailed(
    `Fabric does not give back ${name}, and it replaces the whole resource, so this update would lose it.`,
    "Give it again in the spec, or make this change in the Equinix portal.",
  );
}

interface Replace {
  operation: OperationId;
  /** The part of Fabric's body that changes. */
  changes: JsonRecord;
  /** Fields of the resource that its replace does not take. */
  without?: string[];
  /** Whether the secrets would now go somewhere else. It gets the body as it is, and as it will be. */
  redirects?(current: JsonRecord, next: JsonRecord): boolean;
}

/** An update by PUT: the resource as it is, secrets included, with the changes laid over it. */
async function replaced(subject: Subject, { readRaw }: CompileContext, replace: Replace) {
  const { operation, changes, without = [], redirects } = replace;
  const raw = await readRaw(subject.read);
  const current = writable(raw.body);
  for (const name of without) delete current[name];
  const body = structuredClone({ ...current, ...(merged(current, changes) as JsonRecord) });

  const kept = secretPlaces(body).filter((path) => at(changes, ...path) === undefined);
  const starred = kept.find((path) => isStarred(at(body, ...path)));
  if (starred) throw unreadableSecret(pathText(starred));
  if (kept.length && redirects?.(current, body)) {
    throw checkFailed(
      `This update changes the destination, and ${kept.map(pathText).join(", ")} would follow it there.`,
      "A stored secret never goes to a new destination. Give the secret for the new one in the spec.",
    );
  }
  // A given secret always counts as new: saying that it equals the stored one would confirm a guess.
  const renewed = secretPlaces(changes).map(pathText);
  // An object that changes its type takes none of its old settings along.
  const lost = [...leavesOf(current)].filter(
    ([path]) => path.every((step) => typeof step === "string") && at(body, ...path) === undefined,
  );
  const compiled: Compiled = {
    ...detailsOf(subject),
    call: uncheckedCall({ operation, path: subject.read.path, body, ifMatch: raw.etag }),
    kept,
    warnings: lost.length
      ? [`These settings are dropped: ${listed(lost.map(([path]) => quoted(pathText(path))))}.`]
      : [],
    effects: ["Fabric replaces the whole resource. Every field that is not changed here is sent back as it is."],
  };
  return { compiled, body, current: masked(current), renewed: renewed.length ? { given_anew: renewed } : {} };
}

/** A replace from a short spec. */
export async function replacedFields(
  subject: Subject,
  context: CompileContext,
  { map, spec, ...replace }: Omit<Replace, "changes"> & { map: FieldMap; spec: unknown },
) {
  const changes = bodyFrom(map, spec);
  const { compiled, body, current, renewed } = await replaced(subject, context, { ...replace, changes });
  const { before, after } = compared(map, masked(spec), current);
  return { compiled: { ...compiled, before, after: { ...after, ...renewed } }, body };
}

/** A replace from part of Fabric's own body. Before and after hold the top-level fields that it names. */
export async function replacedBody(subject: Subject, context: CompileContext, replace: Replace) {
  const { compiled, body, current, renewed } = await replaced(subject, context, replace);
  const named = (whole: JsonRecord) =>
    Object.fromEntries(Object.keys(replace.changes).map((name) => [name, whole[name]]));
  const after = { ...named(masked(body)), ...renewed };
  return { compiled: { ...compiled, before: named(current), after }, body, current };
}

/** A replace removes what a list leaves out, which for a list of resources is a deletion by another name. */
export function assertNoneLost(list: string, before: string[] = [], after: string[] = []): void {
  const left = new Set(after.map((id) => id.toLowerCase()));
  const lost = before.find((id) => !left.has(id.toLowerCase()));
  if (lost) throw refused(`Leaving ${quoted(lost)} out of ${list}`);
  if (after.length < before.length) throw refused(`Shortening ${list}`);
}
