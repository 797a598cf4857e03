import { createHmac } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { StoredCredential } from "../auth/credentials.ts";
import { inSeconds, LIFETIME } from "../auth/lifetimes.ts";
import { nameOf } from "../auth/people.ts";
import { randomSecret } from "../auth/random.ts";
import type { SignIns } from "../auth/sign-ins.ts";
import { sha256 } from "../util/hash.ts";
import { forgedPost, formField, isCrossSite } from "./guards.tsx";
import type { Viewer } from "./layout.tsx";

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
    /** Set behind `requireSignIn` only. */
    credential: StoredCredential;
  };
}

/** A browser's cookie, and what follows from it: who is signed in, and which posts are theirs. */
export function visits(origin: string, simulated: boolean, signIns: SignIns, csrfKey: Buffer) {
  const secure = origin.startsWith("https:");
  // Ports share cookies. On loopback the name keeps two servers apart, and the path keeps it from a host's callback.
  const [name, path] = secure ? ["__Host-fabric", "/"] : [`fabric-${new URL(origin).port}`, "/account"];

  const attributes = { path, httpOnly: true, secure, sameSite: "Lax", maxAge: inSeconds(LIFETIME.signIn) } as const;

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
    c.set("viewer", { simulated, csrf });
    return next();
  };

  const requireSignIn: MiddlewareHandler<Visit> = async (c, next) => {
    const credential = await signIns.find(c.var.cookie);
    if (!credential) return c.redirect(`${SIGN_IN_PATH}?${new URLSearchParams({ next: c.req.path })}`, 303);
    c.set("credential", credential);
    c.set("viewer", { ...c.var.viewer, person: nameOf(credential) });
    return next();
  };

  return { checkCsrf, requireSignIn };
}
