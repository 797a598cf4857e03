import { Account, type ApiApplication, type Endpoint } from "../fabric/client/account.ts";
import type { Db } from "../store/database.ts";
import { Failure } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import { type JsonRecord, textAt } from "../util/json.ts";
import type { CredentialVault, Identity } from "./credentials.ts";
import { LIFETIME } from "./lifetimes.ts";

// Five failures in a row can lock an Equinix user. The fourth attempt is kept for a secret that is already in use
// here, so that a stranger's guesses cannot stop its owner from signing in to revoke a client.
const MOST_ATTEMPTS = { unknown: 3, inUse: 4 };

/** Counted before the attempt and in the database, so that parallel posts and replicas share the allowance. */
async function countAttempt(db: Db, client_hash: string, most: number): Promise<void> {
  const now = Date.now();
  await db.deleteFrom("sign_in_attempts").where("expires_at", "<=", now).execute();
  const counted = await db
    .insertInto("sign_in_attempts")
    .values({ client_hash, attempts: 1, expires_at: now + LIFETIME.signInAttempts })
    .onConflict((conflict) =>
      conflict
        .column("client_hash")
        .doUpdateSet((eb) => ({ attempts: eb("sign_in_attempts.attempts", "+", 1) }))
        .where("sign_in_attempts.attempts", "<", most),
    )
    .returning("attempts")
    .executeTakeFirst();
  if (counted) return;
  throw new Failure("too_many_attempts", "This client id has failed too often, so it was not sent again.", {
    next: "More failures could lock your Equinix user. Check the secret in the developer portal, and try again in an hour.",
  });
}

type Application = ApiApplication;

async function verify(db: Db, endpoint: Endpoint, vault: CredentialVault, credentials: Application): Promise<Identity> {
  const hash = sha256(credentials.clientId);
  await countAttempt(db, hash, (await vault.holds(credentials)) ? MOST_ATTEMPTS.inUse : MOST_ATTEMPTS.unknown);

  const account = new Account(endpoint, credentials, 1);
  const person = await account.userName().catch(async (error) => {
    if (account.credentialsRefused) {
      throw new Failure("credentials_refused", "Equinix did not accept this client id and secret.", {
        next: "Copy both again before you retry: repeated failures can lock your Equinix user.",
      });
    }
    // An outage says nothing about the secret, and must not use up the allowance.
    await db
      .updateTable("sign_in_attempts")
      .set((eb) => ({ attempts: eb("attempts", "-", 1) }))
      .where("client_hash", "=", hash)
      .execute();
    throw error;
  });
  await db.deleteFrom("sign_in_attempts").where("client_hash", "=", hash).execute();
  if (!person) throw new Failure("no_identity", "Equinix accepted the application but did not say whose it is.");
  return { person, credentials };
}

/** Turns a sign-in form into the person that Equinix says it is, or throws a `Failure` that the page can show. */
export function identifyAtEquinix(db: Db, endpoint: Endpoint, vault: CredentialVault) {
  // A double click, or several hosts signing in at once, is one attempt.
  const underWay = new Map<string, Promise<Identity>>();
  return async (form: JsonRecord) => {
    const [clientId, clientSecret] = ["client_id", "client_secret"].map((field) => textAt(form, field)?.trim());
    if (!clientId || !clientSecret) throw new Failure("incomplete", "Enter both the client id and the client secret.");
    const key = JSON.stringify([clientId, clientSecret]);
    const attempt =
      underWay.get(key) ?? verify(db, endpoint, vault, { clientId, clientSecret }).finally(() => underWay.delete(key));
    underWay.set(key, attempt);
    return attempt;
  };
}
