import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { extra, extraNote, type OrderBody, orderCall } from "../../change/extra.ts";
import { firstOf, recipients } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { unpriced } from "../../pricing/price.ts";
import { quoted } from "../../util/escape.ts";
import { DAY_MS } from "../../util/time.ts";
import { ASSET, endpointFacts, SIDE_FIELDS, sideOf } from "../connections/sides.ts";

const { port_uuid, virtual_device_uuid, network_uuid, interface_type, interface_id, link_protocol } = SIDE_FIELDS;
const asset = sideOf({ port_uuid, virtual_device_uuid, network_uuid, interface_type, interface_id, link_protocol });

const tokenOrder = field.withRules(
  z.strictObject({
    type: field.choice(["VC_TOKEN", "EPL_TOKEN"]),
    name: field.text.optional(),
    issuer_side: field.choice(["a_side", "z_side"]),
    access_point: asset,
    description: field.text.optional(),
    expiry_days: z.int().min(1).max(90).optional(),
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
    extra,
  }),
  ({ expiry_days, expiration_date_time }, complain) => {
    if (expiry_days) field.onlyThese({ expiration_date_time }, [], "beside expiry_days", complain);
  },
);

export const newToken = (
  issuerSide: "a_side" | "z_side",
): OrderBody<"createServiceToken", z.output<typeof tokenOrder>> => ({
  operation: "createServiceToken",
  map: {
    type: "/type",
    name: "/name",
    description: "/description",
    expiration_date_time: "/expirationDateTime",
    connection_type: "/connection/type",
    allow_remote_connection: "/connection/allowRemoteConnection",
    allow_custom_bandwidth: "/connection/allowCustomBandwidth",
    bandwidth_limit_mbps: "/connection/bandwidthLimit",
    supported_bandwidths_mbps: "/connection/supportedBandwidths",
    access_point: firstOf(`/connection/${issuerSide === "a_side" ? "aSide" : "zSide"}/accessPointSelectors`, ASSET),
    project_id: "/project/projectId",
    notification_emails: recipients("NOTIFICATION"),
  },
});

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
  inMutate: true,
  spec: tokenOrder,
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
    extraNote(newToken("z_side")),
  ],
  async compile(spec, { estate, now }) {
    const issuerPays = spec.issuer_side === "a_side";
    const call = await orderCall("service_token_create", newToken(spec.issuer_side), {
      ...spec,
      expiration_date_time: spec.expiry_days ? expiryAfter(spec.expiry_days, now) : spec.expiration_date_time,
      allow_remote_connection: spec.allow_remote_connection ?? false,
      allow_custom_bandwidth: spec.allow_custom_bandwidth ?? false,
    });
    const headline = { action: `Issue ${issuerPays ? "an A-side" : "a Z-side"} service token`, name: spec.name };
    return {
      call,
      target: spec.name ? `new service token ${quoted(spec.name)}` : "new service token",
      headline,
      projects: [spec.project_id],
      ...(issuerPays && ISSUER_PAYS),
      async explain() {
        const { words, own } = await endpointFacts(spec.access_point, estate);
        return {
          headline: { ...headline, on: own },
          effects: [
            `Whoever holds the token can connect to your ${words}.`,
            ...(call.body.notifications ? ["Fabric emails the token to the addresses below."] : []),
          ],
        };
      },
    };
  },
});
