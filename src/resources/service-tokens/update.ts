import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import type { FieldMapOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny, patched } from "../../change/patch.ts";
import { combineDetails, settled } from "../../change/subject.ts";
import type { BodyOf } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asList } from "../../fabric/reply.ts";
import { refused } from "../../policy/allowed-writes.ts";
import { DAY_MS } from "../../util/time.ts";
import { ISSUER_PAYS } from "./create.ts";
import { SERVICE_TOKENS } from "./search.ts";

const settings = field.update(
  { uuid: field.tokenId },
  {
    name: field.text,
    description: field.text,
    expiration_date_time: field.dateTime,
    notification_emails: field.emails,
    bandwidth_limit_mbps: field.bandwidth.min(1),
    supported_bandwidths_mbps: z.array(field.bandwidth).min(1).max(50),
  },
);

/** A patch names the addresses directly, and not a notification in the list. */
type Patchable = BodyOf<"createServiceToken"> | { notifications: { emails: unknown } };

export const TOKEN_SETTINGS: FieldMapOf<Patchable, z.output<typeof settings>> = {
  name: "/name",
  description: "/description",
  expiration_date_time: "/expirationDateTime",
  notification_emails: {
    path: "/notifications/emails",
    shownAt: "/notifications",
    // A patch holds the addresses alone, and a reply a list of notifications.
    fromFabric: (entries: (string | Reply.SimplifiedNotification)[]) =>
      asList(entries).flatMap((entry) => (typeof entry === "string" ? entry : asList(entry.emails))),
  },
  bandwidth_limit_mbps: "/connection/bandwidthLimit",
  supported_bandwidths_mbps: "/connection/supportedBandwidths",
};

export const serviceTokenUpdate = defineChange({
  name: "service_token_update",
  summary: "Change a service token's name, expiry, bandwidths or recipients.",
  resource: "service_token",
  kind: "update",
  spec: settings,
  example: { uuid: "st-00000000000000000000", description: "For the partner's second site" },
  notes: ["uuid is the token's handle, as fabric_search shows it. The expiry must be at least a day away."],
  async compile(spec, { estate, now }) {
    // An expiry that has all but passed would cancel the token.
    if (spec.expiration_date_time && Date.parse(spec.expiration_date_time) < now + DAY_MS)
      throw refused("An expiry less than a day away");
    const token = await settled(estate, SERVICE_TOKENS, spec.uuid);
    const update = patched(token, "updateServiceTokenByUuid", TOKEN_SETTINGS, spec);
    const canCost =
      token.view.issuerSide !== "z_side" &&
      changesAny(update, "expiration_date_time", "bandwidth_limit_mbps", "supported_bandwidths_mbps");
    return combineDetails(
      update,
      changesAny(update, "notification_emails") && {
        warnings: ["Fabric can email the token to these addresses, and whoever holds it can connect to your asset."],
      },
      canCost && ISSUER_PAYS,
    );
  },
});
