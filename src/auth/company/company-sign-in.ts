import { ifReadable } from "../../fabric/client/errors.ts";
import type { Db } from "../../store/database.ts";
import type { Sealer } from "../../store/sealer.ts";
import { Failure } from "../../util/failure.ts";
import { type AllowList, assertAllowed } from "../allow-list.ts";
import type { CredentialVault, Identity } from "../credentials.ts";
import { LIFETIME } from "../lifetimes.ts";
import { randomSecret } from "../random.ts";
import { recordKey } from "../records.ts";
import type { Company } from "./company.ts";
import type { SignInChecks } from "./openid-provider.ts";

const KIND = "CompanySignIn";

interface Trip {
  redirectUri: string;
  /** The page to go on to afterwards. */
  next: string;
  askConsent: boolean;
}

/** A trip to the provider that a browser has come back from. */
export type ReturnedTrip = Trip & SignInChecks & { wasAnswered: boolean };

interface CompanySignInDeps {
  db: Db;
  sealer: Sealer;
  vault: CredentialVault;
  isAllowed: AllowList;
}

export type CompanySignIn = ReturnType<typeof createCompanySignIn>;

/** Signing in at the company's provider. Each trip is a row, so tabs do not disturb each other and any replica can end one. */
export function createCompanySignIn(company: Company, { db, sealer, vault, isAllowed }: CompanySignInDeps) {
  // With the browser in the key, an answer that is opened in another browser finds no trip.
  const keyOf = (browser: string, state: string) => recordKey(KIND, `${browser} ${state}`);

  return {
    host: new URL(company.issuer).host,

    /** Gives the provider's page to send the browser to. */
    async begin(browser: string, { redirectUri, next, askConsent }: Trip): Promise<URL> {
      const checks = { state: randomSecret(), nonce: randomSecret(), verifier: randomSecret() };
      const url = await (await company.provider()).signInUrl(redirectUri, checks, askConsent);
      const id_hash = keyOf(browser, checks.state);
      const payload = sealer.seal({ redirectUri, next, askConsent, ...checks }, id_hash);
      const expires_at = Date.now() + LIFETIME.authorizationRequest;
      await db.insertInto("oauth_records").values({ id_hash, kind: KIND, payload, expires_at }).execute();
      return url;
    },

    /** Only the first caller may redeem the code: a provider takes a second use for theft, and ends the sign-in. */
    async claim(browser: string, state: string): Promise<ReturnedTrip | undefined> {
      const id_hash = keyOf(browser, state);
      const row = await db
        .selectFrom("oauth_records")
        .select("payload")
        .where("id_hash", "=", id_hash)
        .where("expires_at", ">", Date.now())
        .executeTakeFirst();
      const trip = row && sealer.open<Trip & SignInChecks>(row.payload, id_hash);
      if (!trip) return undefined;
      const claimed = await db
        .updateTable("oauth_records")
        .set({ consumed_at: Date.now() })
        .where("id_hash", "=", id_hash)
        .where("consumed_at", "is", null)
        .returning("kind")
        .executeTakeFirst();
      return { ...trip, wasAnswered: !claimed };
    },

    /** Tries every link of the chain, so that a broken one shows now and not in a host an hour later. */
    async identify(trip: ReturnedTrip, answer: string): Promise<Identity | "needs_consent"> {
      const provider = await company.provider();
      const first = await provider.redeem(new URL(answer, trip.redirectUri), trip);
      const who = { person: first.identity().person, address: await first.verifiedAddress() };
      assertAllowed(isAllowed, who);
      // OpenID lets a provider hold back a refresh token unless consent is asked for. It is not asked for at first,
      // because other providers then ask at every sign-in, or want an administrator's approval each time.
      if (!first.refreshToken && !trip.askConsent) return "needs_consent";
      if (!first.refreshToken) {
        throw new Failure("provider_refused", "Your company's sign-in provider gave no refresh token.", {
          next: "Without one, access would end within the hour. Your company's administrator should allow this server's client the refresh_token grant and the offline_access scope.",
        });
      }
      const renewed = await provider.refresh(first.refreshToken);
      // The address is read again at each renewal, and one that went missing then would end the access without a word.
      const address = await ifReadable(renewed.verifiedAddress());
      if (address !== undefined) assertAllowed(isAllowed, { ...who, address });
      await company.tokenService.exchange(renewed.identity().idToken);
      const credentials = { issuer: company.issuer, audience: company.clientId, person: who.person };
      await vault.retireIfEnded(credentials);
      return { ...who, credentials, refreshToken: renewed.refreshToken ?? first.refreshToken };
    },
  };
}
