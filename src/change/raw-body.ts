import * as z from "zod";
import { type BodyOf, uncheckedCall } from "../fabric/call.ts";
import type { Call, OperationId } from "../fabric/catalogue.ts";
import { requestProblems } from "../fabric/validation.ts";
import { ALLOWED_WRITES, assertAllowed } from "../policy/allowed-writes.ts";
import { projectIdOf } from "../query/item.ts";
import type { Resource } from "../query/resource.ts";
import { at, type JsonRecord, listAt, textAt } from "../util/json.ts";
import { splitPath } from "../util/paths.ts";
import { type CompileContext, type Compiled, defineChange } from "./change-type.ts";
import * as field from "./fields.ts";
import { invalidSpec } from "./spec.ts";
import { type ChangeDetails, combineDetails, detailsOf, named, type Subject, settled, using } from "./subject.ts";
import { nounOf } from "./title.ts";

export const rawBody = z.record(z.string(), z.unknown());
export const rawPatches = z
  .array(z.strictObject({ op: z.string(), path: z.string(), value: z.unknown().optional() }))
  .min(1)
  .max(20);
type Patches = z.output<typeof rawPatches>;

export const bodyNote = (operation: OperationId) =>
  `body is Fabric's own request body. fabric_describe with topic ${operation} lists its fields.`;

/** Holds a caller's own body to Equinix's document. A `partial` one is laid over the resource, so it can lack anything. */
export async function assertValid(changeType: string, call: Call, { partial = false } = {}): Promise<void> {
  assertAllowed(call);
  const problems = (await requestProblems(call)).filter((problem) => !(partial && problem.endsWith(": required")));
  if (problems.length) throw invalidSpec(changeType, problems);
}

interface RawChange<Noun extends string, Id extends OperationId> {
  /** Singular, as in the change type's name. */
  resource: Noun;
  summary: string;
  operation: Id;
  notes?: string[];
}

interface RawCreate<Noun extends string, Id extends OperationId> extends RawChange<Noun, Id> {
  example: NoInfer<BodyOf<Id>> & JsonRecord;
  /** The existing resources that a body uses. */
  uses?(body: BodyOf<Id>): Reference[];
  assess?(body: BodyOf<Id>, context: CompileContext): ChangeDetails | Promise<ChangeDetails>;
}

export type Reference = readonly [Resource, id: string | undefined];

export function allSettled({ estate }: CompileContext, references: Reference[]): Promise<Subject[]> {
  return Promise.all(references.flatMap(([resource, id]) => (id ? settled(estate, resource, id) : [])));
}

/** Some bodies can name a project in two fields, and which of them Fabric heeds is not documented. */
export function projectsNamedIn(body: JsonRecord, ifNone: undefined[] = []): (string | undefined)[] {
  const named = [projectIdOf(body), textAt(body, "projectId")].filter(Boolean);
  return named.length ? named : ifNone;
}

export function rawCreate<Noun extends string, Id extends OperationId>(declared: RawCreate<Noun, Id>) {
  const { resource, summary, operation, notes = [], example, uses, assess } = declared;
  const name = `${resource}_create` as const;
  return defineChange({
    name,
    summary,
    resource,
    kind: "create",
    spec: z.strictObject({ body: rawBody }),
    example: { body: example },
    notes: [bodyNote(operation), ...notes],
    async compile({ body }, context) {
      const call = uncheckedCall({ operation, body });
      await assertValid(name, call);
      const valid = body as BodyOf<Id>;
      const noun = `new ${nounOf(resource)}`;
      return combineDetails(
        {
          call,
          target: body.name || body.prefix ? named(noun, body) : noun,
          projects: projectsNamedIn(body, [undefined]),
          checks: ["The body fits Equinix's API document."],
        },
        using(await allSettled(context, uses?.(valid) ?? [])),
        await assess?.(valid, context),
      );
    },
  });
}

export const patchNote = (operation: OperationId) =>
  `body is a JSON Patch list of {op, path, value}. It may hold: ${ALLOWED_WRITES[operation]?.patches?.join(", ")}. add appends to a list.`;

/** An update from the caller's own patch, which `assertValid` has passed. */
export function rawPatched(subject: Subject, operation: OperationId, body: Patches): Compiled {
  const [before, after]: [JsonRecord, JsonRecord] = [{}, {}];
  for (const { op, path, value } of body) {
    const was = at(subject.row, ...splitPath(path));
    before[path] = was ?? undefined;
    after[path] = op === "add" ? listAt(after[path] ?? was).concat(value) : value;
  }
  return { ...detailsOf(subject), call: uncheckedCall({ operation, path: subject.read.path, body }), before, after };
}

interface RawUpdate<Noun extends string> extends RawChange<Noun, OperationId> {
  example: Patches;
  subject(uuid: string, context: CompileContext): Promise<Subject>;
  assess?(update: Compiled, context: CompileContext, patches: Patches): ChangeDetails | false | Promise<ChangeDetails>;
}

export function rawUpdate<Noun extends string>(declared: RawUpdate<Noun>) {
  const { resource, summary, operation, notes = [], example, subject, assess } = declared;
  const name = `${resource}_update` as const;
  return defineChange({
    name,
    summary,
    resource,
    kind: "update",
    spec: z.strictObject({ uuid: field.id, body: rawPatches }),
    example: { uuid: field.exampleId(1), body: example },
    notes: [patchNote(operation), ...notes],
    async compile({ uuid, body }, context) {
      await assertValid(name, uncheckedCall({ operation, body }));
      const update = rawPatched(await subject(uuid, context), operation, body);
      return combineDetails(update, await assess?.(update, context, body));
    },
  });
}

export const settledIn =
  (resource: Resource) =>
  (uuid: string, { estate }: CompileContext) =>
    settled(estate, resource, uuid);
