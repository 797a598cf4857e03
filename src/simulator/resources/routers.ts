import { demand, demandOneOf, demandShortName } from "../errors.ts";
import { at, numberAt, pick, type Row, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import type { Rules } from "../state/lifecycle.ts";
import type { Organisation } from "../state/organisation.ts";
import { EQUINIX_ASN, locationOf } from "./metros.ts";
import { billingAccount } from "./ports.ts";

export const TERMS = [1, 12, 24, 36, 60];

export const demandTerm = (body: Row): void =>
  demandOneOf(at(body, "/order/termLength") ?? 1, TERMS, "/order/termLength");

export function packageOf(org: Organisation, router: Row): Row {
  const found = org.store.routerPackages.find(textAt(router, "/package/code"));
  demand(found, "/package/code", "Unknown package", "EQ-3040028");
  return found;
}

function checked(org: Organisation, router: Row): Row {
  demandShortName(router.name, "EQ-3040022");
  demandTerm(router);
  return { ...router, package: pick(packageOf(org, router), "href", "type", "code") };
}

export const routers: Rules = {
  name: "routers",
  required: ["/type", "/notifications/0/emails/0"],
  patches: replacing("/name", "/package/code", "/notifications", "/order/termLength"),

  draft: ({ org }, body) => ({
    project: org.defaultProject(),
    ...checked(org, body),
    location: locationOf(textAt(body, "/location/metroCode")),
    account: body.marketplaceSubscription && !body.account ? org.customer.account : billingAccount(org, body),
    equinixAsn: EQUINIX_ASN,
    connectionsCount: 0,
  }),

  revise({ org }, next, existing) {
    const limit = numberAt(packageOf(org, next), "/vcBandwidthMax");
    const fits = (org.members.get(existing) ?? []).every((connection) => numberAt(connection, "/bandwidth") <= limit);
    demand(fits, "/package/code", `The package allows connections of at most ${limit} Mbps`);
    return checked(org, next);
  },
};
