import { type Context, Hono } from "hono";
import type { Authority } from "../auth/authority.ts";
import { inSeconds, LIFETIME } from "../auth/lifetimes.ts";
import { randomSecret } from "../auth/random.ts";
import { Failure } from "../util/failure.ts";
import type { Log } from "../util/log.ts";
import { formField } from "./guards.tsx";
import { Foreign, Form, Page, type Viewer } from "./layout.tsx";
import type { Visit } from "./visits.ts";

const STATUS = new Map<string, 400 | 401 | 403 | 429>([
  ["incomplete", 400],
  ["credentials_refused", 401],
  ["not_allowed", 403],
  ["too_many_attempts", 429],
]);

export interface PracticeAccount {
  name: string;
  description: string;
  clientId: string;
  clientSecret: string;
}

interface SignInProps {
  viewer: Viewer;
  next: string;
  practice: PracticeAccount[];
  problem?: string;
  clientId?: string;
}

function SignInPage({ viewer, next, practice, problem, clientId }: SignInProps) {
  const action = `/account/sign-in?${new URLSearchParams({ next })}`;
  return (
    <Page title="Sign in" viewer={viewer}>
      {problem && (
        <p class="note error" role="alert">
          <Foreign text={problem} />
        </p>
      )}
      {practice.length > 0 ? (
        <>
          <p>This server runs on a simulator, so real credentials do not work here. Pick a simulated account.</p>
          <Form viewer={viewer} action={action}>
            {practice.map(({ name, description }) => (
              <button type="submit" class="choice" name="practice" value={name}>
                {name}
                <small>{description}</small>
              </button>
            ))}
          </Form>
          <h2>Or enter a simulated account's credentials</h2>
        </>
      ) : (
        <p>
          Use your own Equinix API application, which you can create under My Apps at{" "}
          <a href="https://developer.equinix.com/">developer.equinix.com</a>. This server checks it with Equinix, keeps
          it encrypted, and makes every Fabric call as you.
        </p>
      )}
      <Form viewer={viewer} action={action}>
        <label class="field">
          Client id
          <input name="client_id" value={clientId} required autocomplete="username" autocapitalize="none" />
        </label>
        <label class="field">
          Client secret
          <input name="client_secret" type="password" required autocomplete="current-password" />
          <small>The application's secret, not your portal password.</small>
        </label>
        <div class="actions">
          <button type="submit" class="primary">
            Sign in
          </button>
        </div>
      </Form>
    </Page>
  );
}

/** Only a page of ours can follow a sign-in. */
function ownPage(path: string | undefined): string {
  return path && /^\/account(\/[\w-]+)+$/.test(path) ? path : "/account/consents";
}

export function signInRoutes({ identify, signIns }: Authority, practice: PracticeAccount[], log: Log) {
  const pageProps = (c: Context<Visit>) => ({ viewer: c.var.viewer, next: ownPage(c.req.query("next")), practice });

  return new Hono<Visit>()
    .get("/sign-in", (c) => c.html(<SignInPage {...pageProps(c)} />))
    .post("/sign-in", async (c) => {
      const form = await c.req.parseBody();
      const picked = practice.find(({ name }) => name === form.practice);
      const entered = picked ? { client_id: picked.clientId, client_secret: picked.clientSecret } : form;
      try {
        const identity = await identify(entered);
        c.var.replaceCookie(await signIns.start(identity));
        await signIns.end(c.var.cookie);
        log.info({ person: identity.person }, "signed in");
        return c.redirect(pageProps(c).next, 303);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        log.warn({ reason: error.code }, "sign-in refused");
        const status = STATUS.get(error.code) ?? 502;
        if (status === 429) c.header("retry-after", String(inSeconds(LIFETIME.signInAttempts)));
        const problem = `${error.message} ${error.next ?? ""}`;
        const clientId = await formField(c, "client_id");
        return c.html(<SignInPage {...pageProps(c)} problem={problem} clientId={clientId} />, status);
      }
    })
    .post("/sign-out", async (c) => {
      await signIns.end(c.var.cookie);
      c.var.replaceCookie(randomSecret());
      return c.redirect(ownPage(await formField(c, "next")), 303);
    });
}
