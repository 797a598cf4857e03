import * as field from "../../change/fields.ts";
import { changesAny } from "../../change/patch.ts";
import { allSettled, type Reference, rawCreate, rawUpdate, settledIn } from "../../change/raw-body.ts";
import { type ChangeDetails, combineDetails, noPriceFor, using } from "../../change/subject.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asText } from "../../fabric/reply.ts";
import type { Product } from "../../pricing/product.ts";
import { quoted } from "../../util/escape.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { INTERNET_ACCESS, IP_BLOCKS } from "./search.ts";

const project = { projectId: field.exampleId(9) };
const BILLED = noPriceFor("Internet Access");

const blocksIn = (routes?: readonly Reply.InternetAccessCustomerRoute[]) =>
  asList(routes).map(({ ipBlock }): Reference => [IP_BLOCKS, asText(ipBlock?.uuid)]);

const ipBlockProduct = (type: "IPv4" | "IPv6", prefixLength: number, metro: string): Product => ({
  basis: `${type} /${prefixLength} block in ${metro}`,
  termMonths: 1,
  search: {
    "/type": "IP_BLOCK_PRODUCT",
    "/ipBlock/type": type,
    "/ipBlock/prefixLength": prefixLength,
    "/ipBlock/location/metroCode": metro,
  },
});

export const CHANGES = [
  rawCreate({
    resource: "internet_access",
    summary: "Order an Internet Access service over connections from ports or Network Edge devices.",
    operation: "createEiaService",
    example: {
      type: "SINGLE_IA",
      name: "branch-internet",
      bandwidth: 100,
      routingProtocol: {
        type: "BGP",
        exportPolicy: "DEFAULT",
        customerAsn: 65010,
        connections: [{ uuid: field.exampleId(1) }],
        customerRoutes: [{ ipBlock: { uuid: field.exampleId(2) } }],
      },
      billing: { type: "FIXED" },
      account: { accountNumber: "100001" },
      project,
    },
    uses: ({ routingProtocol }) => [
      ...asList(routingProtocol.connections).map(({ uuid }): Reference => [CONNECTIONS, uuid]),
      ...blocksIn(routingProtocol.customerRoutes),
    ],
    assess: ({ name, bandwidth }) => ({
      ...BILLED,
      headline: { action: `Order ${bandwidth ? `${bandwidth} Mbps ` : ""}Internet Access`, name },
      warnings: ["The IP blocks below become reachable from the internet."],
    }),
  }),
  rawUpdate({
    resource: "internet_access",
    summary: "Change an Internet Access service's bandwidth, or attach an IP block to it.",
    operation: "patchEiaService",
    example: [{ op: "replace", path: "/bandwidth", value: 500 }],
    notes: [
      'To attach a block: {"op":"add","path":"/routingProtocol/customerRoutes","value":{"ipBlock":{"uuid":"…"}}}.',
    ],
    subject: settledIn(INTERNET_ACCESS),
    async assess(update, context, patches) {
      const routes = patches.flatMap(({ op, value }) =>
        op === "add" ? (value as Reply.InternetAccessCustomerRoute) : [],
      );
      const blocks = await allSettled(context, blocksIn(routes));
      const warnings = blocks.map(({ words }) => `The ${words} becomes reachable from the internet.`);
      const shrinks = Number(update.after?.["/bandwidth"]) < Number(update.before?.["/bandwidth"]);
      const why = "Fabric does not measure this service's traffic, so the new bandwidth may not be enough.";
      return combineDetails<ChangeDetails>(
        { warnings },
        shrinks && { alters: [{ kind: "unchecked", service: "internet access", why }] },
        using(blocks),
        changesAny(update, "/bandwidth", "/bandwidthCommit") && BILLED,
      );
    },
  }),
  rawCreate({
    resource: "ip_block",
    summary: "Order a block of public addresses, or register one of your own.",
    operation: "submitIpBlock",
    example: { type: "IPV4_IP_BLOCK", prefixLength: 29, location: { metroCode: "DC" }, project },
    assess(body) {
      const [prefixLength, metro] = [body.prefixLength, body.location?.metroCode];
      const type = body.type === "IPV6_IP_BLOCK" ? "IPv6" : "IPv4";
      const order = `Order ${prefixLength ? `a /${prefixLength}` : "an"} ${type} block${metro ? ` in ${/^[A-Z]{2}$/.test(metro) ? metro : quoted(metro)}` : ""}`;
      const headline = body.prefix
        ? { action: `Register your own ${type} block`, name: body.prefix }
        : { action: order };
      if (body.prefix || !prefixLength || !metro)
        return { headline, ...noPriceFor("a block of your own, or one with no length or metro") };
      return { headline, price: (pricer) => pricer.price(ipBlockProduct(type, prefixLength, metro)) };
    },
  }),
];
