import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { extra, extraNote, needsRecipients, type OrderBody, orderCall, recipientsField } from "../../change/extra.ts";
import { emailsFor, type FieldMapOf, recipients } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { changesAny, patchedOneField } from "../../change/patch.ts";
import type { ChangeDetails } from "../../change/subject.ts";
import { combineDetails, named, settled } from "../../change/subject.ts";
import { updateWords } from "../../change/title.ts";
import type { BodyOf } from "../../fabric/call.ts";
import { differenceOf } from "../../pricing/price.ts";
import type { Estate } from "../../query/estate.ts";
import { quoted } from "../../util/escape.ts";
import { CONNECTIONS } from "../connections/search.ts";
import type { Router } from "./model.ts";
import { routerProduct } from "./price.ts";
import { packageOf, ROUTERS } from "./search.ts";

const settings = {
  name: field.shortName,
  package: field.choice(["LAB", "BASIC", "STANDARD", "ADVANCED", "PREMIUM"]),
  notification_emails: field.emails,
  term_months: field.termMonths.optional(),
};

const routerOrder = field.withRules(
  z.strictObject({
    ...settings,
    notification_emails: recipientsField,
    metro_code: field.metroCode,
    account_number: field.accountNumber.optional().describe("Required, unless a marketplace subscription pays"),
    marketplace_subscription_uuid: field.id.optional(),
    purchase_order_number: field.text.optional(),
    project_id: field.projectId.optional(),
    extra,
  }),
  (spec, complain) => {
    needsRecipients(spec, complain);
    if (spec.account_number === undefined && !spec.marketplace_subscription_uuid)
      complain("account_number", "required");
  },
);

const ROUTER_SETTINGS: FieldMapOf<BodyOf<"createCloudRouter">, z.output<z.ZodObject<typeof settings>>> = {
  name: "/name",
  package: "/package/code",
  notification_emails: emailsFor("ALL"),
  term_months: "/order/termLength",
};
export const NEW_ROUTER: OrderBody<"createCloudRouter", z.output<typeof routerOrder>> = {
  operation: "createCloudRouter",
  fixed: { type: "XF_ROUTER" },
  map: {
    ...ROUTER_SETTINGS,
    notification_emails: recipients("ALL"),
    metro_code: "/location/metroCode",
    account_number: { path: "/account/accountNumber", fromFabric: Number },
    purchase_order_number: "/order/purchaseOrderNumber",
    marketplace_subscription_uuid: "/marketplaceSubscription/uuid",
    project_id: "/project/projectId",
  },
};

async function packageFits(estate: Estate, { uuid, packageCode: from }: Router, code: string): Promise<ChangeDetails> {
  const [was, limits, connections] = await Promise.all([
    from ? packageOf(estate, from) : undefined,
    packageOf(estate, code),
    estate.all(CONNECTIONS, { where: { router_uuid: uuid } }),
  ]);
  const { maxConnectionMbps: mostMbps = Infinity, maxConnections: most = Infinity } = limits;
  const tooFast = connections.find(({ bandwidthMbps = 0 }) => bandwidthMbps > mostMbps);
  if (tooFast)
    throw field.checkFailed(
      `${code} allows ${mostMbps} Mbps a connection, and ${named("connection", tooFast)} has more.`,
    );
  if (connections.length > most)
    throw field.checkFailed(`${code} allows ${most} connections, and the router has ${connections.length}.`);
  const effects = ([4, 6] as const).flatMap((family) => {
    const [before = 0, after = Infinity] = [was?.maxRoutes[family], limits.maxRoutes[family]];
    return after < before ? `The limit on IPv${family} routes falls from ${before} to ${after}.` : [];
  });
  return {
    effects,
    checks: [`The ${code} package allows the router's connections and their bandwidths.`],
    alters: [{ kind: "route_limits", router: uuid, limits: limits.maxRoutes, lower: !was || effects.length > 0 }],
  };
}

export const CHANGES = [
  defineChange({
    name: "router_create",
    summary: "Order a Cloud Router.",
    resource: "router",
    kind: "create",
    spec: routerOrder,
    example: {
      name: "dc-router-2",
      metro_code: "DC",
      package: "STANDARD",
      account_number: 100001,
      notification_emails: ["noc@example.com"],
    },
    notes: [
      "account_number is the billing account. Your routers and ports show it in the account_number column.",
      extraNote(NEW_ROUTER),
    ],
    compile: async (spec) => ({
      call: await orderCall("router_create", NEW_ROUTER, spec),
      target: `new router ${quoted(spec.name)}`,
      alters: [{ kind: "add_router", name: spec.name }],
      headline: { action: `Order ${spec.package} Cloud Router`, name: spec.name, afterName: `in ${spec.metro_code}` },
      projects: [spec.project_id],
      termMonths: spec.term_months,
      effects: [`Orders a ${spec.package} Cloud Router in ${spec.metro_code}. Its connections are billed separately.`],
      price: (pricer) =>
        pricer.price(
          routerProduct({ metro: spec.metro_code, packageCode: spec.package, termMonths: spec.term_months }),
        ),
    }),
  }),
  defineChange({
    name: "router_update",
    summary: "Change one of a Cloud Router's package, term, name and notification emails.",
    resource: "router",
    kind: "update",
    spec: field.update({ uuid: field.id }, settings),
    example: { uuid: field.exampleId(1), package: "PREMIUM" },
    notes: ["One field an update. A plan changes several under one approval."],
    async compile(spec, { estate }) {
      const subject = await settled(estate, ROUTERS, spec.uuid);
      const update = patchedOneField(subject, "updateCloudRouterByUuid", ROUTER_SETTINGS, spec);
      const { name, metro = "", packageCode, termMonths } = subject.view;
      const now = { metro, packageCode: packageCode ?? "", termMonths };
      const next = { metro, packageCode: spec.package ?? now.packageCode, termMonths: spec.term_months ?? termMonths };
      const words = updateWords(update, { package: (_, to) => ["Change", `to the ${to} package`] });
      return combineDetails(
        update,
        { headline: { ...words, name } },
        changesAny(update, "package") && (await packageFits(estate, subject.view, next.packageCode)),
        changesAny(update, "term_months") && { termMonths: spec.term_months },
        changesAny(update, "package", "term_months") && {
          restsOn: { packageCode, months: termMonths ?? 1 },
          price: async (pricer) =>
            differenceOf(...(await Promise.all([pricer.price(routerProduct(now)), pricer.price(routerProduct(next))]))),
        },
      );
    },
  }),
];
