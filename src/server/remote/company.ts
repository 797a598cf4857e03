import { companyOf } from "../../auth/company/company.ts";
import { poolsThrough, through } from "../../fabric/client/dispatcher.ts";
import { UsageError } from "../../util/failure.ts";
import { openTokenService } from "../services.ts";
import { SETTINGS } from "../settings/declarations.ts";
import { companyNetworkOf } from "../settings/network.ts";
import type { Settings } from "../settings/settings.ts";

const NEEDED = ["oidcIssuer", "oidcClientId", "oidcClientSecret", "exchangeScope"] as const;

export const namesProvider = ({ oidcIssuer, oidcClientId, oidcClientSecret }: Settings) =>
  Boolean(oidcIssuer || oidcClientId || oidcClientSecret);

/** The settings of company sign-in, or `undefined` if it is off. Half of them is an error. */
export function companySettingsOf(settings: Settings) {
  const { oidcIssuer: issuer, oidcClientId: clientId, oidcClientSecret: clientSecret, exchangeScope: scope } = settings;
  if (issuer && clientId && clientSecret && scope) return { issuer, clientId, clientSecret, scope };
  // A scope beside an id token is a stdio server's, whose env file this may be too.
  if (!namesProvider(settings) && (!scope || settings.subjectToken || settings.subjectTokenVariable)) return undefined;
  const names = (isSet: boolean) =>
    NEEDED.filter((key) => Boolean(settings[key]) === isSet)
      .map((key) => SETTINGS[key].names[0])
      .join(", ");
  throw new UsageError(`Company sign-in is half set up. Set ${names(false)} too, or remove ${names(true)}.`);
}

/** The company's provider and Equinix's token service, both reached through the company's network. */
export function openCompany(settings: Settings) {
  const given = companySettingsOf(settings);
  if (!given) return undefined;
  const pools = poolsThrough(companyNetworkOf(settings, given.issuer))({ maxResponseSize: 1024 * 1024 });
  const fetchThrough = (url: string, init: RequestInit) => fetch(url, { ...init, ...through(pools) });
  const tokenService = openTokenService(settings, given.scope);
  return {
    company: companyOf({ ...given, timeoutMs: settings.apiTimeoutMs, fetch: fetchThrough }, tokenService),
    close: () => Promise.all([pools.destroy(), tokenService.close()]),
  };
}
