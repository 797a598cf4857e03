import type { Credentials } from "../fabric/client/account.ts";
import { UsageError } from "../util/failure.ts";
import type { Settings } from "./settings/settings.ts";

export function endpointUrl({ endpoint, sandbox }: Settings): string {
  return endpoint ?? (sandbox ? "https://sandboxapi.equinix.com" : "https://api.equinix.com");
}

export const hasCredentials = ({ token, clientId, clientSecret }: Settings) =>
  Boolean(token || (clientId && clientSecret));

export function operatorCredentials({ token, clientId, clientSecret }: Settings): Credentials {
  if (token) return { token };
  if (clientId && clientSecret) return { clientId, clientSecret };
  const missing = [!clientId && "EQUINIX_API_CLIENTID", !clientSecret && "EQUINIX_API_CLIENTSECRET"].filter(Boolean);
  throw new UsageError(
    `Equinix credentials are missing: set ${missing.join(" and ")} (or EQUINIX_API_TOKEN), or name a file with --env-file.\n` +
      "To try the server without an account, add --demo.",
  );
}
