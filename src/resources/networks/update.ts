import { defineChange } from "../../change/change-type.ts";
import { emailsFor, type FieldMap } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { patched } from "../../change/patch.ts";
import { settled } from "../../change/subject.ts";
import { NETWORKS } from "./search.ts";

export const NETWORK_SETTINGS: FieldMap = { name: "/name", notification_emails: emailsFor("ALL") };

export const networkUpdate = defineChange({
  name: "network_update",
  summary: "Change a network's name or notification emails.",
  resource: "network",
  kind: "update",
  spec: field.update({ uuid: field.id }, { name: field.shortName, notification_emails: field.emails }),
  example: { uuid: field.exampleId(1), name: "emea-wan-2" },
  compile: async (spec, { estate }) =>
    patched(await settled(estate, NETWORKS, spec.uuid), "updateNetworkByUuid", NETWORK_SETTINGS, spec),
});
