import type { Generated } from "kysely";

export interface AuthTables {
  /** One row for each Equinix API application, or person at the company's provider, that a live grant or sign-in rests on. */
  credentials: {
    /** A keyed hash of the credential, so that signing in with it again finds the same row. */
    id: string;
    sealed: string;
    /** The provider's newest refresh token, sealed. */
    refresh_token: string | null;
    /** A lease: until then, one replica is using the refresh token. */
    refreshing_until: Generated<number>;
  };
  /** The verified address of each person who has signed in at the company's provider. It is kept, as the journal is. */
  people: { person: string; address: string | null };
  /** A browser that is signed in. */
  sign_ins: { cookie_hash: string; person: string; credential_id: string; expires_at: number };
  /** Sign-ins that were sent to Equinix for one client id and have not succeeded. */
  sign_in_attempts: { client_hash: string; attempts: number; expires_at: number };
  /** One person's approval of one client, at one level. */
  grants: {
    id: string;
    person: string;
    credential_id: string;
    client_id: string;
    client_name: string;
    level: "fabricViewer" | "fabricOperator" | "fabricManager";
    created_at: number;
    last_called_at: number | null;
    /** Moves on with a published client's calls, and a self-registered one's approvals. Revoking sets it to that moment. */
    expires_at: number;
    revoked_at: number | null;
  };
  /**
   * What the OAuth provider stores: clients, requests in progress, codes and tokens. Also company sign-ins under way,
   * and the level that each grant's client asked for.
   */
  oauth_records: {
    id_hash: string;
    kind: string;
    grant_id: string | null;
    audience: string | null;
    /** Sealed, and without the token itself. A client that has no secret is plain JSON, and a level plain text. */
    payload: string;
    consumed_at: number | null;
    expires_at: number;
  };
  /** Answers and cancellations on their way to the replica that is waiting for them. */
  relayed: { key_hash: string; message: string | null; expires_at: number };
}
