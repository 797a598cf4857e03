import { demand } from "../errors.ts";
import { at, listAt, pick, type Row, rowAt, textAt } from "../json.ts";
import { applyPatch } from "../query/patch.ts";
import { iso } from "../state/clock.ts";
import { recordEvent } from "../state/events.ts";
import { destroy, isGone, touch, update } from "../state/lifecycle.ts";
import type { Actor } from "../state/organisation.ts";
import { connections, occupySide, profileOf } from "./connections.ts";
import { resolveSide } from "./endpoints.ts";
import { profileSettings } from "./providers.ts";
import { protocolOf, routingProtocols } from "./routing-protocols.ts";

const AWAITING_SELLER = "SUBMITTED_FOR_APPROVAL";

/** Accepted is not applied: a new bandwidth waits for the seller, unless the profile approves it by itself. */
export function changeConnection(actor: Actor, connection: Row, next: Row, data: unknown): Row {
  const profile = profileOf(actor.org, connection);
  const needsSeller =
    profile && !profileSettings(profile).allowBandwidthAutoApproval && next.bandwidth !== connection.bandwidth;
  if (!needsSeller) return update(actor, connections, connection, next, data);

  recordEvent(actor, connection, {
    type: "connection.attribute.changed",
    message: `A change to ${connection.name} awaits approval`,
  });
  touch(actor, "connections", connection, { change: undefined });
  const change = {
    uuid: actor.org.random.uuid(),
    type: "CONNECTION_UPDATE",
    status: AWAITING_SELLER,
    createdDateTime: iso(actor.now),
    data,
  };
  return touch(actor, "connections", connection, { change });
}

interface Action {
  /** Whether the connection is in a state that takes the action. */
  applies?(connection: Row): boolean;
  perform?(actor: Actor, connection: Row, body: Row): void;
}

const hasStatus = (connection: Row, ...statuses: string[]): boolean =>
  ["/operation/equinixStatus", "/operation/providerStatus"].some((pointer) =>
    statuses.includes(textAt(connection, pointer)),
  );

const awaitsSeller = (connection: Row): boolean => at(connection, "/change/status") === AWAITING_SELLER;

function provision(actor: Actor, connection: Row): void {
  const stage = (state: string, status: string) => ({
    state,
    operation: { equinixStatus: status, providerStatus: status, errors: undefined },
  });
  recordEvent(actor, touch(actor, "connections", connection, stage("PROVISIONING", "PROVISIONING")), {
    type: "connection.state.provisioning",
    message: `${connection.name} is now PROVISIONING`,
  });
  actor.later((system) =>
    touch(system, "connections", connection, { ...stage("ACTIVE", "PROVISIONED"), change: { status: "COMPLETED" } }),
  );
}

/** Gives an incoming order the seller's port and VLAN, if the acceptance names them. */
function placeOnPort(actor: Actor, connection: Row, point: Row): void {
  if (!point.port) return;
  const onPort = { ...connection, zSide: { accessPoint: point } };
  const accessPoint = pick(rowAt(resolveSide(actor, onPort, "zSide"), "/accessPoint"), "port", "linkProtocol");
  actor.org.store.connections.update(connection, { zSide: { accessPoint } });
  occupySide(actor, connection, "zSide", 1);
}

const acceptance: Action = {
  applies: (connection) => hasStatus(connection, "PENDING_APPROVAL"),
  perform(actor, connection, body) {
    demand(connection.direction !== "OUTGOING", "/type", "Only the seller can accept an order");
    placeOnPort(actor, connection, rowAt(body, "/data/zSide/accessPoint"));
    provision(actor, connection);
    actor.later((system) => touch(system, "connections", connection, { operation: { operationalStatus: "UP" } }));
  },
};

/** What follows when the customer accepts a connection, and sets up its peering, in the cloud's console. */
export function finishAtProvider(actor: Actor, connection: Row): void {
  touch(actor, "connections", connection, { operation: { providerStatus: "PROVISIONED" } });
  const bgp = protocolOf(actor.org, connection, "BGP");
  if (bgp) routingProtocols.settle?.(actor, bgp, connection, false);
}

const deletion: Action = { perform: (actor, connection) => destroy(actor, connections, connection) };

const ACTIONS: Record<string, Action> = {
  CONNECTION_CREATION_ACCEPTANCE: acceptance,
  ACCEPT_HOSTED_CONNECTION: acceptance,
  CONNECTION_CREATION_RETRY: {
    applies: (connection) => hasStatus(connection, "NOT_PROVISIONED", "AUTO_APPROVAL_FAILED", "PROVISIONING", "FAILED"),
    perform: provision,
  },
  CONNECTION_UPDATE_ACCEPTANCE: {
    applies: awaitsSeller,
    perform(actor, connection) {
      const data = at(connection, "/change/data");
      const operations = Array.isArray(data) ? listAt(connection, "/change/data") : [data];
      update(actor, connections, connection, applyPatch(connection, operations, connections.patches ?? []), data);
    },
  },
  CONNECTION_UPDATE_REJECTION: {
    applies: awaitsSeller,
    perform: (actor, connection) => touch(actor, "connections", connection, { change: { status: "REJECTED" } }),
  },
  CONNECTION_DELETION_ACCEPTANCE: deletion,
  CONNECTION_DELETION_RETRY: deletion,
  CONNECTION_CREATION_REJECTION: deletion,
  CONNECTION_REJECTION_ACCEPTANCE: deletion,
  CANCEL_EVPL_VC_DRAFT_ORDERS: deletion,
  CONNECTION_PROVIDER_STATUS_REQUEST: {},
  CONNECTION_PROVIDER_BANDWIDTH_REQUEST: {},
  CONNECTION_UPDATE_REQUEST: {},
  MIGRATION_EVPL_VC: {},
};

export function actOnConnection(actor: Actor, connection: Row, body: Row): Row {
  const type = textAt(body, "/type");
  const action = Object.hasOwn(ACTIONS, type) ? ACTIONS[type] : undefined;
  demand(action, "/type", "Unknown action");
  demand(!isGone(connection), "/state", "It has been deleted", "EQ-3142509");
  demand(action.applies?.(connection) ?? true, "/type", "The connection's state does not allow this action");
  action.perform?.(actor, connection, body);
  const uuid = actor.org.random.uuid();
  const record = {
    href: `${connection.href}/actions/${uuid}`,
    uuid,
    data: {},
    ...pick(body, "type", "description", "data"),
  };
  return actor.org.store.connectionActions.add(record, connection);
}
