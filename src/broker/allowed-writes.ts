import { type Call, type OperationId, operationOf } from "../fabric/catalogue.ts";
import { quoted } from "../text/escape.ts";
import { Failure } from "../text/failure.ts";
import { listAt, textAt } from "../text/json.ts";

interface Allowance {
  /** For an action endpoint: the values of `type` that may be sent. */
  actions?: readonly string[];
  /** For a PATCH: the `op path` pairs that may be sent. */
  patches?: readonly string[];
}

/** Every write that can leave this server. Actions and patches are listed too, since some of those delete. */
export const ALLOWED_WRITES: Partial<Record<OperationId, Allowance>> = {
  createConnection: {},
  createNetwork: {},
  createServiceToken: {},
};

function refused(what: string): Failure {
  return new Failure(
    "refused_by_policy",
    `${what} is not among the writes that this server sends. It never deletes or cancels.`,
    {
      next: "Do it in the Equinix portal.",
    },
  );
}

/** The last word on every compiled request, whichever change type made it. */
export function assertAllowed({ operation, body }: Call): void {
  const allowance = ALLOWED_WRITES[operation];
  if (!allowance) throw refused(operation);
  const { method, path } = operationOf(operation);
  const action = textAt(body, "type") ?? "";
  if (path.endsWith("/actions") && !allowance.actions?.includes(action)) throw refused(`The action ${quoted(action)}`);
  if (method !== "PATCH") return;
  if (listAt(body).length === 0) throw refused("A patch that is not a list of operations");
  for (const patch of listAt(body)) {
    const pair = `${textAt(patch, "op")} ${textAt(patch, "path")}`;
    if (!allowance.patches?.includes(pair)) throw refused(`The patch ${quoted(pair)}`);
  }
}
