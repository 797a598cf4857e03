declare module "oidc-provider/lib/helpers/fetch_request.js" {
  import type { Agent } from "undici";

  /** Has the agent close any connection to an address that is not public, before a request is sent. */
  export function applySSRFProtection(agent: Agent): Agent;
}

declare module "oidc-provider/lib/helpers/als.js" {
  import type { AsyncLocalStorage } from "node:async_hooks";

  /** Holds the context of the request that the provider is serving. */
  const requestContext: AsyncLocalStorage<unknown>;
  export default requestContext;
}
