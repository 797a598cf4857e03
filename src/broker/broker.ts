import type { Account } from "../fabric/client/account.ts";
import type { Database } from "../store/database.ts";
import type { Sealer } from "../store/sealer.ts";
import type { JsonRecord } from "../util/json.ts";
import { Reviews } from "./approval/browser-approvals.ts";
import { type Confirmation, confirm, type Elicitation } from "./approval/confirm.ts";
import { withdrawRevoked } from "./approval/withdraw.ts";
import { type BrokerDeps, type Caller, ownerOf } from "./deps.ts";
import { type ChangeLine, type ChangeQuery, getChange, lineOfEntry } from "./journal/history.ts";
import { Journal } from "./journal/journal.ts";
import { ProposalStore } from "./propose/proposal-store.ts";
import { propose } from "./propose/propose.ts";
import { AuditTrail } from "./trail/audit-trail.ts";

export interface Storage {
  proposals: Database;
  journal: Database;
  sealer: Sealer;
}

type BrokerOptions = Pick<BrokerDeps, "settings" | "pricing" | "log" | "accessOf" | "reviewPages"> & {
  storage: Storage;
  endpoint: string;
};

/** The one door to a write. */
export class Broker {
  readonly reviews: Reviews;
  readonly #deps: BrokerDeps;
  readonly #stop = new AbortController();

  constructor({ storage, endpoint, ...options }: BrokerOptions) {
    const trail = new AuditTrail(storage.journal.db, options.log);
    this.#deps = {
      ...options,
      trail,
      proposals: new ProposalStore(storage.proposals, storage.sealer, (changeId, move) => trail.follow(changeId, move)),
      journal: new Journal(storage.journal),
      stopping: this.#stop.signal,
      inFlight: new Set(),
    };
    this.reviews = new Reviews(this.#deps, endpoint);
  }

  propose(changeType: string, spec: JsonRecord, caller: Caller): Promise<JsonRecord> {
    return propose(this.#deps, changeType, spec, caller);
  }

  confirm(token: string, caller: Caller, elicitation: Elicitation): Promise<Confirmation> {
    return confirm(this.#deps, token, caller, elicitation);
  }

  getChange(query: ChangeQuery, caller: Caller): Promise<JsonRecord> {
    return getChange(this.#deps, query, caller);
  }

  /** What a person has sent through this server since a time, newest first. Times are Fabric's, to go beside its own. */
  async sentBy(who: { account: Account; person?: string }, since: number, limit: number): Promise<ChangeLine[]> {
    const owner = await ownerOf(who);
    const { aheadMs } = who.account.clock;
    const entries = await this.#deps.journal.list(owner, { since: since - aheadMs, limit });
    return entries.map((entry) => lineOfEntry({ ...entry, sentAt: entry.sentAt + aheadMs }));
  }

  async sweep(): Promise<void> {
    await withdrawRevoked(this.#deps);
    await this.#deps.proposals.sweep();
  }

  /** Lets each write that has left get its answer, and sends no more. A running plan stops before its next step. */
  async drain(): Promise<void> {
    this.#stop.abort();
    while (this.#deps.inFlight.size) await Promise.allSettled(this.#deps.inFlight);
  }
}
