import { errors } from "oidc-provider";
import { applySSRFProtection } from "oidc-provider/lib/helpers/fetch_request.js";
import { directPool, through } from "../fabric/client/dispatcher.ts";
import type { JsonRecord } from "../util/json.ts";

// Everything else is unused here, and some of it would have the provider fetch an address of the client's choosing.
const KEPT = new Set([
  "client_id",
  "client_id_issued_at",
  "client_name",
  "client_secret",
  "client_secret_expires_at",
  "grant_types",
  "redirect_uris",
  "response_types",
  "token_endpoint_auth_method",
  "token_endpoint_auth_methods_supported",
]);
const GRANT_TYPES = ["authorization_code", "refresh_token"];
// Anyone may register, and each registration is a row.
const MOST_BYTES = 4096;

/** Reduces what a client says of itself to what this server uses, since real hosts declare scopes and grants it lacks. */
export function tidyClientMetadata(metadata: JsonRecord): void {
  for (const name of Object.keys(metadata)) if (!KEPT.has(name)) delete metadata[name];
  // The rules for native apps are the ones that MCP needs: https, a private scheme, or http on any loopback port.
  metadata.application_type = "native";
  // Every client may refresh, whatever it declared. A stored registration passes through here too, each time it is read.
  const declared = metadata.grant_types ?? GRANT_TYPES;
  if (Array.isArray(declared))
    metadata.grant_types = GRANT_TYPES.filter((type) => type === "refresh_token" || declared.includes(type));
  if (Buffer.byteLength(JSON.stringify({ ...metadata, grant_types: undefined })) > MOST_BYTES)
    throw new errors.InvalidClientMetadata(`the client's name and addresses must fit in ${MOST_BYTES} bytes`);
}

/**
 * Fetches clients' metadata documents while trusting more certificate authorities. The provider's own agent takes none,
 * so this one replaces it and gets the provider's check that the address is public. That check rules out a proxy.
 */
export function fetchTrusting(extraCertificates: string): typeof fetch {
  const dispatcher = applySSRFProtection(directPool(extraCertificates));
  return (url, options) => fetch(url, { ...options, ...through(dispatcher) });
}
