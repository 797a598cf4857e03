import { type Context, Hono } from "hono";
import type Provider from "oidc-provider";
import { errors, type InteractionResults } from "oidc-provider";
import type { Authority } from "../auth/authority.ts";
import { type ApprovedClient, isPublished } from "../auth/grants.ts";
import type { Level } from "../policy/access.ts";
import { capped, visible } from "../util/escape.ts";
import type { Log } from "../util/log.ts";
import { pageHeaders, REDIRECTING_PAGE_HEADERS } from "./guards.tsx";
import { Decision, Facts, Foreign, Form, MessagePage, Page, type Viewer } from "./layout.tsx";
import type { Visit } from "./visits.ts";

const LONGEST_NAME = 100;
const MEANING: Record<Level, string> = {
  fabricViewer: "Reads only. Enough for questions about your network.",
  fabricOperator: "Also updates, attaches, detaches and runs probes.",
  fabricManager: "Also creates and orders resources, which can cost money.",
};

export function ClientIdentity({ clientId }: { clientId: string }) {
  if (!isPublished(clientId)) return <>Self-declared (DCR): any program can give itself this name.</>;
  return (
    <>
      Published (CIMD) by <strong>{new URL(clientId).host}</strong>
      <small>
        <Foreign text={clientId} />
      </small>
    </>
  );
}

function Destination({ address }: { address: string }) {
  const { protocol, host, href } = new URL(address);
  // Plain http can be registered only for loopback.
  const place = { "https:": host, "http:": "A program on this computer" }[protocol];
  return (
    <>
      <strong>{place ?? `Whichever program opens ${protocol} links`}</strong>
      <small>
        <Foreign text={href} />
      </small>
    </>
  );
}

interface ApprovalProps {
  viewer: Viewer;
  path: string;
  client: ApprovedClient;
  redirectUri: string;
  levels: readonly Level[];
}

function ApprovalPage({ viewer, path, client, redirectUri, levels }: ApprovalProps) {
  return (
    <Page title="Let this client use your Fabric account?" viewer={viewer} returnTo={path}>
      <Facts
        facts={{
          Client: (
            <strong>
              <Foreign text={client.name} />
            </strong>
          ),
          Identity: <ClientIdentity clientId={client.id} />,
          "Returns to": <Destination address={redirectUri} />,
          "Acts as": <Foreign text={viewer.person ?? ""} />,
        }}
      />
      <p class="note warning">
        Refuse if you did not start this request yourself, just now, in a program that you trust.
      </p>
      <Form viewer={viewer} action={path}>
        <fieldset>
          <legend>Permission level</legend>
          {levels.map((level) => (
            <label class="choice">
              <input type="radio" name="level" value={level} checked={level === "fabricViewer"} />
              <span>
                {level}
                <small>{MEANING[level]}</small>
              </span>
            </label>
          ))}
        </fieldset>
        <small>No level exceeds your Equinix roles, and none can delete anything.</small>
        <Decision approve="Approve" refuse="Refuse" />
      </Form>
    </Page>
  );
}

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
