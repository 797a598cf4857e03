// What each folder's `terraform.ts` is written with. The facts are from the source of Equinix's provider, at this version.
import type * as Reply from "../fabric/generated/replies.ts";
import { asList, asNumber, asText, asTexts } from "../fabric/reply.ts";
import { HIDDEN } from "../fabric/secrets.ts";
import { isGone, wasNeverProvisioned } from "../fabric/status.ts";
import type { Item } from "../query/item.ts";
import { quoted } from "../util/escape.ts";
import { HclBlock, type HclBody, HclPlaceholder } from "../util/hcl.ts";
import { isTokenHandle } from "../util/ids.ts";

export const PROVIDER = { source: "equinix/equinix", version: "5.1.0" };

/** What a placeholder in a resource's body stands for. */
export type TerraformPlaceholder = { idOf: string } | { secret: string };

export interface TerraformSettings {
  body: HclBody;
  /** Attributes that the provider would find changed after the import, though nothing has changed. */
  ignoreChanges?: string[];
  /** What a person should know before they edit it. */
  remarks?: string[];
  /** The UUIDs of resources that must be made first. */
  after?: string[];
}

/** One of the provider's resource types. */
export interface TerraformKind {
  type: string;
  /** What one is called in a sentence. */
  noun: string;
}

/** A resource as the provider describes it, or the reason why it cannot. */
export type TerraformResource = {
  kind: TerraformKind;
  /** Its UUID. An attachment has none of its own, so this joins those of what it attaches. */
  id: string;
  name?: string;
} & ({ leftOut: string } | (TerraformSettings & { leftOut?: undefined; importId?: string }));

class Unmanageable extends Error {}

export function leaveOut(reason: string): never {
  throw new Unmanageable(reason);
}

/** False for what is deleted, is being deleted, or was never built. */
export const isStanding = ({ dead, status }: Item) => !dead && !isGone(status) && !wasNeverProvisioned(status);

/** Without an `importId`, the provider has no way to import it. `settings` may call `leaveOut`. */
export function terraformResource(
  kind: TerraformKind,
  item: Item,
  importId: string | undefined,
  settings: () => TerraformSettings,
): TerraformResource {
  const { uuid: id, name, status } = item;
  try {
    if (!isStanding(item)) leaveOut(`Its status is ${quoted(status ?? "")}.`);
    if (!id) leaveOut("Fabric does not give its UUID.");
    return { kind, id, name, importId, ...settings() };
  } catch (error) {
    if (error instanceof Unmanageable) return { kind, id, name, leftOut: error.message };
    throw error;
  }
}

export const required = <Value>(what: string, value: Value | undefined) =>
  value ?? leaveOut(`The provider requires its ${what}, which Fabric does not give.`);

/** The provider refuses the whole file for one value that is not on its list. */
export function oneOf(what: string, given: Reply.Scalar | undefined, known: string): string | undefined {
  const value = asText(given);
  if (value === undefined || known.split(" ").includes(value)) return value;
  return leaveOut(`The provider does not take the ${what} ${quoted(value)}.`);
}

/** An inner block, unless it would be empty. */
export const block = (body: HclBody) =>
  Object.values(body).some((value) => value !== undefined) ? new HclBlock(body) : undefined;

/** A reference if that resource is in the file, and its UUID otherwise. */
export const idOf = (uuid: string | undefined) =>
  uuid === undefined ? undefined : new HclPlaceholder<TerraformPlaceholder>({ idOf: uuid });

/** A variable in place of a value that was masked as it entered, and any other value as it is. */
export function secretOr(name: string, given: Reply.Scalar | undefined) {
  const value = asText(given);
  const isMasked = value !== undefined && (value === HIDDEN || isTokenHandle(value));
  return isMasked ? new HclPlaceholder<TerraformPlaceholder>({ secret: name }) : value;
}

export const projectBlock = (projectId: Reply.Scalar | undefined) => block({ project_id: asText(projectId) });

/** The provider fills in a term of one month, which would be a change where Fabric shows no term. */
export function orderBlock(order: Reply.Order | undefined) {
  const months = asNumber(order?.termLength) ?? 0;
  if (months < 1 || months > 36) return undefined;
  return block({ purchase_order_number: asText(order?.purchaseOrderNumber), term_length: months });
}

const LONGEST_NAME_BYTES = 24;

function shortened(name: string): string {
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(LONGEST_NAME_BYTES));
  return name.slice(0, read);
}

/**
 * Adds the name and the contacts that a connection, a router and a network must have. Where the provider would refuse
 * Fabric's value, it gets a stand-in and is told to ignore it.
 */
export function withNameAndContacts(
  row: Pick<Reply.Connection, "name" | "notifications">,
  { body, ignoreChanges = [] }: TerraformSettings,
): TerraformSettings {
  // Terraform reads every string in its composed form.
  const wholeName = required("name", asText(row.name)).normalize();
  const name = shortened(wholeName);
  const contacts = asList(row.notifications).map(
    ({ type, sendInterval, emails }) =>
      new HclBlock({ type: asText(type) ?? "", send_interval: asText(sendInterval), emails: asTexts(emails) }),
  );
  const standIns = {
    ...(name !== wholeName && {
      name: `The provider takes a name of at most ${LONGEST_NAME_BYTES} bytes. In Fabric it stays ${quoted(wholeName, 200)}.`,
    }),
    ...(!contacts.length && { notifications: "The provider requires notifications, and Fabric shows none." }),
  };
  return {
    body: { name, ...body, notifications: contacts.length ? contacts : block({ type: "ALL", emails: [] }) },
    ignoreChanges: [...ignoreChanges, ...Object.keys(standIns)],
    remarks: Object.values(standIns),
  };
}
