import type { Account } from "../../fabric/client/account.ts";
import { FabricError, Intercepted, isForbidden, NoAnswer } from "../../fabric/client/errors.ts";
import type { Estate } from "../../query/estate.ts";
import { search } from "../../query/search/search.ts";
import { RESOURCE_NAMES } from "../../resources/index.ts";
import type { Failure } from "../../util/failure.ts";
import { asFailure, type CheckResult, fail, ok, warn } from "./check-result.ts";

// Every Fabric customer has these. The other families are products that an account may well lack.
const ESSENTIAL = ["connections", "ports", "routers", "networks", "service_profiles", "metros"];

export const REPORT_IT = "If it lasts, the API differs from what this release expects. Please report this output.";

/** A failure with Fabric's own codes, which are what its support asks for. */
export function withFabricCodes(error: Failure): string {
  const codes = error instanceof FabricError ? error.fabricCodes.filter(Boolean) : [];
  return codes.length ? `${error.message} (${codes.join(", ")})` : error.message;
}

/** Fabric's refusals carry advice for an assistant's request. The requests here are our own, so that advice is no use. */
export const fixFor = (error: Failure) => (error instanceof FabricError ? REPORT_IT : (error.next ?? REPORT_IT));

/** Comes first and alone, so that credentials which are refused are sent once. */
export async function checkCredentials(account: Account, estate: Estate): Promise<CheckResult> {
  try {
    const user = await account.userName();
    // A ready-made token is not tried until something is read.
    await search(estate, { resource: "metros", limit: 1 }).catch((error) => {
      if (!isForbidden(error)) throw error;
    });
    return ok("Credentials", `${account.endpointUrl} accepts them${user ? `, as ${user}` : ""}`);
  } catch (caught) {
    const error = asFailure(caught);
    if (error instanceof NoAnswer || error instanceof Intercepted)
      return fail("Reachability", `${account.endpointUrl}: ${error.message}`, error.next ?? REPORT_IT);
    if (error.code !== "credentials_refused")
      return fail("Credentials", withFabricCodes(error), error.next ?? REPORT_IT);
    const fix =
      "Copy the client id and secret again from the Equinix developer portal, or renew the token. " +
      "The sandbox has credentials of its own. Five failures in a row can lock the Equinix user.";
    return fail("Credentials", withFabricCodes(error), fix);
  }
}

/** Runs the search that `fabric_search` would on every family, the essential ones first. */
export async function checkFamilies(estate: Estate): Promise<CheckResult[]> {
  const outcomes = await Promise.all(
    [...new Set([...ESSENTIAL, ...RESOURCE_NAMES])].map((resource) =>
      search(estate, { resource, limit: 1 }).then(
        (rows) => ({ resource, total: rows.render(0).total, error: undefined }),
        (error) => ({ resource, total: undefined, error: asFailure(error) }),
      ),
    ),
  );
  const readable = outcomes.filter(({ error }) => !error).map(({ resource, total }) => `${resource} (${total})`);
  const forbidden = outcomes.filter(({ error }) => isForbidden(error)).map(({ resource }) => resource);
  const roles = "If you need them, ask your Equinix administrator for the role or the product.";
  return [
    readable.length ? ok("May read", readable.join(", ")) : fail("May read", "nothing", roles),
    ...(forbidden.length ? [warn("May not read", forbidden.join(", "), roles)] : []),
    ...outcomes.flatMap(({ resource, error }) => {
      if (!error || isForbidden(error)) return [];
      return [
        (ESSENTIAL.includes(resource) ? fail : warn)(`Reading ${resource}`, withFabricCodes(error), fixFor(error)),
      ];
    }),
  ];
}
