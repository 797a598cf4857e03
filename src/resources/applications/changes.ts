import * as z from "zod";
import { attached, attachmentAt, detached, isAttached } from "../../change/attachment.ts";
import { type ChangeType, defineChange } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { moves } from "../../change/patch.ts";
import {
  among,
  assertValid,
  bodyNote,
  patchNote,
  rawBody,
  rawCreate,
  rawPatched,
  rawPatches,
  rawUpdate,
} from "../../change/raw-body.ts";
import { about, noPriceFor, ready, settled, together } from "../../change/subject.ts";
import type { Estate } from "../../query/estate.ts";
import { itemOf } from "../../query/item.ts";
import { textAt } from "../../util/json.ts";
import { ROUTERS } from "../routers/search.ts";
import { APP_DOMAINS, APP_LINKS, APP_SERVICES, APP_SUBSCRIPTIONS } from "./search.ts";

const project = { projectId: field.exampleId(9) };
const BILLED = noPriceFor("application products");
const interrupted = (cause: string) => ({ warnings: [`Application traffic can be interrupted: ${cause}.`] });

const DOMAIN = { name: "app_domain", word: "Domain", noun: "application domain", resource: APP_DOMAINS } as const;
const SERVICE = { name: "app_service", word: "Service", noun: "application service", resource: APP_SERVICES } as const;
type Member = typeof DOMAIN | typeof SERVICE;

async function onLink(estate: Estate, { name, word, resource }: Member, spec: { app_link_uuid: string }) {
  const uuid = textAt(spec, `${name}_uuid`) ?? "";
  const read = {
    operation: `getAttachedApp${word}ByUuid` as const,
    path: { appLinkId: spec.app_link_uuid, [`app${word}Id`]: uuid },
  };
  const [thing, holder, row] = await Promise.all([
    settled(estate, resource, uuid),
    settled(estate, APP_LINKS, spec.app_link_uuid),
    attachmentAt(estate, read),
  ]);
  return { thing, holder, row, read };
}

const idsOf = ({ name }: Member) => ({ app_link_uuid: field.id, ...({ [`${name}_uuid`]: field.id } as object) });
const exampleOf = ({ name }: Member) => ({ app_link_uuid: field.exampleId(1), [`${name}_uuid`]: field.exampleId(2) });

const detachment = (member: Member) =>
  defineChange({
    name: `${member.name}_detach`,
    summary: `Take an ${member.noun} off an application link.`,
    resource: `${member.name}_attachment`,
    kind: "detach",
    spec: z.strictObject(idsOf(member)),
    example: exampleOf(member),
    async compile(spec, { estate }) {
      const now = await onLink(estate, member, spec);
      return together(
        detached(now, { operation: `detachApp${member.word}FromAppLink`, path: now.read.path }),
        interrupted(`the ${now.thing.words} is no longer reached over this link`),
      );
    },
  });

const ATTACHMENTS = [
  defineChange({
    name: "app_domain_attach",
    summary: "Attach an application domain to an application link.",
    resource: "app_domain_attachment",
    kind: "attach",
    spec: z.strictObject(idsOf(DOMAIN)),
    example: exampleOf(DOMAIN),
    async compile(spec, { estate }) {
      const now = await onLink(estate, DOMAIN, spec);
      return together(attached(now, { operation: "attachAppDomainToAppLink", path: now.read.path }), BILLED);
    },
  }),
  defineChange({
    name: "app_service_attach",
    summary: "Attach an application service to an application link.",
    resource: "app_service_attachment",
    kind: "attach",
    spec: z.strictObject({ ...idsOf(SERVICE), body: rawBody }),
    example: { ...exampleOf(SERVICE), body: { geoScope: "GLOBAL", destinationIp: "192.0.2.30" } },
    notes: [bodyNote("attachAppServiceToAppLink")],
    async compile(spec, { estate }) {
      const operation = "attachAppServiceToAppLink";
      await assertValid("app_service_attach", { operation, body: spec.body });
      const now = await onLink(estate, SERVICE, spec);
      const map = Object.fromEntries(Object.keys(spec.body).map((name) => [name, name]));
      return together(
        attached(now, { operation, path: now.read.path }, { map, spec: spec.body }),
        BILLED,
        isAttached(now.row) && interrupted("the service is attached already, and its settings change"),
      );
    },
  }),
  defineChange({
    name: "app_service_attachment_update",
    summary: "Change the address at which an application link reaches a service.",
    resource: "app_service_attachment",
    kind: "update",
    spec: z.strictObject({ ...idsOf(SERVICE), body: rawPatches }),
    example: { ...exampleOf(SERVICE), body: [{ op: "replace", path: "/destinationIp", value: "192.0.2.31" }] },
    notes: [patchNote("updateAppServiceAttachmentToAppLink")],
    async compile(spec, { estate }) {
      const operation = "updateAppServiceAttachmentToAppLink";
      await assertValid("app_service_attachment_update", { operation, body: spec.body });
      const { thing, holder, row, read } = await onLink(estate, SERVICE, spec);
      if (!isAttached(row)) throw field.checkFailed(`The ${thing.words} is not attached to the ${holder.words}.`);
      const subject = ready({ ...thing, view: itemOf(row), row, read, words: `${thing.words} on ${holder.words}` });
      return together(
        rawPatched(subject, operation, spec.body),
        { ...about(holder), target: subject.words },
        interrupted("clients have to use the new address"),
      );
    },
  }),
  detachment(DOMAIN),
  detachment(SERVICE),
];

export const CHANGES: ChangeType[] = [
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
    subject: among(APP_DOMAINS),
  }),
  rawCreate({
    resource: "app_link",
    summary: "Order an application link on a Cloud Router.",
    operation: "createAppLink",
    example: { type: "APP_LINK", name: "saas-east", router: { uuid: field.exampleId(1) }, bandwidth: 100, project },
    uses: (body) => [[ROUTERS, textAt(body, "router", "uuid")]],
    assess: () => BILLED,
  }),
  rawUpdate({
    resource: "app_link",
    summary: "Change an application link's name, description, bandwidth or address.",
    operation: "updateAppLinkByUuid",
    example: [{ op: "replace", path: "/bandwidth", value: 200 }],
    subject: among(APP_LINKS),
    assess: (update) => ({
      ...(moves(update, "/bandwidth") && BILLED),
      ...(moves(update, "/ipv4Address") && interrupted("the link's address changes")),
    }),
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
    subject: among(APP_SERVICES),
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
    uses: (body) => [[APP_LINKS, textAt(body, "source", "appLink", "uuid")]],
    assess: () => BILLED,
  }),
  rawUpdate({
    resource: "app_subscription",
    summary: "Add subnets to an application subscription, or change its scope or prioritization.",
    operation: "updateAppSubscriptionByUuid",
    example: [{ op: "add", path: "/source/ipSubnets", value: ["10.80.0.0/16"] }],
    subject: among(APP_SUBSCRIPTIONS),
  }),
  ...ATTACHMENTS,
];
