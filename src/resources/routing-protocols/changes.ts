import * as z from "zod";
import type { Alteration } from "../../change/alteration.ts";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, givenIn } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny, patched } from "../../change/patch.ts";
import { replacedFields } from "../../change/replace.ts";
import type { ChangeDetails } from "../../change/subject.ts";
import { combineDetails, detailsOf, requireSettled, type Subject, settled } from "../../change/subject.ts";
import { callTo } from "../../fabric/call.ts";
import { BGP_ACTIONS } from "../../policy/allowed-writes.ts";
import type { Estate } from "../../query/estate.ts";
import { capitalised } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { once } from "../../util/once.ts";
import { FAMILIES, type Family } from "../../util/prefixes.ts";
import { interruption } from "../connections/interruption.ts";
import { type Connection, connectionHeadline, refOf } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { peerAsnWarnings, peersAreInside, protocolOfType, requireRouter, subnetsAreFree } from "./checks.ts";
import { BGP, DIRECT, PROTOCOL_FIELDS, type ProtocolBody } from "./fields.ts";
import { protocolOf, type RoutingProtocol } from "./model.ts";
import { protocolRecordsOf, protocolsOf } from "./search.ts";

const protocolType = field.choice(["DIRECT", "BGP"]);
const settings = { name: field.text, ...DIRECT, ...BGP };

const STAYS_DOWN = { effects: ["A session that is shut down stays down until it is enabled again."] };
const ENABLED_FIELDS = ["ipv4.enabled", "ipv6.enabled"];
const COMMON_FIELDS = ["connection_uuid", "uuid", "type", "name"];
const fieldsOf = (type?: string) => [...COMMON_FIELDS, ...Object.keys(type === "BGP" ? BGP : DIRECT)];
const peersOf = (body: JsonRecord) => protocolOf(body as ProtocolBody).sessions.map(({ peerIp }) => peerIp);

/** Checks a whole body, and sets `enabled` on each session that leaves it out. */
async function completeAndCheck(
  estate: Estate,
  connection: Subject<Connection>,
  protocols: RoutingProtocol[],
  body: ProtocolBody,
): Promise<string[]> {
  if (body.type !== "BGP") return subnetsAreFree(estate, connection, protocolOf(body));
  for (const family of FAMILIES) {
    const session = body[`bgpIpv${family}`];
    if (!session) continue;
    if (!session.customerPeerIp) throw field.checkFailed(`A new IPv${family} session needs ipv${family}.peer_ip.`);
    session.enabled ??= true;
  }
  if (body.bfd && body.bfd.enabled === undefined) throw field.checkFailed("bfd_interval_ms needs bfd_enabled.");
  return peersAreInside(connection, protocols, protocolOf(body));
}

async function settledProtocol(estate: Estate, connectionId: string, uuid: string) {
  const [connection, records] = await Promise.all([
    settled(estate, CONNECTIONS, connectionId),
    protocolRecordsOf(estate, connectionId),
  ]);
  const protocols = records.map(({ view }) => view);
  const record = records.find(({ view }) => view.uuid.toLowerCase() === uuid.toLowerCase());
  if (!record) {
    const known = protocols.map((each) => `${each.type} ${each.uuid}`).join(", ");
    throw field.checkFailed(`The ${connection.words} has no such routing protocol. It has: ${known || "none"}.`);
  }
  const protocol = requireSettled({
    ...connection,
    ...record,
    words: `${record.view.type === "BGP" ? "BGP" : "DIRECT"} protocol of ${connection.words}`,
    read: callTo("getConnectionRoutingProtocolByUuid", { path: { connectionId, routingProtocolId: uuid } }),
  });
  return { connection, protocols, protocol };
}

function assertSession({ view, words }: Subject<RoutingProtocol>, family: Family): void {
  if (!view.sessions.some((session) => session.family === family))
    throw field.checkFailed(`The ${words} has no IPv${family} BGP session.`);
}

/** The BGP sessions as a whole body sets them. */
function sessionsSetBy(connection: Connection, body: ProtocolBody): ChangeDetails {
  const alters = protocolOf(body).sessions.map(({ family, state, asn, asOverride }): Alteration => {
    return { kind: "session", connection: refOf(connection), family, enabled: state !== "disabled", asn, asOverride };
  });
  return { alters };
}

