import type { NoUnknownFields } from "../util/types.ts";
import type { Call, OperationId } from "./catalogue.ts";
import type { Requests } from "./generated/requests.ts";

export type BodyOf<Id extends OperationId> = Requests[Id] extends { body: infer Body } ? Body : never;

/** A call whose path parameters, query and body the compiler has checked against the API document. */
export function callTo<Id extends OperationId, const Parts extends object>(
  operation: Id,
  parts: Parts & NoInfer<Checked<Parts, Id>>,
): Call<NoInfer<Id>> {
  return uncheckedCall({ ...(parts as object), operation });
}

type Checked<Parts, Id extends OperationId> = Parts extends Requests[Id]
  ? NoUnknownFields<Parts, Requests[Id]>
  : Requests[Id];

/** A call whose parts are only known at run time, such as a caller's own body. Whoever makes one validates it. */
export function uncheckedCall<Id extends OperationId>(
  call: Pick<Call<Id>, "operation" | "path" | "query" | "body" | "ifMatch">,
): Call<Id> {
  return call as Call<Id>;
}
