import { randomBytes } from "node:crypto";
import { readinessOf } from "../../../fabric/status.ts";
import { distinct } from "../../../query/resource.ts";
import { changeRequest } from "../../../resources/change-request.ts";
import { routesOf } from "../../../resources/routes/search.ts";
import { protocolOfType } from "../../../resources/routing-protocols/checks.ts";
import type { RoutingProtocol } from "../../../resources/routing-protocols/model.ts";
import { protocolsOf, routingOn } from "../../../resources/routing-protocols/search.ts";
import { freePeerings, otherHost, type Peering } from "../../../resources/routing-protocols/subnets.ts";
import { quoted } from "../../../util/escape.ts";
import { parsePrefix } from "../../../util/prefixes.ts";
import type { WrittenPlan } from "../recipe.ts";
import type { BuiltLeg } from "./built-legs.ts";
import type { OwnEnd } from "./origin.ts";
import { type Draft, LEG_IDS } from "./spec.ts";

export interface CloudLeg {
  index: number;
  name: string;
  end: OwnEnd;
  /** If an earlier run ordered it. */
  built?: BuiltLeg;
}

type RouterRouting = Awaited<ReturnType<typeof routingOn>>;

const GENERIC_BFD_MS = 300;

function choosePeerAsn({ spec, provider, decisions, questions }: Draft, existing: RouterRouting): number | undefined {
  if (spec.peer_asn) return spec.peer_asn;
  const { cloud } = provider;
  const toProvider = existing.filter(({ connection }) =>
    provider.profiles.some(({ uuid }) => uuid === connection.z.uuid),
  );
  const sessions = toProvider.flatMap(({ protocols }) => protocols.flatMap((protocol) => protocol.sessions));
  const inUse = cloud?.asn.isChosen === false ? [] : [...new Set(sessions.flatMap(({ asn }) => asn ?? []))];
  const asn = inUse.length > 1 ? undefined : (inUse[0] ?? cloud?.asn.usual);
  if (asn === undefined) {
    const question = `Which ASN does ${quoted(provider.name)} peer from${cloud ? ", that is, your gateway there" : ""}?`;
    return void questions.push({
      field: "peer_asn",
      question,
      candidates: inUse.length ? inUse.map(String) : undefined,
    });
  }
  const source = inUse.length ? "These routers' other sessions to it have that ASN." : "It is a gateway's default.";
  const reason =
    cloud?.asn.isChosen === false ? `It is ${cloud.name}'s own.` : `${source} If yours differs, set peer_asn.`;
  decisions.push({ choice: `BGP to AS ${asn}`, reason });
  return asn;
}

/** A subnet for each leg that no link or route of these routers overlaps. */
async function choosePeerings(draft: Draft, routerIds: string[], existing: RouterRouting) {
  const tables = await Promise.all(routerIds.map((uuid) => routesOf(draft.estate, "active", uuid, 4)));
  const taken = [
    ...existing.flatMap(({ protocols }) =>
      protocols.flatMap(({ interfaces }) => parsePrefix(interfaces[4] ?? "") ?? []),
    ),
    // A default route covers every address, and says nothing about which are in use.
    ...tables.flat().flatMap(({ prefix }) => (prefix.length > 1 ? prefix : [])),
  ];
  const free = freePeerings(draft.provider.cloud?.addresses === "link_local" ? "link_local" : "private", taken);
  if (!free) {
    const question = "The routers have routes over every range that is tried. Which addresses should the legs peer on?";
    return void draft.questions.push({ field: "addresses", question });
  }
  draft.decisions.push({
    choice: `A /30 for each leg from ${free.block}`,
    reason: "No link on the routers overlaps it, nor a route in their last snapshots.",
  });
  return free.peerings;
}

/** The fields of the spec that a leg's BGP does not agree with. */
function unmetFields({ spec }: Draft, { index }: CloudLeg, { sessions: [session] }: RoutingProtocol): string[] {
  const fields = {
    peer_asn: [spec.peer_asn, session?.asn],
    bfd: [spec.bfd, session?.bfd.enabled],
    addresses: [spec.addresses?.[index]?.peer_ip, session?.peerIp],
    bgp_auth_key: [spec.bgp_auth_key && true, session?.hasKey],
  };
  return Object.entries(fields).flatMap(([name, [asked, held]]) => (asked === undefined || asked === held ? [] : name));
}

/** What a leg on a router still lacks. It is empty for one that has BGP. */
async function unroutedLeg(draft: Draft, leg: CloudLeg) {
  const protocols = leg.built ? await protocolsOf(draft.estate, leg.built.uuid) : [];
  const bgp = protocolOfType(protocols, "BGP");
  if (!bgp) return [{ ...leg, subnet: protocolOfType(protocols, "DIRECT")?.interfaces[4] }];
  const unmet = unmetFields(draft, leg, bgp);
  if (unmet.length) {
    const reason = `It has BGP already, which differs in ${unmet.join(", ")}. routing_protocol_update changes that.`;
    draft.leftOut.push({ name: `Routing on ${leg.name}`, reason });
  }
  return [];
}

const awaitsAddresses = ({ spec, provider }: Draft, subnet?: string) =>
  provider.cloud?.addresses === "assigned" && !spec.addresses && !subnet;

