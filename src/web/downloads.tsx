import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { StoredExports } from "../store/stored-exports.ts";
import type { Log } from "../util/log.ts";
import { REDIRECTING_PAGE_HEADERS } from "./guards.tsx";
import { Page } from "./layout.tsx";
import type { Visit } from "./visits.ts";

/** Gives the person who is signed in a file that they exported. */
export function downloadRoutes(stored: StoredExports, log: Log) {
  return new Hono<Visit>().get("/:id", async (c) => {
    const { credential, viewer } = c.var;
    const id = c.req.param("id");
    const file = /^[\w-]+$/.test(id) ? await stored.open(credential.person, id) : undefined;
    if (!file)
      return c.html(
        <Page title="No such export" viewer={viewer} returnTo={c.req.path}>
          <p>
            It has expired, has made way for newer ones, or is someone else's. Ask your assistant to export it again.
          </p>
        </Page>,
        404,
      );
    const headers = {
      ...REDIRECTING_PAGE_HEADERS,
      "content-type": file.mediaType,
      // With the length, a browser reports a download that was cut short as failed.
      "content-length": String(file.bytes),
      // Never shown as a page of this origin, where it would have the person's cookie.
      "content-disposition": `attachment; filename="${file.name}"`,
    };
    if (c.req.method === "HEAD") return c.body(null, 200, headers);
    log.info({ person: credential.person, file: file.name }, "export downloaded");
    await pipeline(file.parts, c.env.outgoing.writeHead(200, headers)).catch((err) =>
      log.warn({ err, file: file.name }, "download cut short"),
    );
    return RESPONSE_ALREADY_SENT;
  });
}
