import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { withBroker } from "../test/support/broker.ts";
import { ACCEPT, BUNDLE, connectClient, scratchDir, simulate } from "../test/support/harness.ts";
import { newUser, trustProject } from "./support/tools.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

test("the .mcpb is valid, and its server makes a change with the files that it holds", async () => {
  const [user, simulator] = [newUser(), await simulate()];
  const folder = join(user.project, "Claude Extensions");
  await user.succeed("mcpb", ["unpack", join(ROOT, "interop/server.mcpb"), folder]);
  await user.succeed("mcpb", ["validate", join(folder, "manifest.json")]);

  const { clientId, clientSecret } = simulator.accounts.admin;
  const config = await getMcpConfigForManifest({
    manifest: JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")),
    extensionPath: folder,
    systemDirs: {},
    userConfig: { client_id: clientId, client_secret: clientSecret, toolsets: "default,mutate", approval: "form" },
    pathSeparator: "/",
  });
  const env = { ...config!.env, EQUINIX_API_ENDPOINT: simulator.url, HOME: user.home };
  const transport = new StdioClientTransport({ ...config!, env, stderr: "ignore" });
  const mcp = withBroker(await connectClient(transport, { onForm: () => ACCEPT }));
  expect(await mcp.change()).toMatchObject({ executed: true });
});

test("Claude Code installs the plugin, with its skills and a server that connects", async () => {
  const [bin, simulator] = [scratchDir(), await simulate()];
  symlinkSync(BUNDLE, join(bin, "equinix-fabric-mcp"));
  const user = newUser({ PATH: `${bin}:${process.env.PATH}`, EQUINIX_API_ENDPOINT: simulator.url });
  trustProject(user);
  for (const path of [ROOT, join(ROOT, "plugin")])
    await user.succeed("claude", ["plugin", "validate", "--strict", path]);

  const { clientId, clientSecret } = simulator.accounts.admin;
  const settings = ["--config", `client_id=${clientId}`, "--config", `client_secret=${clientSecret}`];
  await user.succeed("claude", ["plugin", "install", "equinix-fabric", "--marketplace", ROOT, ...settings]);
  expect(await user.succeed("claude", ["mcp", "list"])).toMatch(/plugin:equinix-fabric:fabric.* Connected/);
  expect(await user.succeed("claude", ["plugin", "details", "equinix-fabric"])).toMatch(/Skills \(5\)/);
});
