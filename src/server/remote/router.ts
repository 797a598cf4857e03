import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { refuse } from "../../mcp/http/refusals.ts";
import type { Db } from "../../store/database.ts";
import { isLoopback } from "../loopback.ts";
import { type LoadBalancer, READY_PATH } from "./load-balancer.ts";

export const MCP_PATH = "/fabric";

interface RouterDeps {
  origin: string;
  db: Db;
  balancer: LoadBalancer;
  isStopping(): boolean;
  mcp(request: Request, bindings: HttpBindings): Promise<Response>;
  site(request: Request, bindings: HttpBindings): Response | Promise<Response>;
}

const hostnameOf = (host: string) => host.replace(/:\d+$/, "").toLowerCase();

/** Sends each request to the probes, the MCP endpoint or the pages, once its Host and Origin have passed. */
export function createRouter({ origin, db, balancer, isStopping, mcp, site }: RouterDeps) {
  const { hostname } = new URL(origin);
  // Stops DNS rebinding: a page that points its own host name at this address still sends that name as Host.
  const isOurs = (host: string) => hostnameOf(host) === hostname || isLoopback(hostnameOf(host));
  const mayCall = (from: string | undefined) =>
    from === undefined || from === origin || (isLoopback(hostname) && isOurs(from.replace(/^https?:\/\//, "")));

  const router = new Hono<{ Bindings: HttpBindings }>();
  const schemaVersion = db.selectFrom("schema_version").selectAll();
  // Probes address a replica directly, under any name.
  router.get("/healthz", (c) => c.json({ status: "ok" }));
  router.get(READY_PATH, async (c) => {
    if (!balancer.answerCheck() || isStopping()) return c.json({ status: "stopping" }, 503);
    const versions = await schemaVersion.execute().catch(() => undefined);
    return versions ? c.json({ status: "ready" }) : c.json({ status: "database unreachable" }, 503);
  });
  router.all("*", (c) => {
    const { host = "", origin: from, accept, authorization } = c.env.incoming.headers;
    if (!isOurs(host)) return refuse(403, `The Host header must be ${hostname}, as in EQUINIX_MCP_PUBLIC_URL.`);
    if (isStopping()) return refuse(503, "This replica is stopping.", { "retry-after": "1", connection: "close" });
    if (c.req.path !== MCP_PATH && c.req.path !== `${MCP_PATH}/`) return site(c.req.raw, c.env);
    // A person has opened the address that is meant for their host.
    if (c.req.method === "GET" && accept?.includes("text/html") && !authorization) return c.redirect("/", 303);
    return mayCall(from) ? mcp(c.req.raw, c.env) : refuse(403, "Pages of other origins may not call this server.");
  });
  return router;
}
