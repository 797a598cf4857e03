import { randomBytes } from "node:crypto";
import type { Account } from "../../fabric/client/account.ts";
import { FabricError, Intercepted, isForbidden, NoAnswer } from "../../fabric/client/errors.ts";
import type { Session } from "../../mcp/session.ts";
import { Pricer } from "../../pricing/pricer.ts";
import type { Estate } from "../../query/estate.ts";
import { search } from "../../query/search/search.ts";
import { connectionProduct } from "../../resources/connections/price.ts";
import { openEstate, RESOURCE_NAMES } from "../../resources/index.ts";
import { NETWORKS } from "../../resources/networks/search.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { routerProduct } from "../../resources/routers/price.ts";
import type { Settings } from "../../server/settings/settings.ts";
import { openLocalSession } from "../../server/stdio/local-session.ts";
import { Failure } from "../../util/failure.ts";
import { textAt } from "../../util/json.ts";
import { asFailure, type CheckResult, fail, ok, warn } from "./check-result.ts";

// Every Fabric customer has these. The other families are products that an account may well lack.
const ESSENTIAL = ["connections", "ports", "routers", "networks", "service_profiles", "metros"];

const REPORT_IT = "If it lasts, the API differs from what this release expects. Please report this output.";

/** A failure with Fabric's own codes, which are what its support asks for. */
function withFabricCodes(error: Failure): string {
  const codes = error instanceof FabricError ? error.fabricCodes.filter(Boolean) : [];
  return codes.length ? `${error.message} (${codes.join(", ")})` : error.message;
}

/** Fabric's refusals carry advice for an assistant's request. The requests here are our own, so that advice is no use. */
const fixFor = (error: Failure) => (error instanceof FabricError ? REPORT_IT : (error.next ?? REPORT_IT));

/** Comes first and alone, so that credentials which are refused are sent once. */
async function checkCredentials(account: Account, estate: Estate, exchanges: boolean): Promise<CheckResult> {
  try {
    const user = await account.userName();
    // A ready-made token is not tried until something is read.
    await search(estate, { resource: "metros", limit: 1 }).catch((error) => {
      if (!isForbidden(error)) throw error;
    });
    return ok("Credentials", `${account.endpointUrl} accepts them${user ? `, as ${user}` : ""}`);
  } catch (caught) {
    const error = asFailure(caught);
    const next = error.next ?? REPORT_IT;
    if (error instanceof NoAnswer || error instanceof Intercepted)
      return fail("Reachability", `${account.endpointUrl}: ${error.message}`, next);
    if (exchanges) return fail("Token exchange", error.message, next);
    const fix =
      "Copy the client id and secret again from the Equinix developer portal, or renew the token. " +
      "The sandbox has credentials of its own. Five failures in a row can lock the Equinix user.";
    return fail("Credentials", withFabricCodes(error), error.code === "credentials_refused" ? fix : next);
  }
}

/** Runs the search that `fabric_search` would on every family, the essential ones first. */
async function* checkFamilies(estate: Estate): AsyncGenerator<CheckResult> {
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
  yield readable.length ? ok("May read", readable.join(", ")) : fail("May read", "nothing", roles);
  if (forbidden.length) yield warn("May not read", forbidden.join(", "), roles);
  for (const { resource, error } of outcomes) {
    const report = ESSENTIAL.includes(resource) ? fail : warn;
    if (error && !isForbidden(error)) yield report(`Reading ${resource}`, withFabricCodes(error), fixFor(error));
  }
}

const DRY_RUN = "Dry run";
const AFTER_DRY_RUN = "After the dry run";
const STOP_WRITING = "Keep mutate, operate and provision off, and please report this output.";

async function projectToTry(estate: Estate): Promise<string | undefined> {
  const [allowed] = estate.scope.projects ?? [];
  if (allowed) return allowed;
  // An account that cannot list its projects gets Fabric's default.
  const projects = await estate.all(PROJECTS).catch(asFailure);
  return projects instanceof Failure ? undefined : projects[0]?.uuid;
}

