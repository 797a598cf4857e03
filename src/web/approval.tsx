import { type Context, Hono } from "hono";
import type Provider from "oidc-provider";
import { errors, type InteractionResults } from "oidc-provider";
import type { Authority } from "../auth/authority.ts";
import { capped, visible } from "../util/escape.ts";
import type { Log } from "../util/log.ts";
import { pageHeaders, REDIRECTING_PAGE_HEADERS } from "./headers.ts";
import { ApprovalPage } from "./pages/approval.tsx";
import { MessagePage } from "./pages/layout.tsx";
import type { Visit } from "./visits.ts";

const LONGEST_NAME = 100;

/** The screen on which a person lets a client in, and picks its level. */
export function approvalRoutes(provider: Provider, { levels, approve }: Authority, log: Log) {
  /** The authorization request that this browser started, if it is still open. */
  async function requestOf(c: Context<Visit>) {
    try {
      const { uid, params, result, returnTo } = await provider.interactionDetails(c.env.incoming, c.env.outgoing);
      const client = await provider.Client.find(String(params.client_id));
      if (!client || uid !== c.req.param("uid")) return undefined;
      const name = visible(capped(client.clientName?.trim() || "Unnamed client", LONGEST_NAME));
      return {
        client: { id: client.clientId, name },
        redirectUri: String(params.redirect_uri),
        resumeAt: result && returnTo,
      };
    } catch (error) {
      if (error instanceof errors.OIDCProviderError) return undefined;
      throw error;
    }
  }

  const stop = (c: Context<Visit>, text: string) =>
    c.html(<MessagePage title="Nothing was approved" text={text} viewer={c.var.viewer} />, 400);
  const requestGone = (c: Context<Visit>) =>
    stop(c, "This request has expired, was answered, or began in another browser. Start again from your MCP host.");
  const finish = async (c: Context<Visit>, result: InteractionResults) =>
    c.redirect(await provider.interactionResult(c.env.incoming, c.env.outgoing, result), 303);

  return new Hono<Visit>()
    .use(pageHeaders(REDIRECTING_PAGE_HEADERS))
    .get("/:uid", async (c) => {
      const request = await requestOf(c);
      if (!request) return requestGone(c);
      return c.html(<ApprovalPage viewer={c.var.viewer} path={c.req.path} levels={levels} {...request} />);
    })
    .post("/:uid", async (c) => {
      const request = await requestOf(c);
      if (!request) return requestGone(c);
      // After a double click the browser follows only the second reply.
      if (request.resumeAt) return c.redirect(request.resumeAt, 303);
      const form = await c.req.parseBody();
      if (form.decision !== "approve")
        return finish(c, { error: "access_denied", error_description: "The person refused." });
      const level = levels.find((offered) => offered === form.level);
      if (!level) return stop(c, `This server offers only ${levels.join(", ")}.`);

      const { credential } = c.var;
      const grantId = await approve(credential, request.client, level);
      log.info({ person: credential.person, client: request.client.name, granted: level }, "client approved");
      return finish(c, { login: { accountId: credential.person, remember: false }, consent: { grantId } });
    });
}
