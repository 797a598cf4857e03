import type { AuthTables } from "./auth-tables.ts";

export interface Tables extends AuthTables {
  /** One row for each migration that has run. */
  schema_version: { version: number };
  /** What Fabric said of a product's price, as JSON, for the estate's cost. It holds no secret, and can be dropped. */
  prices: { person: string; endpoint: string; product_hash: string; price: string; read_at: number };
  /** A file that a person can download. It has a row only once all its parts are stored, and can be dropped. */
  exports: {
    export_id: string;
    person: string;
    name: string;
    media_type: string;
    bytes: number;
    parts: number;
    expires_at: number;
  };
  /** A file's text, deflated and sealed. */
  export_parts: { export_id: string; position: number; sealed: string; written_at: number };
  proposals: {
    change_id: string;
    token_hash: string;
    grant_id: string;
    person: string;
    /** `waiting` is `asked` on a review page. `done` is `not_executed`, unless the journal has an entry. */
    state: "proposed" | "asked" | "waiting" | "sending" | "done";
    /** The compiled change, sealed. */
    sealed: string;
    /** The question that is open, or how it ended. Sealed. */
    progress: string | null;
    /** The hash of the one-time state that a 2026-07-28 client returns with its answer. */
    nonce_hash: string | null;
    created_at: number;
    expires_at: number;
    /** While `sending`: the sender is alive, or was less than a lease ago. */
    lease_until: number | null;
  };
  /** The audit trail: one row for each change that a person was asked about. It holds no secret. */
  questions: {
    change_id: string;
    person: string;
    endpoint: string;
    /** It holds only while the journal has no entry for the change. `running` is approved, and not yet sent. */
    state: "waiting" | "running" | "declined" | "expired" | "blocked" | "withdrawn" | "unanswered";
    asked_at: number;
    /** When `waiting` or `running` lapses. */
    deadline: number;
    /** The names in the change, in lower case. */
    search_text: string;
    /** JSON: the answer, and why an accepted change was not sent. */
    answer: string;
    /** JSON: what the person was told. */
    summary: string;
  };
  /** One row for each write that may have left. It holds no secret. */
  journal: {
    change_id: string;
    /** For a step, its plan. For a plan, the stopped one that it resumes. */
    plan_id: string | null;
    person: string;
    endpoint: string;
    change_type: string;
    state: "sending" | "executed" | "rejected" | "outcome_unknown" | "stopped";
    /** Names the normalised spec of a create, so that its duplicates can be found. */
    fingerprint: string | null;
    resource_id: string | null;
    sent_at: number;
    /** When a row that still says `sending` can no longer be in flight. */
    deadline: number;
    /** JSON: what was sent, who approved it how, and what came of it. */
    record: string;
  };
}
