import type { SpecOf } from "../change/change-type.ts";
import type { JsonRecord } from "../util/json.ts";
import type { NoUnknownFields } from "../util/types.ts";
import type * as connections from "./connections/changes.ts";
import type * as routePolicies from "./route-policies/changes.ts";
import type * as routers from "./routers/changes.ts";
import type * as routingProtocols from "./routing-protocols/changes.ts";
import type * as serviceTokens from "./service-tokens/changes.ts";
import type * as streams from "./streams/changes.ts";

// Only their types are imported, so that a read does not load the change types.
type Declared = (
  | typeof connections
  | typeof routePolicies
  | typeof routers
  | typeof routingProtocols
  | typeof serviceTokens
  | typeof streams
)["CHANGES"][number];

export type SpecNamed<Name extends Declared["name"]> = SpecOf<Declared, Name>;

/** The arguments of `fabric_propose_change`, or a step of a plan without its id. */
export interface ChangeRequest {
  change_type: Declared["name"];
  spec: JsonRecord;
}

/** A change that this server writes itself, so the compiler holds its spec to the change type's. */
export function changeRequest<Name extends Declared["name"], const Spec extends SpecNamed<Name> & JsonRecord>(
  change_type: Name,
  spec: Spec & NoInfer<NoUnknownFields<Spec, SpecNamed<Name>>>,
): ChangeRequest {
  return { change_type, spec };
}
