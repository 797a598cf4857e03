import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { extra, extraNote, needsRecipients, type OrderBody, orderCall, recipientsField } from "../../change/extra.ts";
import { recipients, under } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { unpriced } from "../../pricing/price.ts";
import type { Pricer } from "../../pricing/pricer.ts";
import type { Estate } from "../../query/estate.ts";
import { quoted } from "../../util/escape.ts";
import { once } from "../../util/once.ts";
import { pathText } from "../../util/paths.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { connectionProduct } from "./price.ts";
import { CONNECTIONS } from "./search.ts";
import { accessPointType, type EndpointFacts, endpointFacts, plannedEnd, SIDE, SIDE_FIELDS, sideOf } from "./sides.ts";

/** These share a port by VLAN, so they cannot do without a link protocol. */
const VLAN_TYPES = ["EVPL_VC", "EVPLAN_VC", "EVPTREE_VC"] as const;
const OTHER_TYPES = [
  "IP_VC",
  "IPWAN_VC",
  "EPL_VC",
  "ACCESS_EPL_VC",
  "EPLAN_VC",
  "EPTREE_VC",
  "EIA_VC",
  "IA_VC",
  "EC_VC",
  "MC_VC",
  "IX_VC",
  "GW_VC",
  "IPX_VC",
] as const;

export const NEW_CONNECTION: OrderBody<"createConnection", Spec> = {
  operation: "createConnection",
  map: {
    type: "/type",
    name: "/name",
    bandwidth_mbps: "/bandwidth",
    ...under("a_side", "/aSide", SIDE),
    ...under("z_side", "/zSide", SIDE),
    "redundancy.priority": "/redundancy/priority",
    "redundancy.group": "/redundancy/group",
    geo_scope: "/geoScope",
    additional_info: "/additionalInfo",
    purchase_order_number: "/order/purchaseOrderNumber",
    term_months: "/order/termLength",
    marketplace_subscription_uuid: "/marketplaceSubscription/uuid",
    project_id: "/project/projectId",
    notification_emails: recipients("ALL"),
  },
};

// Fields of `extra` that can set the price, and that the price search has no filter for.
const SETS_THE_PRICE = /productOffering|bandwidthCommit|contractedBandwidth|billingTier/;

const redundancy = field.withRules(
  z.strictObject({
    priority: field.choice(["PRIMARY", "SECONDARY"]),
    primary_uuid: field.id.optional(),
    group: field.id.optional(),
  }),
  (value, complain) => {
    if (value.priority === "SECONDARY") field.exactlyOne(value, ["primary_uuid", "group"], complain);
    if (value.priority === "PRIMARY") field.onlyThese(value, ["priority", "group"], "to a primary", complain);
  },
);

const spec = field.withRules(
  z.strictObject({
    type: field.choice([...VLAN_TYPES, ...OTHER_TYPES]),
    name: field.text,
    bandwidth_mbps: field.bandwidth.optional().describe("Required, except for IX_VC"),
    notification_emails: recipientsField,
    a_side: sideOf(SIDE_FIELDS),
    z_side: sideOf(SIDE_FIELDS),
    redundancy: redundancy.optional(),
    term_months: field.termMonths.optional(),
    purchase_order_number: field.text.optional(),
    project_id: field.projectId.optional(),
    geo_scope: field
      .choice(["CANADA", "CONUS", "JAPAN", "UK", "AUSTRALIA", "BRAZIL", "SWITZERLAND", "EU"])
      .optional()
      .describe("Keeps the traffic within this boundary"),
    additional_info: z
      .array(z.strictObject({ key: field.text, value: z.union([field.text, z.number(), z.boolean()]) }))
      .max(50)
      .optional()
      .describe("What the provider asks for, such as IBM's ASN. Never AWS keys"),
    marketplace_subscription_uuid: field.id.optional(),
    extra,
  }),
  (value, complain) => {
    needsRecipients(value, complain);
    if (value.type !== "IX_VC" && value.bandwidth_mbps === undefined) complain("bandwidth_mbps", "required");
    // Equinix's own orders leave the seller's metro out in these two cases, and Fabric refuses that in others.
    const impliesMetro = value.type === "IX_VC" || value.a_side?.virtual_device_uuid;
    if (value.z_side?.service_profile_uuid && !value.z_side.metro_code && !impliesMetro)
      complain(["z_side", "metro_code"], "is required with a service profile");
    if (!VLAN_TYPES.some((type) => type === value.type)) return;
    for (const name of ["a_side", "z_side"] as const) {
      if (value[name]?.port_uuid && !value[name].link_protocol)
        complain([name, "link_protocol"], "is required with a port");
    }
  },
);
type Spec = z.output<typeof spec>;

