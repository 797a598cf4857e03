import { at, merged, omit, pick, type Row } from "../json.ts";
import {
  appDomainAttachments,
  appDomains,
  appLinks,
  appServiceAttachments,
  appServices,
  appSubscriptions,
} from "../resources/services.ts";
import type { CollectionName } from "../state/kinds.ts";
import type { Rules } from "../state/lifecycle.ts";
import {
  attach,
  type Call,
  create,
  detach,
  list,
  matching,
  type Operations,
  patch,
  remove,
  search,
  searchAmong,
  show,
} from "./handlers.ts";

const DOMAIN = "appDomains/{appDomainId:appDomains}";
const LINK = "appLinks/{appLinkId:appLinks}";
const SERVICE = "appServices/{appServiceId:appServices}";
const SUBSCRIPTION = "appSubscriptions/{appSubscriptionId:appSubscriptions}";
const LINKED_DOMAIN = `${LINK}/appDomains/{appDomainId:appDomainAttachments}`;
const LINKED_SERVICE = `${LINK}/appServices/{appServiceId:appServiceAttachments}`;

const resource = (noun: string, path: string, rules: Rules): Operations => ({
  [`search${noun}s`]: ["POST", `${rules.name}/search`, search(rules.name)],
  [`get${noun}ByUuid`]: ["GET", path, show],
  [`create${noun}`]: ["POST", rules.name, create(rules, 202)],
  [`update${noun}ByUuid`]: ["PATCH", path, patch(rules, 202, { oneOperation: rules !== appSubscriptions })],
  [`delete${noun}ByUuid`]: ["DELETE", path, remove(rules)],
});

const linksOf = (attachments: CollectionName) =>
  list(
    matching(
      ({ org, row }) =>
        org.store[attachments]
          .findAll(row.uuid)
          .map((each) => omit(org.store[attachments].parentOf(each), "changeLog")),
      { state: "/state" },
    ),
  );

/** The attached rows themselves, each with the settings of its attachment. */
const attachedToLink = (attachments: CollectionName, targets: CollectionName) =>
  list(
    matching(
      ({ org, row }) =>
        org.store[attachments].under(row).map((each) => ({
          ...merged(org.get(targets, each.uuid), { changeLog: { updatedBy: undefined } }),
          ...pick(each, "attachmentStatus", "geoScope", "destinationIp"),
        })),
      { attachmentStatus: "/attachmentStatus" },
    ),
  );

const subscribers = ({ org, row }: Call): Row[] =>
  org.store.appSubscriptions.rows
    .filter((subscription) => at(subscription, "/target/appService/uuid") === row.uuid)
    .map((subscription) => pick(subscription, "href", "type", "uuid", "state"));

export const applications: Operations = {
  ...resource("AppDomain", DOMAIN, appDomains),
  ...resource("AppLink", LINK, appLinks),
  ...resource("AppService", SERVICE, appServices),
  ...resource("AppSubscription", SUBSCRIPTION, appSubscriptions),

  getAttachedAppLinksByAppDomainId: ["GET", `${DOMAIN}/appLinks`, linksOf("appDomainAttachments")],
  getAttachedAppDomainsByAppLinkId: ["GET", `${LINK}/appDomains`, attachedToLink("appDomainAttachments", "appDomains")],
  searchAttachedAppDomains: ["POST", `${LINK}/appDomains/search`, search("appDomainAttachments")],
  getAttachedAppDomainByUuid: ["GET", LINKED_DOMAIN, show],
  attachAppDomainToAppLink: ["PUT", `${LINK}/${DOMAIN}`, attach(appDomainAttachments)],
  detachAppDomainFromAppLink: ["DELETE", LINKED_DOMAIN, detach(appDomainAttachments)],

  getAttachedAppLinksByAppServiceId: ["GET", `${SERVICE}/appLinks`, linksOf("appServiceAttachments")],
  getAttachedAppServicesByAppLinkId: [
    "GET",
    `${LINK}/appServices`,
    attachedToLink("appServiceAttachments", "appServices"),
  ],
  searchAttachedAppServices: ["POST", `${LINK}/appServices/search`, search("appServiceAttachments")],
  getAttachedAppServiceByUuid: ["GET", LINKED_SERVICE, show],
  attachAppServiceToAppLink: ["PUT", `${LINK}/${SERVICE}`, attach(appServiceAttachments)],
  updateAppServiceAttachmentToAppLink: [
    "PATCH",
    LINKED_SERVICE,
    patch(appServiceAttachments, 202, { oneOperation: true }),
  ],
  detachAppServiceFromAppLink: ["DELETE", LINKED_SERVICE, detach(appServiceAttachments)],

  getAttachedAppSubscriptionsByAppServiceId: [
    "GET",
    `${SERVICE}/appSubscriptions`,
    list(matching(subscribers, { state: "/state" })),
  ],
  searchAttachedAppSubscriptionsByAppServiceId: [
    "POST",
    `${SERVICE}/appSubscriptions/search`,
    searchAmong(subscribers),
  ],
};
