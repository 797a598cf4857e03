import { type Context, Hono } from "hono";
import type { Authority } from "../auth/authority.ts";
import { inSeconds, LIFETIME } from "../auth/lifetimes.ts";
import { randomSecret } from "../auth/random.ts";
import { Failure } from "../util/failure.ts";
import type { Log } from "../util/log.ts";
import { formField } from "./guards.tsx";
import { type PracticeAccount, SignInPage } from "./pages/sign-in.tsx";
import type { Visit } from "./visits.ts";

const STATUS = new Map<string, 400 | 401 | 403 | 429>([
  ["incomplete", 400],
  ["credentials_refused", 401],
  ["not_allowed", 403],
  ["too_many_attempts", 429],
]);

/** Only a page of ours can follow a sign-in. */
function ownPage(path: string | undefined): string {
  return path && /^\/account(\/[\w-]+)+$/.test(path) ? path : "/account/consents";
}

interface SignInDeps {
  authority: Authority;
  practice: PracticeAccount[];
  log: Log;
  setVisitCookie(c: Context, cookie: string): void;
}

export function signInRoutes({ authority: { identify, signIns }, practice, log, setVisitCookie }: SignInDeps) {
  const pageProps = (c: Context<Visit>) => ({ viewer: c.var.viewer, next: ownPage(c.req.query("next")), practice });

  return new Hono<Visit>()
    .get("/sign-in", (c) => c.html(<SignInPage {...pageProps(c)} />))
    .post("/sign-in", async (c) => {
      const form = await c.req.parseBody();
      const picked = practice.find(({ name }) => name === form.practice);
      try {
        const identity = await identify(
          picked ? { client_id: picked.clientId, client_secret: picked.clientSecret } : form,
        );
        setVisitCookie(c, await signIns.start(identity));
        await signIns.end(c.var.cookie);
        log.info({ person: identity.person }, "signed in");
        return c.redirect(pageProps(c).next, 303);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        log.warn({ reason: error.code }, "sign-in refused");
        const status = STATUS.get(error.code) ?? 502;
        if (status === 429) c.header("retry-after", String(inSeconds(LIFETIME.signInAttempts)));
        const problem = `${error.message} ${error.next ?? ""}`;
        return c.html(
          <SignInPage {...pageProps(c)} problem={problem} clientId={await formField(c, "client_id")} />,
          status,
        );
      }
    })
    .post("/sign-out", async (c) => {
      await signIns.end(c.var.cookie);
      setVisitCookie(c, randomSecret());
      return c.redirect(ownPage(await formField(c, "next")), 303);
    });
}
