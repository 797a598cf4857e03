import { demand, demandOneOf } from "../errors.ts";
import { at, merged, numberAt, type Row, rowAt, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import { DAY, iso } from "../state/clock.ts";
import type { Rules } from "../state/lifecycle.ts";
import type { Actor } from "../state/organisation.ts";
import { demandFreeVlan, referenceTo, releaseVlans, reserveVlan } from "./vlans.ts";

export const SIDES = ["aSide", "zSide"] as const;
export type Side = (typeof SIDES)[number];

const MAX_DAYS = 90;
const ASSETS = { COLO: ["port", "ports"], VD: ["virtualDevice", "devices"], NETWORK: ["network", "networks"] } as const;

export const selectorOf = (token: Row, side: Side): Row => rowAt(token, `/connection/${side}/accessPointSelectors/0`);

function issuerSide(token: Row): Side {
  const [side, other] = SIDES.filter((each) => at(token, `/connection/${each}`));
  demand(side && !other, "/connection", "A token names exactly one side");
  return side;
}

function expiryOf({ now }: Actor, token: Row): string {
  const given = textAt(token, "/expirationDateTime");
  const time = given ? Date.parse(given) : now + (numberAt(token, "/expiry") || 30) * DAY;
  demand(time > now && time <= now + MAX_DAYS * DAY, "/expirationDateTime", `Must be within the next ${MAX_DAYS} days`);
  return given || iso(time);
}

export const serviceTokens: Rules = {
  name: "serviceTokens",
  patches: replacing(
    "/name",
    "/description",
    "/expirationDateTime",
    "/notifications/emails",
    "/connection/bandwidthLimit",
    "/connection/supportedBandwidths",
  ),

  draft(actor, body) {
    const { org } = actor;
    demandOneOf(body.type, ["VC_TOKEN", "EPL_TOKEN"], "/type");
    const side = issuerSide(body);
    const selector = selectorOf(body, side);
    const property = `/connection/${side}/accessPointSelectors/0`;
    const [field, collection] = Object.entries(ASSETS).find(([type]) => type === selector.type)?.[1] ?? [];
    demand(field && collection, `${property}/type`, "Must be one of COLO, VD, NETWORK");
    const asset = org.referenced(collection, textAt(selector, `/${field}/uuid`), `${property}/${field}/uuid`);
    if (field === "port" && selector.linkProtocol)
      demandFreeVlan(org, asset, rowAt(selector, "/linkProtocol"), `${property}/linkProtocol`);

    const accessPointSelectors = [merged(selector, { [field]: referenceTo(asset) })];
    return {
      project: org.defaultProject(),
      ...merged(body, { connection: { [side]: { accessPointSelectors } } }),
      expirationDateTime: expiryOf(actor, body),
      account: org.customer.account,
    };
  },

  revise(actor, next, existing) {
    demand(existing.state === "INACTIVE", "/state", "Only an unused token can be changed");
    if (next.expirationDateTime !== existing.expirationDateTime) expiryOf(actor, next);
    return next;
  },

  occupy(actor, token, _parent, sign) {
    const selector = selectorOf(token, issuerSide(token));
    const port = actor.org.store.ports.find(textAt(selector, "/port/uuid"));
    if (!port || !selector.linkProtocol) return;
    if (sign < 0) releaseVlans(actor.org, port, token.uuid);
    else reserveVlan(actor, port, rowAt(selector, "/linkProtocol"), { serviceToken: referenceTo(token) });
  },
};
