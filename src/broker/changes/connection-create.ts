import * as z from "zod";
import type { Estate } from "../../estate/estate.ts";
import type { Price } from "../../pricing/price.ts";
import type { Pricer } from "../../pricing/pricer.ts";
import { connectionProduct } from "../../pricing/products.ts";
import { quoted } from "../../text/escape.ts";
import { textAt } from "../../text/json.ts";
import { once } from "../../text/once.ts";
import { defineChange } from "../change-type.ts";
import * as field from "../fields.ts";
import {
  accessPointField,
  accessPointType,
  type EndpointFacts,
  endpointFacts,
  SIDE_FIELDS,
  type Side,
  sideOf,
} from "./endpoints.ts";
import { lacksInnerTag } from "./link-protocol.ts";

const WHOLE_PORT_TYPES = ["EPL_VC", "ACCESS_EPL_VC", "EPLAN_VC", "EPTREE_VC"] as const;
const OTHER_TYPES = [
  "EVPL_VC",
  "IP_VC",
  "IPWAN_VC",
  "EVPLAN_VC",
  "EVPTREE_VC",
  "EIA_VC",
  "IA_VC",
  "EC_VC",
  "MC_VC",
  "IX_VC",
  "GW_VC",
  "IPX_VC",
] as const;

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
    type: field.choice([...OTHER_TYPES, ...WHOLE_PORT_TYPES]),
    name: field.text,
    bandwidth_mbps: field.bandwidth,
    notification_emails: field.emails,
    a_side: sideOf(SIDE_FIELDS),
    z_side: sideOf(SIDE_FIELDS),
    redundancy: redundancy.optional(),
    term_months: field.termMonths.optional(),
    purchase_order_number: field.text.optional(),
    project_id: field.projectId.optional(),
  }),
  (value, complain) => {
    if (value.z_side?.service_profile_uuid && !value.z_side.metro_code)
      complain(["z_side", "metro_code"], "is required with a service profile");
    const tagged = OTHER_TYPES.some((type) => type === value.type);
    for (const name of ["a_side", "z_side"] as const) {
      const side = value[name];
      if (tagged && side?.port_uuid && !side.link_protocol)
        complain([name, "link_protocol"], "is required with a port");
      if (value.type !== "ACCESS_EPL_VC" && lacksInnerTag(side?.link_protocol)) {
        complain([name, "link_protocol", "vlan_c_tag"], "is required with qinq");
      }
    }
  },
);
type Spec = z.output<typeof spec>;

function sideField(side: Side) {
  return side.service_token_uuid
    ? { serviceToken: { uuid: side.service_token_uuid } }
    : { accessPoint: accessPointField(side) };
}

/** Fabric pairs connections by a group that it gave the primary. */
async function groupOf(primaryUuid: string, estate: Estate): Promise<string> {
  const primary = await estate.read({ operation: "getConnectionByUuid", path: { connectionId: primaryUuid } });
  const group = textAt(primary, "redundancy", "group");
  if (textAt(primary, "redundancy", "priority") === "SECONDARY") {
    throw field.checkFailed(
      "redundancy.primary_uuid names a secondary connection.",
      "Give the UUID of the pair's primary.",
    );
  }
  if (!group)
    throw field.checkFailed("The primary connection has no redundancy group to join.", "Check it with fabric_get.");
  return group;
}

async function priceOf(
  value: Spec,
  pricer: Pricer,
  ends: () => Promise<[EndpointFacts, EndpointFacts]>,
): Promise<Price> {
  const product = (facts: Partial<EndpointFacts>[]) => {
    const [a = {}, z = {}] = [value.a_side, value.z_side].map((side, index) => ({
      type: accessPointType(side),
      metro: side.service_profile_uuid ? side.metro_code : facts[index]?.metro,
      portUuid: side.port_uuid,
      profileUuid: side.service_profile_uuid,
      networkScope: facts[index]?.networkScope,
    }));
    return connectionProduct({
      type: value.type,
      bandwidthMbps: value.bandwidth_mbps,
      a,
      z,
      termMonths: value.term_months,
    });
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
  ],
  async compile(value, { estate }) {
    const { a_side, z_side, term_months, purchase_order_number } = value;
    const primary = value.redundancy?.primary_uuid;
    const group = primary ? await groupOf(primary, estate) : value.redundancy?.group;
    const ends = once(() => Promise.all([endpointFacts(a_side, estate), endpointFacts(z_side, estate)]));
    const body = {
      type: value.type,
      name: value.name,
      bandwidth: value.bandwidth_mbps,
      aSide: sideField(a_side),
      zSide: sideField(z_side),
      redundancy: value.redundancy && { priority: value.redundancy.priority, group },
      order: (term_months || purchase_order_number) && {
        purchaseOrderNumber: purchase_order_number,
        termLength: term_months,
      },
      project: field.projectField(value.project_id),
      notifications: field.notificationsField(value.notification_emails),
    };
    return {
      call: { operation: "createConnection", body },
      target: `new connection ${quoted(value.name)}`,
      projects: [value.project_id],
      termMonths: term_months,
      price: (pricer) => priceOf(value, pricer, ends),
      async explain() {
        const [a, z] = await ends();
        return {
          headline: { action: `Order ${value.bandwidth_mbps} Mbps`, name: value.name, ends: [a.name, z.name] },
          effects: [
            `Orders a ${value.bandwidth_mbps} Mbps connection from ${a.words} to ${z.words}.`,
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
