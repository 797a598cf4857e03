import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import {
  block,
  oneOf,
  orderBlock,
  projectBlock,
  required,
  terraformResource,
  withNameAndContacts,
} from "../terraform-resource.ts";
import type { Router } from "./model.ts";

const KIND = { type: "equinix_fabric_cloud_router", noun: "router" };

export const routerInTerraform = (router: Router, row: Reply.CloudRouter) =>
  terraformResource(KIND, router, router.uuid, () => {
    const subscriptionId = asText(row.marketplaceSubscription?.uuid);
    const body = {
      type: required("type", oneOf("router type", row.type, "XF_ROUTER")),
      location: block({ metro_code: required("metro", router.metro) }),
      package: block({ code: required("package", router.packageCode) }),
      project: required("project", projectBlock(row.project?.projectId)),
      account: block({ account_number: asNumber(row.account?.accountNumber) }),
      order: orderBlock(row.order),
      marketplace_subscription: subscriptionId
        ? block({ type: asText(row.marketplaceSubscription?.type), uuid: subscriptionId })
        : undefined,
    };
    return withNameAndContacts(row, { body });
  });
