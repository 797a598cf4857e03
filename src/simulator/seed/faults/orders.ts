import { SIMULATED_ACCOUNTS } from "../../accounts.ts";
import { pick, type Row, textAt } from "../../json.ts";
import { changeConnection } from "../../resources/connection-changes.ts";
import { connections } from "../../resources/connections.ts";
import { locationOf } from "../../resources/metros.ts";
import { DAY, HOUR, iso, MINUTE } from "../../state/clock.ts";
import { recordEvent } from "../../state/events.ts";
import { destroy, type Rules } from "../../state/lifecycle.ts";
import { addToken, type Base } from "../base.ts";
import { type Builder, NOTIFICATIONS } from "../builder.ts";
import type { Flawed } from "./resilience.ts";
import type { Truth } from "./truth.ts";

const { admin, operator } = SIMULATED_ACCOUNTS;

const ERRORS = [{ errorCode: "EQ-3142501", errorMessage: "The provider refused the key" }];

/** Leaves a connection that was ordered `age` ago in some unfinished state. */
function leave(
  builder: Builder,
  connection: Row,
  age: number,
  state: string,
  equinixStatus: string,
  providerStatus: string,
): Row {
  const failed = state === "FAILED";
  const operation = {
    equinixStatus,
    providerStatus,
    operationalStatus: undefined,
    opStatusChangedAt: undefined,
    errors: failed ? ERRORS : undefined,
  };
  const status = failed ? "FAILED" : state.endsWith("PROVISIONING") ? "REQUESTED" : "COMPLETED";
  builder.org.store.connections.update(connection, { state, operation, change: { status } });
  recordEvent(builder.ago(age, admin.userName), connection, {
    type: `connection.state.${state.toLowerCase()}`,
    message: `${connection.name} is now ${equinixStatus}`,
    severity: failed ? "ERROR" : "INFO",
  });
  return connection;
}

/** An order that a partner has placed to the account's own service profile. */
function addIncomingOrder(builder: Builder, ownProfile: Row, project: Row): Row {
  const { random, customer } = builder.org;
  const location = locationOf("DC");
  const port = { type: "XF_PORT", uuid: random.uuid(), name: "acme-dc-1" };
  const profile = pick(ownProfile, "href", "type", "uuid", "name");
  // The partner's port is not in this estate, so the rules for the account's own orders cannot check it.
  const rules: Rules = { name: "connections", occupy: connections.occupy };
  return builder.add(rules, {
    type: "EVPL_VC",
    name: "acme-orders",
    bandwidth: 200,
    direction: "INCOMING",
    isRemote: false,
    project,
    account: customer.account,
    order: { termLength: 1 },
    notifications: NOTIFICATIONS,
    redundancy: { group: random.uuid(), priority: "PRIMARY" },
    aSide: { accessPoint: { type: "COLO", port, location, linkProtocol: { type: "DOT1Q", vlanTag: 410 } } },
    zSide: { accessPoint: { type: "SP", profile, location } },
  });
}

