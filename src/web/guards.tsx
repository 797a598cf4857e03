import { createHash } from "node:crypto";
import type { Context, ErrorHandler, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Log } from "../util/log.ts";
import { LIVE_SCRIPT } from "./changes/live.tsx";
import { Foreign, MessagePage, Page, type Viewer } from "./layout.tsx";
import { STYLE } from "./style.ts";

const byHash = (source: string) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

const BASE_POLICY = `default-src 'none'; style-src ${byHash(STYLE)}; base-uri 'none'; frame-ancestors 'none'`;
const POLICY = `${BASE_POLICY}; script-src 'none'`;
const LIVE_POLICY = `${BASE_POLICY}; script-src ${byHash(LIVE_SCRIPT)}; connect-src 'self'; form-action 'self'`;

/** For a page whose form redirects to a client. It has no `form-action`, which browsers apply to that redirect too. */
export const REDIRECTING_PAGE_HEADERS = {
  "content-security-policy": POLICY,
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  // `no-referrer` would have the browser send our own forms with the origin "null".
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const HEADERS = { ...REDIRECTING_PAGE_HEADERS, "content-security-policy": `${POLICY}; form-action 'self'` };

export function pageHeaders(headers = HEADERS): MiddlewareHandler {
  return (c, next) => {
    for (const [name, value] of Object.entries(headers)) c.header(name, value);
    return next();
  };
}

/** For a page that keeps itself up to date. No page on which something can be approved runs a script. */
export const allowLiveScript = (c: Context) => c.header("content-security-policy", LIVE_POLICY);

/** Whether a browser says that another site sent this request. */
export function isCrossSite(c: Context, origin: string): boolean {
  const from = c.req.header("origin");
  const site = c.req.header("sec-fetch-site");
  // On loopback one server has several names.
  const ours = [undefined, origin, origin.startsWith("http:") ? `http://${c.req.header("host")}` : origin];
  return !ours.includes(from) || (site !== undefined && site !== "same-origin");
}

/** A text field of the posted form. */
export async function formField(c: Context, name: string): Promise<string | undefined> {
  const { [name]: value } = await c.req.parseBody({ all: true });
  return typeof value === "string" ? value : undefined;
}

/** `page` is where the form can be had again. Most forms post to their own page. */
export function forgedPost(c: Context, page = `${c.req.path}${new URL(c.req.url).search}`) {
  return c.html(
    <Page title="Nothing was done" viewer={{}}>
      <p>This form did not come from this server's page, or the page was out of date.</p>
      <div class="actions">
        <a class="button primary" href={page}>
          Open the page again
        </a>
      </div>
    </Page>,
    403,
  );
}

export function uncheckedAccess(c: Context, viewer: Viewer, problem: string) {
  return c.html(
    <Page title="Nothing was done" viewer={viewer}>
      <p>
        This server could not check that you still have access to Equinix. <Foreign text={problem} />
      </p>
      <p>You are still signed in, and can revoke clients and decline changes.</p>
      <div class="actions">
        <a class="button primary" href={c.req.path}>
          Try again
        </a>
      </div>
    </Page>,
    503,
  );
}

export const formLimit = bodyLimit({
  maxSize: 64 * 1024,
  onError: (c) => c.html(<MessagePage title="Nothing was done" text="The form was too large." />, 413),
});

export function failedPage(log: Log): ErrorHandler {
  return (error, c) => {
    log.error({ err: error }, "page failed");
    const text = "The server could not finish this, and its log has the cause. Reload to see how things stand.";
    return c.html(<MessagePage title="Something went wrong" text={text} />, 500);
  };
}
