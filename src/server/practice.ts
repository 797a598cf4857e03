import { join } from "node:path";
import { randomSecret } from "../auth/random.ts";
import { startSimulator } from "../simulator/index.ts";
import type { Settings } from "./settings/settings.ts";

/** Starts the embedded simulator, and gives settings that can reach nothing real and keep no file. */
export async function startPractice(settings: Settings) {
  const simulator = await startSimulator({ logRequests: false });
  const { clientId, clientSecret } = simulator.accounts.admin;
  const account = { endpoint: simulator.url, clientId, clientSecret, token: undefined };
  const exchange = { stsEndpoint: simulator.url, subjectToken: undefined, subjectTokenVariable: undefined };
  const storage = { inMemory: true, secret: randomSecret(), databaseUrl: undefined } as const;
  return { simulator, settings: { ...settings, ...account, ...exchange, ...storage, paceWrites: false } };
}

/**
 * The same for `serve`. Hosts remember their registration and tokens, so given a data folder it keeps those too,
 * in a folder of their own that no real server reads.
 */
export async function startServedPractice(given: Settings) {
  const { simulator, settings } = await startPractice(given);
  const dataDir = given.dataDir && join(given.dataDir, "practice");
  return { simulator, settings: dataDir ? { ...settings, dataDir, inMemory: undefined, secret: undefined } : settings };
}