const create = defineChange({
  name: "routing_protocol_create",
  summary: "Give a Cloud Router connection its DIRECT subnet, or its BGP session.",
  resource: "routing_protocol",
  kind: "create",
  spec: field.withRules(
    z.strictObject({ connection_uuid: field.id, type: protocolType, ...z.object(settings).partial().shape }),
    (spec, complain) => {
      if (spec.type !== "BGP" && spec.type !== "DIRECT") return;
      field.onlyThese(spec, fieldsOf(spec.type), `to ${spec.type}`, complain);
      if (spec.type === "DIRECT" && !spec.equinix_ipv4 && !spec.equinix_ipv6)
        complain([], "needs equinix_ipv4 or equinix_ipv6");
      if (spec.type === "BGP" && !spec.ipv4?.peer_ip && !spec.ipv6?.peer_ip)
        complain([], "needs ipv4.peer_ip or ipv6.peer_ip");
      if (spec.type === "BGP" && spec.customer_asn === undefined) complain("customer_asn", "is required for BGP");
    },
  ),
  example: { connection_uuid: field.exampleId(1), type: "DIRECT", equinix_ipv4: "192.0.2.1/30" },
  notes: [
    "DIRECT comes first: equinix_ipv4 and equinix_ipv6 are Equinix's own address with the subnet's length.",
    'Then BGP, with your address in that subnet: {"type":"BGP","customer_asn":65010,"ipv4":{"peer_ip":"192.0.2.2"}}.',
  ],
  async compile(spec, { estate }) {
    const connectionId = spec.connection_uuid;
    const [connection, protocols] = await Promise.all([
      settled(estate, CONNECTIONS, connectionId),
      protocolsOf(estate, connectionId),
    ]);
    requireRouter(connection);
    if (protocolOfType(protocols, spec.type))
      throw field.checkFailed(
        `The ${connection.words} already has a ${spec.type} protocol.`,
        "Propose a routing_protocol_update.",
      );
    const body = bodyFrom(PROTOCOL_FIELDS, spec);
    const checks = await completeAndCheck(estate, connection, protocols, body);
    const warnings = await peerAsnWarnings(estate, connection.view, spec.customer_asn);
    const action = spec.type === "BGP" ? `Start BGP with AS ${spec.customer_asn} on` : "Add a peering subnet to";
    const exchange = `Once BGP is up, the router exchanges routes with AS ${spec.customer_asn}, which can move live traffic.`;
    const call = callTo("createConnectionRoutingProtocol", { path: { connectionId }, body });
    return combineDetails(
      { ...detailsOf(connection), call, target: `new ${spec.type} protocol on ${connection.words}` },
      { checks, warnings, headline: connectionHeadline(action, connection.view) },
      sessionsSetBy(connection.view, body),
      {
        effects: [
          spec.type === "BGP"
            ? exchange
            : "Gives the router an address on the connection. No routes are exchanged until BGP is added.",
        ],
      },
    );
  },
});

