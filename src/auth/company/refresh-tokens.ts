import { setTimeout as sleep } from "node:timers/promises";
import { ifReadable } from "../../fabric/client/errors.ts";
import type { Db } from "../../store/database.ts";
import type { Sealer } from "../../store/sealer.ts";
import { Failure } from "../../util/failure.ts";
import { recordAddress } from "../people.ts";
import type { Company } from "./company.ts";
import type { ProviderTokens } from "./openid-provider.ts";

// A lease outlasts the request to the provider by this much, which leaves time to store its answer.
const LEASE_MARGIN_MS = 15_000;
const POLL_MS = 50;

const ended = (message: string) => new Failure("credentials_refused", message, { next: "Sign in again." });

/**
 * The provider's refresh token for each person, which all their grants and every replica share. A provider that rotates
 * tokens takes a second use of one for theft and ends the sign-in, so only the holder of a lease may use it.
 */
export class RefreshTokens {
  readonly #db: Db;
  readonly #sealer: Sealer;
  readonly company: Company;

  constructor(db: Db, sealer: Sealer, company: Company) {
    this.#db = db;
    this.#sealer = sealer;
    this.company = company;
  }

  seal(refreshToken: string, credentialId: string): string {
    return this.#sealer.seal(refreshToken, ownerOf(credentialId));
  }

  /** Throws `credentials_refused` once the provider has ended the sign-in. */
  async freshIdToken(credentialId: string, person: string): Promise<string> {
    const tokens = await this.#refresh(credentialId);
    const identity = tokens.identity();
    if (identity.person !== person) throw ended("Your company's sign-in provider now names somebody else.");
    // If the address cannot be read just now, the last one stands.
    const address = await ifReadable(tokens.verifiedAddress());
    if (address !== undefined) await recordAddress(this.#db, person, address);
    return identity.idToken;
  }

  async #refresh(id: string): Promise<ProviderTokens> {
    const provider = await this.company.provider();
    const { sealed, until } = await this.#takeLease(id);
    const refreshToken = this.#sealer.open<string>(sealed, ownerOf(id));
    let tokens: ProviderTokens;
    try {
      if (!refreshToken) throw ended("This sign-in can no longer be read.");
      tokens = await provider.refresh(refreshToken);
    } catch (error) {
      // If the person has signed in again meanwhile, this failure says nothing about the new token.
      if (await this.#endLease(id, until, sealed)) throw error;
      return this.#refresh(id);
    }
    await this.#endLease(id, until, tokens.refreshToken ? this.seal(tokens.refreshToken, id) : sealed);
    return tokens;
  }

  /** The lease is a column and not a lock, so that no transaction stays open while the provider answers. */
  async #takeLease(id: string): Promise<{ sealed: string; until: number }> {
    const leaseMs = this.company.timeoutMs + LEASE_MARGIN_MS;
    for (const giveUpAt = performance.now() + leaseMs; performance.now() < giveUpAt; await sleep(POLL_MS)) {
      const now = Date.now();
      const until = now + leaseMs;
      const taken = await this.#db
        .updateTable("credentials")
        .set({ refreshing_until: until })
        .where("id", "=", id)
        .where("refreshing_until", "<=", now)
        .returning("refresh_token")
        .executeTakeFirst();
      if (taken) return { sealed: taken.refresh_token ?? "", until };
      const stored = await this.#db.selectFrom("credentials").select("id").where("id", "=", id).executeTakeFirst();
      if (!stored) throw ended("This sign-in has ended.");
    }
    throw new Failure("provider_unavailable", "Your company's sign-in provider is slow to renew your sign-in.", {
      next: "No access has ended. Try again shortly.",
    });
  }

  /** Stores the token to use next, and gives whether the lease was still ours. A new sign-in clears it. */
  async #endLease(id: string, until: number, sealed: string): Promise<boolean> {
    const held = await this.#db
      .updateTable("credentials")
      .set({ refresh_token: sealed, refreshing_until: 0 })
      .where("id", "=", id)
      .where("refreshing_until", "=", until)
      .returning("id")
      .executeTakeFirst();
    return held !== undefined;
  }
}

const ownerOf = (credentialId: string) => `refresh token of ${credentialId}`;
