import * as z from "zod";
import { Failure } from "../util/failure.ts";
import { isTokenHandle, isUuid } from "../util/ids.ts";
import { isRecord } from "../util/json.ts";
import { type Family, networkText, parsePrefix } from "../util/prefixes.ts";

export const text = z.string();
export const id = z.string().refine(isUuid, "must be a UUID; fabric_search finds it");
export const tokenId = z
  .string()
  .refine((value) => isUuid(value) || isTokenHandle(value), "must be a token's UUID or its st- handle");
export const projectId = z.string().regex(/^[0-9a-f-]+$/i, "must be a project id; fabric_search on projects finds it");
export const metroCode = z.string().regex(/^[A-Z]{2}$/, "must be a two-letter metro code in capitals, such as DC");
export const email = z.email("must be an email address");
export const emails = z.array(email).min(1).max(50);
export const bandwidth = z.int().min(0).max(100_000);
export const vlanTag = z.int().min(2).max(4092);
export const shortName = z.string().min(3).max(24);
export const termMonths = z.literal([1, 12, 24, 36, 60]);
export const dateTime = z.iso.datetime({ offset: true, error: "must be a time such as 2030-01-31T00:00:00Z" });
export const accountNumber = z.int().min(1);

function ipText(family: Family, hasLength: boolean) {
  const fits = (value: string) => value.includes("/") === hasLength && parsePrefix(value)?.family === family;
  return z.string().refine(fits, `must be an IPv${family} address with ${hasLength ? "a" : "no"} /length`);
}
export const address = (family: Family) => ipText(family, false);
export const subnet = (family: Family) => ipText(family, true);

export const network = z.string().superRefine((value, context) => {
  const prefix = value.includes("/") ? parsePrefix(value) : undefined;
  if (!prefix) return context.addIssue("must be a prefix such as 10.0.0.0/8");
  const meant = networkText(prefix);
  if (parsePrefix(meant)?.address.toString() !== prefix.address.toString())
    context.addIssue(`has host bits set; the network is ${meant}`);
});

/** A made-up id for an example. */
export const exampleId = (serial: number) => `${String(serial).repeat(8)}-0000-0000-0000-000000000000`;

/** One of a list of words, in either letter case. */
export function choice<const Word extends string>(words: readonly [Word, ...Word[]]) {
  const match = (value: Word) =>
    words.find((word) => typeof value === "string" && word.toLowerCase() === value.toLowerCase());
  return z.preprocess((value: Word) => match(value) ?? value, z.enum(words));
}

export type Complain = (field: string | string[], message: string) => void;

/** Adds rules between fields. They run even when a field has the wrong type, so that every problem is told at once. */
export function withRules<Schema extends z.ZodObject>(
  schema: Schema,
  rules: (value: Partial<z.output<Schema>>, complain: Complain) => void,
) {
  return schema.superRefine(
    (value, context) =>
      rules(value, (field, message) => context.addIssue({ code: "custom", path: [field].flat(), message })),
    { when: ({ value }) => isRecord(value) },
  );
}

/** An update's spec: the ids, and at least one field to set. */
export function update<Ids extends z.ZodRawShape, Fields extends z.ZodRawShape>(ids: Ids, fields: Fields) {
  return withRules(z.strictObject({ ...ids, ...z.object(fields).partial().shape }), (value, complain) => {
    const names = Object.keys(fields);
    if (!names.some((name) => name in value)) complain([], `needs a field to set: ${names.join(", ")}`);
  });
}

/** Complains of each field that is given and not among those that apply. */
export function onlyThese(value: object, apply: readonly string[], context: string, complain: Complain): void {
  for (const [field, given] of Object.entries(value)) {
    if (given !== undefined && !apply.includes(field)) complain(field, `does not apply ${context}`);
  }
}

/** The one of `fields` that is given. */
export function exactlyOne<Field extends string>(
  value: { [Key in Field]?: unknown },
  fields: readonly Field[],
  complain: Complain,
) {
  const given = fields.filter((field) => value[field] !== undefined);
  if (given.length !== 1) complain([], `needs exactly one of ${fields.join(", ")}`);
  return given.length === 1 ? given[0] : undefined;
}

/** One of our own checks failed, before anything was sent. */
/** A check that fails only for now. */
export function stillChanging(message: string, next: string): Failure {
  return new Failure("check_failed", message, { next, details: { still_changing: true } });
}

export const isStillChanging = ({ details }: Failure) => details.still_changing === true;

export function checkFailed(message: string, next?: string): Failure {
  return new Failure("check_failed", message, { next });
}
