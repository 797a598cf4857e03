import * as z from "zod";
import type { Call, OperationId } from "../fabric/catalogue.ts";
import { requestProblems } from "../fabric/validation.ts";
import { ALLOWED_WRITES, assertAllowed } from "../policy/allowed-writes.ts";
import { projectIdOf } from "../query/item.ts";
import type { Resource } from "../query/resource.ts";
import { at, type JsonRecord, listAt, textAt } from "../util/json.ts";
import { splitPath } from "../util/paths.ts";
import { type ChangeType, type CompileContext, type Compiled, defineChange } from "./change-type.ts";
import * as field from "./fields.ts";
import { invalidSpec } from "./spec.ts";
import { about, type ChangeDetails, named, type Subject, settled, together } from "./subject.ts";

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

interface Declared {
  /** Singular, as in the change type's name. */
  resource: string;
  summary: string;
  operation: OperationId;
  notes?: string[];
}

interface RawCreate extends Declared {
  example: JsonRecord;
  /** The existing resources that a body uses. */
  uses?(body: JsonRecord): [Resource, string | undefined][];
  assess?(body: JsonRecord): ChangeDetails;
}

export function usedBy({ estate }: CompileContext, uses: [Resource, string | undefined][]): Promise<Subject[]> {
  return Promise.all(uses.flatMap(([kind, id]) => (id ? settled(estate, kind, id) : [])));
}

export function using(subjects: Subject[]): ChangeDetails {
  return { projects: subjects.map(({ project }) => project), checks: subjects.flatMap(({ checks }) => checks) };
}

/** Some bodies can name a project in two fields, and which of them Fabric heeds is not documented. */
export function projectsNamedIn(body: JsonRecord, ifNone: undefined[] = []): (string | undefined)[] {
  const named = [projectIdOf(body), textAt(body, "projectId")].filter(Boolean);
  return named.length ? named : ifNone;
}

export function rawCreate({ resource, summary, operation, notes = [], example, uses, assess }: RawCreate): ChangeType {
  const name = `${resource}_create`;
  return defineChange({
    name,
    summary,
    resource,
    kind: "create",
    spec: z.strictObject({ body: rawBody }),
    example: { body: example },
    notes: [bodyNote(operation), ...notes],
    async compile({ body }, context) {
      const call = { operation, body };
      await assertValid(name, call);
      const noun = `new ${resource.replaceAll("_", " ")}`;
      return together(
        {
          call,
          target: body.name || body.prefix ? named(noun, body) : noun,
          projects: projectsNamedIn(body, [undefined]),
        },
        { checks: ["The body fits Equinix's API document."] },
        using(await usedBy(context, uses?.(body) ?? [])),
        assess?.(body),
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
  return { ...about(subject), call: { operation, path: subject.read.path, body }, before, after };
}

interface RawUpdate extends Declared {
  example: Patches;
  subject(uuid: string, context: CompileContext): Promise<Subject>;
  assess?(update: Compiled, context: CompileContext): ChangeDetails | false | Promise<ChangeDetails>;
}

export function rawUpdate({
  resource,
  summary,
  operation,
  notes = [],
  example,
  subject,
  assess,
}: RawUpdate): ChangeType {
  const name = `${resource}_update`;
  return defineChange({
    name,
    summary,
    resource,
    kind: "update",
    spec: z.strictObject({ uuid: field.id, body: rawPatches }),
    example: { uuid: field.exampleId(1), body: example },
    notes: [patchNote(operation), ...notes],
    async compile({ uuid, body }, context) {
      await assertValid(name, { operation, body });
      const update = rawPatched(await subject(uuid, context), operation, body);
      return together(update, await assess?.(update, context));
    },
  });
}

export const among =
  (resource: Resource) =>
  (uuid: string, { estate }: CompileContext) =>
    settled(estate, resource, uuid);