export function plantStuckOrders(
  builder: Builder,
  { named, profiles, projects }: Base,
  { single }: Flawed,
  truth: Truth,
): Row {
  const { store } = builder.org;
  const stuck = (row: Row, status: string, age: number, waitingOn: "us" | "provider" | "equinix") =>
    truth.plant("orders", "stuck", row, { status, ageMinutes: age / MINUTE, waitingOn });

  builder.rewind(10 * DAY);
  const token = addToken(builder, "redeemed-z-side", "zSide", named.secondPort, 3903);
  const orders = [
    ["partner-feed", token, 3 * HOUR, "PROVISIONING", "PROVISIONING", "NOT_AVAILABLE", "equinix"],
    ["ml-aws", profiles.aws, 4 * DAY, "PENDING", "PENDING_APPROVAL", "PENDING_APPROVAL", "us"],
    [
      "voice-carrier",
      profiles.carrier,
      5 * DAY,
      "PENDING",
      "PENDING_PROVIDER_VLAN",
      "PENDING_CONFIGURATION",
      "provider",
    ],
    ["ledger-oracle", profiles.oracle, 5 * HOUR, "FAILED", "NOT_PROVISIONED", "FAILED", "us"],
    ["retired-google", profiles.google, 2 * HOUR, "DEPROVISIONING", "DEPROVISIONING", "DEPROVISIONING", "equinix"],
  ] as const;
  for (const [name, to, age, state, status, providerStatus, waitingOn] of orders) {
    builder.rewind(age);
    const connection = builder.connect({ name, bandwidth: 200, from: named.remotePort, to });
    stuck(leave(builder, connection, age, state, status, providerStatus), status, age, waitingOn);
  }

  builder.rewind(6 * DAY);
  const incoming = addIncomingOrder(builder, named.ownProfile, projects.production);
  leave(builder, incoming, 6 * DAY, "PENDING", "PENDING_APPROVAL", "PENDING_APPROVAL");
  stuck(incoming, "PENDING_APPROVAL", 6 * DAY, "us");

  builder.rewind(7 * DAY);
  const unrouted = builder.connect({
    name: "new-partner-link",
    bandwidth: 200,
    from: named.router,
    to: profiles.example,
  });
  stuck(unrouted, "PENDING_INTERFACE_CONFIGURATION", 7 * DAY, "us");

  const resize = { op: "replace", path: "/bandwidth", value: 500 };
  changeConnection(builder.ago(30 * HOUR, operator.userName), single, { ...single, bandwidth: resize.value }, resize);
  stuck(single, textAt(single, "/change/status"), 30 * HOUR, "provider");

  builder.rewind(12 * DAY);
  const port = builder.port("sy-port-1", "SY", projects.staging);
  stuck(
    store.ports.update(port, { state: "PENDING_CROSS_CONNECT", physicalPorts: undefined }),
    "PENDING_CROSS_CONNECT",
    12 * DAY,
    "us",
  );
  builder.rewind(4 * HOUR);
  const router = builder.router("sy-router-1", "SY", projects.staging);
  stuck(store.routers.update(router, { state: "PROVISIONING" }), "PROVISIONING", 4 * HOUR, "equinix");
  return unrouted;
}

export function plantTokenFaults(builder: Builder, { named }: Base, truth: Truth): void {
  const { org } = builder;
  builder.rewind(87 * DAY);
  const expiring = addToken(builder, "expiring-invite", "zSide", named.remotePort, 3904);
  truth.plant("orders", "token_expiring", expiring, { daysLeft: 3 });
  for (const hours of [4, 28, 52]) {
    recordEvent(builder.ago(hours * HOUR), expiring, {
      type: "service_token.resend_email_notification.succeeded",
      message: `${expiring.name} was emailed again`,
    });
  }
  const lapsed = addToken(builder, "lapsed-invite", "zSide", named.remotePort, 3905);
  org.store.serviceTokens.update(lapsed, { state: "ACTIVE", expirationDateTime: iso(org.startedAt - 20 * DAY) });
  truth.plant("inventory", "token_past_expiry", lapsed);
}

const decoyOrder = ({ named, profiles }: Base, name: string) => ({
  name,
  bandwidth: 200,
  from: named.remotePort,
  to: profiles.example,
});

export function addDeletedOrder(builder: Builder, base: Base, truth: Truth): void {
  builder.rewind(150 * DAY);
  // It has a live connection's name, as names are not unique.
  const deleted = builder.connect(decoyOrder(base, "head-office-wan"));
  destroy(builder.rewind(120 * DAY), connections, deleted);
  builder.org.store.connections.update(deleted, {
    operation: { providerStatus: "DEPROVISIONED", operationalStatus: "DOWN" },
  });
  truth.decoy("inventory", "dead_row", deleted, { status: "DEPROVISIONED" });
}

/** An order that is under way, and too young to be stuck. */
export function addYoungOrder(builder: Builder, base: Base, truth: Truth): void {
  builder.rewind(2 * MINUTE);
  const young = builder.connect(decoyOrder(base, "just-ordered"));
  builder.org.store.connections.update(young, {
    state: "PROVISIONING",
    operation: { equinixStatus: "PROVISIONING", providerStatus: "PROVISIONING", operationalStatus: undefined },
  });
  truth.decoy("orders", "recently_ordered", young);
}
