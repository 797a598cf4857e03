import { createHash, generateKeyPairSync, type KeyObject } from "node:crypto";
import { Hono } from "hono";
import { SignJWT } from "jose";
import { COMPANY_CALLBACK_PATH, companyOf } from "../../auth/company/company.ts";
import { EXCHANGE_SCOPE, type Simulator } from "../../simulator/index.ts";
import type { Sealer } from "../../store/sealer.ts";
import { Page } from "../../web/layout.tsx";
import { openTokenService } from "../services.ts";
import type { Settings } from "../settings/settings.ts";

const PATH = "/practice/provider";
const CLIENT = { clientId: "fabric-mcp", clientSecret: "practice" };

interface Code {
  role: string;
  nonce?: string;
  challenge?: string;
}

/**
 * An OpenID provider at which anyone picks a role. Its codes and refresh tokens are sealed and not stored, so they
 * outlive a restart whenever the server's secret does.
 */
function providerAt(origin: string, { accounts }: Simulator, sealer: Sealer, key: KeyObject) {
  const issuer = `${origin}${PATH}`;
  const roles = new Map(Object.entries(accounts));
  const idTokenOf = ({ role, nonce }: Code) =>
    new SignJWT({ sub: role, nonce, email: roles.get(role)?.userName, email_verified: true })
      .setProtectedHeader({ alg: "ES256" })
      .setIssuer(issuer)
      .setAudience(CLIENT.clientId)
      .setIssuedAt()
      .setExpirationTime("5m")
      .sign(key);

  return new Hono()
    .basePath(PATH)
    .get("/.well-known/openid-configuration", (c) =>
      c.json({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        id_token_signing_alg_values_supported: ["ES256"],
      }),
    )
    .get("/authorize", (c) => {
      const { state = "", nonce, code_challenge: challenge } = c.req.query();
      return c.html(
        <Page title="Example company sign-in" viewer={{ simulated: true }}>
          <p>This page stands in for your company's own. Pick who you are.</p>
          <form action={COMPANY_CALLBACK_PATH}>
            <input type="hidden" name="state" value={state} />
            {[...roles].map(([role, { userName, description }]) => (
              <button
                type="submit"
                class="choice"
                name="code"
                value={sealer.seal({ role, nonce, challenge }, "practice code")}
              >
                {userName}
                <small>{description}</small>
              </button>
            ))}
          </form>
        </Page>,
      );
    })
    .post("/token", async (c) => {
      const { code, code_verifier, refresh_token } = await c.req.parseBody();
      const challenge = createHash("sha256").update(String(code_verifier)).digest("base64url");
      const granted = code
        ? sealer.open<Code>(String(code), "practice code")
        : sealer.open<Code>(String(refresh_token), "practice refresh token");
      if (!granted || (code && granted.challenge !== challenge)) return c.json({ error: "invalid_grant" }, 400);
      return c.json({
        token_type: "Bearer",
        access_token: "unused",
        id_token: await idTokenOf(granted),
        refresh_token: sealer.seal({ role: granted.role }, "practice refresh token"),
      });
    });
}

/** Company sign-in for practice mode. The provider is served on the server's own origin, which any browser can reach. */
export function practiceCompany(settings: Settings, simulator: Simulator, origin: string, sealer: Sealer) {
  const issuer = `${origin}${PATH}`;
  const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  simulator.trustProvider({ issuer, audience: CLIENT.clientId, keys: { keys: [publicKey.export({ format: "jwk" })] } });
  const provider = providerAt(origin, simulator, sealer, privateKey);
  const fetch = async (url: string, init: RequestInit) => provider.request(url, init);
  const tokenService = openTokenService(settings, EXCHANGE_SCOPE);
  return {
    company: companyOf({ issuer, ...CLIENT, timeoutMs: settings.apiTimeoutMs, fetch }, tokenService),
    pages: provider,
    close: () => tokenService.close(),
  };
}
