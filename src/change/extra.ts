import { type BodyOf, uncheckedCall } from "../fabric/call.ts";
import type { Call, OperationId } from "../fabric/catalogue.ts";
import { requestProblems } from "../fabric/validation.ts";
import { capped } from "../util/escape.ts";
import { at, isRecord, type JsonRecord } from "../util/json.ts";
import { type Path, pathText } from "../util/paths.ts";
import { leavesOf } from "../util/walk-json.ts";
import type { DeepPartial } from "./body-paths.ts";
import { bodyFrom, type FieldMap, type FieldMapOf, placesIn } from "./field-map.ts";
import { type Complain, emails } from "./fields.ts";
import { rawBody } from "./raw-body.ts";
import { invalidSpec } from "./spec.ts";

/** How an order's spec and Fabric's body correspond. Both directions follow from it. */
export interface OrderBody<Id extends OperationId, Spec = unknown> {
  operation: Id;
  map: FieldMapOf<BodyOf<Id>, Spec>;
  /** What the body says unless the spec says otherwise. */
  fixed?: DeepPartial<BodyOf<Id>>;
}

export interface AnyOrder<Id extends OperationId = OperationId> {
  operation: Id;
  map: FieldMap;
  fixed?: JsonRecord;
}

export const extra = rawBody.optional().describe("Other fields of Fabric's request body, in its own spelling");

export const extraNote = ({ operation }: AnyOrder) =>
  `extra is merged into Fabric's body, lists by position, and holds what has no field here. fabric_describe with topic ${operation} lists it all.`;

export const recipientsField = emails.optional().describe("Required, unless extra has notifications");

/** Fabric needs someone to notify. `extra` is for notifications of other types. */
export function needsRecipients(spec: { notification_emails?: unknown; extra?: unknown }, complain: Complain): void {
  if (spec.notification_emails === undefined && !at(spec.extra, "notifications"))
    complain("notification_emails", "required");
}

// A resource named in `extra` would escape the project check, the price and the summary that the person reads.
const NAMES_A_RESOURCE = /(^|\.)(href|projectId)$|(^|(?<!interface|environment|loas\[\d+\])\.)uuid$/;

const isScalar = (value: unknown) => value !== undefined && typeof value !== "object";

/** Why each part of `extra` that cannot join `body` cannot. `root` is what the caller knows `extra` as. */
export function extraProblems(given: unknown, body: JsonRecord, map: FieldMap, root: string): string[] {
  const reasonFor = (path: Path): string | undefined => {
    const owner = placesIn(map).find((place) => place.path === `/${path.join("/")}`);
    if (owner) return `belongs in ${owner.name}`;
    if (NAMES_A_RESOURCE.test(pathText(path))) return "names a resource, which only the spec's own id fields can do";
    const displaces = path.some((_, index) => {
      const [mine, theirs] = [body, given].map((whole) => at(whole, ...path.slice(0, index + 1)));
      return (
        mine !== undefined && (isScalar(mine) || isScalar(theirs) || Array.isArray(mine) !== Array.isArray(theirs))
      );
    });
    return displaces ? "contradicts another field" : undefined;
  };
  return [...leavesOf(given)].flatMap(([path]) => {
    const reason = reasonFor(path);
    return reason ? `${capped(pathText([root, ...path]), 200)}: ${reason}` : [];
  });
}

function joined(base: unknown, more: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(more))
    return Array.from({ length: Math.max(base.length, more.length) }, (_, index) => joined(base[index], more[index]));
  if (!isRecord(base) || !isRecord(more)) return base ?? more;
  return Object.fromEntries(Object.keys({ ...base, ...more }).map((key) => [key, joined(base[key], more[key])]));
}

/** The call that places an order. `extra` only adds to its body, and is held to Equinix's document. */
export async function orderCall<Id extends OperationId>(changeType: string, order: AnyOrder<Id>, spec: JsonRecord) {
  const { operation, map, fixed } = order;
  const body = bodyFrom(map, spec, fixed);
  if (spec.extra) {
    const undocumented = (await requestProblems(uncheckedCall({ operation, body: spec.extra })))
      .filter((problem) => !problem.endsWith(": required"))
      .map((problem) => problem.replace(/(^| is unknown in )body\b/, "$1extra"));
    const problems = [...undocumented, ...extraProblems(spec.extra, body, map, "extra")];
    if (problems.length) throw invalidSpec(changeType, problems);
  }
  return uncheckedCall({ operation, body: joined(body, spec.extra) }) as Call<Id> & { body: BodyOf<Id> };
}
