import type { JSONWebKeySet } from "jose";
import { type AccountName, SIMULATED_ACCOUNTS } from "../accounts.ts";
import type { Reply } from "../errors.ts";
import type { Clock } from "../state/clock.ts";
import type { Tokens } from "./tokens.ts";

/** Equinix's documents give both paths. */
export const EXCHANGE_PATHS = ["/use/token", "/v1/token"];
export const EXCHANGE_SCOPE = "roleassignments:simulated";

/** An OpenID provider as a company's administrator registers it with Equinix. */
export interface TrustedProvider {
  issuer: string;
  /** The client id that its id tokens must be issued to. */
  audience: string;
  keys: JSONWebKeySet;
  /** The account whose roles each subject has. Default: a subject named after an account has that one's. */
  roles?: Record<string, AccountName>;
}

const OWN_NAMES = Object.fromEntries(Object.keys(SIMULATED_ACCOUNTS).map((name) => [name, name as AccountName]));

const refuse = (error: string, error_description: string): Reply => ({
  status: 400,
  body: { error, error_description },
});

/** The token service, which gives a Fabric token for a trusted provider's id token. */
export class TokenExchange {
  readonly #providers = new Map<string, TrustedProvider>();

  constructor(
    private readonly tokens: Tokens,
    private readonly clock: Clock,
  ) {}

  trust(provider: TrustedProvider): void {
    this.#providers.set(provider.issuer, provider);
  }

  async answer(form: URLSearchParams): Promise<Reply> {
    if (form.get("grant_type") !== "urn:ietf:params:oauth:grant-type:token-exchange")
      return refuse("unsupported_grant_type", "Send a form whose grant_type is token exchange");
    if (form.get("subject_token_type") !== "urn:ietf:params:oauth:token-type:id_token")
      return refuse("invalid_request", "The subject token must be an id token");
    if (form.get("scope") !== EXCHANGE_SCOPE) return refuse("invalid_scope", "No such organisation or access policy");
    try {
      const account = await this.#accountOf(form.get("subject_token") ?? "");
      const issued_token_type = "urn:ietf:params:oauth:token-type:access_token";
      const token = { access_token: this.tokens.issue(account), expires_in: this.tokens.lifeSeconds };
      return { status: 200, body: { ...token, issued_token_type, token_type: "Bearer" } };
    } catch (error) {
      return refuse("invalid_grant", error instanceof Error ? error.message : String(error));
    }
  }

  async #accountOf(idToken: string): Promise<AccountName> {
    // Loaded here, because most runs of the simulator exchange nothing.
    const { createLocalJWKSet, decodeJwt, jwtVerify } = await import("jose");
    const provider = this.#providers.get(decodeJwt(idToken).iss ?? "");
    if (!provider) throw new Error("The issuer is not trusted");
    const { issuer, audience, keys, roles = OWN_NAMES } = provider;
    const checks = { issuer, audience, requiredClaims: ["exp", "sub"], currentDate: new Date(this.clock.now()) };
    const { payload } = await jwtVerify(idToken, createLocalJWKSet(keys), checks);
    const account = new Map(Object.entries(roles)).get(payload.sub ?? "");
    if (!account || this.tokens.isDisabled(account)) throw new Error("The subject has no roles");
    return account;
  }
}
