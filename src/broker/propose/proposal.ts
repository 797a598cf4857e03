import type { ChangeType, Headline } from "../../change/change-type.ts";
import type { Call } from "../../fabric/catalogue.ts";
import type { Level } from "../../policy/access.ts";
import type { Price } from "../../pricing/price.ts";
import type { WriteSummary } from "../../resources/write-summary.ts";
import type { JsonRecord } from "../../util/json.ts";
import type { Path } from "../../util/paths.ts";

/** The change type of several steps under one approval. */
export const PLAN = "plan";

/** One write, as it was compiled. `spec` and `call` hold secrets, so a step is stored sealed and shown masked. */
export interface Step {
  changeType: string;
  resource: string;
  kind: ChangeType["kind"];
  spec: JsonRecord;
  call: Call;
  kept: Path[];
  target: string;
  headline?: Headline;
  effects: string[];
  warnings: string[];
  checks: string[];
  before?: JsonRecord;
  after?: JsonRecord;
  restsOn?: JsonRecord;
  level?: Level;
  termMonths?: number;
  /** Absent for a change that is not billable. */
  price?: Price;
  /** What Fabric echoed, if it was dry-run. */
  dryRun?: WriteSummary;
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

export interface Proposal {
  changeType: string;
  /** One, unless this is a plan. */
  steps: Step[];
  client?: string;
  endpoint: string;
  /** The stopped plan whose steps this one takes over. */
  resumes?: string;
  compiledAt: number;
  requestSha256: string;
  specSha256: string;
}
