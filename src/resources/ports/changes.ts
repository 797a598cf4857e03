import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { extraNote, orderCall } from "../../change/extra.ts";
import { currentValue, merged } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny, patched } from "../../change/patch.ts";
import { assertValid, bodyNote, rawBody } from "../../change/raw-body.ts";
import { type ChangeDetails, combineDetails, detailsOf, settled } from "../../change/subject.ts";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import { refused } from "../../policy/allowed-writes.ts";
import { times, unpriced } from "../../pricing/price.ts";
import { bitRate } from "../../util/numbers.ts";
import { type Connection, refOf } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { ENCAPSULATION, NEW_PORT, PORT_SETTINGS, portOrder, portSettings } from "./fields.ts";
import { portOf } from "./model.ts";
import { portProduct } from "./price.ts";
import { PORTS } from "./search.ts";

const SHORTEST_TERM_MONTHS = 12;
const PHYSICAL_ORDER = {
  termMonths: SHORTEST_TERM_MONTHS,
  warnings: ["This orders physical work. A port has a minimum term of 12 months, and ending it early is charged."],
};

function portInterruption(words: string, carried: Connection[]): ChangeDetails {
  const until = "your equipment matches the port's new setting";
  return {
    effects: [`Traffic on ${words} can be interrupted until ${until}.`],
    alters: carried.map((connection) => ({ kind: "interrupt", connection: refOf(connection), until })),
  };
}

export const CHANGES = [
  defineChange({
    name: "port_create",
    summary: "Order a physical port, for at least 12 months.",
    resource: "port",
    kind: "create",
    spec: portOrder,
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
    notes: [
      "contacts holds Equinix portal user names. connectivity_source is COLO unless you say otherwise.",
      extraNote(NEW_PORT),
    ],
    async compile(spec) {
      const call = await orderCall("port_create", NEW_PORT, spec);
      // Priced from the whole body, since `extra` can also name a package or add physical ports.
      const port = portOf(call.body);
      const count = Math.max(spec.count ?? 1, port.physicalPortCount ?? 1);
      const serviceType = port.serviceType ?? (spec.encapsulation.type === "UNTAGGED" ? "EPL" : "MSP");
      const ordered = { ...port, serviceType, serviceCode: spec.service_code, bandwidthMbps: spec.speed_mbps };
      const place = spec.ibx ?? spec.metro_code;
      const size = `${count} × ${bitRate(spec.speed_mbps * 1e6)}`;
      return {
        call,
        target: `new port in ${place}`,
        headline: { action: `Order ${size} port in ${place}` },
        effects: [`Orders ${size} in ${place}.`],
        price: async (pricer) => times(count, await pricer.price(portProduct(ordered))),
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
    spec: portSettings,
    example: { uuid: field.exampleId(1), name: "dc-core-a" },
    async compile(spec, { estate }) {
      const mayInterrupt = spec.encapsulation !== undefined || spec.lag_enabled !== undefined;
      const [port, carried] = await Promise.all([
        settled(estate, PORTS, spec.uuid),
        mayInterrupt ? estate.all(CONNECTIONS, { where: { port_uuid: spec.uuid } }) : [],
      ]);
      if (spec.lag_enabled === false && (port.view.physicalPortCount ?? 1) > 1)
        throw refused("Breaking up a LAG that has several members");
      // Fabric takes the encapsulation whole, so its tag protocol goes back unless the type changes.
      const whole = spec.encapsulation && merged(currentValue(ENCAPSULATION, port.row), spec.encapsulation);
      const update = patched(port, "updatePortByUuid", PORT_SETTINGS, { ...spec, encapsulation: whole });
      const interrupts = changesAny(update, "encapsulation", "lag_enabled");
      const mayHideSome = !!estate.scope.projects && (port.view.connectionCount ?? Infinity) > carried.length;
      const why = `Could not read the connections that other projects may have on ${port.words}. They are interrupted too.`;
      return combineDetails(
        update,
        interrupts && portInterruption(port.words, carried),
        interrupts && mayHideSome && { alters: [{ kind: "unchecked", service: port.view.name ?? spec.uuid, why }] },
      );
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
      const members: BodyOf<"addToLag"> = body;
      const call = callTo("addToLag", { path: { portId: port_uuid }, body: members });
      await assertValid("lag_member_create", call);
      const count = members.data?.length ?? 0;
      if (count === 0) throw field.checkFailed("body.data must hold at least one physical port.");
      const subject = await settled(estate, PORTS, port_uuid);
      const { physicalPortMbps: bandwidthMbps, ...port } = subject.view;
      if (port.lag === false)
        throw field.checkFailed(`The ${subject.words} is not a LAG.`, "Propose a port_update with lag_enabled first.");
      return {
        ...detailsOf(subject),
        ...PHYSICAL_ORDER,
        call,
        target: `${count} more physical ${count === 1 ? "port" : "ports"} for ${subject.words}`,
        headline: {
          action: `Add ${count} × ${bandwidthMbps ? bitRate(bandwidthMbps * 1e6) : "port"} to LAG`,
          name: port.name,
        },
        price: async (pricer) =>
          bandwidthMbps
            ? times(count, await pricer.price(portProduct({ ...port, bandwidthMbps })))
            : unpriced("Fabric does not show the speed of the LAG's members."),
      };
    },
  }),
];