function fixForRefusal(error: Failure, name: string): string {
  if (error.code === "outcome_unknown")
    return `Look for the empty network ${name} in the Equinix portal and delete it. ${STOP_WRITING}`;
  if (!isForbidden(error)) return fixFor(error);
  return "Use an account that may create networks, and name its project in EQUINIX_MCP_PROJECTS.";
}

/** Proposes an empty network, which would cost nothing even if the dry run made it. The proposal is never confirmed. */
async function* checkDryRun(session: Session, estate: Estate, { level }: Settings): AsyncGenerator<CheckResult> {
  const name = `doctor-${randomBytes(4).toString("hex")}`;
  const spec = {
    type: "EVPLAN",
    name,
    scope: "GLOBAL",
    notification_emails: ["noc@example.com"],
    project_id: await projectToTry(estate),
  };
  const access = { toolsets: new Set(["mutate"] as const), level };
  const caller = { account: session.account, grantId: session.grantId, access, signal: new AbortController().signal };
  const broker = await session.services.broker();
  const proposal = await broker.propose("network_create", spec, caller).catch(asFailure);
  if (proposal instanceof Failure) return yield fail(DRY_RUN, withFabricCodes(proposal), fixForRefusal(proposal, name));
  yield textAt(proposal, "validation", "name") === name
    ? ok(DRY_RUN, `Fabric checked the network ${name} and repeated it without an id. It was not confirmed`)
    : warn(DRY_RUN, `Fabric passed the network ${name}, but its answer did not repeat the name`, REPORT_IT);

  const made = await estate.all(NETWORKS, { name }).catch(asFailure);
  if (made instanceof Failure)
    yield warn(AFTER_DRY_RUN, withFabricCodes(made), `Check in the Equinix portal that there is no network ${name}.`);
  else if (made.length)
    yield fail(AFTER_DRY_RUN, `the network ${name} exists`, `Delete it in the Equinix portal. ${STOP_WRITING}`);
  else yield ok(AFTER_DRY_RUN, "a search finds no such network");
}

/** Asks for the price of two products that are sold in the largest metros. The rate card is left out. */
async function checkPrices({ account }: Session, { pricingTimeoutMs }: Settings): Promise<CheckResult[]> {
  const pricer = new Pricer(account.reader, { timeoutMs: pricingTimeoutMs });
  const port = (metro: string) => ({ type: "COLO", metro });
  const products = [
    routerProduct({ metro: "DC", packageCode: "STANDARD" }),
    connectionProduct({ type: "EVPL_VC", bandwidthMbps: 50, a: port("DC"), z: port("SV") }),
  ];
  return Promise.all(
    products.map(async (product) => {
      const price = await pricer.price(product);
      if (price.priced)
        return ok("Price search", `${product.basis}: ${price.monthly_recurring} ${price.currency} a month`);
      const fix = `Proposals will say "not priced" unless EQUINIX_MCP_RATE_CARD has the price. ${REPORT_IT}`;
      return fail("Price search", `${product.basis}: ${price.note}`, fix);
    }),
  );
}

/** Gives whether the credentials work. */
export async function* checkAccount(settings: Settings, flags: { demo?: boolean; "dry-run"?: boolean }) {
  const session = openLocalSession(settings, flags.demo ?? false);
  try {
    const estate = openEstate(session.account.reader, { projects: settings.projects });
    const credentials = await checkCredentials(session.account, estate, settings.subjectToken !== undefined);
    yield credentials;
    if (credentials.verdict !== "ok") return false;
    yield* checkFamilies(estate);
    if (flags["dry-run"]) {
      yield* checkDryRun(session, estate, settings);
      yield* await checkPrices(session, settings);
    }
    return true;
  } finally {
    await session.close();
  }
}
