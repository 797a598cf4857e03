import * as field from "../../change/fields.ts";
import { changesAny } from "../../change/patch.ts";
import { rawCreate, rawUpdate, settledIn } from "../../change/raw-body.ts";
import { type ChangeDetails, combineDetails } from "../../change/subject.ts";
import { ROUTERS } from "../routers/search.ts";
import { ATTACHMENTS, BILLED, interrupted } from "./attachment-changes.ts";
import { APP_DOMAINS, APP_LINKS, APP_SERVICES, APP_SUBSCRIPTIONS } from "./search.ts";

const project = { projectId: field.exampleId(9) };

export const CHANGES = [
  rawCreate({
    resource: "app_domain",
    summary: "Create an application domain.",
    operation: "createAppDomain",
    example: { type: "APP_DOMAIN", name: "wiki.example.com", project },
    assess: () => BILLED,
  }),
  rawUpdate({
    resource: "app_domain",
    summary: "Change an application domain's description.",
    operation: "updateAppDomainByUuid",
    example: [{ op: "replace", path: "/description", value: "Internal wiki" }],
    subject: settledIn(APP_DOMAINS),
  }),
  rawCreate({
    resource: "app_link",
    summary: "Order an application link on a Cloud Router.",
    operation: "createAppLink",
    example: { type: "APP_LINK", name: "saas-east", router: { uuid: field.exampleId(1) }, bandwidth: 100, project },
    uses: (body) => [[ROUTERS, body.router.uuid]],
    assess: ({ name, bandwidth }) => ({
      ...BILLED,
      headline: { action: `Order ${bandwidth ? `${bandwidth} Mbps ` : ""}application link`, name },
    }),
  }),
  rawUpdate({
    resource: "app_link",
    summary: "Change an application link's name, description, bandwidth or address.",
    operation: "updateAppLinkByUuid",
    example: [{ op: "replace", path: "/bandwidth", value: 200 }],
    subject: settledIn(APP_LINKS),
    assess(update) {
      const shrinks = Number(update.after?.["/bandwidth"]) < Number(update.before?.["/bandwidth"]);
      return combineDetails<ChangeDetails>(
        {},
        changesAny(update, "/bandwidth") && BILLED,
        shrinks && interrupted("the link's new bandwidth may not be enough"),
        changesAny(update, "/ipv4Address") && interrupted("the link's address changes"),
      );
    },
  }),
  rawCreate({
    resource: "app_service",
    summary: "Create an application service.",
    operation: "createAppService",
    example: { type: "APP_SERVICE", name: "orders-api", endpoint: "orders.example.com", project },
    assess: () => BILLED,
  }),
  rawUpdate({
    resource: "app_service",
    summary: "Change an application service's name or description, or add source domains.",
    operation: "updateAppServiceByUuid",
    example: [{ op: "add", path: "/sourceDomains", value: ["example.org"] }],
    subject: settledIn(APP_SERVICES),
  }),
  rawCreate({
    resource: "app_subscription",
    summary: "Subscribe an application link's subnets to an application service.",
    operation: "createAppSubscription",
    example: {
      type: "APP_SUBSCRIPTION",
      source: { appLink: { uuid: field.exampleId(1) }, ipSubnets: ["10.70.0.0/16"] },
      target: { appService: { uuid: field.exampleId(2) }, geoScope: "GLOBAL", prioritization: "LATENCY" },
      project,
    },
    // The service can be another company's, so it is Fabric's to check.
    uses: (body) => [[APP_LINKS, body.source?.appLink?.uuid]],
    assess: () => BILLED,
  }),
  rawUpdate({
    resource: "app_subscription",
    summary: "Add subnets to an application subscription, or change its scope or prioritization.",
    operation: "updateAppSubscriptionByUuid",
    example: [{ op: "add", path: "/source/ipSubnets", value: ["10.80.0.0/16"] }],
    subject: settledIn(APP_SUBSCRIPTIONS),
    assess: (update) => changesAny(update, "/target/geoScope") && interrupted("the subscription's scope changes"),
  }),
  ...ATTACHMENTS,
];
