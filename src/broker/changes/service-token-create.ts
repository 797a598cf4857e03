import * as z from "zod";
import { DAY_MS } from "../../estate/time.ts";
import { unpriced } from "../../pricing/price.ts";
import { quoted } from "../../text/escape.ts";
import { defineChange } from "../change-type.ts";
import * as field from "../fields.ts";
import { accessPointField, endpointFacts, SIDE_FIELDS, sideOf } from "./endpoints.ts";
import { lacksInnerTag } from "./link-protocol.ts";

const { port_uuid, virtual_device_uuid, network_uuid, interface_id, link_protocol } = SIDE_FIELDS;

const expiryDays = z.int().min(1).max(90);
const expiryAfter = (days: number, now: number) => new Date(now + days * DAY_MS).toISOString();

export const ISSUER_PAYS = {
  warnings: ["You pay for the connection that the token's holder makes with it."],
  price: async () => unpriced("The cost depends on the connection that the token's holder orders."),
};

export const serviceTokenCreate = defineChange({
  name: "service_token_create",
  summary: "Issue a token with which another party can connect to one of your assets.",
  resource: "service_token",
  kind: "create",
  spec: field.withRules(
    z.strictObject({
      type: field.choice(["VC_TOKEN", "EPL_TOKEN"]),
      name: field.text,
      issuer_side: field.choice(["a_side", "z_side"]),
      access_point: sideOf({ port_uuid, virtual_device_uuid, network_uuid, interface_id, link_protocol }),
      description: field.text.optional(),
      expiry_days: expiryDays.optional(),
      expiration_date_time: field.dateTime.optional(),
      connection_type: field
        .choice(["EVPL_VC", "EPL_VC", "EVPLAN_VC", "EPLAN_VC", "IPWAN_VC", "IP_VC", "EVPTREE_VC", "EPTREE_VC"])
        .optional(),
      allow_remote_connection: z.boolean().optional(),
      allow_custom_bandwidth: z.boolean().optional(),
      bandwidth_limit_mbps: field.bandwidth.optional(),
      supported_bandwidths_mbps: z.array(field.bandwidth).min(1).max(50).optional(),
      notification_emails: field.emails.optional(),
      project_id: field.projectId.optional(),
    }),
    ({ access_point, expiry_days, expiration_date_time }, complain) => {
      if (expiry_days) field.onlyThese({ expiration_date_time }, [], "beside expiry_days", complain);
      const link = access_point?.link_protocol;
      if (link?.type === "untagged")
        complain(["access_point", "link_protocol", "type"], "cannot be untagged on a token");
      if (lacksInnerTag(link)) complain(["access_point", "link_protocol", "vlan_c_tag"], "is required with qinq");
    },
  ),
  example: {
    type: "VC_TOKEN",
    name: "partner-access",
    issuer_side: "z_side",
    connection_type: "EVPL_VC",
    expiry_days: 30,
    supported_bandwidths_mbps: [50, 200],
    access_point: {
      port_uuid: "c1e3a8f0-0000-0000-0000-000000000000",
      link_protocol: { type: "dot1q", vlan_tag: 1200 },
    },
    notification_emails: ["partner@example.com"],
  },
  notes: [
    "An a_side token usually takes bandwidth_limit_mbps, and its issuer pays. A z_side token takes supported_bandwidths_mbps.",
    "The token's UUID is the credential. Only the result that creates it shows it; later reads show a handle.",
  ],
  compile(spec, { estate, now }) {
    const issuerPays = spec.issuer_side === "a_side";
    const body = {
      type: spec.type,
      name: spec.name,
      description: spec.description,
      expirationDateTime: spec.expiry_days ? expiryAfter(spec.expiry_days, now) : spec.expiration_date_time,
      connection: {
        type: spec.connection_type,
        allowRemoteConnection: spec.allow_remote_connection ?? false,
        allowCustomBandwidth: spec.allow_custom_bandwidth ?? false,
        bandwidthLimit: spec.bandwidth_limit_mbps,
        supportedBandwidths: spec.supported_bandwidths_mbps,
        [issuerPays ? "aSide" : "zSide"]: { accessPointSelectors: [accessPointField(spec.access_point)] },
      },
      project: field.projectField(spec.project_id),
      notifications: field.notificationsField(spec.notification_emails, "NOTIFICATION"),
    };
    return {
      call: { operation: "createServiceToken", body },
      target: `new service token ${quoted(spec.name)}`,
      headline: { action: `Issue ${issuerPays ? "an A-side" : "a Z-side"} service token`, name: spec.name },
      projects: [spec.project_id],
      ...(issuerPays && ISSUER_PAYS),
      explain: async () => ({
        effects: [
          `Whoever holds the token can connect to your ${(await endpointFacts(spec.access_point, estate)).words}.`,
          ...(spec.notification_emails ? ["Fabric emails the token to the addresses below."] : []),
        ],
      }),
    };
  },
});
