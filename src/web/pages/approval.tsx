import { type ApprovedClient, isPublished } from "../../auth/grants.ts";
import type { Level } from "../../policy/access.ts";
import { Facts, Foreign, Form, Page, type Viewer } from "./layout.tsx";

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

export function ApprovalPage({ viewer, path, client, redirectUri, levels }: ApprovalProps) {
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
        <div class="actions">
          <button type="submit" class="primary" name="decision" value="approve">
            Approve
          </button>
          <button type="submit" name="decision" value="refuse">
            Refuse
          </button>
        </div>
      </Form>
    </Page>
  );
}
