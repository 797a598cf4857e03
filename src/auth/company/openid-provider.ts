import * as openid from "openid-client";
import { personAt } from "../../fabric/id-token.ts";
import { textAt } from "../../util/json.ts";
import { providerFailure, providerRefused } from "./provider-failures.ts";

export interface ProviderSettings {
  issuer: string;
  clientId: string;
  clientSecret: string;
  timeoutMs: number;
  fetch(url: string, init: RequestInit): Promise<Response>;
}

/** The secrets of one trip to the provider, which its answer must match. */
export interface SignInChecks {
  state: string;
  nonce: string;
  verifier: string;
}

/** What the provider gave for a code or a refresh token. */
export interface ProviderTokens {
  refreshToken: string | undefined;
  /** Throws if the provider gave no id token. */
  identity(): { idToken: string; person: string };
  /** `null` if the provider does not vouch for one. */
  verifiedAddress(): Promise<string | null>;
}

const STANDARD_ACCESS = { scope: "openid email offline_access" };
// Google refuses the standard scope for a refresh token, and has a parameter of its own.
const GOOGLE = "https://accounts.google.com";
const GOOGLE_ACCESS = { scope: "openid email", access_type: "offline" };

// Microsoft Entra ID has no `email_verified`. Its `xms_edov` says that the owner of the domain is verified.
const verificationIn = (claims: openid.UserInfoResponse) => claims.email_verified ?? claims.xms_edov;

/** Providers differ on how a secret in a Basic header is escaped, so it goes in the form wherever that is offered. */
const secretAuthentication =
  (secret: string): openid.ClientAuth =>
  (server, ...request) => {
    const takesForm = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (takesForm ? openid.ClientSecretPost : openid.ClientSecretBasic)(secret)(server, ...request);
  };

/** The company's OpenID provider. Every method fails with a `Failure` that is fit to show. */
export class OpenIdProvider {
  readonly #client: openid.Configuration;

  private constructor(client: openid.Configuration) {
    this.#client = client;
  }

  static async discover({ issuer, clientId, clientSecret, timeoutMs, fetch }: ProviderSettings) {
    const options = {
      timeout: Math.ceil(timeoutMs / 1000),
      [openid.customFetch]: fetch as openid.CustomFetch,
      // The setting takes plain http on loopback only.
      execute: issuer.startsWith("http:") ? [openid.allowInsecureRequests] : [],
    };
    const discovery = openid.discovery(new URL(issuer), clientId, {}, secretAuthentication(clientSecret), options);
    return new OpenIdProvider(await explained(discovery));
  }

  get metadata(): openid.ServerMetadata {
    return this.#client.serverMetadata();
  }

  async signInUrl(redirectUri: string, { state, nonce, verifier }: SignInChecks, askConsent: boolean): Promise<URL> {
    return openid.buildAuthorizationUrl(this.#client, {
      redirect_uri: redirectUri,
      ...(this.metadata.issuer === GOOGLE ? GOOGLE_ACCESS : STANDARD_ACCESS),
      code_challenge: await openid.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
      ...(askConsent && { prompt: "consent" }),
    });
  }

  async redeem(callback: URL, { state, nonce, verifier }: SignInChecks): Promise<ProviderTokens> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    return this.#read(await explained(openid.authorizationCodeGrant(this.#client, callback, checks)));
  }

  async refresh(refreshToken: string): Promise<ProviderTokens> {
    return this.#read(await explained(openid.refreshTokenGrant(this.#client, refreshToken), refreshToken));
  }

  #read(tokens: openid.TokenEndpointResponse & openid.TokenEndpointResponseHelpers): ProviderTokens {
    const [idToken, claims] = [tokens.id_token, tokens.claims()];
    return {
      refreshToken: tokens.refresh_token,
      identity() {
        if (idToken && claims) return { idToken, person: personAt(claims.iss, claims.sub) };
        throw providerRefused(
          "gave no id token when the sign-in was renewed, and Equinix needs a fresh one every hour",
          "Your company's administrator should have it return an id token for a refresh token. Until then, sign in with an API application.",
        );
      },
      verifiedAddress: async () => {
        if (!claims) return null;
        // OpenID lets a provider leave the address out of the id token, and give it at its userinfo endpoint.
        const inToken = verificationIn(claims) !== undefined || !this.metadata.userinfo_endpoint;
        const said = inToken
          ? claims
          : await explained(openid.fetchUserInfo(this.#client, tokens.access_token, claims.sub));
        return (String(verificationIn(said)) === "true" && textAt(said, "email")) || null;
      },
    };
  }
}

function explained<T>(request: Promise<T>, refreshToken?: string): Promise<T> {
  return request.catch((error) => {
    throw providerFailure(error, refreshToken);
  });
}
