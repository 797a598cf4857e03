import { COMPANY_CALLBACK_PATH, type Company } from "../../auth/company/company.ts";
import { randomSecret } from "../../auth/random.ts";
import { openCompany } from "../../server/remote/company.ts";
import type { Settings } from "../../server/settings/settings.ts";
import { Failure } from "../../util/failure.ts";
import { asFailure, type CheckResult, fail, ok, warn } from "./check-result.ts";

const CHECK_ROUTE =
  "Check EQUINIX_MCP_OIDC_ISSUER. On a company network, check HTTPS_PROXY, NO_PROXY and NODE_EXTRA_CA_CERTS.";
const fixFor = (error: Failure) => (error.code === "provider_unavailable" ? CHECK_ROUTE : (error.next ?? CHECK_ROUTE));

async function* checkProvider(company: Company): AsyncGenerator<CheckResult> {
  const provider = await company.provider().catch(asFailure);
  if (provider instanceof Failure) return yield fail("Provider", provider.message, fixFor(provider));
  const { issuer, code_challenge_methods_supported: pkce, grant_types_supported: grants } = provider.metadata;
  // Providers leave out of their metadata much that they can do, so only a list that lacks something counts.
  const lacking = [
    pkce?.includes("S256") === false && "PKCE S256",
    grants?.includes("refresh_token") === false && "refresh tokens",
  ].filter(Boolean);
  yield lacking.length
    ? warn("Provider", `${issuer} does not list ${lacking.join(" or ")}`, "Switch that on at the provider.")
    : ok("Provider", `${issuer} answers as an OpenID provider`);

  // A provider checks the client before the token, so its refusal of a made-up token shows that it knows the client.
  const refused = await provider.refresh(randomSecret()).catch(asFailure);
  yield refused instanceof Failure && refused.code !== "credentials_refused"
    ? fail("Provider's client", refused.message, fixFor(refused))
    : ok("Provider's client", `it did not refuse the id and secret of ${company.clientId}`);
}

async function checkTokenService({ tokenService }: Company): Promise<CheckResult> {
  const refused = await tokenService.exchange("no-id-token").catch(asFailure);
  if (!(refused instanceof Failure))
    return fail("Token service", `${tokenService.url} gave a token for nothing`, "Check EQUINIX_STS_ENDPOINT.");
  if (refused.code === "exchange_refused") return ok("Token service", `${tokenService.url} answers`);
  const fix =
    "Check EQUINIX_STS_ENDPOINT and HTTPS_PROXY. After a 404, end the address with /v1/token, Equinix's other path.";
  return fail("Token service", `${tokenService.url}: ${refused.message}`, fix);
}

/** Checks each link of company sign-in that needs no person. */
export async function* checkCompany(settings: Settings): AsyncGenerator<CheckResult> {
  const opened = openCompany(settings);
  if (!opened) return;
  try {
    yield* checkProvider(opened.company);
    yield await checkTokenService(opened.company);
    if (settings.subjectToken) return;
    const origin = settings.publicUrl ?? "http://127.0.0.1:<port>";
    yield warn(
      "Equinix's trust",
      "not checked, because that takes a person's id token",
      `Register ${origin}${COMPANY_CALLBACK_PATH} at the provider, and sign in once at ${origin}/account. That tries the whole chain, and names the link that fails.`,
    );
  } finally {
    await opened.close();
  }
}
