import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";

/** What came of a post, for the page that follows it. It holds no words: the page says what the database shows. */
export interface Notice {
  /** The page that it is for. */
  path: string;
  /** The post was not acted on, because the sign-in had ended. */
  wasSignedOut: boolean;
  /** The start of the id of each grant that the post named. */
  grants: string[];
}

const LASTS_SECONDS = 30 * 60;
// A cookie holds 4 KB.
const ID_START = 8;
const MOST_GRANTS = 400;

export const namesGrant = (notice: Notice, id: string) => notice.grants.includes(id.slice(0, ID_START));

/** A notice travels in a cookie, so that no link can make a page show one. */
export const noticeCookie = (name: string, attributes: CookieOptions) => ({
  leave(c: Context, { path, wasSignedOut, grants }: Notice): void {
    const starts = grants.slice(0, MOST_GRANTS).map((id) => id.slice(0, ID_START));
    const value = [wasSignedOut ? "signed-out" : "done", starts.join("."), path].join(" ");
    setCookie(c, name, value, { ...attributes, maxAge: LASTS_SECONDS });
  },
  read(c: Context): Notice | undefined {
    const [outcome, grants = "", path] = getCookie(c, name)?.split(" ") ?? [];
    return path ? { path, wasSignedOut: outcome === "signed-out", grants: grants.split(".") } : undefined;
  },
  clear: (c: Context) => deleteCookie(c, name, attributes),
});

/** The grants that a form names. A row's own button means that row, whatever else is ticked. */
export async function postedGrants(c: Context): Promise<string[]> {
  const form = await c.req.parseBody({ all: true });
  // One box can stand for several grants.
  const ids = [form.grant ?? form.selected ?? []].flat().flatMap((value) => String(value).split(" "));
  return ids.filter((id) => /^[\w-]+$/.test(id));
}
