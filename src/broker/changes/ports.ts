import { z } from "zod";
import type { Estate } from "../../estate/estate.ts";
import { portOf } from "../../estate/resources/ports.ts";
import { type Price, sumOf, unpriced } from "../../pricing/price.ts";
import { portProduct } from "../../pricing/products.ts";
import { listAt } from "../../text/json.ts";
import { refused } from "../allowed-writes.ts";
import { defineChange } from "../change-type.ts";
import * as field from "../fields.ts";
import { bodyFrom, currentValue, type FieldMap, listOf, merged, numberAsText, objectOf } from "./field-map.ts";
import { interruption } from "./interruption.ts";
import { moves, patched } from "./patch.ts";
import { assertValid, bodyNote, rawBody } from "./raw-body.ts";
import { about, type Findings, listed, named, type Subject, settled, together } from "./subject.ts";

const SHORTEST_TERM_MONTHS = 12;
const PHYSICAL_ORDER: Findings = {
  termMonths: SHORTEST_TERM_MONTHS,
  warnings: ["This orders physical work. A port has a minimum term of 12 months, and ending it early is charged."],
};

const encapsulation = field.choice(["DOT1Q", "QINQ", "UNTAGGED"]);
const optionalText = field.text.optional();

const ENCAPSULATION = objectOf("/encapsulation", {
  type: "/type",
  tag_protocol_id: { path: "/tagProtocolId", fromFabric: Number },
});

export const PORT_SETTINGS: FieldMap = { name: "/name", encapsulation: ENCAPSULATION, lag_enabled: "/lagEnabled" };

export const NEW_PORT: FieldMap = {
  metro_code: "/location/metroCode",
  ibx: "/demarcationPointIbx",
  speed_mbps: "/physicalPortsSpeed",
  interface_type: "/physicalPortsType",
  count: "/physicalPortsCount",
  connectivity_source: "/connectivitySourceType",
  package: "/package/code",
  encapsulation: ENCAPSULATION,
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
  purchase_order_number: { path: "/order/purchaseOrder/number", fromFabric: String },
  purchase_order_type: "/order/purchaseOrder/type",
  signatory: "/order/signature/signatory",
  delegate_email: "/order/signature/delegate/email",
  account_number: { path: "/account/accountNumber", fromFabric: Number },
  project_id: "/project/projectId",
};

const encapsulationSpec = z.strictObject({
  type: encapsulation,
  tag_protocol_id: z.int().min(0).max(65_535).optional(),
});

const order = field.withRules(
  z.strictObject({
    metro_code: field.metroCode,
    ibx: z.string().regex(/^[A-Z]{2}\d+[A-Za-z]?$/, "must be a data centre's code, such as DC2"),
    speed_mbps: z.literal([1000, 10_000, 100_000, 400_000]),
    interface_type: field.choice([
      "1000BASE_LX",
      "1000BASE_SX",
      "10GBASE_LR",
      "10GBASE_ER",
      "10GBASE_SMF",
      "100GBASE_LR4",
      "400GBASE_LR4",
    ]),
    encapsulation: encapsulationSpec,
    account_number: field.accountNumber,
    project_id: field.projectId,
    count: z.int().min(1).max(64).optional(),
    lag_enabled: z.boolean().optional(),
    connectivity_source: field.choice(["COLO", "BMMR", "REMOTE"]).optional(),
    package: field.choice(["STANDARD", "UNLIMITED", "UNLIMITED_PLUS"]).optional(),
    redundancy: z.strictObject({ priority: field.choice(["PRIMARY", "SECONDARY"]), group: optionalText }).optional(),
    demarcation_points: z
      .array(
        z.strictObject({
          ibx: optionalText,
          cage: field.text,
          cabinet: optionalText,
          patch_panel: optionalText,
          port_a: z.int().min(1).optional(),
          port_b: z.int().min(1).optional(),
          connector: optionalText,
        }),
      )
      .min(1)
      .max(64)
      .optional(),
    contacts: z
      .array(
        z.strictObject({
          type: field.choice(["TECHNICAL", "NOTIFICATION", "PEERING", "ESCALATION"]),
          users: z.array(field.text).min(1),
        }),
      )
      .min(1)
      .optional(),
    purchase_order_number: optionalText,
    purchase_order_type: field.choice(["NEW", "EXISTING", "BLANKET", "EXEMPTION"]).optional(),
    signatory: field.choice(["SELF", "DELEGATE", "ACCOUNT_SUPPORT"]).optional(),
    delegate_email: z.email("must be an email address").optional(),
  }),
  ({ count, demarcation_points: points }, complain) => {
    if (count && Array.isArray(points) && points.length !== count)
      complain("demarcation_points", "must have count entries");
  },
);

function times(count: number, price: Price): Price {
  if (!price.priced || count === 1) return price;
  const total = (amount: number) => sumOf(Array.from({ length: count }, () => amount));
  return {
    ...price,
    basis: `${count} × ${price.basis}`,
    monthly_recurring: total(price.monthly_recurring),
    non_recurring: price.non_recurring === null ? null : total(price.non_recurring),
  };
}

const MOST_CHECKED = 10;

