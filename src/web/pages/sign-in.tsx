import { Foreign, Form, Page, type Viewer } from "./layout.tsx";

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

export function SignInPage({ viewer, next, practice, problem, clientId }: SignInProps) {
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
