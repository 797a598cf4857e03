import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { NETWORK, withBroker } from "../support/broker.ts";
import { type ServerOptions, scratchDir, simulate } from "../support/harness.ts";

/** A stdio server whose BROWSER is a script that notes the address it was given. */
export async function startLocal<Client extends { call: any; attempt: any }>(
  connector: (simulator: any, options: ServerOptions) => Promise<Client>,
  options: ServerOptions = {},
) {
  const simulator = await simulate();
  const [script, noted] = [join(scratchDir(), "browser"), join(scratchDir(), "addresses")];
  writeFileSync(noted, "");
  writeFileSync(script, `#!/bin/sh\necho "$1" >> "${noted}"\n`, { mode: 0o755 });
  const env = {
    BROWSER: script,
    EQUINIX_MCP_TOOLSETS: "mutate",
    EQUINIX_MCP_APPROVAL: "browser",
    EQUINIX_MCP_ELICIT_TIMEOUT_MS: "100",
    ...options.env,
  };
  const mcp = withBroker(await connector(simulator, { ...options, env }));
  const opened = () => readFileSync(noted, "utf8").split("\n").filter(Boolean);

  async function putUp(change: object = NETWORK) {
    const before = opened().length;
    const pending = await mcp.change(change);
    expect(pending).toMatchObject({ executed: false, human_confirmation: { status: "pending" } });
    await expect.poll(opened, { timeout: 30_000 }).toHaveLength(before + 1);
    return { pending, address: opened().at(-1)! };
  }
  return { simulator, mcp, putUp, opened };
}
