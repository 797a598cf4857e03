import { Hono } from "hono";
import type { Grant, Grants } from "../auth/grants.ts";
import { visible } from "../util/escape.ts";
import type { Log } from "../util/log.ts";
import { ClientIdentity } from "./approval.tsx";
import { Facts, Foreign, Form, Page, Time, type Viewer } from "./layout.tsx";
import type { Visit } from "./visits.ts";

const isGranted = (grant: Grant) => grant.revoked_at === null && grant.expires_at > Date.now();

function consentItem(grant: Grant) {
  const name = <Foreign text={grant.client_name} />;
  return (
    <li class="item">
      {isGranted(grant) ? (
        <div class="top">
          <label class="pick">
            <input type="checkbox" name="selected" value={grant.id} />
            {name}
          </label>
          <button type="submit" name="grant" value={grant.id} aria-label={`Revoke ${visible(grant.client_name)}`}>
            Revoke
          </button>
        </div>
      ) : (
        <strong>{name}</strong>
      )}
      <Facts
        facts={{
          Status: isGranted(grant) ? <span class="good">Granted</span> : grant.revoked_at ? "Revoked" : "Expired",
          Level: grant.level,
          Identity: <ClientIdentity clientId={grant.client_id} />,
          Authorised: <Time at={grant.created_at} />,
          "Last call": grant.last_called_at ? <Time at={grant.last_called_at} /> : "Never",
        }}
      />
    </li>
  );
}

function ConsentsPage({ viewer, grants, notice }: { viewer: Viewer; grants: Grant[]; notice?: string }) {
  const granted = grants.filter(isGranted);
  const ended = grants.filter((grant) => !granted.includes(grant));
  return (
    <Page title="Clients you have authorised" viewer={viewer}>
      {notice && (
        <p class="note" role="status">
          {notice}
        </p>
      )}
      <p>
        These can call Fabric as <Foreign text={viewer.person ?? ""} />. Removing this server from a host revokes
        nothing; revoking here stops its next call.
      </p>
      {granted.length === 0 ? (
        <p class="soft">No client has access.</p>
      ) : (
        <Form viewer={viewer} action="/account/consents">
          {/* Enter presses a form's first button, which would otherwise revoke the first client. */}
          <input type="submit" hidden />
          <ul>{granted.map(consentItem)}</ul>
          <div class="actions">
            <button type="submit">Revoke selected</button>
          </div>
        </Form>
      )}
      {ended.length > 0 && (
        <>
          <h2>No longer granted</h2>
          <ul>{ended.map(consentItem)}</ul>
        </>
      )}
    </Page>
  );
}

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
