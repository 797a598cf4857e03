import type { Dispatcher } from "undici";
import { COMPANY_START_PATH } from "../../auth/company/company.ts";
import { originsOf } from "../../auth/loopback-names.ts";
import { type CompanyNetwork, poolsThrough, through } from "../../fabric/client/dispatcher.ts";
import { innermostCause } from "../../fabric/client/no-answer.ts";
import { quoted } from "../../util/escape.ts";
import { messageOf } from "../../util/failure.ts";
import { at, listAt, textAt } from "../../util/json.ts";
import { type CheckResult, fail, ok } from "./check-result.ts";

const TIMEOUT_MS = 10_000;
const PROXY_FIX = "Have the proxy pass every path on to the server, /.well-known/ included, with its headers.";
const PUBLIC_URL_FIX = "Set the server's EQUINIX_MCP_PUBLIC_URL to the origin that people use, or use the one it has.";

function fixForStatus(status: number): string {
  if (status === 403) return `${PUBLIC_URL_FIX} A proxy must keep the Host header.`;
  if (status >= 500) return "Check the server's log and its /readyz.";
  return status < 300
    ? "Something else answers there, or a proxy signs requests in. Check the URL."
    : "Check the URL: it ends in /fabric, and must not redirect.";
}

/** Follows the steps that a host takes before a sign-in. It sends no credentials and stays on the URL's origin. */
async function* discover(dispatcher: Dispatcher, url: string): AsyncGenerator<CheckResult> {
  const { origin } = new URL(url);
  const options: RequestInit = { ...through(dispatcher), redirect: "manual" };
  const jsonAt = async (address: string) => (await fetch(address, options)).json().catch(() => undefined);
  const challenge = await fetch(url, {
    ...options,
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  await challenge.body?.cancel();
  const { status } = challenge;
  if (status !== 401)
    return yield fail("Endpoint", `${url} answered HTTP ${status}, not a request to sign in`, fixForStatus(status));
  const [, address] = /resource_metadata="([^"]+)"/.exec(challenge.headers.get("www-authenticate") ?? "") ?? [];
  if (!address) return yield fail("Endpoint", "its 401 does not say where the metadata is", PROXY_FIX);
  if (!address.startsWith(`${origin}/`))
    return yield fail("Endpoint", `it sends hosts to another origin: ${quoted(address, 200)}`, PUBLIC_URL_FIX);
  yield ok("Endpoint", `${url} asks for a sign-in`);

  const resource = await jsonAt(address);
  const [named, issuer] = [textAt(resource, "resource"), textAt(resource, "authorization_servers", 0)];
  if (!named || !issuer) return yield fail("Resource metadata", `there is none at ${address}`, PROXY_FIX);
  const claim = `it names ${quoted(named, 200)}, signed in at ${quoted(issuer, 200)}`;
  if (named !== url || !originsOf(origin).includes(issuer))
    return yield fail("Resource metadata", claim, PUBLIC_URL_FIX);
  yield ok("Resource metadata", `levels ${listAt(resource, "scopes_supported").join(", ")}`);

  const server = await jsonAt(`${origin}/.well-known/oauth-authorization-server`);
  const ways = [
    textAt(server, "registration_endpoint") && "dynamic registration",
    at(server, "client_id_metadata_document_supported") && "published metadata",
  ].filter(Boolean);
  const isOurs = (name: string) => textAt(server, name)?.startsWith(`${issuer}/`);
  const lacking = Object.entries({
    "the same issuer": textAt(server, "issuer") === issuer,
    "endpoints on this origin": isOurs("authorization_endpoint") && isOurs("token_endpoint"),
    "PKCE S256": listAt(server, "code_challenge_methods_supported").includes("S256"),
    "a way for clients to register": ways.length > 0,
  }).flatMap(([need, isMet]) => (isMet ? [] : need));
  yield lacking.length
    ? fail("Authorization server", `its metadata lacks ${lacking.join(", ")}`, PROXY_FIX)
    : ok("Authorization server", `PKCE S256; clients join by ${ways.join(" or ")}`);

  // A server that has no company sign-in answers with its own sign-in page.
  const start = await fetch(`${issuer}${COMPANY_START_PATH}`, options);
  await start.body?.cancel();
  const provider = new URL(start.headers.get("location") ?? "", issuer);
  const redirectUri = provider.searchParams.get("redirect_uri");
  if (redirectUri)
    yield ok("Company sign-in", `at ${provider.host}, which must allow the redirect ${quoted(redirectUri, 200)}`);
  else if ([403, 502].includes(start.status))
    yield fail("Company sign-in", "the server cannot use its provider", "Run doctor there, with its settings.");
}

export async function* checkRemote(url: string, network: CompanyNetwork): AsyncGenerator<CheckResult> {
  const limits = { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS, maxResponseSize: 1024 * 1024 };
  const dispatcher = poolsThrough(network)(limits);
  try {
    yield* discover(dispatcher, url);
  } catch (error) {
    const cause = innermostCause(error);
    // A proxy's refusal has the code of an abort, and its HTTP status in the message.
    const code = textAt(cause, "code");
    const reason = code && code !== "UND_ERR_ABORTED" ? code : messageOf(cause);
    yield fail(
      "Reachability",
      `${url} did not answer (${reason})`,
      "Check that the server is running. On a company network, check HTTPS_PROXY, with its password, and NODE_EXTRA_CA_CERTS.",
    );
  } finally {
    await dispatcher.destroy();
  }
}
