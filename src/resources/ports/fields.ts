import * as z from "zod";
import { extra, type OrderBody } from "../../change/extra.ts";
import { type FieldMapOf, listOf, numberAsText, objectOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import type { BodyOf } from "../../fabric/call.ts";
import type { SimplifiedPort } from "../../fabric/generated/requests.ts";

const encapsulation = field.choice(["DOT1Q", "QINQ", "UNTAGGED"]);
const optionalText = field.text.optional();

export const ENCAPSULATION = objectOf("/encapsulation", {
  type: "/type",
  tag_protocol_id: { path: "/tagProtocolId", fromFabric: Number },
});

export const PORT_SETTINGS: FieldMapOf<SimplifiedPort, z.output<typeof portSettings>> = {
  name: "/name",
  encapsulation: ENCAPSULATION,
  lag_enabled: "/lagEnabled",
};

const ORDER_FIELDS: FieldMapOf<BodyOf<"createPort">, z.output<typeof portOrder>> = {
  metro_code: "/location/metroCode",
  ibx: "/demarcationPointIbx",
  speed_mbps: "/physicalPortsSpeed",
  interface_type: "/physicalPortsType",
  count: "/physicalPortsCount",
  connectivity_source: "/connectivitySourceType",
  package: "/package/code",
  "encapsulation.type": "/encapsulation/type",
  "encapsulation.tag_protocol_id": "/encapsulation/tagProtocolId",
  lag_enabled: "/lagEnabled",
  "redundancy.priority": "/redundancy/priority",
  "redundancy.group": "/redundancy/group",
  demarcation_points: listOf(
    "/physicalPorts",
    {
      ibx: "/demarcationPoint/ibx",
      cage: "/demarcationPoint/cageUniqueSpaceId",
      cabinet: "/demarcationPoint/cabinetUniqueSpaceId",
      patch_panel: "/demarcationPoint/patchPanel",
      port_a: numberAsText("/demarcationPoint/patchPanelPortA"),
      port_b: numberAsText("/demarcationPoint/patchPanelPortB"),
      connector: "/demarcationPoint/connectorType",
    },
    { type: "XF_PHYSICAL_PORT" },
  ),
  contacts: listOf("/notifications", { type: "/type", users: "/registeredUsers" }),
  bmmr_type: "/bmmrType",
  service_code: "/serviceCode",
  loas: listOf("/loas", { uuid: "/uuid" }),
  "purchase_order.type": "/order/purchaseOrder/type",
  "purchase_order.number": { path: "/order/purchaseOrder/number", fromFabric: String },
  "purchase_order.amount": { path: "/order/purchaseOrder/amount", fromFabric: String },
  "purchase_order.start": "/order/purchaseOrder/startDate",
  "purchase_order.end": "/order/purchaseOrder/endDate",
  signatory: "/order/signature/signatory",
  "delegate.first_name": "/order/signature/delegate/firstName",
  "delegate.last_name": "/order/signature/delegate/lastName",
  "delegate.email": "/order/signature/delegate/email",
  account_number: { path: "/account/accountNumber", fromFabric: Number },
  project_id: "/project/projectId",
};

export const NEW_PORT: OrderBody<"createPort"> = {
  operation: "createPort",
  map: ORDER_FIELDS,
  fixed: { type: "XF_PORT", connectivitySourceType: "COLO" },
};

const tagProtocolId = z.int().min(0).max(65_535);
const tagProtocolText = z.string().regex(/^(0x[\da-f]{4}|\d{1,5})$/i, "must be a number such as 0x8100");

const encapsulationSpec = z.strictObject({ type: encapsulation, tag_protocol_id: tagProtocolId.optional() });

export const portSettings = field.update(
  { uuid: field.id },
  { name: field.text, encapsulation: encapsulationSpec, lag_enabled: z.boolean() },
);

const ibxCode = z.string().regex(/^[A-Z]{2}\d+[A-Za-z]?$/, "must be a data centre's code, such as DC2");
const loa = z.strictObject({ uuid: field.id });
const demarcationPoint = z.strictObject({
  ibx: optionalText,
  cage: optionalText,
  cabinet: optionalText,
  patch_panel: optionalText,
  port_a: z.int().min(1).optional(),
  port_b: z.int().min(1).optional(),
  connector: optionalText,
});
const contact = z.strictObject({
  type: field.choice(["TECHNICAL", "NOTIFICATION", "PEERING", "ESCALATION"]),
  users: z.array(field.text).min(1),
});
const purchaseOrder = z.strictObject({
  type: field.choice(["NEW", "EXISTING", "BLANKET", "EXEMPTION"]),
  number: optionalText,
  amount: optionalText,
  start: field.dateTime.optional(),
  end: field.dateTime.optional(),
});

export const portOrder = field.withRules(
  z.strictObject({
    metro_code: field.metroCode,
    ibx: ibxCode.optional(),
    speed_mbps: z.int().min(1).describe("Of each physical port, such as 1000, 10000, 100000 or 400000"),
    interface_type: field.choice([
      "1000BASE_LX",
      "1000BASE_SX",
      "10GBASE_LR",
      "10GBASE_ER",
      "10GBASE_SMF",
      "100GBASE_LR4",
      "400GBASE_LR4",
    ]),
    encapsulation: encapsulationSpec.extend({ tag_protocol_id: tagProtocolId.or(tagProtocolText).optional() }),
    account_number: field.accountNumber,
    project_id: field.projectId,
    count: z.int().min(1).max(64).optional(),
    lag_enabled: z.boolean().optional(),
    connectivity_source: field.choice(["COLO", "BMMR", "REMOTE"]).optional(),
    package: field.choice(["STANDARD", "UNLIMITED", "UNLIMITED_PLUS"]).optional(),
    redundancy: z.strictObject({ priority: field.choice(["PRIMARY", "SECONDARY"]), group: optionalText }).optional(),
    demarcation_points: z.array(demarcationPoint).min(1).max(64).optional(),
    contacts: z.array(contact).min(1).optional(),
    bmmr_type: field.choice(["SELF", "EQUINIX"]).optional(),
    service_code: field.choice(["CX", "IX", "IA", "MC"]).optional(),
    loas: z.array(loa).min(1).optional(),
    purchase_order: purchaseOrder.optional(),
    signatory: field.choice(["SELF", "DELEGATE", "ACCOUNT_SUPPORT"]).optional(),
    delegate: z.strictObject({ first_name: optionalText, last_name: optionalText, email: field.email }).optional(),
    extra,
  }),
  ({ count, demarcation_points: points }, complain) => {
    if (count && Array.isArray(points) && points.length !== count)
      complain("demarcation_points", "must have count entries");
  },
);
