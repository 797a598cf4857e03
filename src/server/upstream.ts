import type { ApiApplication } from "../fabric/client/account.ts";
import { UsageError } from "../util/failure.ts";
import type { Settings } from "./settings/settings.ts";

export function endpointUrl({ endpoint, sandbox }: Settings): string {
  return endpoint ?? (sandbox ? "https://sandboxapi.equinix.com" : "https://api.equinix.com");
}

/** Equinix's documents give two paths for the exchange, so the setting can name the one that works. */
export function tokenServiceUrl({ stsEndpoint }: Settings): string {
  const base = stsEndpoint.replace(/\/+$/, "");
  return new URL(base).pathname.endsWith("/token") ? base : `${base}/use/token`;
}

export const hasCredentials = ({ subjectToken, subjectTokenVariable, token, clientId, clientSecret }: Settings) =>
  Boolean(subjectToken || subjectTokenVariable || token || (clientId && clientSecret));

/** Half an exchange is refused: going on with other credentials would act as somebody else. */
function exchangeIn({ subjectToken, subjectTokenVariable, exchangeScope }: Settings) {
  if (subjectToken && exchangeScope) return { idToken: subjectToken, scope: exchangeScope };
  if (subjectToken) throw new UsageError("An id token is given, so EQUINIX_TOKEN_EXCHANGE_SCOPE is required too.");
  throw new UsageError(
    subjectTokenVariable
      ? `EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN_ENV_VAR names ${subjectTokenVariable}, which is not set.`
      : "EQUINIX_TOKEN_EXCHANGE_SCOPE is set, but there is no id token to exchange: set EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN.",
  );
}

type OperatorCredentials = ApiApplication | { token: string } | { idToken: string; scope: string };

/** The order is Terraform's: an id token, a ready token, then an id and secret. */
export function operatorCredentials(settings: Settings): OperatorCredentials {
  const { subjectToken, subjectTokenVariable, exchangeScope, token, clientId, clientSecret } = settings;
  if (subjectToken || subjectTokenVariable) return exchangeIn(settings);
  if (token) return { token };
  if (clientId && clientSecret) return { clientId, clientSecret };
  if (exchangeScope && !clientId && !clientSecret) return exchangeIn(settings);
  const missing = [!clientId && "EQUINIX_API_CLIENTID", !clientSecret && "EQUINIX_API_CLIENTSECRET"].filter(Boolean);
  throw new UsageError(
    `Equinix credentials are missing: set ${missing.join(" and ")} (or EQUINIX_API_TOKEN), or name a file with --env-file.\n` +
      "To try the server without an account, add --demo.",
  );
}
