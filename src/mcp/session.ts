import type { Broker } from "../broker/broker.ts";
import type { Destination } from "../export/destination.ts";
import type { Account } from "../fabric/client/account.ts";
import type { KeptPrices } from "../pricing/kept-prices.ts";
import type { PricingSettings } from "../pricing/pricer.ts";
import type { Log } from "../util/log.ts";

/** One tool call, as the audit trail keeps it. */
export interface CallRecord {
  person?: string;
  address?: string;
  client?: string;
  tool: string;
  /** `ok`, `asked`, `cancelled`, or the code of the error. */
  outcome: string;
  duration_ms: number;
}

/** What every caller of one process shares. */
export interface Services {
  log: Log;
  /** The only projects that may be read or changed. Absent means all. */
  projects?: ReadonlySet<string>;
  audit(record: CallRecord): void;
  pricing(): Promise<PricingSettings>;
  /** `undefined` if the store cannot be opened. */
  keptPrices(session: Session): Promise<KeptPrices | undefined>;
  broker(): Promise<Broker>;
  saveExport: Destination;
  /** Whether work that outlasts its call may go on: the server is not stopping, and the grant is in force. */
  mayContinue(grantId: string): Promise<boolean>;
}

/** Who is calling, and as which Equinix account. */
export interface Session {
  services: Services;
  account: Account;
  /** Proposals belong to one grant. On stdio the process is the grant. */
  grantId: string;
  person?: string;
  /** The verified address of someone who signed in at their company, where `person` is hard to read. */
  address?: string;
  client?: string;
}
