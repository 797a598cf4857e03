import type * as Reply from "../../fabric/generated/replies.ts";
import { block, oneOf, projectBlock, required, terraformResource, withNameAndContacts } from "../terraform-resource.ts";
import type { Network } from "./model.ts";

const KIND = { type: "equinix_fabric_network", noun: "network" };

export const networkInTerraform = (network: Network, row: Reply.Network) =>
  terraformResource(KIND, network, network.uuid, () => {
    const body = {
      type: required("type", oneOf("network type", row.type, "IPWAN EPLAN EVPLAN EVPTREE EPTREE")),
      scope: required("scope", oneOf("scope", row.scope, "LOCAL REGIONAL GLOBAL")),
      location: block({ region: network.region, metro_code: network.metro }),
      project: required("project", projectBlock(row.project?.projectId)),
    };
    return withNameAndContacts(row, { body });
  });
