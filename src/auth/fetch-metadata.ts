import { applySSRFProtection } from "oidc-provider/lib/helpers/fetch_request.js";
import { directPool, through } from "../fabric/client/dispatcher.ts";

/**
 * Fetches clients' metadata documents while trusting more certificate authorities. The provider's own agent takes none,
 * so this one replaces it and gets the provider's check that the address is public. That check rules out a proxy.
 */
export function fetchTrusting(extraCertificates: string): typeof fetch {
  const dispatcher = applySSRFProtection(directPool(extraCertificates));
  return (url, options) => fetch(url, { ...options, ...through(dispatcher) });
}
