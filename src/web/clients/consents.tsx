import { Hono } from "hono";
import type { Authority } from "../../auth/authority.ts";
import type { ListedGrant } from "../../auth/grants.ts";
import { isPublished } from "../../auth/published.ts";
import type { Level } from "../../policy/access.ts";
import { visible } from "../../util/escape.ts";
import { groupBy } from "../../util/lists.ts";
import type { Log } from "../../util/log.ts";
import { Age } from "../changes/parts.tsx";
import { Badge, Foreign, Form, Page, type Tone, type Viewer } from "../layout.tsx";
import { type Notice, namesGrant, postedGrants } from "../notices.ts";
import type { Visit } from "../visits.ts";
import { CLIENTS_PATH, ClientIdentity, canBeRevoked, LastCall, LEVEL_WORDS, levelInEffect } from "./parts.tsx";

const STANDING_WORDS: Record<ListedGrant["standing"], [word: string, tone: Tone]> = {
  granted: ["Granted", "success"],
  unusable: ["Not working", "warning"],
  revoked: ["Revoked", "neutral"],
  ended: ["Ended", "neutral"],
};
const MOST_NAMED = 5;

interface ConsentsProps {
  viewer: Viewer;
  grants: ListedGrant[];
  levels: readonly Level[];
  notice: Notice | undefined;
}

function GrantRow({ grant, levels }: { grant: ListedGrant; levels: readonly Level[] }) {
  const [word, tone] = STANDING_WORDS[grant.standing];
  const isOpen = canBeRevoked(grant);
  const level = isOpen ? levelInEffect(grant.level, levels) : grant.level;
  const name = <Foreign text={grant.client_name} />;
  return (
    <li class="client">
      <div class="who">
        {isOpen ? (
          <label>
            <input type="checkbox" name="selected" value={grant.id} />
            {name}
          </label>
        ) : (
          <strong>{name}</strong>
        )}{" "}
        <Badge tone={tone}>{word}</Badge>
        <small>
          <ClientIdentity clientId={grant.client_id} />
        </small>
        {grant.standing === "unusable" && (
          <p>The server's settings have changed, and it cannot read this credential. Sign in again from that host.</p>
        )}
      </div>
      <div>
        {level}
        <small>
          {LEVEL_WORDS[level].short}
          {level !== grant.level && `. This server now caps it: you approved ${grant.level}.`}
        </small>
      </div>
      <div>
        Last call: <LastCall grant={grant} />
        <small>
          {isOpen ? "Approved" : word} <Age at={isOpen ? grant.created_at : Math.min(grant.expires_at, Date.now())} />
          {isOpen && ". "}
          {isOpen && <span class="name">Ends {new Date(grant.expires_at).toISOString().slice(0, 10)}</span>}
          {isOpen && isPublished(grant.client_id) && " at the earliest"}
        </small>
      </div>
      {isOpen && (
        <button type="submit" name="grant" value={grant.id} aria-label={`Revoke ${visible(grant.client_name)}`}>
          Revoke
        </button>
      )}
    </li>
  );
}

function Names({ grants }: { grants: ListedGrant[] }) {
  const alike = [...groupBy(grants, ({ client_name }) => client_name)];
  const names = alike
    .slice(0, MOST_NAMED)
    .map(([name, { length }]) => (length > 1 ? `${length} clients named ${name}` : name));
  const rest = alike.slice(MOST_NAMED).flatMap(([, others]) => others).length;
  const parts = new Intl.ListFormat("en-GB").formatToParts(rest ? [...names, `${rest} more`] : names);
  return (
    <strong>
      {parts.map(({ value }) => (
        <Foreign text={value} />
      ))}
    </strong>
  );
}

/** Says how the clients that a post named stand now, so a second click is told the same as the first. */
function Outcome({ viewer, grants, notice }: ConsentsProps) {
  if (!notice) return null;
  const named = grants.filter(({ id }) => namesGrant(notice, id));
  const open = named.filter(canBeRevoked);
  if (open.length > 0)
    return (
      <div class="note warning" role="alert">
        <Form viewer={viewer} action={CLIENTS_PATH}>
          <Names grants={open} /> {open.length > 1 ? "are" : "is"} not revoked yet: your sign-in had ended.{" "}
          <button type="submit" class="primary" name="selected" value={open.map(({ id }) => id).join(" ")}>
            Revoke now
          </button>
        </Form>
      </div>
    );
  if (named.length === 0)
    return (
      <p class="note warning" role="status">
        Nothing was revoked: no client of yours was selected.
      </p>
    );
  const verb = named.length > 1 ? ["were revoked", "have"] : ["was revoked", "has"];
  return (
    <p class="note success" role="status">
      <Names grants={named} />{" "}
      {named.every(({ standing }) => standing === "revoked") ? verb[0] : `no longer ${verb[1]} access`}.
    </p>
  );
}

function ConsentsPage(props: ConsentsProps) {
  const { viewer, grants, levels } = props;
  const rowsOf = (some: ListedGrant[]) => (
    <ul class="card rows clients">
      {some.map((grant) => (
        <GrantRow grant={grant} levels={levels} />
      ))}
    </ul>
  );
  const open = grants.filter(canBeRevoked);
  const over = grants.filter((grant) => !canBeRevoked(grant));
  return (
    // `Outcome` says what an ended sign-in left undone, by name.
    <Page title="Your clients" viewer={{ ...viewer, wasSignedOut: false }} wide>
      <h1>Your clients</h1>
      <p class="byline">
        These can call Fabric as <Foreign text={viewer.person ?? ""} />. Removing this server from a host revokes
        nothing; revoking here stops its next call.
      </p>
      <Outcome {...props} />
      {open.length === 0 ? (
        <p class="card clients empty">
          No client has access. <a href="/">Connect one</a>
        </p>
      ) : (
        <Form viewer={viewer} action={CLIENTS_PATH}>
          {/* Enter presses a form's first button, which would otherwise revoke the first client. */}
          <input type="submit" hidden />
          {rowsOf(open)}
          <button type="submit">Revoke selected</button>
        </Form>
      )}
      {over.length > 0 && (
        <>
          <h2>No longer granted</h2>
          {rowsOf(over)}
        </>
      )}
    </Page>
  );
}

export function consentRoutes({ grants, levels }: Authority, log: Log) {
  return new Hono<Visit>()
    .get("/", async (c) => {
      const { viewer, credential, notice } = c.var;
      return c.html(<ConsentsPage {...{ viewer, levels, notice }} grants={await grants.of(credential.person)} />);
    })
    .post("/", async (c) => {
      const [{ person }, ids] = [c.var.credential, await postedGrants(c)];
      log.info({ person, revoked: await grants.revoke(ids, person) }, "clients revoked");
      c.var.leaveNotice(ids);
      return c.redirect(CLIENTS_PATH, 303);
    });
}
