import * as z from "zod";
import * as field from "../../../change/fields.ts";
import { BGP, DIRECT } from "../../../resources/routing-protocols/fields.ts";
import type { Provider } from "../../../resources/service-profiles/providers.ts";
import type { OpenQuestion } from "../questions.ts";
import type { RecipeContext, RecipeNotes } from "../recipe.ts";

const oneForEachLeg = <Value extends z.ZodType>(value: Value) => z.array(value).min(1).max(2);

export const SPEC = field.withRules(
  z.strictObject({
    provider: field.text.describe("AWS, Azure, Google, Oracle, or a service profile's name"),
    bandwidth_mbps: field.bandwidth.min(1).describe("Of each leg"),
    from: z.union([field.text, oneForEachLeg(field.text)]).describe("A metro, or one or two ports or routers"),
    provider_key: z
      .union([field.text, oneForEachLeg(field.text)])
      .optional()
      .describe("AWS account id or Azure service key; a list of Google pairing keys or Oracle OCIDs, one a leg"),
    region: field.text.optional().describe("The cloud's region, such as us-east-1"),
    provider_metro: field.metroCode.optional().describe("Where to meet the provider. Default: the nearest"),
    redundant: z.boolean().optional().describe("Default true"),
    name: field.text.optional().describe("The legs get -pri and -sec after it"),
    notification_emails: field.emails.optional(),
    project_id: field.text.optional().describe("A name or an id"),
    term_months: field.termMonths.optional(),
    peer_asn: BGP.customer_asn.optional().describe("The provider's ASN"),
    bfd: z.boolean().optional(),
    bgp_auth_key: BGP.bgp_auth_key.optional(),
    addresses: oneForEachLeg(z.strictObject({ equinix_ipv4: DIRECT.equinix_ipv4, peer_ip: field.address(4) }))
      .optional()
      .describe("One a leg, where the provider has set them"),
  }),
  (spec, complain) => {
    for (const name of spec.redundant === false ? (["from", "provider_key", "addresses"] as const) : []) {
      const given = spec[name];
      if (Array.isArray(given) && given.length > 1) complain(name, "lists two, and redundant is false");
    }
    if (spec.redundant !== false && spec.addresses?.length === 1) complain("addresses", "needs one for each leg");
  },
);

export type CloudSpec = z.output<typeof SPEC>;

/** The fields that only a Cloud Router has a use for. */
export const routingFieldsIn = (spec: CloudSpec) =>
  (["peer_asn", "bfd", "bgp_auth_key", "addresses"] as const).filter((name) => spec[name] !== undefined);

export const keysIn = ({ provider_key = [] }: CloudSpec) => [provider_key].flat();

/** Step ids, and what follows the name. */
export const LEG_IDS = ["pri", "sec"] as const;

export const legCountOf = ({ redundant = true }: CloudSpec) => (redundant ? 2 : 1);

/** What the parts of the recipe share. Each adds its notes, and its questions, which are then asked together. */
export interface Draft extends Omit<RecipeNotes, "headline">, Pick<RecipeContext, "estate" | "readRaw"> {
  spec: CloudSpec;
  provider: Provider;
  questions: OpenQuestion[];
}
