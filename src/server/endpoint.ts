import { Endpoint } from "../fabric/client/account.ts";
import { companyNetworkOf } from "./settings/network.ts";
import type { Settings } from "./settings/settings.ts";
import { endpointUrl } from "./upstream.ts";

export function openEndpoint(settings: Settings): Endpoint {
  const url = endpointUrl(settings);
  return new Endpoint(url, settings.apiTimeoutMs, companyNetworkOf(settings, url));
}
