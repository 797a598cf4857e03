import { createHash } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { STYLE } from "./style.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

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
