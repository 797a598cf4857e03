import { defineChange } from "../change-type.ts";
import * as field from "../fields.ts";
import { emailsFor, type FieldMap } from "./field-map.ts";
import { patched } from "./patch.ts";
import { settled } from "./subject.ts";

export const NETWORK_SETTINGS: FieldMap = { name: "/name", notification_emails: emailsFor("ALL") };

export const networkUpdate = defineChange({
  name: "network_update",
  summary: "Change a network's name or notification emails.",
  resource: "network",
  kind: "update",
  spec: field.update({ uuid: field.id }, { name: field.shortName, notification_emails: field.emails }),
  example: { uuid: field.exampleId(1), name: "emea-wan-2" },
  compile: async (spec, { estate }) =>
    patched(await settled(estate, "networks", spec.uuid), "updateNetworkByUuid", NETWORK_SETTINGS, spec),
});
