import { Account, type ApiApplication, type Endpoint } from "../fabric/client/account.ts";
import { NoAnswer } from "../fabric/client/errors.ts";
import { isCompanyPerson } from "../fabric/id-token.ts";
import type { Db } from "../store/database.ts";
import { Failure } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import { type JsonRecord, textAt } from "../util/json.ts";
import type { CredentialVault, Identity } from "./credentials.ts";
import { LIFETIME } from "./lifetimes.ts";

// Five failures in a row can lock an Equinix user. The fourth attempt is kept for a secret that is already in use
// here, so that a stranger's guesses cannot stop its owner from signing in to revoke a client.
const MOST_ATTEMPTS = { unknown: 3, inUse: 4 };

function lockedOut(message: string, until: number): Failure {
  const seconds = Math.ceil((until - Date.now()) / 1000);
  return new Failure("too_many_attempts", message, {
    next: `More failures could lock your Equinix user. Check the secret in the developer portal, and try again in ${minutesUntil(until)}.`,
    details: { retry_after_seconds: seconds },
  });
}

function minutesUntil(time: number): string {
  const minutes = Math.ceil((time - Date.now()) / 60_000);
  return minutes > 1 ? `${minutes} minutes` : "a minute";
}

/** Counted before the attempt and in the database, so that parallel posts and replicas share the allowance. */
async function countAttempt(db: Db, client_hash: string, most: number) {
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
    .returning(["attempts", "expires_at"])
    .executeTakeFirst();
  if (counted) return { left: MOST_ATTEMPTS.unknown - counted.attempts, until: counted.expires_at };
  const spent = await db
    .selectFrom("sign_in_attempts")
    .select("expires_at")
    .where("client_hash", "=", client_hash)
    .executeTakeFirst();
  throw lockedOut("This client id has failed too often, so it was not sent again.", spent?.expires_at ?? now);
}

function wrongSecret({ left, until }: { left: number; until: number }): Failure {
  const allowance = left === 1 ? "One attempt is left" : `${left} attempts are left`;
  const next =
    left > 0
      ? `Copy both again before you retry. ${allowance}, and then this client id has to wait for up to an hour.`
      : `That was the last attempt for now, since more could lock your Equinix user. Check the secret in the developer portal, and try again in ${minutesUntil(until)}.`;
  return new Failure("credentials_refused", "Equinix did not accept this client id and secret.", { next });
}

/** The failure's own advice is for whoever runs the server, who finds it in the log. */
function outage(error: Failure): Failure {
  const message = error instanceof NoAnswer ? "This server could not reach Equinix." : error.message;
  return new Failure(error.code, message, {
    next: "Your secret was not checked, and this did not count as an attempt. Try again shortly. If it lasts, tell whoever runs this server.",
    cause: error,
  });
}

async function verify(
  db: Db,
  endpoint: Endpoint,
  vault: CredentialVault,
  credentials: ApiApplication,
): Promise<Identity> {
  const hash = sha256(credentials.clientId);
  const most = (await vault.holds(credentials)) ? MOST_ATTEMPTS.inUse : MOST_ATTEMPTS.unknown;
  const allowance = await countAttempt(db, hash, most);

  const account = new Account(endpoint, credentials, 1);
  const person = await account.userName().catch(async (error) => {
    if (account.credentialsRefused) throw wrongSecret(allowance);
    // An outage says nothing about the secret, and must not use up the allowance.
    await db
      .updateTable("sign_in_attempts")
      .set((eb) => ({ attempts: eb("attempts", "-", 1) }))
      .where("client_hash", "=", hash)
      .execute();
    throw error instanceof Failure ? outage(error) : error;
  });
  await db.deleteFrom("sign_in_attempts").where("client_hash", "=", hash).execute();
  // A user name of that form would be taken for somebody at the company's provider.
  if (!person || isCompanyPerson(person))
    throw new Failure("no_identity", "Equinix accepted the application but did not say whose it is.");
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
