import { demand } from "../errors.ts";
import { at, listAt, merged, numberAt, pick, type Row, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import type { CollectionName } from "../state/kinds.ts";
import type { Rules } from "../state/lifecycle.ts";
import type { Organisation } from "../state/organisation.ts";
import { billingAccount } from "./ports.ts";
import { referenceTo } from "./vlans.ts";

const NAMED = ["/type", "/name", "/project/projectId"];

/** A link to the row whose uuid stands at `pointer`, which must exist. */
const linked = (org: Organisation, name: CollectionName, body: unknown, pointer: string): Row =>
  referenceTo(org.referenced(name, at(body, `${pointer}/uuid`), `${pointer}/uuid`));

function withLinkedBlocks(org: Organisation, service: Row): Row {
  const customerRoutes = listAt(service, "/routingProtocol/customerRoutes").map((route) => ({
    ipBlock: pick(linked(org, "ipBlocks", route, "/ipBlock"), "href", "uuid"),
  }));
  return merged(service, { routingProtocol: { customerRoutes } });
}

export const internetAccessServices: Rules = {
  name: "internetAccessServices",
  required: [...NAMED, "/billing/type", "/routingProtocol/type"],
  patches: [
    ...replacing("/bandwidth", "/bandwidthCommit", "/order/purchaseOrderNumber"),
    "add /routingProtocol/customerRoutes",
    "remove /routingProtocol/customerRoutes",
  ],
  draft({ org }, body) {
    billingAccount(org, body);
    return { useCase: "MAIN", order: {}, ...withLinkedBlocks(org, body) };
  },
  revise: ({ org }, next) => withLinkedBlocks(org, next),
};

export const ipBlocks: Rules = {
  name: "ipBlocks",
  required: ["/type", "/project/projectId"],
  draft(_actor, body) {
    const prefix = textAt(body, "/prefix");
    const prefixLength = numberAt(body, "/prefixLength") || Number(prefix.split("/")[1]);
    demand(prefixLength > 0, "/prefixLength", "Give a prefix of your own, or the length of one to be assigned");
    const assigned = `${body.type === "IPV6_IP_BLOCK" ? "2001:db8::" : "198.51.100.0"}/${prefixLength}`;
    return { ...body, prefixLength, prefix: prefix || assigned, ownership: prefix ? "CUSTOMER" : "EQUINIX" };
  },
};

export const asns: Rules = {
  name: "asns",
  required: ["/type", "/project/projectId"],
  patches: replacing("/ownershipChallengeDetails/signature"),
  draft({ org }, body) {
    if (body.type === "PRIVATE_ASN")
      return { ...body, number: (body.range === "32_BIT" ? 4_200_000_000 : 64_600) + org.store.asns.rows.length };
    demand(body.number, "/number", "A public ASN needs its number");
    return merged(body, { ownershipChallengeDetails: { message: `prove-${body.number}` } });
  },
  settle({ org }, asn) {
    const isUnproved = asn.type === "PUBLIC_ASN" && !textAt(asn, "/ownershipChallengeDetails/signature");
    if (isUnproved) org.store.asns.update(asn, { state: "PENDING" });
  },
};

export const appDomains: Rules = { name: "appDomains", required: NAMED, patches: replacing("/description") };

export const appLinks: Rules = {
  name: "appLinks",
  required: [...NAMED, "/bandwidth"],
  patches: replacing("/name", "/description", "/bandwidth", "/ipv4Address"),
  draft: ({ org }, body) => ({ ...body, router: linked(org, "routers", body, "/router") }),
};

export const appServices: Rules = {
  name: "appServices",
  required: [...NAMED, "/endpoint"],
  patches: [...replacing("/name", "/description", "/sourceDomains"), "add /sourceDomains", "remove /sourceDomains"],
};

export const appSubscriptions: Rules = {
  name: "appSubscriptions",
  required: ["/type", "/project/projectId"],
  patches: [
    ...replacing("/source/ipSubnets", "/target/geoScope", "/target/prioritization"),
    "add /source/ipSubnets",
    "remove /source/ipSubnets",
  ],
  draft: ({ org }, body) =>
    merged(body, {
      source: { appLink: linked(org, "appLinks", body, "/source/appLink") },
      target: { appService: linked(org, "appServices", body, "/target/appService") },
    }),
};

export const appDomainAttachments: Rules = {
  name: "appDomainAttachments",
  draft: ({ org }, body) => ({ ...body, ...pick(org.get("appDomains", body.uuid), "name") }),
};

export const appServiceAttachments: Rules = {
  name: "appServiceAttachments",
  required: ["/geoScope", "/destinationIp"],
  patches: replacing("/destinationIp"),
};
