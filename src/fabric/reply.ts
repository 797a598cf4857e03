import { type JsonRecord, numberIn, textIn } from "../util/json.ts";
import { defined } from "../util/lists.ts";
import type { OperationId } from "./catalogue.ts";
import type { Replies, Scalar } from "./generated/replies.ts";

/** The reply to an operation. It is `unknown` where the operation is only known at run time. */
export type ReplyTo<Id extends OperationId> = OperationId extends Id ? unknown : Replies[Id];

/** One row of a list operation's reply. */
export type RowOf<Id extends OperationId> = OperationId extends Id ? JsonRecord : RowIn<Replies[Id]>;
type RowIn<Reply> = Reply extends readonly (infer Row)[]
  ? Row
  : Reply extends { data?: readonly (infer Row)[] }
    ? Row
    : never;

// A reply's type promises the names of its fields and nothing more, so each value is read through one of these.

export const asText = (value: Scalar | undefined) => textIn(value);
export const asNumber = (value: Scalar | undefined) => numberIn(value);
export const asFlag = (value: Scalar | undefined) => (typeof value === "boolean" ? value : undefined);

export function asList<Entry>(value: readonly Entry[] | undefined): NonNullable<Entry>[] {
  return Array.isArray(value) ? value.filter((entry) => entry !== null) : [];
}

export const asTexts = (value: readonly (Scalar | undefined)[] | undefined) => defined(asList(value).map(asText));
export const asNumbers = (value: readonly Scalar[] | undefined) => defined(asList(value).map(asNumber));
