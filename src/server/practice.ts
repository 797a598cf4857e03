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
  return { simulator, settings: { ...settings, ...account, ...exchange, ...storage } };
}
