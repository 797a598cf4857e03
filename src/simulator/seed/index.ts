import { SIMULATED_ACCOUNTS } from "../accounts.ts";
import { type Row, textAt } from "../json.ts";
import { protocolOf } from "../resources/routing-protocols.ts";
import { DAY } from "../state/clock.ts";
import { recordEvent } from "../state/events.ts";
import { type Customer, Organisation } from "../state/organisation.ts";
import { seedBase } from "./base.ts";
import { Builder } from "./builder.ts";
import { CONNECTIONS_FOR_FAULTS, plantFaults } from "./faults/index.ts";
import { plantMaintenance, seedPastIncident } from "./faults/maintenance.ts";
import { addDeletedOrder, addYoungOrder } from "./faults/orders.ts";
import { plantOutages } from "./faults/outages.ts";
import { Truth } from "./faults/truth.ts";
import { seedFiller } from "./filler.ts";
import { seedMonitoring } from "./monitoring.ts";
import { NAMED_CONNECTIONS, seedNamedPairs } from "./pairs.ts";
import { refreshRouter, seedPastWork, seedPolicies } from "./routing.ts";
import { seedServices } from "./services.ts";
import { seedStatusNoise } from "./status-noise.ts";

const EXAMPLE_PORT = "c1e3a8f0-0000-0000-0000-000000000000";

const customer = (name: string, orgId: number, priceFactor: number, hasStreams: boolean): Customer => ({
  account: { accountNumber: 500_000 + orgId, accountName: name, orgId, organizationName: name },
  priceFactor,
  hasStreams,
});

export const MAIN_CUSTOMER = customer("Example Corp", 1001, 1, true);

export interface SeedOptions {
  connections: number;
  seed: number;
  healthy: boolean;
  statusEvents: number;
  now: number;
}

/** A row that this estate is too small or too healthy to hold has "" for an id. */
function idsOf<Name extends string>(rows: Record<Name, Row | undefined>, pointer = "/uuid"): Record<Name, string> {
  const entries = Object.entries(rows).map(([name, row]) => [name, textAt(row, pointer)]);
  return Object.fromEntries(entries) as Record<Name, string>;
}

export function seedMain({ connections, seed, healthy, statusEvents, now }: SeedOptions) {
  const org = new Organisation(MAIN_CUSTOMER, seed, now);
  const builder = new Builder(org, SIMULATED_ACCOUNTS.admin.userName);
  const base = seedBase(builder, EXAMPLE_PORT);
  const flawed = !healthy && connections >= CONNECTIONS_FOR_FAULTS;
  const truth = new Truth();
  const room = () => connections - org.store.connections.rows.length;

  // The filler comes in pairs, so nothing here may leave it room for exactly one connection.
  const pairs =
    room() === NAMED_CONNECTIONS || room() > NAMED_CONNECTIONS + 1 ? seedNamedPairs(builder, base, flawed) : undefined;
  const policies = seedPolicies(builder, pairs);
  if (pairs) seedPastWork(builder, base, pairs);
  const faults = pairs && flawed ? plantFaults(builder, base, pairs, policies, truth) : undefined;
  if (faults && room() > 0) addDeletedOrder(builder, base, truth);
  if (faults && room() > 0) addYoungOrder(builder, base, truth);
  if (faults && room() === 1) addDeletedOrder(builder, base, truth);
  seedFiller(builder, base, room());
  const monitoring = seedMonitoring(builder, faults?.gaps ?? new Map());
  const services = seedServices(builder, base, pairs?.redundant.primary);
  for (const router of [base.named.router, base.named.secondRouter]) refreshRouter(builder, router);
  recordEvent(builder.ago(30 * DAY), base.named.port, {
    type: "port.status.up",
    message: `${base.named.port.name} is UP`,
  });
  seedPastIncident(builder, base.named.port);
  if (pairs && faults) {
    plantMaintenance(builder, base, pairs, faults.frankfurtPort, truth);
    plantOutages(builder, pairs, truth);
  }
  seedStatusNoise(builder, statusEvents);

  const routerConnection = pairs?.routed.primary;
  const ids = {
    ...idsOf({
      ...base.named,
      ...policies,
      ...monitoring,
      ...services,
      profile: base.profiles.example,
      routerConnection,
      secondRouterConnection: pairs?.routed.secondary,
      directProtocol: routerConnection && protocolOf(org, routerConnection, "DIRECT"),
      bgpProtocol: routerConnection && protocolOf(org, routerConnection, "BGP"),
      unroutedConnection: faults?.unroutedConnection,
    }),
    accountNumber: Number(org.customer.account.accountNumber),
    organisation: String(org.customer.account.orgId),
    projects: idsOf(base.projects, "/projectId"),
    profiles: idsOf(base.profiles),
    networks: idsOf(base.networks),
    redundantPair: {
      ...idsOf({ primary: pairs?.redundant.primary, secondary: pairs?.redundant.secondary }),
      group: textAt(pairs?.redundant.primary, "/redundancy/group"),
    },
  };
  return { org, ids, planted: truth.planted, decoys: truth.decoys };
}

export type Ids = ReturnType<typeof seedMain>["ids"];

export function seedOther(seed: number, now: number): Organisation {
  const org = new Organisation(customer("Other Example Ltd", 2002, 1.25, false), ~seed, now);
  const builder = new Builder(org, SIMULATED_ACCOUNTS.other.userName);
  seedFiller(builder, seedBase(builder), 4);
  return org;
}