const update = defineChange({
  name: "routing_protocol_update",
  summary: "Change a BGP or DIRECT protocol: enable or disable a session, BFD, MED, prepending, the key, addresses.",
  resource: "routing_protocol",
  kind: "update",
  spec: field.update({ connection_uuid: field.id, uuid: field.id }, { type: protocolType, ...settings }),
  example: { connection_uuid: field.exampleId(1), uuid: field.exampleId(2), bfd_enabled: true, bfd_interval_ms: 300 },
  notes: [
    "Every field that is left out is kept, the BGP key included. A new peer_ip needs bgp_auth_key again, if there is a key.",
    'To disable a session: {"ipv4":{"enabled":false}}. The type cannot change.',
  ],
  async compile(spec, context) {
    const { estate } = context;
    const given = givenIn(PROTOCOL_FIELDS, spec);
    const onlySwitches = given.length > 0 && given.every(({ name }) => ENABLED_FIELDS.includes(name));
    // A replace needs the protocol with its key. Asking now saves a round trip, and a failure is met where it is used.
    const path = { connectionId: spec.connection_uuid, routingProtocolId: spec.uuid };
    const readRaw = once(() => context.readRaw(callTo("getConnectionRoutingProtocolByUuid", { path })));
    if (!onlySwitches) readRaw().catch(() => {});
    const { connection, protocols, protocol } = await settledProtocol(estate, spec.connection_uuid, spec.uuid);
    const { type } = protocol.view;
    if (spec.type && spec.type !== type)
      throw field.checkFailed(`It is the ${protocol.words}, and its type cannot change.`);
    field.onlyThese(spec, fieldsOf(type), `to the ${protocol.words}`, (name, message) => {
      throw field.checkFailed(`${name} ${message}.`);
    });

    if (onlySwitches) {
      for (const family of FAMILIES) if (spec[`ipv${family}`]?.enabled !== undefined) assertSession(protocol, family);
      const patch = patched(protocol, "patchConnectionRoutingProtocolByUuid", PROTOCOL_FIELDS, spec);
      const alters = FAMILIES.filter((family) => changesAny(patch, `ipv${family}.enabled`)).map((family) => ({
        kind: "session" as const,
        connection: refOf(connection.view),
        family,
        enabled: spec[`ipv${family}`]?.enabled === true,
      }));
      const switches = alters.map(({ family, enabled }) => `${enabled ? "enable" : "shut down"} IPv${family} BGP`);
      const action = capitalised(switches.join(", "));
      return combineDetails(
        patch,
        { headline: connectionHeadline(`${action} on`, connection.view), alters },
        alters.some(({ enabled }) => !enabled) && STAYS_DOWN,
      );
    }

    const { compiled, body: replacement } = await replacedFields(
      protocol,
      { ...context, readRaw },
      {
        operation: "replaceConnectionRoutingProtocolByUuid",
        map: PROTOCOL_FIELDS,
        spec,
        redirects: (current, next) => String(peersOf(current)) !== String(peersOf(next)),
      },
    );
    const body = replacement as ProtocolBody;
    // Fabric derived its own address from the subnet. A new peer may be in a new subnet, so let Fabric derive it again.
    for (const family of FAMILIES) {
      const isNewPeer = changesAny(compiled, `ipv${family}.peer_ip`) && !spec[`ipv${family}`]?.equinix_peer_ip;
      if (isNewPeer && body.type === "BGP") delete body[`bgpIpv${family}`]?.equinixPeerIp;
    }
    const until =
      type === "BGP" ? "BGP has restarted, which needs the peer's settings to match" : "both ends use the new subnet";
    const checks = await completeAndCheck(estate, connection, protocols, body);
    const keyless = body.type === "BGP" && !body.bgpAuthKey;
    return combineDetails(
      compiled,
      { checks, warnings: await peerAsnWarnings(estate, connection.view, spec.customer_asn) },
      sessionsSetBy(connection.view, body),
      interruption(connection.view, until),
      given.some(({ name, value }) => value === false && ENABLED_FIELDS.includes(name)) && STAYS_DOWN,
      keyless && { effects: ["Fabric shows no BGP key on it, so none is sent."] },
    );
  },
});

const action = defineChange({
  name: "routing_protocol_action",
  summary: "Soft-clear or hard-reset a BGP session.",
  resource: "routing_protocol",
  kind: "action",
  spec: z.strictObject({ connection_uuid: field.id, uuid: field.id, type: field.choice(BGP_ACTIONS) }),
  example: { connection_uuid: field.exampleId(1), uuid: field.exampleId(2), type: "CLEAR_BGPIPV4" },
  notes: ["CLEAR exchanges the routes again and keeps the session up. RESET drops it."],
  async compile(spec, { estate }) {
    const { connection, protocol } = await settledProtocol(estate, spec.connection_uuid, spec.uuid);
    const family = spec.type.includes("IPV6") ? 6 : 4;
    assertSession(protocol, family);
    const isReset = spec.type.startsWith("RESET");
    const verb = isReset ? "Hard-reset" : "Soft-clear";
    const path = { connectionId: spec.connection_uuid, routingProtocolId: spec.uuid };
    const call = callTo("postConnectionRoutingProtocolBgpActionByUuid", { path, body: { type: spec.type } });
    return combineDetails(
      { ...detailsOf(protocol), call },
      { headline: connectionHeadline(`${verb} IPv${family} BGP on`, connection.view) },
      isReset
        ? interruption(connection.view, `the IPv${family} BGP session has come up again`, family)
        : { effects: [`Exchanges the IPv${family} routes again, and keeps the session up.`] },
    );
  },
});

export const CHANGES = [create, update, action];
