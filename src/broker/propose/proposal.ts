import { randomBytes } from "node:crypto";
import type { ChangeType, Compiled } from "../../change/change-type.ts";
import type { Assessment, Impact } from "../../network/impact.ts";
import type { Price } from "../../pricing/price.ts";
import type { WriteSummary } from "../../resources/write-summary.ts";
import { sha256 } from "../../util/hash.ts";
import type { JsonRecord } from "../../util/json.ts";
import type { RecipeNotes } from "../recipes/recipe.ts";

/** The change type of several steps under one approval. */
export const PLAN = "plan";
export const MOST_STEPS = 200;

/** One write, as it was compiled. `spec` and `call` hold secrets, so a step is stored sealed and shown masked. */
export interface Step
  extends Pick<ChangeType, "resource" | "kind">,
    Pick<
      Compiled,
      "call" | "target" | "headline" | "before" | "after" | "inWords" | "restsOn" | "level" | "termMonths"
    >,
    Required<Pick<Compiled, "kept" | "effects" | "warnings" | "checks">> {
  changeType: string;
  spec: JsonRecord;
  /** The projects of what it touches. Earlier releases did not record them. */
  projects?: string[];
  /** Absent for a change that is not billable. */
  price?: Price;
  /** What Fabric echoed, if it was dry-run. */
  dryRun?: WriteSummary;
  /** What it will do to the network, as the person is shown. Release 0.1.0 did not record it. */
  impact?: Impact[];
  inPlan?: PlanPlace;
}

export interface PlanPlace {
  id: string;
  /** Made-up ids that stand for this step's results until it has run. */
  standIns: { uuid: string; redundancy_group: string };
  /** The earlier steps that must have settled first. */
  needs: string[];
  /** Whether it acts on something that the plan itself makes, which carries no traffic yet. */
  actsOnPlanned: boolean;
}

/** Which recipe wrote a plan, and what it told, masked. The rest of a stopped plan has no headline. This is a stored format. */
export type RecipeRecord = Omit<RecipeNotes, "headline"> & Partial<Pick<RecipeNotes, "headline">> & { name: string };

export interface Proposal {
  changeType: string;
  /** One, unless this is a plan. */
  steps: Step[];
  /** Of all the steps together, fit to show. Release 0.1.0 did not record it. */
  assessment?: Assessment;
  /** Set for a plan with a step that waits for a partner: whether it may renew Fabric's route snapshots to see that. */
  mayRefreshRoutes?: boolean;
  /** The ids of the services that the person is shown to end up down. No step waits for a partner on those. */
  leftDown?: string[];
  client?: string;
  endpoint: string;
  /** Set for a plan that a recipe wrote. */
  recipe?: RecipeRecord;
  /** The stopped plan whose steps this one takes over. */
  resumes?: string;
  compiledAt: number;
  requestSha256: string;
  specSha256: string;
}

export const newToken = () => `chg-${randomBytes(16).toString("hex")}`;

/** One-way, so an id confirms nothing, yet a token still finds its journal entry when its proposal has gone. */
export const changeIdOf = (token: string) => `change-${sha256(`change id of ${token}`).slice(0, 16)}`;
