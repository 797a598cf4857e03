import type { ApprovedClient, ListedGrant } from "../../auth/grants.ts";
import { lifetimeInWords } from "../../auth/lifetimes.ts";
import { isPublished } from "../../auth/published.ts";
import { counted } from "../../network/comparison.ts";
import { LEVELS, type Level, reaches } from "../../policy/access.ts";
import { Age } from "../changes/parts.tsx";
import { Badge, Decision, Facts, Foreign, Form, Page, type Viewer } from "../layout.tsx";
import { ClientIdentity, canBeRevoked, LastCall, LEVEL_WORDS, levelInEffect } from "./parts.tsx";

interface ApprovalProps {
  viewer: Viewer;
  path: string;
  client: ApprovedClient;
  redirectUri: string;
  askedLevel: Level | undefined;
  levels: readonly Level[];
  /** All of the person's, newest first. */
  grants: ListedGrant[];
}

const MOST_UNFOLDED = 3;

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

interface LevelsProps extends Pick<ApprovalProps, "levels" | "askedLevel"> {
  /** This very installation's newest grant, unless that was revoked. */
  last: ListedGrant | undefined;
}

function Levels({ levels, askedLevel, last }: LevelsProps) {
  const held = last && levelInEffect(last.level, levels);
  // Only the person raises a level, so the one that a client asks for is named and not picked.
  const picked = held ?? "fabricViewer";
  const wanted = levels.find((level) => level === askedLevel && !reaches(picked, level));
  const isHeld = last?.standing === "granted";
  return (
    <fieldset>
      <legend>Permission level</legend>
      {wanted && <p class="note">This client asks for {wanted}. Pick it only if you want it to have that.</p>}
      <div class="choices">
        {levels.map((level) => (
          <label>
            <input type="radio" name="level" value={level} checked={level === picked} />
            <span>
              {level} {level === held && <Badge tone="neutral">{isHeld ? "Has this now" : "Had this before"}</Badge>}
              <small>{LEVEL_WORDS[level].long}</small>
            </span>
          </label>
        ))}
      </div>
      <small>
        {isHeld && held !== last.level && `It was approved as ${last.level}, which this server no longer offers. `}
        {isHeld && (held !== last.level || levels.length > 1) && "The level that you approve replaces the one it has. "}
        No level exceeds your Equinix roles, and none can delete anything.
      </small>
    </fieldset>
  );
}

/** A name is a client's own claim, and may be another computer's, so no box here is ticked for the person. */
function Namesakes({ levels, namesakes }: { levels: readonly Level[]; namesakes: ListedGrant[] }) {
  const levelOf = ({ level }: ListedGrant) => levelInEffect(level, levels);
  const highestFirst = namesakes.toSorted((a, b) => LEVELS.indexOf(levelOf(b)) - LEVELS.indexOf(levelOf(a)));
  const [highest] = highestFirst;
  if (!highest) return null;
  const each = highestFirst.map((grant) => (
    <label>
      <input type="checkbox" name="selected" value={grant.id} />
      <span>
        Revoke {levelOf(grant)}{" "}
        {reaches(levelOf(grant), "fabricOperator") && <Badge tone="warning">Can change things</Badge>}
        <small>
          Approved <Age at={grant.created_at} /> · Last call: <LastCall grant={grant} /> ·{" "}
          {isPublished(grant.client_id) ? `Published by ${new URL(grant.client_id).host}` : "Self-declared"}
        </small>
      </span>
    </label>
  ));
  return (
    <fieldset id="earlier">
      <legend>Earlier access under this name</legend>
      <small>It stays in force unless you tick it and approve. Leave any that you still use on another computer.</small>
      {each.length <= MOST_UNFOLDED ? (
        <div class="choices">{each}</div>
      ) : (
        <>
          <div class="choices">
            <label>
              <input type="checkbox" name="selected" value={namesakes.map(({ id }) => id).join(" ")} />
              <span>
                Revoke all {each.length}
                <small>The highest is {levelOf(highest)}.</small>
              </span>
            </label>
          </div>
          <details>
            <summary>Or choose which</summary>
            <div class="choices">{each}</div>
          </details>
        </>
      )}
    </fieldset>
  );
}

export function ApprovalPage({ viewer, path, client, redirectUri, askedLevel, levels, grants }: ApprovalProps) {
  // A published id is shared by every installation of a host, so only a registered one tells that this is a renewal.
  const own = grants.filter((grant) => grant.client_id === client.id && !isPublished(client.id));
  const namesakes = grants.filter(
    (grant) =>
      canBeRevoked(grant) &&
      !own.includes(grant) &&
      (grant.client_id === client.id || grant.client_name.toLowerCase() === client.name.toLowerCase()),
  );
  const last = own.find(canBeRevoked) ?? (own[0]?.standing === "ended" ? own[0] : undefined);
  const title = last ? "Renew this client's access to Fabric?" : "Let this client use your Fabric account?";
  return (
    <Page title={title} viewer={viewer} returnTo={path} wide>
      <div class="approval">
        <h1>{title}</h1>
        <p class="note warning">
          Refuse if you did not start this request yourself, just now, in a program that you trust.
        </p>
        <Form viewer={viewer} action={path}>
          <section class="card" aria-label="The client">
            <h2>
              <Foreign text={client.name} />
            </h2>
            <Facts
              facts={{
                Identity: <ClientIdentity clientId={client.id} />,
                "Returns to": <Destination address={redirectUri} />,
                "Acts as": <Foreign text={viewer.person ?? ""} />,
                Lasts: lifetimeInWords(client.id),
                // On a phone the buttons are in reach before the list is in sight.
                ...(namesakes.length > 0 && {
                  Earlier: (
                    <a href="#earlier">{counted(namesakes.length, "approval")} under this name, not yet revoked</a>
                  ),
                }),
              }}
            />
          </section>
          <div class="card">
            <Levels levels={levels} askedLevel={askedLevel} last={last} />
            <Namesakes levels={levels} namesakes={namesakes} />
            <div class="answer">
              <Decision approve="Approve" refuse="Refuse" />
            </div>
          </div>
        </Form>
      </div>
    </Page>
  );
}
