import { randomBytes } from "node:crypto";
import { isForbidden } from "../../fabric/client/errors.ts";
import type { Session } from "../../mcp/session.ts";
import { Pricer } from "../../pricing/pricer.ts";
import type { Estate } from "../../query/estate.ts";
import { connectionProduct } from "../../resources/connections/price.ts";
import { NETWORKS } from "../../resources/networks/search.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { routerProduct } from "../../resources/routers/price.ts";
import type { Settings } from "../../server/settings/settings.ts";
import { Failure } from "../../util/failure.ts";
import { textAt } from "../../util/json.ts";
import { fixFor, REPORT_IT, withFabricCodes } from "./account.ts";
import { asFailure, type CheckResult, fail, ok, warn } from "./check-result.ts";

const SUBJECT = "Dry run";
const STOP_WRITING = "Keep mutate, operate and provision off, and please report this output.";

async function projectToTry(estate: Estate): Promise<string | undefined> {
  const [allowed] = estate.scope.projects ?? [];
  if (allowed) return allowed;
  // An account that cannot list its projects gets Fabric's default.
  const projects = await estate.all(PROJECTS).catch(asFailure);
  return projects instanceof Failure ? undefined : projects[0]?.uuid;
}

function refusalOf(error: Failure, name: string): CheckResult {
  if (error.code === "outcome_unknown")
    return fail(
      SUBJECT,
      error.message,
      `Look for the empty network ${name} in the Equinix portal and delete it. ${STOP_WRITING}`,
    );
  if (isForbidden(error))
    return fail(
      SUBJECT,
      withFabricCodes(error),
      "Use an account that may create networks, and name its project in EQUINIX_MCP_PROJECTS.",
    );
  return fail(SUBJECT, withFabricCodes(error), fixFor(error));
}

/** Proposes an empty network, which would cost nothing even if the dry run made it. The proposal is never confirmed. */
export async function* checkDryRun(session: Session, estate: Estate, { level }: Settings): AsyncGenerator<CheckResult> {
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
  if (proposal instanceof Failure) return yield refusalOf(proposal, name);
  yield textAt(proposal, "validation", "name") === name
    ? ok(SUBJECT, `Fabric checked the network ${name} and repeated it without an id. It was not confirmed`)
    : warn(SUBJECT, `Fabric passed the network ${name}, but its answer did not repeat the name`, REPORT_IT);

  const made = await estate.all(NETWORKS, { name }).catch(asFailure);
  if (made instanceof Failure)
    yield warn(
      "After the dry run",
      withFabricCodes(made),
      `Check in the Equinix portal that there is no network ${name}.`,
    );
  else if (made.length)
    yield fail("After the dry run", `the network ${name} exists`, `Delete it in the Equinix portal. ${STOP_WRITING}`);
  else yield ok("After the dry run", "a search finds no such network");
}

/** Asks for the price of two products that are sold in the largest metros. The rate card is left out. */
export async function checkPrices({ account }: Session, { pricingTimeoutMs }: Settings): Promise<CheckResult[]> {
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
