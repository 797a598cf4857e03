import type { Account } from "../fabric/client/account.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type { Access } from "../policy/access.ts";
import type { GuardRails } from "../policy/guard-rails.ts";
import type { PricingSettings } from "../pricing/pricer.ts";
import { openEstate } from "../resources/index.ts";
import type { Log } from "../util/log.ts";
import type { Owner } from "./journal/entry.ts";
import type { Journal } from "./journal/journal.ts";
import type { ProposalStore } from "./propose/proposal-store.ts";
import type { AuditTrail } from "./trail/audit-trail.ts";

interface BrokerSettings extends GuardRails {
  approval: "auto" | "form" | "browser" | "form-or-browser";
  elicitTimeoutMs: number;
  allowUnconfirmed: boolean;
  paceWrites: boolean;
}

export interface ReviewPages {
  /** Puts a waiting change in front of its person. A `url` may be told to the client, so it must grant nothing. */
  open(changeId: string): Promise<{ url?: string }>;
}

/** What the steps of the life cycle share. */
export interface BrokerDeps {
  proposals: ProposalStore;
  journal: Journal;
  trail: AuditTrail;
  settings: BrokerSettings;
  pricing: PricingSettings;
  log: Log;
  /** What a grant allows now, or nothing once it has ended. */
  accessOf(grantId: string): Promise<Access | undefined>;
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

/** The account as it is now, within the operator's project list. Reads of traffic are only alike, and so shared, at one `now`. */
export function estateOf(
  { settings: { projects } }: BrokerDeps,
  { account, signal }: { account: Account; signal?: AbortSignal },
  shared?: { reader: Pick<Reader, "read">; now: number },
) {
  return openEstate(shared?.reader ?? account.reader, {
    projects,
    signal,
    now: async () => shared?.now ?? account.now(signal),
  });
}
