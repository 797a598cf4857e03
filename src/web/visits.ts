import { createHmac } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { StoredCredential } from "../auth/credentials.ts";
import { inSeconds, LIFETIME } from "../auth/lifetimes.ts";
import { nameOf } from "../auth/people.ts";
import { randomSecret } from "../auth/random.ts";
import type { SignIns } from "../auth/sign-ins.ts";
import { sha256 } from "../util/hash.ts";
import { forgedPost, formField, isCrossSite, uncheckedAccess } from "./guards.tsx";
import type { Viewer } from "./layout.tsx";
import { type Notice, noticeCookie, postedGrants } from "./notices.ts";

export const SIGN_IN_PATH = "/account/sign-in";

export interface Visit {
  Bindings: HttpBindings;
  Variables: {
    /** Every browser gets one, and its CSRF token is made from it. Signing in replaces it. */
    cookie: string;
    /** The first part of the cookie, which stays when it is replaced, so that a sign-in in one tab spoils no other. */
    browser: string;
    newCookie(): string;
    replaceCookie(cookie: string): void;
    viewer: Viewer;
    /** Tells the page that follows this post which grants it named. */
    leaveNotice(grants: string[]): void;
    /** These two are set behind `requireSignIn` only. */
    credential: StoredCredential;
    notice: Notice | undefined;
  };
}

/** A browser's cookie, and what follows from it: who is signed in, and which posts are theirs. */
export function visits(origin: string, simulated: boolean, signIns: SignIns, csrfKey: Buffer) {
  const secure = origin.startsWith("https:");
  // Ports share cookies. On loopback the name keeps two servers apart, and the path keeps it from a host's callback.
  const [name, path] = secure ? ["__Host-fabric", "/"] : [`fabric-${new URL(origin).port}`, "/account"];

  // The cookie outlasts the sign-in, so that a form on a page left open is still known as ours, and can be finished.
  const maxAge = inSeconds(2 * LIFETIME.signIn);
  const attributes = { path, httpOnly: true, secure, sameSite: "Lax", maxAge } as const;
  const notices = noticeCookie(`${name}-notice`, attributes);

  const checkCsrf: MiddlewareHandler<Visit> = async (c, next) => {
    const posted = c.req.method === "POST";
    const replaceCookie = (value: string) => setCookie(c, name, value, attributes);
    const sent = getCookie(c, name);
    const cookie = sent || randomSecret();
    // A post from another site comes without the cookie, and must not be able to replace it.
    if (!sent && !posted) replaceCookie(cookie);
    const [browser = ""] = cookie.split(".");
    const isSignIn = c.req.path.startsWith(SIGN_IN_PATH);
    // A sign-in form acts for nobody, so its token need not change with who is signed in.
    const csrf = createHmac("sha256", csrfKey)
      .update(isSignIn ? browser : cookie)
      .digest("base64url");
    if (posted) {
      const given = await formField(c, "csrf").catch(() => undefined);
      // Hashed, so that the time a comparison takes gives nothing away.
      if (isCrossSite(c, origin) || sha256(given ?? "") !== sha256(csrf))
        return forgedPost(c, c.req.path === "/account/sign-out" ? "/account" : undefined);
    }
    c.set("cookie", cookie);
    c.set("browser", browser);
    c.set("newCookie", () => `${browser}.${randomSecret()}`);
    c.set("replaceCookie", replaceCookie);
    c.set("leaveNotice", (grants) => notices.leave(c, { path: c.req.path, wasSignedOut: false, grants }));
    c.set("viewer", { simulated, csrf, wasSignedOut: isSignIn && notices.read(c)?.wasSignedOut });
    return next();
  };

  async function toSignIn(c: Context<Visit>) {
    if (c.req.method === "POST")
      notices.leave(c, { path: c.req.path, wasSignedOut: true, grants: await postedGrants(c) });
    return c.redirect(`${SIGN_IN_PATH}?${new URLSearchParams({ next: c.req.path })}`, 303);
  }

  const requireSignIn: MiddlewareHandler<Visit> = async (c, next) => {
    const credential = await signIns.find(c.var.cookie);
    if (!credential) return toSignIn(c);
    const left = notices.read(c);
    const notice = c.req.method !== "POST" && left?.path === c.req.path ? left : undefined;
    if (notice) notices.clear(c);
    c.set("notice", notice);
    c.set("credential", credential);
    c.set("viewer", { ...c.var.viewer, person: nameOf(credential), wasSignedOut: notice?.wasSignedOut });
    return next();
  };

  /** Goes after `requireSignIn`, which lets a person in while the check of their access is still under way. */
  const requireAccess: MiddlewareHandler<Visit> = async (c, next) => {
    const problem = await signIns.check(c.var.credential);
    if (!(await signIns.find(c.var.cookie))) return toSignIn(c);
    return problem ? uncheckedAccess(c, c.var.viewer, problem) : next();
  };

  /** Saying no gives nobody anything, so it works while Equinix or the provider is down. */
  const requireAccessToApprove: MiddlewareHandler<Visit> = async (c, next) =>
    (await formField(c, "decision")) === "approve" ? requireAccess(c, next) : next();

  return { checkCsrf, requireSignIn, requireAccess, requireAccessToApprove };
}
