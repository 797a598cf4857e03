import { Hono } from "hono";
import type { Grants } from "../auth/grants.ts";
import type { Log } from "../util/log.ts";
import { ConsentsPage } from "./pages/consents.tsx";
import type { Visit } from "./visits.ts";

function noticeOf(revoked: string | undefined): string | undefined {
  if (!revoked || !/^\d+$/.test(revoked)) return undefined;
  if (revoked === "0") return "Nothing was revoked: no client with access was selected.";
  return revoked === "1" ? "One client was revoked." : `${revoked} clients were revoked.`;
}

export function consentRoutes(grants: Grants, log: Log) {
  return new Hono<Visit>()
    .get("/", async (c) => {
      const { viewer, credential } = c.var;
      const notice = noticeOf(c.req.query("revoked"));
      return c.html(<ConsentsPage viewer={viewer} grants={await grants.of(credential.person)} notice={notice} />);
    })
    .post("/", async (c) => {
      const form = await c.req.parseBody({ all: true });
      const { person } = c.var.credential;
      // A row's own button means that row, whatever else is ticked.
      const revoked = await grants.revoke([form.grant ?? form.selected ?? []].flat().map(String), person);
      log.info({ person, revoked }, "clients revoked");
      return c.redirect(`/account/consents?revoked=${revoked}`, 303);
    });
}
