import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { emailsFor, type FieldMapOf, objectOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny, patchedOneField } from "../../change/patch.ts";
import { type ChangeDetails, combineDetails, named, settled, using } from "../../change/subject.ts";
import { updateWords } from "../../change/title.ts";
import type { BodyOf } from "../../fabric/call.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { differenceOf } from "../../pricing/price.ts";
import type { Estate } from "../../query/estate.ts";
import type { Item } from "../../query/item.ts";
import { quoted } from "../../util/escape.ts";
import { DEVICES } from "../devices/search.ts";
import { PORTS } from "../ports/search.ts";
import type { RouterPackage } from "../routers/model.ts";
import type { ServiceProfile } from "../service-profiles/model.ts";
import { streamsOf } from "../streams/search.ts";
import { allowsResizing, packageAllows, packageBehind, profileBehind, profileOffers } from "./bandwidth.ts";
import { interruption } from "./interruption.ts";
import { type Connection, connectionHeadline, type End, endName, refOf } from "./model.ts";
import { connectionPrice } from "./price.ts";
import { CONNECTIONS } from "./search.ts";
import { interfaceId, interfaceType } from "./sides.ts";

/** A patch spells the link protocol in the plural, unlike an order or a reply. */
type Patchable = BodyOf<"createConnection"> & { aSide: { accessPoint: { linkProtocols: unknown } } };

const CONNECTION_SETTINGS: FieldMapOf<Patchable, Spec> = {
  name: "/name",
  bandwidth_mbps: "/bandwidth",
  notification_emails: emailsFor("ALL"),
  term_months: "/order/termLength",
  a_port_uuid: "/aSide/accessPoint/port/uuid",
  a_vlan_tag: {
    path: "/aSide/accessPoint/linkProtocols",
    shownAt: "/aSide/accessPoint/linkProtocol",
    toFabric: (vlanTag) => ({ vlanTag }),
    fromFabric: (link: Reply.SimplifiedLinkProtocol) => link.vlanTag,
  },
  a_virtual_device: objectOf(
    "/aSide/accessPoint",
    { uuid: "/virtualDevice/uuid", interface_type: "/interface/type", interface_id: "/interface/id" },
    { virtualDevice: { type: "EDGE" } },
  ),
};

const spec = field.withRules(
  field.update(
    { uuid: field.id },
    {
      name: field.text,
      bandwidth_mbps: field.bandwidth.min(1),
      notification_emails: field.emails,
      term_months: field.termMonths,
      a_port_uuid: field.id,
      a_vlan_tag: field.vlanTag,
      a_virtual_device: z.strictObject({ uuid: field.id, interface_type: interfaceType, interface_id: interfaceId }),
    },
  ),
  ({ a_virtual_device, a_port_uuid, a_vlan_tag }, complain) => {
    if (a_virtual_device) field.onlyThese({ a_port_uuid, a_vlan_tag }, [], "beside a_virtual_device", complain);
  },
);
type Spec = z.output<typeof spec>;

function checkProfile(profile: ServiceProfile, mbps: number): ChangeDetails {
  const words = named("service profile", profile);
  if (!allowsResizing({ profile }))
    throw field.checkFailed(`The ${words} does not allow a change of bandwidth.`, "Order a new connection instead.");
  if (!profileOffers({ profile }, mbps))
    throw field.checkFailed(`The ${words} offers ${profile.supportedBandwidthsMbps.join(", ")} Mbps, and not ${mbps}.`);
  return {
    checks: [`The ${words} allows ${mbps} Mbps.`],
    effects: profile.approvesBandwidthItself
      ? []
      : ["The provider has to approve the new bandwidth before it applies."],
  };
}

function checkPackage(routerPackage: RouterPackage, mbps: number): ChangeDetails {
  const { code, maxConnectionMbps } = routerPackage;
  if (maxConnectionMbps === undefined) return {};
  if (!packageAllows({ routerPackage }, mbps)) {
    const message = `The router's ${code} package allows ${maxConnectionMbps} Mbps a connection, and not ${mbps}.`;
    throw field.checkFailed(message, "Propose a router_update with a larger package first.");
  }
  return { checks: [`The router's ${code} package allows ${mbps} Mbps.`] };
}

