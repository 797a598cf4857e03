import type { Grant } from "../../auth/grants.ts";
import { visible } from "../../util/escape.ts";
import { ClientIdentity } from "./approval.tsx";
import { Facts, Foreign, Form, Page, Time, type Viewer } from "./layout.tsx";

const isGranted = (grant: Grant) => grant.revoked_at === null && grant.expires_at > Date.now();

function Consent({ grant }: { grant: Grant }) {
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

function Consents({ grants }: { grants: Grant[] }) {
  return (
    <ul>
      {grants.map((grant) => (
        <Consent grant={grant} />
      ))}
    </ul>
  );
}

export function ConsentsPage({ viewer, grants, notice }: { viewer: Viewer; grants: Grant[]; notice?: string }) {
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
          <Consents grants={granted} />
          <div class="actions">
            <button type="submit">Revoke selected</button>
          </div>
        </Form>
      )}
      {ended.length > 0 && (
        <>
          <h2>No longer granted</h2>
          <Consents grants={ended} />
        </>
      )}
    </Page>
  );
}
