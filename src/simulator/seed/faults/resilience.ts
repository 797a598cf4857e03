import { at, type Row } from "../../json.ts";
import { connections } from "../../resources/connections.ts";
import { DAY } from "../../state/clock.ts";
import type { Base } from "../base.ts";
import type { Builder } from "../builder.ts";
import { addPair, type NamedPairs, type Pair } from "../pairs.ts";
import type { Truth } from "./truth.ts";

/** Builds the flawed connections. The other faults are then planted on these, so that few rows hold them all. */
export function plantWeakPairs(builder: Builder, { named, profiles, projects }: Base, pairs: NamedPairs, truth: Truth) {
  const { store } = builder.org;
  const { production, staging, analytics } = projects;
  const weak = (kind: string, { primary, secondary }: Pair, details: Row = {}) =>
    truth.plant("resilience", kind, primary, {
      secondary: secondary.uuid,
      group: at(primary, "/redundancy/group"),
      ...details,
    });
  builder.rewind(200 * DAY);

  weak("shared_metro", pairs.redundant, { shared: "DA" });
  for (const port of pairs.dallas) truth.decoy("resilience", "masked_device", port);
  weak("shared_device", pairs.lan, { shared: at(pairs.chicago[0], "/device/name") });

  const labRouter = builder.router("sv-lab-router", "SV", staging, "LAB");
  const oneRouter = addPair(builder, { name: "staging-azure", bandwidth: 50, from: labRouter, to: profiles.azure }, {});
  builder.route(oneRouter.primary, { ipv6: true });
  builder.route(oneRouter.secondary, { ipv6: true });
  weak("shared_router", oneRouter, { shared: labRouter.uuid });
  // The link and BGP faults that are planted later leave these two pairs without a working backup.
  for (const pair of [pairs.lan, oneRouter]) weak("leg_down", pair);

  // The port that this pair shares is on its Z side.
  const seattlePort = builder.port("se-port-1", "SE", analytics, {
    physicalPortsSpeed: 10_000,
    package: { code: "UNLIMITED" },
  });
  const onePort = addPair(
    builder,
    { name: "warehouse", bandwidth: 500, from: builder.router("se-router-1", "SE", analytics), to: seattlePort },
    { bandwidth: 1000, from: builder.router("sv-router-1", "SV", analytics) },
  );
  builder.route(onePort.primary, { bgp: false });
  builder.route(onePort.secondary);
  weak("shared_port", onePort, { shared: seattlePort.uuid });
  weak("smaller_secondary", onePort);
  // Its primary has no BGP, so the routes are on the secondary alone.
  weak("partner_lacks_routes", onePort);

  const londonRouter = builder.router("ld-router-1", "LD", production, "STANDARD", 36);
  const frankfurtPort = builder.port("fr-port-1", "FR", production, { physicalPortsSpeed: 10_000 });
  const london = addPair(
    builder,
    { name: "london-frankfurt", bandwidth: 2000, from: londonRouter, to: frankfurtPort, termLength: 24 },
    {},
  );
  builder.route(london.primary);
  connections.occupy?.(builder.actor, london.secondary, {}, -1);
  store.connections.update(london.secondary, { operation: { equinixStatus: "CANCELLED", operationalStatus: "DOWN" } });
  weak("dead_secondary", london);
  truth.plant("inventory", "dead_row", london.secondary, { status: "CANCELLED" });
  store.ports.update(frankfurtPort, { operation: { maintenanceStatus: "SCHEDULED" } });
  truth.plant("resilience", "maintenance", frankfurtPort);

  const single = builder.connect({
    name: "head-office-wan",
    bandwidth: 300,
    from: named.router,
    to: profiles.carrier,
    metro: "MI",
  });
  builder.route(single, { ipv6: true });
  truth.plant("resilience", "unprotected", single);

  return { ...pairs, oneRouter, onePort, london, single, labRouter, londonRouter, seattlePort, frankfurtPort };
}

export type Flawed = ReturnType<typeof plantWeakPairs>;
