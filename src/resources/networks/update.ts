import type * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { emailsFor, type FieldMapOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { patched } from "../../change/patch.ts";
import { settled } from "../../change/subject.ts";
import type { BodyOf } from "../../fabric/call.ts";
import { NETWORKS } from "./search.ts";

const settings = field.update({ uuid: field.id }, { name: field.shortName, notification_emails: field.emails });

export const NETWORK_SETTINGS: FieldMapOf<BodyOf<"createNetwork">, z.output<typeof settings>> = {
  name: "/name",
  notification_emails: emailsFor("ALL"),
};

export const networkUpdate = defineChange({
  name: "network_update",
  summary: "Change a network's name or notification emails.",
  resource: "network",
  kind: "update",
  spec: settings,
  example: { uuid: field.exampleId(1), name: "emea-wan-2" },
  compile: async (spec, { estate }) =>
    patched(await settled(estate, NETWORKS, spec.uuid), "updateNetworkByUuid", NETWORK_SETTINGS, spec),
});
