import type { ChangeType, Headline } from "../change/change-type.ts";
import type { Call } from "../fabric/catalogue.ts";
import type { Account } from "../fabric/client/account.ts";
import type { Access, Level } from "../policy/access.ts";
import type { GuardRails } from "../policy/guard-rails.ts";
import type { Price } from "../pricing/price.ts";
import type { PricingSettings } from "../pricing/pricer.ts";
import type { Journal, JournalEntry, Owner } from "../store/journal.ts";
import type { ProposalStore, StoredProposal } from "../store/proposals.ts";
import type { FailureCode } from "../util/failure-codes.ts";
import type { JsonRecord, Path } from "../util/json.ts";
import type { Log } from "../util/log.ts";
import type { Review } from "./approval/approval-content.ts";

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
  dryRun?: JsonRecord;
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

export interface HumanConfirmation {
  status:
    | "accepted"
    | "declined"
    | "cancelled"
    | "timed_out"
    | "failed"
    | "unsupported_by_client"
    | "call_cancelled"
    | "pending"
    | "not_asked";
  detail: string;
}

export const NOT_ASKED: HumanConfirmation = { status: "not_asked", detail: "Nobody was asked." };
export const CALL_CANCELLED: HumanConfirmation = { status: "call_cancelled", detail: "The call was cancelled." };

/** A failure as it is stored. */
export interface Problem {
  code: FailureCode;
  message: string;
  next?: string;
  details?: JsonRecord;
}

export interface Progress {
  human: HumanConfirmation;
  /** When the open question lapses. */
  answerBy?: number;
  /** The twins that the person was shown. */
  twinsShown?: string[];
  /** What the review page shows, and where it is. */
  review?: Review;
  url?: string;
  /** Why an accepted change was not sent. */
  stoppedBy?: Problem;
}

export interface PlannedStep {
  id: string;
  changeType: string;
  target: string;
  /** Masked, with its references as they were typed. */
  spec: JsonRecord;
}

/** The body of a journal entry. This is a stored format, and it holds no secret. */
export interface JournalRecord {
  target: string;
  client?: string;
  human: HumanConfirmation;
  resource?: string;
  kind?: ChangeType["kind"];
  request?: { method: string; path: string; body?: unknown };
  price?: Price;
  result?: JsonRecord;
  problem?: Problem;
  /** No reply came, and the resource was found afterwards. */
  found?: boolean;
  /** For a create: by Fabric's clock, whatever is older than this existed before it. Earlier releases did not record it. */
  notCreatedBefore?: number;
  steps?: PlannedStep[];
}

export type Entry = JournalEntry<JournalRecord>;
export type Stored = StoredProposal<Proposal, Progress>;

export interface BrokerSettings extends GuardRails {
  approval: "auto" | "form" | "browser" | "form-or-browser";
  elicitTimeoutMs: number;
  allowUnconfirmed: boolean;
}

export interface ReviewPages {
  /** Puts a waiting change in front of its person. A `url` may be told to the client, so it must grant nothing. */
  open(changeId: string): Promise<{ url?: string }>;
}

/** What the steps of the life cycle share. */
export interface BrokerDeps {
  proposals: ProposalStore<Proposal, Progress>;
  journal: Journal<JournalRecord>;
  settings: BrokerSettings;
  pricing: PricingSettings;
  log: Log;
  /** What a grant allows now, or nothing once it has ended. */
  standing(grantId: string): Promise<Access | undefined>;
  reviewPages?: ReviewPages;
  /** Aborted when the server starts to shut down. */
  stopping: AbortSignal;
  /** Shutting down waits for these. */
  inFlight: Set<Promise<unknown>>;
}

export interface Caller {
  account: Account;
  access: Access;
  grantId: string;
  person?: string;
  client?: string;
  simulated?: boolean;
  signal: AbortSignal;
}

export async function ownerOf({ account, person }: Pick<Caller, "account" | "person">): Promise<Owner> {
  // A ready-made token names nobody and changes hourly, so all of them share one journal in the operator's folder.
  return { person: person ?? (await account.userName()) ?? "(access token)", endpoint: account.endpointUrl };
}
