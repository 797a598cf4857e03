import * as z from "zod";
import { serviceTokenOf } from "../../estate/resources/service-tokens.ts";
import { DAY_MS } from "../../estate/time.ts";
import { listAt } from "../../text/json.ts";
import { refused } from "../allowed-writes.ts";
import { defineChange } from "../change-type.ts";
import * as field from "../fields.ts";
import type { FieldMap } from "./field-map.ts";
import { moves, patched } from "./patch.ts";
import { ISSUER_PAYS } from "./service-token-create.ts";
import { settled, together } from "./subject.ts";

export const TOKEN_SETTINGS: FieldMap = {
  name: "/name",
  description: "/description",
  expiration_date_time: "/expirationDateTime",
  notification_emails: {
    path: "/notifications/emails",
    shownAt: "/notifications",
    // A patch holds the addresses alone, and a reply a list of notifications.
    fromFabric: (entries) =>
      listAt(entries).flatMap((entry) => (typeof entry === "string" ? entry : listAt(entry, "emails"))),
  },
  bandwidth_limit_mbps: "/connection/bandwidthLimit",
  supported_bandwidths_mbps: "/connection/supportedBandwidths",
};

export const serviceTokenUpdate = defineChange({
  name: "service_token_update",
  summary: "Change a service token's name, expiry, bandwidths or recipients.",
  resource: "service_token",
  kind: "update",
  spec: field.update(
    { uuid: field.tokenId },
    {
      name: field.text,
      description: field.text,
      expiration_date_time: field.dateTime,
      notification_emails: field.emails,
      bandwidth_limit_mbps: field.bandwidth.min(1),
      supported_bandwidths_mbps: z.array(field.bandwidth).min(1).max(50),
    },
  ),
  example: { uuid: "st-00000000000000000000", description: "For the partner's second site" },
  notes: ["uuid is the token's handle, as fabric_search shows it. The expiry must be at least a day away."],
  async compile(spec, { estate, now }) {
    // An expiry that has all but passed would cancel the token.
    if (spec.expiration_date_time && Date.parse(spec.expiration_date_time) < now + DAY_MS)
      throw refused("An expiry less than a day away");
    const token = await settled(estate, "service_tokens", spec.uuid);
    const update = patched(token, "updateServiceTokenByUuid", TOKEN_SETTINGS, spec);
    const canCost =
      serviceTokenOf(token.row).issuerSide !== "z_side" &&
      moves(update, "expiration_date_time", "bandwidth_limit_mbps", "supported_bandwidths_mbps");
    return together(
      update,
      moves(update, "notification_emails") && {
        warnings: ["Fabric can email the token to these addresses, and whoever holds it can connect to your asset."],
      },
      canCost && ISSUER_PAYS,
    );
  },
});
