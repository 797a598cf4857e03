import { demand } from "../errors.ts";
import { at, type Row } from "../json.ts";
import { checkFilter, valuesOf } from "../query/filter.ts";
import type { Organisation } from "../state/organisation.ts";
import { FAMILIES } from "./addresses.ts";
import { demandProviderKey } from "./providers.ts";
import { demandFreeSubnet } from "./routing-protocols.ts";
import { demandFreeVlan } from "./vlans.ts";

const POINT = "/zSide/accessPoint";

const verdict = (value: string): Row => ({ additionalInfo: [{ key: "message", value }] });

function questionIn(body: unknown): (property: string) => string | undefined {
  const leaves = checkFilter(at(body, "/filter"), { shape: "flat", operators: ["="] });
  return (property) => valuesOf(leaves, property)[0];
}

/** Answers whether a provider key is well formed, or whether a VLAN is free. */
export function validateConnection(org: Organisation, body: unknown): Row {
  const value = questionIn(body);
  const referenced = (name: "ports" | "serviceProfiles", property: string) =>
    org.referenced(name, value(property), property);
  const key = value(`${POINT}/authenticationKey`);
  if (key !== undefined) {
    demandProviderKey(referenced("serviceProfiles", `${POINT}/profile/uuid`), key);
    return verdict("The key is valid");
  }
  const tag = (field: string) => {
    const text = value(`${POINT}/linkProtocol/${field}`);
    return text === undefined ? undefined : Number(text);
  };
  const link = {
    type: tag("vlanSTag") ? "QINQ" : "DOT1Q",
    vlanTag: tag("vlanTag"),
    vlanSTag: tag("vlanSTag"),
    vlanCTag: tag("vlanCTag"),
  };
  demandFreeVlan(org, referenced("ports", `${POINT}/port/uuid`), link, `${POINT}/linkProtocol`);
  return verdict("The VLAN is available");
}

export function validateSubnet(org: Organisation, router: Row, body: unknown): Row {
  const value = questionIn(body);
  const subnets = FAMILIES.map((family) => ({ family, subnet: value(`/directIpv${family}/equinixIfaceIp`) }));
  demand(
    subnets.some(({ subnet }) => subnet),
    "/directIpv4/equinixIfaceIp",
    "Give an IPv4 or an IPv6 subnet",
  );
  const own = org.store.connections.find(value("/connection/uuid"));
  for (const { family, subnet } of subnets) if (subnet) demandFreeSubnet(org, router, subnet, family, own);
  return verdict("The subnet is valid");
}
