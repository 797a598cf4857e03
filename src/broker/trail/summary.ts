import type { ChangeType, Headline } from "../../change/change-type.ts";
import type { Assessment, Risk } from "../../network/impact.ts";
import type { Price } from "../../pricing/price.ts";
import type { StepGroup } from "../plan/outline.ts";
import type { PlanTotal } from "../propose/costs.ts";
import type { Proposal } from "../propose/proposal.ts";

export interface StepSummary {
  /** Its id in a plan. */
  id?: string;
  changeType: string;
  kind?: ChangeType["kind"];
  title: string;
  /** What it acts on, such as `new connection "dc-to-aws"`. */
  target: string;
  ends?: [string, string];
  /** For an order that names no project: the end whose project is known. */
  on?: Headline["on"];
  risk?: Risk;
  /** A sentence for each field that moves, with its value before and after. */
  moves: string[];
  effects: string[];
  /** Where its price comes from, and what was checked. */
  smallPrint: string[];
  price?: Price;
  termMonths?: number;
  /** The method and path, then each field. */
  request: string[];
}

/** What a person is told about a change. This is a stored format. */
export interface ChangeSummary extends Partial<Pick<Proposal, "recipe" | "resumes" | "requestSha256" | "specSha256">> {
  title: string;
  isPlan: boolean;
  client?: string;
  proposedAt?: number;
  /** Absent where only the journal is left, which does not hold it. */
  assessment?: Assessment;
  warnings: string[];
  /** The changes that ordered the same before. Each has a warning. */
  duplicates: string[];
  totals: PlanTotal[];
  projects: string[];
  billingAccounts: string[];
  mayRefreshRoutes?: boolean;
  steps: StepSummary[];
  /** The like steps of a long plan, which are shown as one row. */
  groups: StepGroup[];
}

/** The projects that a change names, or is known to touch through the ends of its orders. */
export const projectsOf = ({ projects, steps }: ChangeSummary) => [
  ...new Set([...projects, ...steps.flatMap(({ on }) => on?.projectId ?? [])]),
];