/** Fabric pairs connections by a group that it gave the primary. */
async function groupOf(primaryUuid: string, estate: Estate): Promise<string> {
  const { redundancyGroup: group, redundancyPriority } = await estate.get(CONNECTIONS, primaryUuid);
  if (redundancyPriority === "SECONDARY") {
    throw field.checkFailed(
      "redundancy.primary_uuid names a secondary connection.",
      "Give the UUID of the pair's primary.",
    );
  }
  if (!group)
    throw field.checkFailed("The primary connection has no redundancy group to join.", "Check it with fabric_get.");
  return group;
}

async function priceOf(value: Spec, pricer: Pricer, ends: () => Promise<[EndpointFacts, EndpointFacts]>) {
  const { type, bandwidth_mbps: bandwidthMbps, term_months: termMonths, geo_scope: geoScope } = value;
  if (bandwidthMbps === undefined) return unpriced("Fabric's price search needs a bandwidth.");
  const uncovered = [...leavesOf(value.extra)]
    .map(([path]) => pathText(path))
    .find((path) => SETS_THE_PRICE.test(path));
  if (uncovered) return unpriced(`Fabric's price search does not cover an order with ${uncovered}.`);
  const product = (facts: Partial<EndpointFacts>[]) => {
    const [a = {}, z = {}] = [value.a_side, value.z_side].map((side, index) => ({
      type: accessPointType(side),
      metro: side.service_profile_uuid ? side.metro_code : facts[index]?.metro,
      portUuid: side.port_uuid,
      profileUuid: side.service_profile_uuid,
      networkScope: facts[index]?.networkScope,
    }));
    return connectionProduct({ type, bandwidthMbps, a, z, termMonths, geoScope });
  };
  const lookedUp = async () => product(await ends());
  if (product([]).search) return pricer.price(product([]), lookedUp);
  const [a, z] = await ends();
  // A port's UUID tells Fabric its package too, which its metro does not.
  return pricer.price(product([value.a_side.port_uuid ? {} : a, z]), lookedUp);
}

export const connectionCreate = defineChange({
  name: "connection_create",
  summary: "Order a connection between two endpoints.",
  resource: "connection",
  kind: "create",
  inMutate: true,
  spec,
  example: {
    type: "EVPL_VC",
    name: "dc-port-to-aws",
    bandwidth_mbps: 500,
    notification_emails: ["noc@example.com"],
    a_side: { port_uuid: "c1e3a8f0-0000-0000-0000-000000000000", link_protocol: { type: "dot1q", vlan_tag: 1000 } },
    z_side: { service_profile_uuid: "69ee618d-0000-0000-0000-000000000000", metro_code: "DC" },
  },
  notes: [
    "Each side names exactly one endpoint. A tagged port needs link_protocol; a service profile on the Z side needs metro_code.",
    "type is EVPL_VC from a port or device, IP_VC from a Cloud Router, and the network's type plus _VC into a network.",
    "AWS, Google and Oracle take authentication_key and seller_region. Azure takes the circuit's service key and peering_type.",
    "For a redundant pair, make the PRIMARY first, then the SECONDARY with redundancy.primary_uuid.",
    "QINQ to QINQ takes vlan_s_tag alone. Azure's side takes qinq with vlan_c_tag alone. MC_VC and IX_VC take no link_protocol.",
    extraNote(NEW_CONNECTION),
  ],
  async compile(value, { estate }) {
    const { a_side, z_side, term_months, bandwidth_mbps: mbps } = value;
    const primary = value.redundancy?.primary_uuid;
    const group = primary ? await groupOf(primary, estate) : value.redundancy?.group;
    const ends = once(() => Promise.all([endpointFacts(a_side, estate), endpointFacts(z_side, estate)]));
    const redundancy = { ...value.redundancy, group };
    const call = await orderCall("connection_create", NEW_CONNECTION, { ...value, redundancy });
    const size = mbps === undefined ? value.type : `${mbps} Mbps`;
    return {
      call,
      target: `new connection ${quoted(value.name)}`,
      projects: [value.project_id],
      termMonths: term_months,
      alters: [
        {
          kind: "add_connection",
          name: value.name,
          type: value.type,
          bandwidthMbps: mbps,
          group: group?.toLowerCase(),
          priority: redundancy.priority,
          a: plannedEnd(a_side),
          z: plannedEnd(z_side),
        },
      ],
      price: (pricer) => priceOf(value, pricer, ends),
      async explain() {
        const [a, z] = await ends();
        return {
          headline: {
            action: `Order ${size} connection`,
            name: value.name,
            ends: [a.name, z.name],
            on: a.own ?? z.own,
          },
          effects: [
            `Orders a ${size} connection from ${a.words} to ${z.words}.`,
            "Billing starts when Equinix has provisioned it, without waiting for the other side.",
            ...(z_side.authentication_key
              ? ["The authentication key below decides whose cloud account is connected."]
              : []),
          ],
        };
      },
    };
  },
});
