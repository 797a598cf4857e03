import { demand, demandOneOf, demandShortName } from "../errors.ts";
import { type Row, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import type { Rules } from "../state/lifecycle.ts";
import { locationOf } from "./metros.ts";

const NETWORK_TYPES = ["EVPLAN", "EPLAN", "IPWAN", "EVPTREE", "EPTREE"] as const;

function locationFor(body: Row): Row | undefined {
  if (body.scope === "LOCAL") return body.location ? locationOf(textAt(body, "/location/metroCode")) : undefined;
  if (body.scope === "GLOBAL") return undefined;
  const region = textAt(body, "/location/region");
  demandOneOf(region, ["AMER", "EMEA", "APAC"], "/location/region");
  return { region };
}

export const networks: Rules = {
  name: "networks",
  required: ["/notifications/0/emails/0"],
  patches: replacing("/name", "/notifications"),

  draft({ org }, body) {
    demandShortName(body.name);
    demandOneOf(body.type, NETWORK_TYPES, "/type");
    demandOneOf(body.scope, ["LOCAL", "REGIONAL", "GLOBAL"], "/scope");
    const project = org.defaultProject();
    return { project, ...body, location: locationFor(body), account: org.customer.account, connectionsCount: 0 };
  },

  revise({ org }, next, existing) {
    const isBusy = org.store.changes.under(existing).some(({ status }) => status === "REQUESTED");
    demand(!isBusy, "/state", "An earlier change has not finished", "EQ-3040055");
    demandShortName(next.name);
    return next;
  },
};
