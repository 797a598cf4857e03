declare module "oidc-provider/lib/helpers/fetch_request.js" {
  import type { Agent } from "undici";

  /** Has the agent close any connection to an address that is not public, before a request is sent. */
  export function applySSRFProtection(agent: Agent): Agent;
}
