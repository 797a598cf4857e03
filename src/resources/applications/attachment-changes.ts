import * as z from "zod";
import { type Attachment, attached, attachmentAt, detached, isAttached } from "../../change/attachment.ts";
import { defineChange } from "../../change/change-type.ts";
import type { FieldMap, FieldMapOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { assertValid, bodyNote, patchNote, rawBody, rawPatched, rawPatches } from "../../change/raw-body.ts";
import type { ChangeDetails } from "../../change/subject.ts";
import { combineDetails, noPriceFor, requireSettled, settled, using } from "../../change/subject.ts";
import { type BodyOf, callTo, uncheckedCall } from "../../fabric/call.ts";
import type { Call } from "../../fabric/catalogue.ts";
import type { Estate } from "../../query/estate.ts";
import { itemOf } from "../../query/item.ts";
import type { Resource } from "../../query/resource.ts";
import { APP_DOMAINS, APP_LINKS, APP_SERVICES } from "./search.ts";

export const BILLED = noPriceFor("application products");
export function interrupted(cause: string): ChangeDetails {
  const why = `Application traffic can be interrupted: ${cause}. Fabric does not show what depends on it.`;
  return { alters: [{ kind: "unchecked", service: "application traffic", why }] };
}

const domainIds = z.strictObject({ app_link_uuid: field.id, app_domain_uuid: field.id });
const serviceIds = z.strictObject({ app_link_uuid: field.id, app_service_uuid: field.id });
const DOMAIN_EXAMPLE = { app_link_uuid: field.exampleId(1), app_domain_uuid: field.exampleId(2) };
const SERVICE_EXAMPLE = { app_link_uuid: field.exampleId(1), app_service_uuid: field.exampleId(2) };

async function onLink(estate: Estate, linkUuid: string, resource: Resource, uuid: string, read: Call) {
  const [thing, holder, row] = await Promise.all([
    settled(estate, resource, uuid),
    settled(estate, APP_LINKS, linkUuid),
    attachmentAt(estate, read),
  ]);
  return { thing, holder, row, read };
}

async function domainOnLink(estate: Estate, spec: z.output<typeof domainIds>) {
  const path = { appLinkId: spec.app_link_uuid, appDomainId: spec.app_domain_uuid };
  const read = callTo("getAttachedAppDomainByUuid", { path });
  return { ...(await onLink(estate, path.appLinkId, APP_DOMAINS, path.appDomainId, read)), path };
}

async function serviceOnLink(estate: Estate, spec: z.output<typeof serviceIds>) {
  const path = { appLinkId: spec.app_link_uuid, appServiceId: spec.app_service_uuid };
  const read = callTo("getAttachedAppServiceByUuid", { path });
  return { ...(await onLink(estate, path.appLinkId, APP_SERVICES, path.appServiceId, read)), path };
}

const SERVICE_SETTINGS: FieldMapOf<BodyOf<"attachAppServiceToAppLink">> = {
  geoScope: "/geoScope",
  destinationIp: "/destinationIp",
};

const takenOff = (now: Attachment, call: Call, settings?: FieldMap) =>
  combineDetails(
    detached(now, call, settings),
    interrupted(`the ${now.thing.words} is no longer reached over this link`),
  );

export const ATTACHMENTS = [
  defineChange({
    name: "app_domain_attach",
    summary: "Attach an application domain to an application link.",
    resource: "app_domain_attachment",
    kind: "attach",
    spec: domainIds,
    example: DOMAIN_EXAMPLE,
    async compile(spec, { estate }) {
      const now = await domainOnLink(estate, spec);
      return combineDetails(attached(now, callTo("attachAppDomainToAppLink", { path: now.path })), BILLED);
    },
  }),
  defineChange({
    name: "app_service_attach",
    summary: "Attach an application service to an application link.",
    resource: "app_service_attachment",
    kind: "attach",
    spec: serviceIds.extend({ body: rawBody }),
    example: { ...SERVICE_EXAMPLE, body: { geoScope: "GLOBAL", destinationIp: "192.0.2.30" } },
    notes: [bodyNote("attachAppServiceToAppLink")],
    async compile(spec, { estate }) {
      const operation = "attachAppServiceToAppLink";
      await assertValid("app_service_attach", uncheckedCall({ operation, body: spec.body }));
      const now = await serviceOnLink(estate, spec);
      const map = Object.fromEntries(Object.keys(spec.body).map((name) => [name, name]));
      return combineDetails(
        attached(now, { operation, path: now.path }, { map, spec: spec.body }),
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
    spec: serviceIds.extend({ body: rawPatches }),
    example: { ...SERVICE_EXAMPLE, body: [{ op: "replace", path: "/destinationIp", value: "192.0.2.31" }] },
    notes: [patchNote("updateAppServiceAttachmentToAppLink")],
    async compile(spec, { estate }) {
      const operation = "updateAppServiceAttachmentToAppLink";
      await assertValid("app_service_attachment_update", uncheckedCall({ operation, body: spec.body }));
      const { thing, holder, row, read } = await serviceOnLink(estate, spec);
      if (!isAttached(row)) throw field.checkFailed(`The ${thing.words} is not attached to the ${holder.words}.`);
      const words = `${thing.words} on ${holder.words}`;
      const subject = requireSettled({ ...thing, view: itemOf(row), row, read, words });
      return combineDetails(
        rawPatched(subject, operation, spec.body),
        using([holder]),
        interrupted("clients have to use the new address"),
      );
    },
  }),
  defineChange({
    name: "app_domain_detach",
    summary: "Take an application domain off an application link.",
    resource: "app_domain_attachment",
    kind: "detach",
    spec: domainIds,
    example: DOMAIN_EXAMPLE,
    async compile(spec, { estate }) {
      const now = await domainOnLink(estate, spec);
      return takenOff(now, callTo("detachAppDomainFromAppLink", { path: now.path }));
    },
  }),
  defineChange({
    name: "app_service_detach",
    summary: "Take an application service off an application link.",
    resource: "app_service_attachment",
    kind: "detach",
    spec: serviceIds,
    example: SERVICE_EXAMPLE,
    async compile(spec, { estate }) {
      const now = await serviceOnLink(estate, spec);
      return takenOff(now, callTo("detachAppServiceFromAppLink", { path: now.path }), SERVICE_SETTINGS);
    },
  }),
];