async function newBandwidth(estate: Estate, connection: Connection, mbps: number): Promise<ChangeDetails> {
  const reads = [profileBehind(estate, connection), packageBehind(estate, connection)] as const;
  const [profile, routerPackage, bothLimits, streams] = await Promise.all([
    ifReadable(reads[0]),
    ifReadable(reads[1]),
    ifReadable(Promise.all(reads)),
    ifReadable(streamsOf(estate, connection.uuid)),
  ]);
  const why = "Could not read which bandwidths its provider and its router allow.";
  return combineDetails<ChangeDetails>(
    {
      effects: ["It cannot be resized again, or back, for 24 hours."],
      alters: [
        { kind: "resize", connection: refOf(connection), fromMbps: connection.bandwidthMbps, toMbps: mbps, streams },
      ],
    },
    !bothLimits && { alters: [{ kind: "unchecked", service: connection.name ?? connection.uuid, why }] },
    profile && checkProfile(profile, mbps),
    routerPackage && checkPackage(routerPackage, mbps),
  );
}

/** The A side that the spec moves the connection to. */
async function newEnd(estate: Estate, { a_port_uuid, a_virtual_device }: Spec): Promise<ChangeDetails & { end?: End }> {
  const uuid = a_port_uuid ?? a_virtual_device?.uuid;
  if (!uuid) return {};
  const asset = await settled<Item & { metro?: string }>(estate, a_port_uuid ? PORTS : DEVICES, uuid);
  const { name, metro } = asset.view;
  const end: End = a_port_uuid ? { kind: "port", type: "COLO", portUuid: uuid } : { kind: "device", type: "VD" };
  return { ...using([asset]), end: { ...end, uuid, name, metro }, effects: [`Moves the A side to ${asset.words}.`] };
}

export const connectionUpdate = defineChange({
  name: "connection_update",
  summary: "Change one of a connection's bandwidth, term, name and notification emails, or move its A side or VLAN.",
  resource: "connection",
  kind: "update",
  spec,
  example: { uuid: field.exampleId(1), bandwidth_mbps: 2000 },
  notes: [
    "One field an update. A plan changes several under one approval.",
    "Update both legs of a redundant pair: a plan does it under one approval.",
    "a_port_uuid, a_vlan_tag (DOT1Q only) and a_virtual_device interrupt traffic.",
  ],
  async compile(value, { estate }) {
    const [subject, { end, ...moved }] = await Promise.all([
      settled(estate, CONNECTIONS, value.uuid),
      newEnd(estate, value),
    ]);
    const update = patchedOneField(subject, "updateConnectionByUuid", CONNECTION_SETTINGS, value);
    const now = subject.view;
    const { bandwidth_mbps: bandwidthMbps = now.bandwidthMbps ?? 0, term_months: termMonths = now.termMonths } = value;
    const next = { ...now, bandwidthMbps, termMonths, a: end ?? now.a };
    const connection = refOf(now);
    const moveOff = (noun: string) => `off ${quoted(endName(now.a) ?? noun)}`;
    const { action, afterName } = updateWords(update, {
      a_port_uuid: () => ["Move the A side of", moveOff("its port")],
      a_virtual_device: () => ["Move the A side of", moveOff("its device")],
      a_vlan_tag: (from, to) => ["Move", `${from === undefined ? "" : `from VLAN ${from} `}to VLAN ${to}`],
    });
    return combineDetails(
      update,
      { headline: connectionHeadline(action, next, afterName) },
      moved,
      changesAny(update, "bandwidth_mbps") && (await newBandwidth(estate, now, bandwidthMbps)),
      changesAny(update, "a_port_uuid", "a_vlan_tag", "a_virtual_device") &&
        interruption(now, "your equipment uses the new endpoint and VLAN"),
      end && {
        alters: [
          { kind: "move", connection, a: { kind: end.portUuid ? "port" : "device", uuid: end.uuid?.toLowerCase() } },
        ],
      },
      !!value.name && { alters: [{ kind: "rename", connection, name: value.name }] },
      changesAny(update, "term_months") && { termMonths },
      changesAny(update, "bandwidth_mbps", "term_months", "a_port_uuid", "a_virtual_device") && {
        restsOn: { mbps: now.bandwidthMbps, months: now.termMonths ?? 1, from: now.a.uuid },
        price: async (pricer) =>
          differenceOf(
            ...(await Promise.all([connectionPrice(now, estate, pricer), connectionPrice(next, estate, pricer)])),
          ),
      },
    );
  },
});
