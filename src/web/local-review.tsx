import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { LRUCache } from "lru-cache";
import open from "open";
import { randomSecret } from "../auth/random.ts";
import type { Reviews } from "../broker/approval/browser-approvals.ts";
import { ownerOf, type ReviewPages } from "../broker/deps.ts";
import type { Account } from "../fabric/client/account.ts";
import { messageOf } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import type { Log } from "../util/log.ts";
import { once } from "../util/once.ts";
import { type ChangesVisit, changeResponse, listResponse } from "./changes/responses.tsx";
import { failedPage, forgedPost, formLimit, isCrossSite, pageHeaders } from "./guards.tsx";
import { MessagePage } from "./layout.tsx";
import { listen, stopListening } from "./listener.ts";

interface LocalReviewOptions {
  account: Account;
  reviews(): Promise<Reviews>;
  /** The program to open pages with, in place of the default browser. */
  browser: string | undefined;
  simulated: boolean;
  log: Log;
}

interface Link {
  changeId: string;
  /** The hash of the cookie given to the browser that came first. The link is of no use to any other. */
  holder?: string;
}

const HOST = "127.0.0.1";
const COOKIE = "review";
const MOST_LINKS = 1000;
const LAUNCH_MS = 1000;
const GRACE_MS = 1000;
const REMEDIES =
  "BROWSER can name another. Under Codex on Linux, run `equinix-fabric-mcp install codex` again. Where there is no desktop, the operator can set EQUINIX_MCP_APPROVAL=form, though some hosts show only the form's first lines.";

type LocalVisit = { Variables: { visit: ChangesVisit; ownChange: string } };

/** A link opens its own change, which it can answer, and beneath it the list and the other changes, which it cannot. */
function pagesAt(origin: string, links: LRUCache<string, Link>, options: LocalReviewOptions) {
  const { account, simulated, log } = options;
  return new Hono<LocalVisit>()
    .use(pageHeaders(), formLimit)
    .use("/review/:secret/*", async (c, next) => {
      if (`http://${c.req.header("host")}` !== origin) return c.text("Unknown host.", 403);
      if (c.req.method === "POST" && isCrossSite(c, origin)) return forgedPost(c);
      const secret = c.req.param("secret");
      const link = links.get(sha256(secret));
      let cookie = getCookie(c, COOKIE);
      if (link && !link.holder && c.req.method === "GET") {
        cookie = randomSecret();
        link.holder = sha256(cookie);
        // Every port on loopback shares cookies, and only the path keeps this one from other local servers.
        setCookie(c, COOKIE, cookie, { path: `/review/${secret}`, httpOnly: true, sameSite: "Lax" });
      }
      if (!link || !cookie || link.holder !== sha256(cookie)) {
        const text =
          "A review link works in the first browser that opens it, and no other. If that was not yours, another program on this computer took it: check what was changed.";
        return c.html(<MessagePage title="This link cannot be used" text={text} />, 403);
      }
      const listPath = `/review/${secret}/changes`;
      c.set("ownChange", link.changeId);
      c.set("visit", {
        reviews: await options.reviews(),
        reviewer: { person: (await ownerOf({ account })).person, browser: cookie, account },
        viewer: { simulated, changesPath: listPath },
        listPath,
        accountOf: async () => account,
      });
      return next();
    })
    .on(["GET", "POST"], "/review/:secret", (c) => changeResponse(c, c.var.visit, c.var.ownChange, true))
    .get("/review/:secret/changes", (c) => listResponse(c, c.var.visit))
    .get("/review/:secret/changes/:id", (c) => {
      const { secret, id } = c.req.param();
      return id === c.var.ownChange ? c.redirect(`/review/${secret}`) : changeResponse(c, c.var.visit, id, false);
    })
    .onError(failedPage(log));
}

/** Fails if the browser cannot be started. Its address is a secret, so no error may repeat it. */
async function launch(address: string, browser: string | undefined): Promise<void> {
  // Left to itself, `open` honours BROWSER only on Linux without a known desktop.
  const launcher = await open(address, browser ? { app: { name: browser } } : {});
  // A launcher exits at once, and a browser started directly keeps running.
  const exited = new Promise<number | null>((resolve) => launcher.once("exit", resolve));
  const status = launcher.exitCode ?? (await Promise.race([exited, sleep(LAUNCH_MS, 0, { ref: false })]));
  if (status) throw new Error(`the browser's launcher ended with status ${status}.`);
}

/** Review pages for a stdio server: on loopback, started on first need, and opened by the server itself. */
export function localReviewPages(options: LocalReviewOptions): ReviewPages & { close(): Promise<void> } {
  const links = new LRUCache<string, Link>({ max: MOST_LINKS });
  let close = async () => {};
  const started = once(async () => {
    const { server, port } = await listen(0, HOST);
    const origin = `http://${HOST}:${port}`;
    server.on("request", getRequestListener(pagesAt(origin, links, options).fetch, { overrideGlobalObjects: false }));
    close = () => stopListening(server, GRACE_MS);
    return origin;
  });
  return {
    async open(changeId) {
      const secret = randomSecret();
      links.set(sha256(secret), { changeId });
      await launch(`${await started()}/review/${secret}`, options.browser).catch((error) => {
        throw new Error(`${messageOf(error)} ${REMEDIES}`);
      });
      // No URL: here the URL is what approves, and the client must not learn it.
      return {};
    },
    close: () => close(),
  };
}