/** The whole next proposal, since it may be made days later by somebody who has only this text. */
function secondProposal({ spec: { provider_key, bgp_auth_key, ...spec }, provider }: Draft): string {
  return (
    `Then add the routing, which orders nothing: propose cloud_connect with ${JSON.stringify(spec)}` +
    `${bgp_auth_key ? ", the bgp_auth_key" : ""} and addresses, a list of {equinix_ipv4, peer_ip} in the order of the keys. ` +
    `${provider.cloud?.assignedAddresses}`
  );
}

function whyNotYet(draft: Draft, { built }: CloudLeg, subnet?: string): string | undefined {
  if (built && readinessOf(built) === "changing")
    return `It takes no routing while it is ${built.status}. Propose this again once it has settled.`;
  if (!awaitsAddresses(draft, subnet)) return undefined;
  return `${draft.provider.name} picks the addresses once the connections exist, so this takes a second approval.`;
}

/** The steps that give each leg on a router its subnet and its BGP session. */
export async function routingSteps(draft: Draft, legs: CloudLeg[]): Promise<WrittenPlan["steps"]> {
  const { estate, spec, provider, decisions, remainingWork } = draft;
  const { cloud } = provider;
  const onRouters = legs.filter(({ end }) => end.kind === "router");
  const lacking = (await Promise.all(onRouters.map((leg) => unroutedLeg(draft, leg)))).flat();
  if (lacking.some(({ subnet }) => awaitsAddresses(draft, subnet))) remainingWork.push(secondProposal(draft));
  const unrouted = lacking.filter((leg) => {
    const reason = whyNotYet(draft, leg, leg.subnet);
    if (reason) draft.leftOut.push({ name: `Routing on ${leg.name}`, reason });
    return !reason;
  });
  if (unrouted.length === 0) return [];

  const routerIds = distinct(...onRouters.map(({ end }) => end.uuid));
  const existing = (await Promise.all(routerIds.map((uuid) => routingOn(estate, uuid)))).flat();
  const asn = choosePeerAsn(draft, existing);
  const needsSubnets = !spec.addresses && unrouted.some(({ subnet }) => !subnet);
  const free = needsSubnets ? await choosePeerings(draft, routerIds, existing) : [];
  const routed = unrouted.flatMap((leg) => {
    const peer_ip = leg.subnet && otherHost(leg.subnet);
    const kept = leg.subnet && peer_ip ? { equinix_ipv4: leg.subnet, peer_ip } : undefined;
    const peering: Peering | undefined = spec.addresses?.[leg.index] ?? (leg.subnet ? kept : free?.[leg.index]);
    if (!peering && leg.subnet) {
      const question = `What is the provider's address in the subnet ${leg.subnet} of ${quoted(leg.name)}?`;
      draft.questions.push({ field: "addresses", question });
    }
    return peering ? [{ ...leg, peering }] : [];
  });

  const hasBfd = spec.bfd ?? cloud?.bfd.isOnByDefault ?? false;
  const bfd = hasBfd && { bfd_enabled: true, bfd_interval_ms: cloud?.bfd.intervalMs ?? GENERIC_BFD_MS };
  if (bfd && spec.bfd === undefined)
    decisions.push({ choice: `BFD at ${bfd.bfd_interval_ms} ms`, reason: `${provider.name} has it on already.` });
  const makesKey = cloud?.needsBgpKey === true && !spec.bgp_auth_key;
  const bgp_auth_key = makesKey ? randomBytes(12).toString("hex") : spec.bgp_auth_key;
  if (makesKey) {
    const reason = `${provider.name} requires one. Only the approval form shows it, so copy it from there.`;
    decisions.push({ choice: "A new random BGP key", reason });
  }
  const settings = routed.map(({ name, end, peering }) => {
    const ours = end.kind === "router" && end.asn ? `AS ${end.asn}` : "the router's ASN";
    return `${quoted(name)}: your side ${peering.equinix_ipv4} with ${ours}, its side ${peering.peer_ip}.`;
  });
  remainingWork.push(
    [
      cloud?.peering ?? "Give the provider the BGP settings.",
      ...settings,
      cloud?.peeringType && "Use the VLAN that Fabric shows for its side (z_inner_vlan).",
      bgp_auth_key && "Enter the same BGP key.",
      bfd && !cloud?.bfd.isOnByDefault && "Turn BFD on.",
    ]
      .filter(Boolean)
      .join(" "),
  );

  return routed.flatMap(({ index, built, subnet, peering: { equinix_ipv4, peer_ip } }) => {
    const id = LEG_IDS[index];
    const connection_uuid = built?.uuid ?? `@${id}.uuid`;
    const direct = changeRequest("routing_protocol_create", { connection_uuid, type: "DIRECT", equinix_ipv4 });
    const bgp = changeRequest("routing_protocol_create", {
      connection_uuid,
      type: "BGP",
      customer_asn: asn,
      ipv4: { peer_ip },
      bgp_auth_key,
      ...bfd,
    });
    return [...(subnet ? [] : [{ id: `${id}-direct`, ...direct }]), { id: `${id}-bgp`, ...bgp }];
  });
}
