import { createServer } from "node:http";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { connectClient } from "./harness.ts";
import { listenOnLoopback } from "./remote-core.ts";

/** A host's side of OAuth: what the SDK asks it to remember, and a loopback callback. */
export async function startHost(clientMetadataUrl?: string) {
  const callback = createServer((request, response) => response.end(`Cookies: ${request.headers.cookie}`));
  const redirectUrl = `http://127.0.0.1:${await listenOnLoopback(callback)}/callback`;
  onTestFinished(() => void callback.close());
  const kept: Record<string, any> = {};
  const keep = (name: string) => (value: unknown) => void Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: "Registered client",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("address"),
    invalidateCredentials: () => keep("tokens")(undefined),
  };
  return { kept, authProvider, redirectUrl };
}

/** A host that was given `url` and has no token yet. `address` is the page that it would open. */
export async function hostAskingToSignIn(url: string) {
  const { kept, authProvider, redirectUrl } = await startHost();
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const first = transport();
  await expect(new Client({ name: "host", version: "1" }).connect(first)).rejects.toThrow(UnauthorizedError);
  return {
    address: kept.address.href as string,
    kept,
    /** Approves on the page, and connects with the token that this gives. */
    async approveOn(page: Page) {
      await page.getByRole("button", { name: "Approve" }).click();
      await page.waitForURL(`${redirectUrl}?*`);
      await first.finishAuth(new URL(page.url()).searchParams);
      return connectClient(transport());
    },
  };
}
