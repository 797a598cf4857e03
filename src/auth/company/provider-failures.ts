import {
  AuthorizationResponseError,
  ClientError,
  ResponseBodyError,
  WWWAuthenticateChallengeError,
} from "openid-client";
import { whyUnanswered } from "../../fabric/client/no-answer.ts";
import { capped } from "../../util/escape.ts";
import { Failure, messageOf } from "../../util/failure.ts";
import { textAt } from "../../util/json.ts";

const PROVIDER = "Your company's sign-in provider";
const CHECK_SETTINGS = "The operator should check EQUINIX_MCP_OIDC_ISSUER and this server's client at the provider.";
const CHECK_CLIENT = "The operator should check EQUINIX_MCP_OIDC_CLIENT_ID and EQUINIX_MCP_OIDC_CLIENT_SECRET.";

// What providers answer for a refresh token that is dead. LemonLDAP::NG's is `invalid_request`.
const ENDED = [
  "invalid_grant",
  "invalid_request",
  "access_denied",
  "consent_required",
  "interaction_required",
  "login_required",
];
const PASSING = ["server_error", "temporarily_unavailable"];

const isOutage = (status: number) => status >= 500 || [404, 407, 408, 429].includes(status);

function unavailable(reason: string, cause: unknown): Failure {
  return new Failure("provider_unavailable", `${PROVIDER} is not answering: ${reason}.`, {
    next: "No access has ended. Try again shortly. If it lasts, the operator should run doctor.",
    cause,
  });
}

export const providerRefused = (what: string, next = CHECK_SETTINGS) =>
  new Failure("provider_refused", `${PROVIDER} ${what}.`, { next });

function failureOfOAuthError(code: string, description: string | undefined, refreshToken: string | undefined): Failure {
  const words = description ? `${description} (${code})` : code;
  const said = capped(refreshToken ? words.replaceAll(refreshToken, "[hidden]") : words, 300);
  if (PASSING.includes(code)) return unavailable(said, undefined);
  if (code === "invalid_client") return providerRefused(`did not accept this server: ${said}`, CHECK_CLIENT);
  if (refreshToken && ENDED.includes(code))
    return new Failure("credentials_refused", `${PROVIDER} has ended your sign-in, or disabled your account.`, {
      next: "Sign in again. If you cannot, ask your company's administrator.",
      details: { provider_error: said },
    });
  return providerRefused(`refused the sign-in: ${said}`, "Try again, or ask your company's administrator.");
}

/**
 * Puts an error of the OpenID library in plain words. Only the provider's own verdict on a `refreshToken` gives
 * `credentials_refused`, which ends a person's access.
 */
export function providerFailure(error: unknown, refreshToken?: string): Failure {
  if (error instanceof AuthorizationResponseError || (error instanceof ResponseBodyError && !isOutage(error.status)))
    return failureOfOAuthError(error.error, error.error_description, refreshToken);
  if (error instanceof WWWAuthenticateChallengeError)
    return providerRefused("did not accept this server", CHECK_CLIENT);
  const answer = error instanceof ResponseBodyError ? error : error instanceof ClientError && error.cause;
  if (answer instanceof ResponseBodyError || answer instanceof Response)
    return unavailable(`the answer was HTTP ${answer.status}, and not one of OpenID's`, error);
  const isInvalid = error instanceof ClientError && /^OAUTH_(?!TIMEOUT|ABORT|PARSE_ERROR)/.test(error.code ?? "");
  if (!isInvalid) return unavailable(whyUnanswered(error, "the provider"), error);
  return providerRefused(`gave an answer that cannot be used: ${textAt(error.cause, "message") ?? messageOf(error)}`);
}
