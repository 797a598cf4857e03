import { createHmac } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { StoredCredential } from "../auth/credentials.ts";
import { inSeconds, LIFETIME } from "../auth/lifetimes.ts";
import { randomSecret } from "../auth/random.ts";
import type { SignIns } from "../auth/sign-ins.ts";
import { sha256 } from "../util/hash.ts";
import { forgedPost, formField, isCrossSite } from "./guards.tsx";
import type { Viewer } from "./layout.tsx";

export interface Visit {
  Bindings: HttpBindings;
  Variables: {
    /** Every browser gets one, and its CSRF token is made from it. Signing in replaces it. */
    cookie: string;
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
    const csrf = createHmac("sha256", csrfKey).update(cookie).digest("base64url");
    if (posted) {
      const given = await formField(c, "csrf").catch(() => undefined);
      // Hashed, so that the time a comparison takes gives nothing away.
      if (isCrossSite(c, origin) || sha256(given ?? "") !== sha256(csrf)) return forgedPost(c);
    }
    c.set("cookie", cookie);
    c.set("replaceCookie", replaceCookie);
    c.set("viewer", { simulated, csrf });
    return next();
  };

  const requireSignIn: MiddlewareHandler<Visit> = async (c, next) => {
    const credential = await signIns.find(c.var.cookie);
    if (!credential) return c.redirect(`/account/sign-in?${new URLSearchParams({ next: c.req.path })}`, 303);
    c.set("credential", credential);
    c.set("viewer", { ...c.var.viewer, person: credential.person });
    return next();
  };

  return { checkCsrf, requireSignIn };
}
