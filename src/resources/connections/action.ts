import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMapOf, under } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import {
  type ChangeDetails,
  combineDetails,
  detailsOf,
  plannedBy,
  readSubject,
  settled,
  using,
} from "../../change/subject.ts";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber } from "../../fabric/reply.ts";
import { isGone } from "../../fabric/status.ts";
import { CONNECTION_ACTIONS } from "../../policy/allowed-writes.ts";
import { unpriced } from "../../pricing/price.ts";
import { capped, literal, quoted } from "../../util/escape.ts";
import { PORTS } from "../ports/search.ts";
import { cloudAt } from "../service-profiles/clouds.ts";
import { type Connection, connectionHeadline } from "./model.ts";
import { connectionPrice } from "./price.ts";
import { CONNECTIONS } from "./search.ts";
import { ACCESS_POINT, SIDE_FIELDS, sideOf } from "./sides.ts";

const { port_uuid, link_protocol } = SIDE_FIELDS;

export const ACTION_FIELDS: FieldMapOf<BodyOf<"createConnectionAction">> = {
  type: "/type",
  description: "/description",
  ...under("z_side", "/data/zSide/accessPoint", ACCESS_POINT),
};

const ACTION_WORDS: Record<(typeof CONNECTION_ACTIONS)[number], string> = {
  CONNECTION_CREATION_RETRY: "Retry the order for",
  CONNECTION_CREATION_ACCEPTANCE: "Accept",
  CONNECTION_UPDATE_ACCEPTANCE: "Accept an update of",
  ACCEPT_HOSTED_CONNECTION: "Accept",
  CONNECTION_PROVIDER_STATUS_REQUEST: "Refresh provider status of",
  CONNECTION_PROVIDER_BANDWIDTH_REQUEST: "Refresh provider bandwidth of",
};

const ACCEPTS_AN_ORDER = ["CONNECTION_CREATION_ACCEPTANCE", "ACCEPT_HOSTED_CONNECTION"];

function pendingUpdate({ change, pendingPatches: patches = [] }: Connection, words: string): ChangeDetails {
  if (!change?.pending || !/UPDATE/.test(change.type ?? ""))
    throw field.checkFailed(`The ${words} has no update that waits for acceptance.`);
  const term = patches.find((patch) => patch?.path === "/order/termLength");
  return {
    termMonths: asNumber(term?.value as Reply.Scalar),
    // As a warning, so that another update in its place stops the write.
    warnings: [`Accepts this waiting update, which can change the bill: ${capped(literal(patches), 1000)}.`],
    price: async () => unpriced("The cost depends on the update that was asked for."),
  };
}

export const connectionAction = defineChange({
  name: "connection_action",
  summary: "Retry a failed order, accept a connection or its update, or refresh its provider status.",
  resource: "connection",
  kind: "action",
  spec: field.withRules(
    z.strictObject({
      uuid: field.id,
      type: field.choice(CONNECTION_ACTIONS),
      description: field.text.optional(),
      z_side: sideOf({ port_uuid, link_protocol }).optional(),
    }),
    ({ type, z_side }, complain) => {
      if (/DELET|CANCEL|REJECT/i.test(String(type)))
        complain("type", "deletes, cancels or rejects, which this server never does");
      if (type !== "CONNECTION_CREATION_ACCEPTANCE") field.onlyThese({ z_side }, [], "to this action", complain);
    },
  ),
  example: { uuid: field.exampleId(1), type: "CONNECTION_PROVIDER_STATUS_REQUEST" },
  notes: [
    "A retry or an acceptance can start billing, so it needs fabricManager. z_side is your port and VLAN, when you accept as the seller.",
    "Only an incoming order can be accepted. An AWS connection is accepted in the AWS console. AWS keys are never taken here.",
  ],
  async compile({ uuid, type, description, z_side }, { estate }) {
    const [subject, port] = await Promise.all([
      readSubject(estate, CONNECTIONS, uuid),
      z_side?.port_uuid && settled(estate, PORTS, z_side.port_uuid),
    ]);
    const connection = subject.view;
    const status = quoted(connection.status ?? "unknown");
    // Fabric could take an acceptance or a retry to be about the deletion, and so complete it.
    const isDeletionPending = connection.change?.pending && /DEPROVISION|DELET/.test(connection.change.type ?? "");
    if (connection.dead || isGone(connection.status) || isDeletionPending)
      throw field.checkFailed(`The ${subject.words} is deleted or being deleted: its status is ${status}.`);
    if (ACCEPTS_AN_ORDER.includes(type) && connection.direction === "OUTGOING") {
      throw field.checkFailed(
        `The ${subject.words} is this account's own order, and only its far end can accept it.`,
        cloudAt(connection.z)?.acceptance ?? "fabric_check_health says whose move it is.",
      );
    }
    const body = bodyFrom(ACTION_FIELDS, { type, description, z_side });
    const size = connection.bandwidthMbps && !type.endsWith("_REQUEST") ? `${connection.bandwidthMbps} Mbps ` : "";
    const action = combineDetails(
      { ...detailsOf(subject), call: callTo("createConnectionAction", { path: { connectionId: uuid }, body }) },
      {
        checks: plannedBy(subject.row) ? [] : [`The ${subject.words} exists, and its status is ${status}.`],
        headline: connectionHeadline(`${ACTION_WORDS[type]} ${size}connection`, connection),
      },
      using(port ? [port] : []),
    );
    if (type.startsWith("CONNECTION_PROVIDER_"))
      return combineDetails(action, { effects: ["Asks the provider for its latest figures. No setting changes."] });
    if (type === "CONNECTION_UPDATE_ACCEPTANCE")
      return combineDetails(action, { level: "fabricManager" }, pendingUpdate(connection, subject.words));
    if (connection.direction === "INCOMING" && ACCEPTS_AN_ORDER.includes(type)) {
      const warning = `This lets another account's ${connection.bandwidthMbps} Mbps connection onto your network. The side that ordered it pays.`;
      return combineDetails(action, { level: "fabricManager", warnings: [warning] });
    }
    return combineDetails(action, {
      level: "fabricManager",
      termMonths: connection.termMonths,
      warnings: [`This lets the order for ${connection.bandwidthMbps} Mbps go ahead, and billing can start.`],
      price: (pricer) => connectionPrice(connection, estate, pricer),
    });
  },
});
