import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { type Context, Hono } from "hono";
import type Provider from "oidc-provider";
import { errors, type InteractionResults } from "oidc-provider";
import type { ApprovalAnswer, ApprovalAnswers } from "../../auth/approval-answers.ts";
import type { Authority } from "../../auth/authority.ts";
import { levelAskedFor } from "../../auth/scopes.ts";
import { capped, visible } from "../../util/escape.ts";
import type { Log } from "../../util/log.ts";
import { formField, pageHeaders, REDIRECTING_PAGE_HEADERS } from "../guards.tsx";
import { MessagePage } from "../layout.tsx";
import { postedGrants } from "../notices.ts";
import type { Visit } from "../visits.ts";
import { AnsweredPage, RequestGonePage } from "./answered-page.tsx";
import { ApprovalPage } from "./approval-page.tsx";
import { levelInEffect } from "./parts.tsx";

const LONGEST_NAME = 100;
// A client that has its code redeems it within moments. Given the same code twice, it could redeem it twice and lose its grant.
const REDEEMING = { looks: 15, pauseMs: 100 };

const pagePath = (uid: string) => `/account/approve/${uid}`;
const returnPath = (uid: string) => `${pagePath(uid)}/return`;

function ifRequestIsGone(error: unknown): undefined {
  if (!(error instanceof errors.OIDCProviderError)) throw error;
}

/** After a double click the browser follows only the second reply, though the first may have used the request up. */
function keepRedirects(provider: Provider, answers: ApprovalAnswers): void {
  provider.use(async (ctx, next) => {
    await next();
    if (ctx.oidc?.route !== "resume") return;
    const request = ctx.oidc.entities.Interaction;
    const address = ctx.response.get("location");
    if (request && address)
      await answers.recordRedirect(request.uid, { address, grantId: request.result?.consent?.grantId });
    if (!request && (await answers.answerTo(ctx.params.uid))) ctx.redirect(returnPath(ctx.params.uid));
  });
}

/** The screen on which a person lets a client in, and picks its level. */
export function approvalRoutes(provider: Provider, { levels, approve, grants, answers }: Authority, log: Log) {
  keepRedirects(provider, answers);

  /** The authorization request that this browser started, if it is still open. */
  async function requestOf(c: Context<Visit>, uid: string) {
    const request = await provider.interactionDetails(c.env.incoming, c.env.outgoing).catch(ifRequestIsGone);
    if (request?.uid !== uid) return undefined;
    const client = await provider.Client.find(String(request.params.client_id)).catch(ifRequestIsGone);
    if (!client) return undefined;
    const name = visible(capped(client.clientName?.trim() || "Unnamed client", LONGEST_NAME));
    return {
      client: { id: client.clientId, name },
      askedLevel: levelAskedFor(request.params.asked_scope),
      redirectUri: String(request.params.redirect_uri),
      resumeAt: request.result && request.returnTo,
    };
  }

  const isOwn = ({ var: { browser, credential } }: Context<Visit>, answer: ApprovalAnswer) =>
    answer.browser === browser && answer.person === credential.person;
  const requestGone = (c: Context<Visit>) => c.html(<RequestGonePage viewer={c.var.viewer} />, 400);

  /** The client's address with its code, for as long as that code can be redeemed. */
  async function addressWithCode(uid: string): Promise<string | undefined> {
    const address = (await answers.redirectOf(uid))?.address;
    const code = address && new URL(address).searchParams.get("code");
    return code && (await provider.AuthorizationCode.find(code))?.isValid ? address : undefined;
  }

  /** Doing this twice for one answer makes one grant. */
  async function carryOut(c: Context<Visit>, { client, approved }: ApprovalAnswer): Promise<InteractionResults> {
    if (!approved) return { error: "access_denied", error_description: "The person refused." };
    const { credential } = c.var;
    const grantId = await approve(credential, client, approved.level, approved.newGrantId);
    const revoked = await grants.revoke(
      approved.ends.filter((id) => id !== grantId),
      credential.person,
    );
    log.info({ person: credential.person, client: client.name, granted: approved.level, revoked }, "client approved");
    return { login: { accountId: credential.person, remember: false }, consent: { grantId } };
  }

  async function finish(c: Context<Visit>, uid: string, answer: ApprovalAnswer) {
    const result = await carryOut(c, answer);
    const next = await provider.interactionResult(c.env.incoming, c.env.outgoing, result).catch(ifRequestIsGone);
    return c.redirect(next ?? returnPath(uid), 303);
  }

  return new Hono<Visit>()
    .use(pageHeaders(REDIRECTING_PAGE_HEADERS))
    .get("/:uid", async (c) => {
      const [uid, { viewer, credential }] = [c.req.param("uid"), c.var];
      const [request, answer] = [await requestOf(c, uid), await answers.answerTo(uid)];
      if (request && !answer) {
        const page = { viewer, path: c.req.path, levels, grants: await grants.of(credential.person), ...request };
        return c.html(<ApprovalPage {...page} />);
      }
      if (!answer || !isOwn(c, answer)) return requestGone(c);
      const grantId = (await answers.redirectOf(uid))?.grantId ?? answer.approved?.newGrantId;
      const held = grantId ? (await grants.inForce(grantId))?.grant.level : undefined;
      const level = held && levelInEffect(held, levels);
      const next = request?.resumeAt ?? (held && (await addressWithCode(uid)) && returnPath(uid));
      return c.html(<AnsweredPage {...{ viewer, answer, level }} returnPath={next} />);
    })
    .post("/:uid", async (c) => {
      const [uid, { viewer, credential, browser }] = [c.req.param("uid"), c.var];
      const request = await requestOf(c, uid);
      const isApproval = (await formField(c, "decision")) === "approve";
      const picked = isApproval ? await formField(c, "level") : undefined;
      const level = levels.find((offered) => offered === picked);
      if (request && isApproval && !level) {
        const text = `This server offers only ${levels.join(", ")}. Go back, and reload the page.`;
        return c.html(<MessagePage title="That level is not offered" text={text} viewer={viewer} />, 400);
      }
      if (request) {
        const approved = level && { level, newGrantId: randomUUID(), ends: await postedGrants(c) };
        await answers.record(uid, { person: credential.person, browser, client: request.client, approved });
      }
      const answer = await answers.answerTo(uid);
      if (!answer || !isOwn(c, answer)) return requestGone(c);
      // The first answer stands, and someone who now gives another is shown it.
      if (answer.approved?.level !== picked) return c.redirect(pagePath(uid), 303);
      return request ? finish(c, uid, answer) : c.redirect(returnPath(uid), 303);
    })
    .get("/:uid/return", async (c) => {
      const uid = c.req.param("uid");
      const answer = await answers.answerTo(uid);
      if (!answer || !isOwn(c, answer)) return requestGone(c);
      for (let look = 0; answer.approved && look < REDEEMING.looks; look++) {
        if ((await answers.redirectOf(uid)) && !(await addressWithCode(uid))) break;
        await pause(REDEEMING.pauseMs);
      }
      return c.redirect((await addressWithCode(uid)) ?? pagePath(uid), 303);
    });
}
