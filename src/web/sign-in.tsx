import { type Context, Hono } from "hono";
import type { Authority } from "../auth/authority.ts";
import { COMPANY_CALLBACK_PATH, COMPANY_START_PATH } from "../auth/company/company.ts";
import type { Identity } from "../auth/credentials.ts";
import { asAddressed } from "../auth/loopback-names.ts";
import { Failure, messageOf } from "../util/failure.ts";
import type { Log } from "../util/log.ts";
import { formField } from "./guards.tsx";
import { type PracticeAccount, SignInPage } from "./sign-in-page.tsx";
import { SIGN_IN_PATH, type Visit } from "./visits.ts";

const STATUS = new Map<string, 400 | 401 | 403 | 429>([
  ["incomplete", 400],
  ["sign_in_expired", 400],
  ["credentials_refused", 401],
  ["not_allowed", 403],
  ["exchange_refused", 403],
  ["provider_refused", 403],
  ["too_many_attempts", 429],
]);

/** Only a page of ours can follow a sign-in. */
function ownPage(path: string | undefined): string {
  return path && /^\/account(\/[\w-]+)+$/.test(path) ? path : "/account/consents";
}

interface SignInOptions {
  origin: string;
  authority: Authority;
  /** The simulator's accounts. Empty on a real server. */
  practice: PracticeAccount[];
  log: Log;
}

export function signInRoutes({ origin, authority, practice, log }: SignInOptions) {
  const { identify, companySignIn, signIns } = authority;
  const nextOf = (c: Context<Visit>) => ownPage(c.req.query("next"));
  const pageProps = (c: Context<Visit>) => ({ viewer: c.var.viewer, practice, companyHost: companySignIn?.host });

  async function signIn(c: Context<Visit>, identity: Identity, next: string) {
    const cookie = c.var.newCookie();
    await signIns.start(identity, cookie);
    c.var.replaceCookie(cookie);
    await signIns.end(c.var.cookie);
    log.info({ person: identity.person, address: identity.address }, "signed in");
    return c.redirect(next, 303);
  }

  /** Shows the sign-in page again, with what went wrong. */
  function refusal(c: Context<Visit>, error: unknown, shown: { next: string; clientId?: string }) {
    if (!(error instanceof Failure)) throw error;
    log.warn(
      { reason: error.code, problem: messageOf(error.cause instanceof Failure ? error.cause : error) },
      "sign-in refused",
    );
    const { retry_after_seconds: wait } = error.details;
    if (wait) c.header("retry-after", String(wait));
    return c.html(<SignInPage {...pageProps(c)} {...shown} problem={error} />, STATUS.get(error.code) ?? 502);
  }

  const routes = new Hono<Visit>()
    .get(SIGN_IN_PATH, (c) => c.html(<SignInPage {...pageProps(c)} next={nextOf(c)} />))
    .post(SIGN_IN_PATH, async (c) => {
      const form = await c.req.parseBody();
      const picked = practice.find(({ name }) => name === form.practice);
      const entered = picked ? { client_id: picked.clientId, client_secret: picked.clientSecret } : form;
      try {
        return await signIn(c, await identify(entered), nextOf(c));
      } catch (error) {
        return refusal(c, error, { next: nextOf(c), clientId: await formField(c, "client_id") });
      }
    })
    .post("/account/sign-out", async (c) => {
      await signIns.end(c.var.cookie);
      c.var.replaceCookie(c.var.newCookie());
      return c.redirect(ownPage(await formField(c, "next")), 303);
    });
  if (!companySignIn) return routes;

  const toProvider = async (c: Context<Visit>, next: string, askConsent: boolean) => {
    const redirectUri = `${origin}${COMPANY_CALLBACK_PATH}`;
    return c.redirect(await companySignIn.begin(c.var.browser, { redirectUri, next, askConsent }), 303);
  };
  return routes
    .get(COMPANY_START_PATH, async (c) => {
      const next = nextOf(c);
      // The provider returns the browser to the server's own name, and a cookie of `localhost` would not be sent there.
      if (asAddressed(origin, c.req.header("host")) !== origin)
        return c.redirect(`${origin}${COMPANY_START_PATH}?${new URLSearchParams({ next })}`, 303);
      return toProvider(c, next, false).catch((error) => refusal(c, error, { next }));
    })
    .get(COMPANY_CALLBACK_PATH, async (c) => {
      const trip = await companySignIn.claim(c.var.browser, c.req.query("state") ?? "");
      const next = ownPage(trip?.next);
      try {
        if (!trip || trip.wasAnswered) {
          if (trip && (await signIns.find(c.var.cookie))) return c.redirect(next, 303);
          const message = "That sign-in has expired, was already answered, or began in another browser.";
          throw new Failure("sign_in_expired", message, { next: "Please start it again." });
        }
        const identity = await companySignIn.identify(trip, new URL(c.req.url).search);
        return await (identity === "needs_consent" ? toProvider(c, next, true) : signIn(c, identity, next));
      } catch (error) {
        return refusal(c, error, { next });
      }
    });
}
