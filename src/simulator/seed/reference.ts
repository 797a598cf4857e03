import type { Row } from "../json.ts";
import { locationOf, METRO_CODES, metroRows } from "../resources/metros.ts";
import { CLOUDS } from "../resources/providers.ts";
import { ROOT } from "../state/collection.ts";
import type { CollectionName } from "../state/kinds.ts";
import { create } from "../state/lifecycle.ts";
import type { Actor } from "../state/organisation.ts";

const EXAMPLE_PROFILE = "69ee618d-0000-0000-0000-000000000000";
const BANDWIDTHS = [50, 100, 200, 300, 400, 500, 1000, 2000, 5000, 10_000];

type Regions = Record<string, [aws: string, google: string, oracle: string]>;

const EAST: Regions[string] = ["us-east-1", "us-east4", "us-ashburn-1"];
const CENTRAL: Regions[string] = ["us-east-2", "us-central1", "us-chicago-1"];
const CLOUD_REGIONS: Regions = {
  DC: EAST,
  NY: EAST,
  CH: CENTRAL,
  DA: CENTRAL,
  SV: ["us-west-1", "us-west1", "us-sanjose-1"],
  SE: ["us-west-2", "us-west1", "us-sanjose-1"],
  LD: ["eu-west-2", "europe-west2", "uk-london-1"],
  AM: ["eu-central-1", "europe-west4", "eu-amsterdam-1"],
  FR: ["eu-central-1", "europe-west3", "eu-frankfurt-1"],
  PA: ["eu-west-3", "europe-west9", "eu-paris-1"],
  SG: ["ap-southeast-1", "asia-southeast1", "ap-singapore-1"],
  TY: ["ap-northeast-1", "asia-northeast1", "ap-tokyo-1"],
};

const ROUTER_PACKAGES: [code: string, ipv4: number, ipv6: number, mbps: number][] = [
  ["LAB", 50, 50, 50],
  ["BASIC", 250, 50, 1000],
  ["STANDARD", 1000, 100, 10_000],
  ["ADVANCED", 4000, 250, 50_000],
  ["PREMIUM", 10_000, 500, 100_000],
];

function seedPackages({ org }: Actor): void {
  const add = (name: CollectionName, type: string, code: string, fields: Row) =>
    org.store[name].add({ href: `${ROOT.href}/${name}/${code}`, type, code, ...fields });
  for (const [code, totalIPv4RoutesMax, totalIPv6RoutesMax, vcBandwidthMax] of ROUTER_PACKAGES) {
    add("routerPackages", "ROUTER_PACKAGE", code, {
      totalIPv4RoutesMax,
      totalIPv6RoutesMax,
      vcBandwidthMax,
      routeFilterSupported: true,
    });
  }
  for (const code of ["STANDARD", "UNLIMITED", "UNLIMITED_PLUS"]) {
    add("portPackages", "PORT_PACKAGE", code, {
      vcBandwidthMax: 50_000,
      vcRemoteSupported: true,
      supportedMetros: METRO_CODES,
    });
  }
  for (const code of ["NTP_STANDARD", "NTP_ENTERPRISE", "PTP_STANDARD", "PTP_ENTERPRISE"]) {
    add("timeServicePackages", "TIME_SERVICE_PACKAGE", code, {
      bandwidth: 5,
      redundancySupported: code.endsWith("ENTERPRISE"),
    });
  }
  add("interconnectPackages", "INTERCONNECT_PACKAGE", "LAB", { routesMax: 50, bandwidthMax: 50, isRemote: false });
}

export const offeredIn = (code: string): Row => ({
  code,
  name: locationOf(code).metroName,
  ibxs: [`${code}1`],
  vcBandwidthMax: 10_000,
});

export const offer = (settings: Row = {}): Row[] => [
  {
    type: "COLO",
    supportedBandwidths: BANDWIDTHS,
    allowRemoteConnections: true,
    allowCustomBandwidth: false,
    allowBandwidthUpgrade: true,
    allowBandwidthAutoApproval: true,
    authenticationKey: { required: false },
    ...settings,
  },
];

/** What every customer sees: metros, packages and the providers' profiles. */
export function seedReference(actor: Actor) {
  for (const metro of metroRows()) actor.org.store.metros.add(metro);
  seedPackages(actor);

  const profile = (uuid: string, name: string, metros: Row[], settings: Row) =>
    create(
      actor,
      { name: "serviceProfiles" },
      {
        uuid,
        type: "L2_PROFILE",
        name,
        description: `A simulated ${name} profile`,
        visibility: "PUBLIC",
        account: { organizationName: name.split(" ")[0] },
        accessPointTypeConfigs: offer(settings),
        metros,
      },
    );
  const uuid = (serial: number) => `5e11e400-0000-4000-a000-00000000000${serial}`;
  const cloud = (serial: number, name: string, column: number | undefined, settings: Row = {}) => {
    const metros = Object.entries(CLOUD_REGIONS).map(([code, regions]) => {
      const region = column === undefined ? undefined : regions[column];
      return { ...offeredIn(code), sellerRegions: region ? { [region]: region } : {} };
    });
    return profile(uuid(serial), name, metros, { authenticationKey: { required: true }, ...settings });
  };

  const everywhere = METRO_CODES.map(offeredIn);
  return {
    example: profile(EXAMPLE_PROFILE, "Example Cloud On-Ramp", everywhere, { allowCustomBandwidth: true }),
    aws: cloud(1, CLOUDS.aws, 0),
    azure: cloud(2, CLOUDS.azure, undefined),
    google: cloud(3, CLOUDS.google, 1),
    googleZone2: cloud(4, CLOUDS.googleZone2, 1),
    oracle: cloud(5, CLOUDS.oracle, 2, { allowBandwidthUpgrade: false }),
    carrier: profile(uuid(6), "Example Carrier WAN", everywhere, { allowBandwidthAutoApproval: false }),
  };
}

export type Profiles = ReturnType<typeof seedReference>;
