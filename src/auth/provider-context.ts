import requestContext from "oidc-provider/lib/helpers/als.js";

let underWay = 0;

/**
 * Runs one request of the OAuth provider. The provider follows its requests with an `AsyncLocalStorage`, which before
 * Node 24 makes every promise of the process dearer until it is disabled. The next request enables it again.
 */
export async function inProviderContext(serve: () => Promise<void>): Promise<void> {
  underWay++;
  try {
    await serve();
  } finally {
    if (--underWay === 0) requestContext.disable();
  }
}
