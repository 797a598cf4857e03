import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Simulator, startSimulator } from "../simulator/index.ts";
import type { Settings } from "./settings.ts";

/** Starts the embedded simulator, and gives settings that can reach nothing real. */
export async function startPractice(settings: Settings): Promise<{ simulator: Simulator; settings: Settings }> {
  const simulator = await startSimulator({ logRequests: false });
  const dataDir = mkdtempSync(join(tmpdir(), "equinix-fabric-mcp-demo-"));
  process.once("exit", () => rmSync(dataDir, { recursive: true, force: true }));
  const { clientId, clientSecret } = simulator.accounts.admin;
  const real = {
    token: undefined,
    databaseUrl: undefined,
    secret: randomBytes(32).toString("hex"),
    inMemory: true as const,
  };
  return { simulator, settings: { ...settings, ...real, endpoint: simulator.url, clientId, clientSecret, dataDir } };
}
