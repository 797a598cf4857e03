import { COMPANY_START_PATH } from "../auth/company/company.ts";
import type { Failure } from "../util/failure.ts";
import { Foreign, Form, Page, type Viewer } from "./layout.tsx";
import { SIGN_IN_PATH } from "./visits.ts";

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
  /** Where the company's provider is, if there is one. */
  companyHost: string | undefined;
  problem?: Failure;
  /** What was entered, after a sign-in with an API application has failed. */
  clientId?: string;
}

function ApplicationForm({ viewer, next, practice, companyHost, clientId }: SignInProps) {
  const action = `${SIGN_IN_PATH}?${new URLSearchParams({ next })}`;
  return (
    <>
      {practice.length > 0 ? (
        <>
          <p>Pick a simulated application, or enter its credentials.</p>
          <Form viewer={viewer} action={action}>
            {practice.map(({ name, description }) => (
              <button type="submit" class="choice" name="practice" value={name}>
                {name}
                <small>{description}</small>
              </button>
            ))}
          </Form>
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
          <button type="submit" class={companyHost ? undefined : "primary"}>
            Sign in
          </button>
        </div>
      </Form>
    </>
  );
}

export function SignInPage(props: SignInProps) {
  const { viewer, next, companyHost, problem } = props;
  return (
    <Page title="Sign in" viewer={viewer}>
      {problem && (
        <div class="note error" role="alert">
          <strong>
            <Foreign text={problem.message} />
          </strong>
          {problem.next && <p>{problem.next}</p>}
        </div>
      )}
      {viewer.simulated && <p>This server runs on a simulator, so real credentials do not work here.</p>}
      {companyHost && (
        <>
          <p>
            Sign in as you do at work, at {viewer.simulated ? "a simulated provider" : <strong>{companyHost}</strong>}.
            There is no key to make, and every Fabric call runs as you.
          </p>
          <div class="actions">
            {/* A link, because the page's content policy stops a form from leading to another site. */}
            <a class="button primary" href={`${COMPANY_START_PATH}?${new URLSearchParams({ next })}`}>
              Use your company account
            </a>
          </div>
          <h2>Or use an API application</h2>
        </>
      )}
      <ApplicationForm {...props} />
    </Page>
  );
}
