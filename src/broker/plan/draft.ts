import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { ChangeType } from "../../change/change-type.ts";
import { checkSpec, invalidSpec } from "../../change/spec.ts";
import type { Access } from "../../policy/access.ts";
import { quoted } from "../../util/escape.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import { pathText } from "../../util/paths.ts";
import { problemsOf } from "../../util/validation-problems.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { permittedType } from "../propose/change-types.ts";
import { MOST_STEPS, PLAN, type PlanPlace } from "../propose/proposal.ts";
import { recipeNamed } from "../recipes/index.ts";
import { holdsId, parseReference, RESULT_FIELDS, referenceTo, replaceReferences } from "./references.ts";

const STEP = z.strictObject({
  id: z.string().regex(/^[A-Za-z0-9_-]{1,32}$/, "must be 1 to 32 letters, digits, _ or -"),
  change_type: z.string().max(100),
  spec: z.custom<JsonRecord>(isRecord, "must be an object"),
});
const PLAN_SPEC = z
  .strictObject({ steps: z.array(STEP).min(1).max(MOST_STEPS).nullish(), resume: z.string().max(100).nullish() })
  .refine(({ steps, resume }) => steps || resume, "needs steps");

export type GivenStep = z.output<typeof STEP>;
export type PlanSpec = z.output<typeof PLAN_SPEC>;

/** A step whose spec has been checked, with stand-in ids where it had references. */
export type DraftStep = Pick<PlanPlace, "id" | "standIns"> & { type: ChangeType; spec: JsonRecord };

export function parsePlan(given: JsonRecord): PlanSpec {
  const parsed = PLAN_SPEC.safeParse(given);
  if (!parsed.success) throw invalidSpec(PLAN, problemsOf(parsed.error, PLAN_SPEC, given));
  return parsed.data;
}

function referenceProblems(spec: JsonRecord, earlier: Omit<DraftStep, "spec">[]): string[] {
  return [...leavesOf(spec)].flatMap(([path, value]) => {
    const reference = parseReference(value);
    if (!reference) return [];
    const type = earlier.find((step) => step.id === reference.stepId)?.type;
    const problem = (text: string) => `${pathText(path)}: ${quoted(String(value))} ${text}`;
    if (!holdsId(path)) return problem("is a reference, and this field does not hold an id");
    if (!type) return problem("does not name an earlier step");
    if (type.kind !== "create") return problem("names a step that creates nothing");
    const offered = type.resource === "connection" ? RESULT_FIELDS : ["uuid"];
    return offered.includes(reference.field)
      ? []
      : problem(`must end in ${offered.map((field) => `.${field}`).join(" or ")}`);
  });
}

/** Checks every step of a plan before any call to Fabric, and tells all the problems at once. */
export function draftSteps(steps: GivenStep[], access: Access): DraftStep[] {
  const drafts: DraftStep[] = [];
  const problems: string[] = [];
  const standInFor = new Map<string, string>();
  for (const { id, change_type, spec: given } of steps) {
    if (change_type === PLAN) throw invalidSpec(PLAN, [`step ${id}: a plan cannot hold a plan`]);
    if (recipeNamed(change_type)) {
      const problem = `${change_type} is a recipe, which writes a plan of its own. Propose it alone, as the change_type`;
      throw invalidSpec(PLAN, [`step ${id}: ${problem}`]);
    }
    const type = permittedType(change_type, access);
    if (type.name === "service_token_create")
      throw invalidSpec(PLAN, [`step ${id}: propose a service token alone, since only its own result shows its UUID`]);
    const checked = checkSpec(type.spec, replaceReferences(given, standInFor));
    const repeated = drafts.some((step) => step.id === id) ? ["this id is used twice"] : [];
    for (const problem of [...repeated, ...referenceProblems(given, drafts), ...checked.problems])
      problems.push(`step ${id}: ${problem}`);

    const standIns = { uuid: randomUUID(), redundancy_group: randomUUID() };
    for (const field of RESULT_FIELDS) standInFor.set(referenceTo(id, field), standIns[field]);
    drafts.push({ type, id, standIns, spec: checked.spec ?? {} });
  }
  if (problems.length) throw invalidSpec(PLAN, problems);
  return drafts;
}
