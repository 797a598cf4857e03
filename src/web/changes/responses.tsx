// The pages for changes, as the remote server and the local one both serve them.
import { type Context, Hono, type MiddlewareHandler } from "hono";
import type { Authority } from "../../auth/authority.ts";
import type { Reviewer, Reviews } from "../../broker/approval/browser-approvals.ts";
import type { Account } from "../../fabric/client/account.ts";
import { allowLiveScript, formField } from "../guards.tsx";
import { MessagePage, type Viewer } from "../layout.tsx";
import type { Visit } from "../visits.ts";
import { ChangePage, pauseOf } from "./change-page.tsx";
import { FILTERS, ListPage, listPauseOf } from "./list-page.tsx";

export interface ChangesVisit {
  reviews: Reviews;
  reviewer: Reviewer;
  viewer: Viewer;
  listPath: string;
  /** The account that a grant calls as, while it is in force. */
  accountOf(grantId: string): Promise<Account | undefined>;
}

const LONGEST_SEARCH = 200;

export async function listResponse(c: Context, { reviews, reviewer, viewer, listPath }: ChangesVisit) {
  const { outcome, q = "", page = "" } = c.req.query();
  const filter = {
    outcome: FILTERS.find((offered) => offered === outcome),
    // PostgreSQL refuses text with a NUL in it.
    text: q.replaceAll("\0", "").trim().slice(0, LONGEST_SEARCH),
    page: /^[1-9]\d{0,5}$/.test(page) ? Number(page) : 1,
  };
  const listed = await reviews.list(reviewer, filter);
  if (listPauseOf(listed.reports)) allowLiveScript(c);
  return c.html(<ListPage viewer={viewer} listPath={listPath} filter={filter} {...listed} />);
}

/** Shows one change, or takes the decision that was posted on it. */
export async function changeResponse(c: Context, visit: ChangesVisit, changeId: string, mayAnswer: boolean) {
  const { reviews, reviewer, viewer, listPath, accountOf } = visit;
  const isId = /^[\w-]+$/.test(changeId);
  if (isId && mayAnswer && c.req.method === "POST") {
    const approve = (await formField(c, "decision")) === "approve";
    await reviews.decide(reviewer, changeId, approve, accountOf);
    return c.redirect(`${c.req.path}?pressed=${approve ? "approve" : "decline"}`, 303);
  }
  const found = isId && (await reviews.get(reviewer, changeId, mayAnswer));
  if (!found) {
    const text = "You have not been asked about a change with this id. It may be someone else's.";
    return c.html(<MessagePage title="No such change" text={text} viewer={viewer} />, 404);
  }
  const pressed = c.req.query("pressed");
  // A new token is only for the page that follows the click.
  const change = pressed ? found : { ...found, newToken: undefined };
  if (pauseOf(change)) allowLiveScript(c);
  return c.html(<ChangePage viewer={viewer} change={change} path={c.req.path} listPath={listPath} pressed={pressed} />);
}

/** After a form that can revoke clients, closes their waiting changes at once, so that none is recorded as expired. */
export function withdrawingRevoked(openReviews: () => Promise<Reviews>): MiddlewareHandler<Visit> {
  return async (c, next) => {
    await next();
    await (await openReviews()).withdrawRevoked(c.var.credential.person);
  };
}

export function changeRoutes(openReviews: () => Promise<Reviews>, { grants, accountOf }: Authority) {
  const visitOf = async ({ var: { credential, cookie, viewer } }: Context<Visit>): Promise<ChangesVisit> => ({
    reviews: await openReviews(),
    reviewer: { person: credential.person, browser: cookie, account: accountOf(credential) },
    viewer,
    listPath: "/account/changes",
    accountOf: async (grantId) => (await grants.inForce(grantId))?.account,
  });
  return new Hono<Visit>()
    .get("/", async (c) => listResponse(c, await visitOf(c)))
    .on(["GET", "POST"], "/:id", async (c) => changeResponse(c, await visitOf(c), c.req.param("id"), true));
}
