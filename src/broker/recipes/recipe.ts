import type * as z from "zod";
import type { ChangeType, CompileContext, Compiled, Headline } from "../../change/change-type.ts";
import type { ChangedFields } from "../../change/reversal.ts";
import type { Requirement } from "../../policy/access.ts";
import type { Estate } from "../../query/estate.ts";
import type { JsonRecord } from "../../util/json.ts";

export interface RecipeContext extends Pick<CompileContext, "readRaw"> {
  /** Masked, project-checked and fresh. The plan's steps are compiled from the same readings. */
  estate: Estate;
  now: number;
  /** Compiles one step against the account as it is now, and gives its values. It fails as proposing the step would. */
  tryStep(changeType: string, spec: JsonRecord): Promise<Pick<Compiled, "before" | "after">>;
  /** What one of the caller's changes wrote, or may have, in the order sent. */
  pastWritesOf(changeId: string): Promise<PastWrite[]>;
}

/** A write, as the journal has it. */
export interface PastWrite {
  changeType: string;
  kind: ChangeType["kind"] | undefined;
  target: string;
  /** Absent for a create or an action, and for anything that release 0.1.0 sent. */
  fields: ChangedFields | undefined;
  /** What it made or changed. */
  uuids: string[];
  /** False if its outcome is unknown. */
  isCertain: boolean;
  isBillable: boolean;
  /** A later change through this server that set one of the same fields. */
  overwrittenBy: string | undefined;
}

/** What a recipe tells beside its steps. It is shown to the model and to the person, so it holds no secret. */
export interface RecipeNotes {
  /** The whole job in a few words, such as `Drain 12 BGP sessions`. */
  headline: Headline;
  decisions: { choice: string; reason: string }[];
  leftOut: { name: string; reason: string }[];
  /** What must be done elsewhere, such as accepting in the AWS console. */
  remainingWork: string[];
}

/** The steps are as a caller would have written them, and are checked as such. */
export interface WrittenPlan extends RecipeNotes {
  steps: { id: string; change_type: string; spec: JsonRecord }[];
}

/** A change type for a whole job. It only writes a plan: approval, impact, guard rails and sending stay the broker's. */
export interface Recipe<Spec extends z.ZodType<JsonRecord> = z.ZodType<JsonRecord>> {
  name: string;
  summary: string;
  /** Other words in which people ask for this job. */
  askedAs: string;
  /** Any one of these is enough to try it. Each of its steps also needs what that change type needs. */
  access: Requirement[];
  spec: Spec;
  example: z.input<Spec>;
  notes?: string[];
  write(spec: z.output<Spec>, context: RecipeContext): Promise<WrittenPlan>;
}

export const defineRecipe = <Spec extends z.ZodType<JsonRecord>>(recipe: Recipe<Spec>): Recipe => recipe;
