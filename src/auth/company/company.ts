import type { TokenService } from "../../fabric/client/account.ts";
import { once } from "../../util/once.ts";
import type { ProviderSettings } from "./openid-provider.ts";

export const COMPANY_START_PATH = "/account/sign-in/company";
/** The redirect address that the company's administrator registers, after the server's origin. */
export const COMPANY_CALLBACK_PATH = "/account/sign-in/callback";

export type Company = ReturnType<typeof companyOf>;

/** Where a company's people sign in, and where their id tokens are exchanged. */
export function companyOf(settings: ProviderSettings, tokenService: TokenService) {
  return {
    issuer: new URL(settings.issuer).href,
    clientId: settings.clientId,
    timeoutMs: settings.timeoutMs,
    tokenService,
    /** The library is loaded and the provider asked at first use, so a provider that is down does not stop a start. */
    provider: once(async () => (await import("./openid-provider.ts")).OpenIdProvider.discover(settings)),
  };
}
