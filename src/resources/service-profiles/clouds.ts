// What each cloud asks of a connection. docs/reference/clouds.md gives the source of each fact.
import { UUID_SOURCE } from "../../util/ids.ts";

export interface Cloud {
  /** The word in its profiles' names. */
  word: string;
  name: string;
  /** The names of its commercial profiles, in lower case and with letters and digits only. */
  profiles: RegExp;
  key: {
    what: string;
    /** The groups `region` and `zone` say where a key belongs. A zone has a profile whose name ends in its number. */
    pattern: RegExp;
    isPerLeg: boolean;
    /** Such a key takes one order. Any other names an account, which takes many. */
    isForOneCircuit?: true;
    /** Regions that a key names by a short code. */
    regionCodes?: Record<string, string>;
  };
  /** Why both legs must meet it in one metro, if they must. */
  oneMetroBecause?: string;
  /** It takes this in place of a region. Both legs share the peering, so they need one inner VLAN tag and one customer ASN. */
  peeringType?: "PRIVATE";
  asn: {
    usual: number;
    /** Whether the customer sets it, in which case `usual` is only the default. */
    isChosen: boolean;
    others: [first: number, last: number][];
  };
  /** Where peering subnets come from. `assigned` means that the cloud picks them, once the connection exists. */
  addresses: "link_local" | "private" | "assigned";
  /** Where the customer finds assigned addresses, in the words of cloud_connect's `addresses`. */
  assignedAddresses?: string;
  needsBgpKey: boolean;
  bfd: { intervalMs: number; isOnByDefault: boolean };
  /** What the customer does in the cloud's console before the connection carries anything. */
  acceptance?: string;
  /** Where the customer enters the BGP settings. */
  peering: string;
}

export const CLOUDS: Cloud[] = [
  {
    word: "aws",
    name: "AWS",
    profiles: /^awsdirectconnect(highcapacity)?$/,
    key: { what: "the AWS account id, 12 digits with no dashes", pattern: /^\d{12}$/, isPerLeg: false },
    asn: {
      usual: 64_512,
      isChosen: true,
      // The private ranges, and the public ASNs of public virtual interfaces and older gateways.
      others: [
        [64_512, 65_534],
        [4_200_000_000, 4_294_967_294],
        [7224, 7224],
        [9059, 9059],
        [10_124, 10_124],
        [17_493, 17_493],
      ],
    },
    addresses: "link_local",
    needsBgpKey: true,
    bfd: { intervalMs: 300, isOnByDefault: true },
    acceptance: "Accept the connection in the AWS console, under Direct Connect, Connections.",
    peering: "Create a virtual interface on each connection in the AWS console.",
  },
  {
    word: "azure",
    name: "Azure",
    profiles: /^azureexpressroute$/,
    key: {
      what: "the ExpressRoute circuit's service key, a UUID",
      pattern: new RegExp(`^${UUID_SOURCE}$`, "i"),
      isPerLeg: false,
      isForOneCircuit: true,
    },
    oneMetroBecause: "a circuit has one peering location",
    peeringType: "PRIVATE",
    asn: { usual: 12_076, isChosen: false, others: [] },
    addresses: "private",
    needsBgpKey: false,
    bfd: { intervalMs: 300, isOnByDefault: true },
    peering: "Set up private peering on the circuit in the Azure portal.",
  },
  {
    word: "google",
    name: "Google",
    profiles: /^googlecloudpartnerinterconnectzone[12]$/,
    key: {
      what: "a VLAN attachment's pairing key, which ends in its region and zone, such as /us-east4/1",
      pattern: /^[^/\s]+\/(?<region>[a-z]+-[a-z]+\d+)\/(?<zone>[12])$/,
      isPerLeg: true,
      isForOneCircuit: true,
    },
    oneMetroBecause: "Google keeps the two zones' maintenance apart only within a metro",
    asn: { usual: 16_550, isChosen: false, others: [] },
    addresses: "assigned",
    assignedAddresses:
      "For each VLAN attachment (gcloud compute interconnects attachments describe), equinix_ipv4 is its " +
      "customerRouterIpAddress, and peer_ip its cloudRouterIpAddress without the length.",
    needsBgpKey: false,
    bfd: { intervalMs: 1000, isOnByDefault: false },
    acceptance: "Activate the VLAN attachment in the Google Cloud console.",
    peering: "Set the peer ASN on each attachment's BGP session in the Google Cloud console.",
  },
  {
    word: "oracle",
    name: "Oracle",
    profiles: /^oraclecloudinfrastructure(oci)?fastconnect$/,
    key: {
      what: "a FastConnect virtual circuit's OCID, which starts with ocid1.virtualcircuit",
      pattern: /^ocid1\.virtualcircuit\.\w+\.(?<region>[a-z\d-]*)\.\S+$/,
      isPerLeg: true,
      isForOneCircuit: true,
      regionCodes: { iad: "us-ashburn-1", phx: "us-phoenix-1" },
    },
    // The other one is that of the Serbia Central region.
    asn: { usual: 31_898, isChosen: false, others: [[14_544, 14_544]] },
    addresses: "private",
    needsBgpKey: false,
    bfd: { intervalMs: 300, isOnByDefault: false },
    peering: "Edit each virtual circuit's BGP settings in the Oracle Cloud console.",
  },
];

/** By the whole name, since resellers have a cloud's name in their own profiles' names too. */
export function cloudOfProfile(profileName: string): Cloud | undefined {
  const squeezed = profileName.toLowerCase().replace(/[^a-z\d]/g, "");
  return CLOUDS.find(({ profiles }) => profiles.test(squeezed));
}

/** The cloud at a connection's end, if there is one. */
export const cloudAt = (end?: { kind: string; name?: string }) =>
  end?.kind === "profile" ? cloudOfProfile(end.name ?? "") : undefined;

/** Where a key belongs, as far as it says. `undefined` if it is not this cloud's kind of key. */
export function placeOfKey({ key: { pattern, regionCodes } }: Cloud, key: string) {
  const match = pattern.exec(key);
  if (!match) return undefined;
  const { region = "", zone } = match.groups ?? {};
  // A short code that we do not know says nothing.
  return { region: region.includes("-") ? region : regionCodes?.[region], zone };
}

/** A warning, if the cloud does not peer from this ASN. */
export function wrongAsnWarning({ name, asn: { usual, isChosen, others } }: Cloud, asn: number): string | undefined {
  if (asn === usual || others.some(([first, last]) => first <= asn && asn <= last)) return undefined;
  const right = isChosen ? `its gateway's private ASN (${usual} by default)` : `AS ${usual}`;
  return `${name} peers from ${right}, not AS ${asn}, so this session will not come up. customer_asn is the far end's ASN.`;
}
