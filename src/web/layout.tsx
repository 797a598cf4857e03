import { raw } from "hono/html";
import type { Child, PropsWithChildren } from "hono/jsx";
import { visible } from "../util/escape.ts";
import { STYLE } from "./style.ts";

/** What a page knows of whoever is looking at it. */
export interface Viewer {
  simulated?: boolean;
  /** Proves that a post comes from a page of ours. */
  csrf?: string;
  person?: string;
  /** The list of changes, for a local page, where nobody signs in. */
  changesPath?: string;
  /** Their last post was not acted on, because their sign-in had ended. */
  wasSignedOut?: boolean;
}

export type Tone = "danger" | "warning" | "success" | "info" | "neutral";

export const Badge = ({ tone, children }: PropsWithChildren<{ tone: Tone }>) => (
  <span class={`badge ${tone}`}>{children}</span>
);

/** Somebody else's text. Markup is escaped as everywhere; this also shows what is invisible and confines its direction. */
export const Foreign = ({ text }: { text: string }) => <bdi>{visible(text)}</bdi>;

export function Time({ at }: { at: number }) {
  const iso = new Date(at).toISOString();
  return <time datetime={iso}>{`${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`}</time>;
}

export function Form({ viewer, action, children }: PropsWithChildren<{ viewer: Viewer; action?: string }>) {
  return (
    <form method="post" action={action}>
      <input type="hidden" name="csrf" value={viewer.csrf} />
      {children}
    </form>
  );
}

/** The two buttons of a form, by their labels. Its handler takes any answer but `approve` as a no. */
export function Decision({ approve, refuse }: { approve: string; refuse: string }) {
  return (
    <div class="actions">
      <button type="submit" class="primary" name="decision" value="approve">
        {approve}
      </button>
      <button type="submit" name="decision" value={refuse.toLowerCase()}>
        {refuse}
      </button>
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, Child> }) {
  return (
    <dl>
      {Object.entries(facts).map(([term, value]) => (
        <>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

type PageProps = PropsWithChildren<{
  title: string;
  viewer: Viewer;
  /** Where to come back to after signing out, for signing in as someone else. */
  returnTo?: string;
  /** A wide page lays out its own heading and cards. Any other is one narrow card under its title. */
  wide?: boolean;
}>;

function Header({ viewer, returnTo }: Pick<PageProps, "viewer" | "returnTo">) {
  return (
    <header>
      <div class="brand">
        <svg width="26" height="14" aria-hidden="true">
          <path d="M5 7h16" />
          <circle cx="5" cy="7" r="4" />
          <circle cx="21" cy="7" r="4" />
        </svg>
        <strong>Fabric MCP</strong>
        {viewer.simulated && <Badge tone="neutral">simulated</Badge>}
      </div>
      {viewer.changesPath && (
        <nav aria-label="Account">
          <a href={viewer.changesPath}>Changes</a>
        </nav>
      )}
      {viewer.person && (
        <nav aria-label="Account">
          <a href="/account/changes">Changes</a>
          <a href="/account/consents">Clients</a>
          <Form viewer={viewer} action="/account/sign-out">
            <button type="submit" class="link" name="next" value={returnTo}>
              Sign out
            </button>
          </Form>
        </nav>
      )}
    </header>
  );
}

export function Page({ title, viewer, returnTo, wide, children }: PageProps) {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · Fabric MCP`}</title>
          <style>{raw(STYLE)}</style>
        </head>
        <body>
          <Header viewer={viewer} returnTo={returnTo} />
          <main class={wide ? "wide" : undefined}>
            {!wide && <h1>{title}</h1>}
            {viewer.wasSignedOut && (
              <p class="note warning" role="alert">
                Your sign-in had ended, so what you last pressed was not done.{" "}
                {viewer.person ? "Press it again if you still want it." : "Sign in, and you can finish it."}
              </p>
            )}
            {children}
          </main>
          <footer>An independent server for Equinix Fabric. It is not an Equinix product.</footer>
        </body>
      </html>
    </>
  );
}

export function MessagePage({ title, text, viewer = {} }: { title: string; text: string; viewer?: Viewer }) {
  return (
    <Page title={title} viewer={viewer}>
      <p>
        <Foreign text={text} />
      </p>
    </Page>
  );
}
