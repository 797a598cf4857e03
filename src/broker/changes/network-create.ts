import * as z from "zod";
import { quoted } from "../../text/escape.ts";
import { defineChange } from "../change-type.ts";
import * as field from "../fields.ts";

export const networkCreate = defineChange({
  name: "network_create",
  summary: "Create a multipoint network, for connections to join.",
  resource: "network",
  kind: "create",
  spec: field.withRules(
    z.strictObject({
      type: field.choice(["EVPLAN", "EPLAN", "IPWAN", "EVPTREE", "EPTREE"]),
      name: field.shortName,
      scope: field.choice(["LOCAL", "REGIONAL", "GLOBAL"]),
      region: field.choice(["AMER", "EMEA", "APAC"]).optional(),
      metro_code: field.metroCode.optional(),
      notification_emails: field.emails,
      project_id: field.projectId.optional(),
    }),
    ({ scope, region, metro_code }, complain) => {
      if (scope === "REGIONAL" && !region) complain("region", "is required for a REGIONAL network");
      if (scope === "GLOBAL") field.onlyThese({ region, metro_code }, [], "to a GLOBAL network", complain);
    },
  ),
  example: {
    type: "IPWAN",
    name: "emea-wan",
    scope: "REGIONAL",
    region: "EMEA",
    notification_emails: ["noc@example.com"],
  },
  notes: [
    "IPWAN joins Cloud Routers; EVPLAN tagged ports and devices; EVPTREE tagged ports; EPLAN and EPTREE whole ports.",
  ],
  compile: ({ type, name, scope, region, metro_code, notification_emails, project_id }) => ({
    call: {
      operation: "createNetwork",
      body: {
        type,
        name,
        scope,
        location: (region || metro_code) && { region, metroCode: metro_code },
        project: field.projectField(project_id),
        notifications: field.notificationsField(notification_emails),
      },
    },
    target: `new network ${quoted(name)}`,
    headline: { action: `Create ${scope} ${type} network`, name },
    projects: [project_id],
    effects: [
      `Creates an empty ${type} network of ${scope} scope. Each connection that joins it is billed separately.`,
    ],
  }),
});
