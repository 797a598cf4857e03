import { type Context, Hono } from "hono";
import { LRUCache } from "lru-cache";
import type { Grants } from "../auth/grants.ts";
import type { ReviewedChange, Reviews } from "../broker/approval/browser-approvals.ts";
import type { ChangeStatus } from "../broker/journal/status.ts";
import type { Account } from "../fabric/client/account.ts";
import { MessagePage, type Viewer } from "./pages/layout.tsx";
import { ChangesPage, ReviewPage } from "./pages/review.tsx";
import type { Visit } from "./visits.ts";

interface Reviewing {
  reviews: Reviews;
  /** Established by the caller, in a browser. */
  person: string;
  changeId: string;
  viewer: Viewer;
  /** The account that a grant calls as, while it is in force. */
  accountOf(grantId: string): Promise<Account | undefined>;
}

// After a double click a browser shows only the second reply, which must not lose a new service token.
const latestClicks = new LRUCache<string, Promise<ChangeStatus | undefined>>({
  max: 1000,
  ttl: 30_000,
  ttlAutopurge: true,
  perf: Date,
});

/** Shows one change, or takes the decision that was posted on it. */
export async function reviewResponse(c: Context, { reviews, person, changeId, viewer, accountOf }: Reviewing) {
  const change = await reviews.get(person, changeId);
  if (!change) {
    const text = "You have no such change to review. It may be someone else's, or have ended some time ago.";
    return c.html(<MessagePage title="No such change" text={text} viewer={viewer} />, 404);
  }
  const posted = c.req.method === "POST";
  const page = (shown: ReviewedChange, obstacle?: string) =>
    c.html(
      <ReviewPage viewer={viewer} path={c.req.path} change={shown} obstacle={obstacle} />,
      posted && obstacle ? 409 : 200,
    );

  const account = await accountOf(change.grantId);
  if (!change.outcome && !account)
    return page(change, "The client that proposed this no longer has access, so it cannot be approved.");
  if (!posted) return page(change);

  const approve = (await c.req.parseBody()).decision === "approve";
  const browser = `${changeId} ${viewer.csrf}`;
  const firstClick = latestClicks.get(browser);
  const deciding = account && reviews.decide(person, changeId, approve, account);
  if (!firstClick)
    latestClicks.set(
      browser,
      deciding?.catch(() => undefined),
    );
  const outcome = await deciding;
  // Not a redirect: a later request cannot show a new service token.
  if (outcome) return page({ ...change, outcome });
  const first = await firstClick;
  const now = first ? { ...change, outcome: first } : ((await reviews.get(person, changeId)) ?? change);
  return page(now, "This was no longer waiting for an answer, so that click did nothing.");
}

export function changeRoutes(openReviews: () => Promise<Reviews>, grants: Grants) {
  return new Hono<Visit>()
    .get("/", async (c) => {
      const changes = await (await openReviews()).list(c.var.credential.person);
      return c.html(<ChangesPage viewer={c.var.viewer} {...changes} />);
    })
    .on(["GET", "POST"], "/:id", async (c) =>
      reviewResponse(c, {
        reviews: await openReviews(),
        person: c.var.credential.person,
        changeId: c.req.param("id"),
        viewer: c.var.viewer,
        accountOf: async (grantId) => (await grants.inForce(grantId))?.account,
      }),
    );
}
