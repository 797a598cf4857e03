import { SIMULATED_ACCOUNTS } from "../accounts.ts";
import { type Row, textAt } from "../json.ts";
import { protocolOf } from "../resources/routing-protocols.ts";
import { type Customer, Organisation } from "../state/organisation.ts";
import { seedBase } from "./base.ts";
import { Builder } from "./builder.ts";
import { seedFiller } from "./filler.ts";
import { NAMED_CONNECTIONS, seedNamedPairs } from "./pairs.ts";

const EXAMPLE_PORT = "c1e3a8f0-0000-0000-0000-000000000000";

const customer = (name: string, orgId: number, priceFactor: number, hasStreams: boolean): Customer => ({
  account: { accountNumber: 500_000 + orgId, accountName: name, orgId, organizationName: name },
  priceFactor,
  hasStreams,
});

export interface SeedOptions {
  connections: number;
  seed: number;
  healthy: boolean;
  now: number;
}

/** A row that this estate is too small or too healthy to hold has "" for an id. */
function idsOf<Name extends string>(rows: Record<Name, Row | undefined>, pointer = "/uuid"): Record<Name, string> {
  const entries = Object.entries(rows).map(([name, row]) => [name, textAt(row, pointer)]);
  return Object.fromEntries(entries) as Record<Name, string>;
}

export function seedMain({ connections, seed, healthy, now }: SeedOptions) {
  const org = new Organisation(customer("Example Corp", 1001, 1, true), seed, now);
  const builder = new Builder(org, SIMULATED_ACCOUNTS.admin.userName);
  const base = seedBase(builder, EXAMPLE_PORT);
  const flawed = !healthy && connections >= 20;
  // One connection left over could be in no pair.
  const pairs =
    connections === NAMED_CONNECTIONS || connections > NAMED_CONNECTIONS + 1
      ? seedNamedPairs(builder, base, flawed)
      : undefined;
  const unroutedConnection = flawed
    ? builder.connect({ name: "new-partner-link", bandwidth: 200, from: base.named.router, to: base.profiles.example })
    : undefined;
  seedFiller(builder, base, connections - org.store.connections.rows.length);

  const routerConnection = pairs?.routed.primary;
  const ids = {
    ...idsOf({
      ...base.named,
      profile: base.profiles.example,
      routerConnection,
      secondRouterConnection: pairs?.routed.secondary,
      directProtocol: routerConnection && protocolOf(org, routerConnection, "DIRECT"),
      bgpProtocol: routerConnection && protocolOf(org, routerConnection, "BGP"),
      unroutedConnection,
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
  return { org, ids, planted: [] };
}

export type Ids = ReturnType<typeof seedMain>["ids"];

export function seedOther(seed: number, now: number): Organisation {
  const org = new Organisation(customer("Other Example Ltd", 2002, 1.25, false), ~seed, now);
  const builder = new Builder(org, SIMULATED_ACCOUNTS.other.userName);
  seedFiller(builder, seedBase(builder), 4);
  return org;
}