async function portInterruption(estate: Estate, port: Subject): Promise<Findings> {
  const carried = await estate.all("connections", { where: { port_uuid: portOf(port.row).uuid } });
  const each = carried
    .slice(0, MOST_CHECKED)
    .map((connection) => interruption(estate, connection, "its port is reconfigured"));
  const others = carried.slice(MOST_CHECKED).map((connection) => named("connection", connection));
  const warnings = [
    `Traffic on ${port.words} can be interrupted until your equipment matches the new setting.`,
    ...(others.length ? [`It also carries these, whose partners were not checked: ${listed(others)}.`] : []),
  ];
  return together<Findings>({ warnings }, ...(await Promise.all(each)));
}

export const PORT_CHANGES = [
  defineChange({
    name: "port_create",
    summary: "Order a physical port, for at least 12 months.",
    resource: "port",
    kind: "create",
    spec: order,
    example: {
      metro_code: "DC",
      ibx: "DC2",
      speed_mbps: 10_000,
      interface_type: "10GBASE_LR",
      encapsulation: { type: "DOT1Q" },
      demarcation_points: [{ cage: "DC2:01:000100", cabinet: "0101", connector: "LC" }],
      contacts: [{ type: "TECHNICAL", users: ["noc"] }],
      account_number: 100001,
      project_id: field.exampleId(9),
    },
    notes: ["contacts holds Equinix portal user names. connectivity_source is COLO unless you say otherwise."],
    compile(spec) {
      const count = spec.count ?? spec.demarcation_points?.length ?? 1;
      const product = portProduct({
        bandwidthMbps: spec.speed_mbps,
        metro: spec.metro_code,
        ibx: spec.ibx,
        accountNumber: spec.account_number,
        packageCode: spec.package,
        serviceType: spec.encapsulation.type === "UNTAGGED" ? "EPL" : "MSP",
        connectivitySource: spec.connectivity_source,
        lag: spec.lag_enabled,
      });
      return {
        call: {
          operation: "createPort",
          body: bodyFrom(NEW_PORT, spec, { type: "XF_PORT", connectivitySourceType: "COLO" }),
        },
        target: `new port in ${spec.ibx}`,
        effects: [`Orders ${count} × ${spec.speed_mbps} Mbps in ${spec.ibx}.`],
        price: async (pricer) => times(count, await pricer.price(product)),
        ...PHYSICAL_ORDER,
        projects: [spec.project_id],
      };
    },
  }),
  defineChange({
    name: "port_update",
    summary: "Change a port's name, encapsulation or link aggregation.",
    resource: "port",
    kind: "update",
    spec: field.update(
      { uuid: field.id },
      { name: field.text, encapsulation: encapsulationSpec, lag_enabled: z.boolean() },
    ),
    example: { uuid: field.exampleId(1), name: "dc-core-a" },
    async compile(spec, { estate }) {
      const port = await settled(estate, "ports", spec.uuid);
      if (spec.lag_enabled === false && (portOf(port.row).physicalPortCount ?? 1) > 1)
        throw refused("Breaking up a LAG that has several members");
      // Fabric takes the encapsulation whole, so its tag protocol goes back unless the type changes.
      const whole = spec.encapsulation && merged(currentValue(ENCAPSULATION, port.row), spec.encapsulation);
      const update = patched(port, "updatePortByUuid", PORT_SETTINGS, { ...spec, encapsulation: whole });
      return together(update, moves(update, "encapsulation", "lag_enabled") && (await portInterruption(estate, port)));
    },
  }),
  defineChange({
    name: "lag_member_create",
    summary: "Order more physical ports for a LAG, for at least 12 months.",
    resource: "lag_member",
    kind: "create",
    spec: z.strictObject({ port_uuid: field.id, body: rawBody }),
    example: {
      port_uuid: field.exampleId(1),
      body: {
        data: [{ type: "XF_PHYSICAL_PORT", demarcationPoint: { ibx: "DC2", cageUniqueSpaceId: "DC2:01:000100" } }],
      },
    },
    notes: [bodyNote("addToLag")],
    async compile({ port_uuid, body }, { estate }) {
      const call = { operation: "addToLag" as const, path: { portId: port_uuid }, body };
      await assertValid("lag_member_create", call);
      const count = listAt(body, "data").length;
      if (count === 0) throw field.checkFailed("body.data must hold at least one physical port.");
      const subject = await settled(estate, "ports", port_uuid);
      const { physicalPortMbps: bandwidthMbps, ...port } = portOf(subject.row);
      if (port.lag === false)
        throw field.checkFailed(`The ${subject.words} is not a LAG.`, "Propose a port_update with lag_enabled first.");
      return together(
        {
          ...about(subject),
          call,
          target: `${count} more physical ${count === 1 ? "port" : "ports"} for ${subject.words}`,
        },
        PHYSICAL_ORDER,
        {
          price: async (pricer) =>
            bandwidthMbps
              ? times(count, await pricer.price(portProduct({ ...port, bandwidthMbps })))
              : unpriced("Fabric does not show the speed of the LAG's members."),
        },
      );
    },
  }),
];
