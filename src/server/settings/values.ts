// The parsers of settings' values. Each message follows the variable's name: "EQUINIX_SANDBOX must be true or false".
import * as z from "zod";
import { personIn } from "../../fabric/id-token.ts";
import { TOOLSET_NAMES } from "../../policy/toolsets.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { quoted } from "../../util/escape.ts";
import { secureUrl } from "../loopback.ts";
import { holdsPlaceholder, withHome } from "./variables.ts";

export const text = z.string();
export const list = text
  .transform((value) => value.split(/[\s,;]+/).filter(Boolean))
  .refine((items) => items.length > 0, "names nothing");
export const path = text
  .refine(
    (value) => !holdsPlaceholder(value),
    "holds a variable that was not filled in. Write the path out, or start it with ~",
  )
  .transform(withHome);
export const flag = z.stringbool({ error: "must be true or false" });
export const wholeNumber = (least: number, most: number) =>
  text
    .refine(
      (value) => /^\d+$/.test(value) && +value >= least && +value <= most,
      `must be a whole number from ${least} to ${most}`,
    )
    .transform(Number);
export const oneOf = <const Choice extends string>(choices: readonly Choice[]) =>
  text.transform((value, context) => {
    const choice = choices.find((known) => known.toLowerCase() === value.toLowerCase());
    if (!choice) context.addIssue(`must be one of ${choices.join(", ")}`);
    return choice ?? z.NEVER;
  });

export const secureOrigin = text.transform((value, context) => {
  const url = secureUrl(value);
  if (!url) context.addIssue("must be an https URL (plain http only on loopback)");
  else if (url.href !== `${url.origin}/`) context.addIssue(`must be an origin alone, such as ${url.origin}`);
  return url?.origin ?? z.NEVER;
});

export const secureAddress = text.transform((value, context) => {
  const url = secureUrl(value);
  if (!url) context.addIssue("must be an https URL (plain http only on loopback)");
  else if (url.href !== `${url.origin}${url.pathname}`) context.addIssue("must have no query, fragment or password");
  return value;
});

/** People often have the address of the provider's discovery document at hand, which is its issuer and a suffix. */
export const issuer = secureAddress.transform((value) => value.replace(/\/\.well-known\/openid-configuration$/, ""));

export const idToken = text.refine(personIn, "must be an OpenID id token: a JWT that has an issuer and a subject");

export const toolsets = list.transform((names, context) => {
  const expanded = names.flatMap((name) => {
    const members = TOOLSET_NAMES.get(name.toLowerCase());
    if (!members)
      context.addIssue(`names the unknown toolset ${quoted(name)}.${didYouMean(name, TOOLSET_NAMES.keys())}`);
    return members ?? [];
  });
  return new Set(expanded);
});

export const money = text
  .regex(
    /^\d+(\.\d{1,2})?\s*[A-Za-z]{3}$/,
    "must be an amount with no thousands separator, then a currency, such as 2000 USD",
  )
  .transform((value) => ({ amount: value.slice(0, -3).trim(), currency: value.slice(-3).toUpperCase() }));

const ADDRESS_OR_RANGE = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
export const addressRanges = list.refine(
  (ranges) => ranges.every((range) => ADDRESS_OR_RANGE.safeParse(range).success),
  "must be IP addresses or CIDR ranges, such as 10.0.0.0/8",
);

export const projectIds = list
  .refine(
    (ids) => ids.every((id) => /^(\d+|[0-9a-f]+(-[0-9a-f]+)+)$/i.test(id)),
    "must be project ids (UUIDs or digits), not names",
  )
  .transform((ids) => new Set(ids.map((id) => id.toLowerCase())));
