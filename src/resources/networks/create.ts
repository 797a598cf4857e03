import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { extra, extraNote, needsRecipients, type OrderBody, orderCall, recipientsField } from "../../change/extra.ts";
import { recipients } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { quoted } from "../../util/escape.ts";

const networkOrder = field.withRules(
  z.strictObject({
    type: field.choice(["EVPLAN", "EPLAN", "IPWAN", "EVPTREE", "EPTREE"]),
    name: field.shortName,
    scope: field.choice(["LOCAL", "REGIONAL", "GLOBAL"]),
    region: field.choice(["AMER", "EMEA", "APAC"]).optional(),
    metro_code: field.metroCode.optional(),
    notification_emails: recipientsField,
    project_id: field.projectId.optional(),
    extra,
  }),
  ({ scope, region, metro_code, ...rest }, complain) => {
    needsRecipients(rest, complain);
    if (scope === "REGIONAL" && !region) complain("region", "is required for a REGIONAL network");
    if (scope === "GLOBAL") field.onlyThese({ region, metro_code }, [], "to a GLOBAL network", complain);
  },
);

export const NEW_NETWORK: OrderBody<"createNetwork", z.output<typeof networkOrder>> = {
  operation: "createNetwork",
  map: {
    type: "/type",
    name: "/name",
    scope: "/scope",
    region: "/location/region",
    metro_code: "/location/metroCode",
    project_id: "/project/projectId",
    notification_emails: recipients("ALL"),
  },
};

export const networkCreate = defineChange({
  name: "network_create",
  summary: "Create a multipoint network, for connections to join.",
  resource: "network",
  kind: "create",
  inMutate: true,
  spec: networkOrder,
  example: {
    type: "IPWAN",
    name: "emea-wan",
    scope: "REGIONAL",
    region: "EMEA",
    notification_emails: ["noc@example.com"],
  },
  notes: [
    "IPWAN joins Cloud Routers; EVPLAN tagged ports and devices; EVPTREE tagged ports; EPLAN and EPTREE whole ports.",
    extraNote(NEW_NETWORK),
  ],
  async compile(spec) {
    const { type, name, scope, project_id } = spec;
    return {
      call: await orderCall("network_create", NEW_NETWORK, spec),
      target: `new network ${quoted(name)}`,
      headline: { action: `Create ${scope.toLowerCase()} ${type} network`, name },
      projects: [project_id],
      effects: [
        `Creates an empty ${type} network of ${scope} scope. Each connection that joins it is billed separately.`,
      ],
    };
  },
});
