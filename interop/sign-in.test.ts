import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { databaseOf } from "../test/support/remote.ts";
import {
  approveInBrowser,
  expireAccessTokens,
  type Remote,
  startRemote,
  startRemoteOnHttps,
} from "./support/remote.ts";
import { openTerminal } from "./support/terminal.ts";
import { newUser, type Program, trustProject, type User } from "./support/tools.ts";

const NAME = "equinix-fabric";
const CONNECTED = new RegExp(`${NAME}.* connected`, "i");

/** A browser that only notes the address that it is given. */
function browserOf({ home }: User) {
  const [browser, noted] = [join(home, "xdg-open"), join(home, "addresses")];
  writeFileSync(noted, "");
  writeFileSync(browser, `#!/bin/sh\necho "$1" >> "${noted}"\n`, { mode: 0o755 });
  const env = { BROWSER: browser, PATH: `${home}:${process.env.PATH}`, WAYLAND_DISPLAY: join(home, "display") };
  return { env, opened: () => readFileSync(noted, "utf8") };
}

/** Twice, so that the host must also have kept the refresh token that replaced its first. */
async function expectToOutliveTokens(remote: Remote, user: User, program: Program, alsoExpire = () => {}) {
  expect(await user.succeed(program, ["mcp", "list"])).toMatch(CONNECTED);
  for (const _ of [1, 2]) {
    await expireAccessTokens(remote);
    alsoExpire();
    expect(await user.succeed(program, ["mcp", "list"])).toMatch(CONNECTED);
  }
  const records = (await databaseOf(remote.env)).selectFrom("oauth_records").select("id_hash");
  const spent = await records.where("kind", "=", "RefreshToken").where("consumed_at", "is not", null).execute();
  expect(spent.length).toBeGreaterThanOrEqual(2);
}

test("OpenCode signs in, and keeps working past its token's expiry", async () => {
  const [remote, user] = [await startRemote(), newUser()];
  await user.succeed("server", ["install", "opencode", "--url", remote.url]);
  const login = user.start("opencode", ["mcp", "auth", NAME]);
  await fetch(await approveInBrowser(remote, login.output));
  expect(await login.ended).toMatchObject({ status: 0 });
  await expectToOutliveTokens(remote, user, "opencode");
});

test("Claude Code signs in, and keeps working past its token's expiry", async () => {
  // Its published metadata cannot be fetched from here.
  const [remote, user] = [await startRemote(undefined, { EQUINIX_MCP_CIMD: "false" }), newUser()];
  await user.succeed("server", ["install", "claude-code", "--url", remote.url]);
  const browser = browserOf(user);
  await openTerminal(user, "claude", ["mcp", "login", NAME], browser.env);
  await fetch(await approveInBrowser(remote, browser.opened));
  await expect.poll(() => user.succeed("claude", ["mcp", "list"]), { timeout: 60_000 }).toMatch(CONNECTED);
  await expectToOutliveTokens(remote, user, "claude");
});

test("Gemini CLI signs in to an intranet address, and keeps working past its token's expiry", async () => {
  // These checks have a network of their own, whose loopback interface can take a private address.
  const intranet = "10.0.0.1";
  execFileSync("ip", ["address", "replace", intranet, "dev", "lo"]);
  const remote = await startRemoteOnHttps(intranet);
  const user = newUser({ NODE_EXTRA_CA_CERTS: remote.certificateFile, GEMINI_API_KEY: "unused" });
  trustProject(user);
  const settings = { security: { auth: { selectedType: "gemini-api-key" } } };
  writeFileSync(join(user.home, ".gemini/settings.json"), JSON.stringify(settings));
  await user.succeed("server", ["install", "gemini", "--url", remote.url]);

  const browser = browserOf(user);
  const terminal = await openTerminal(user, "gemini", [], browser.env);
  await terminal.showing(/Do you want to continue/);
  await terminal.press("Enter");
  await fetch(await approveInBrowser(remote, browser.opened));
  const file = join(user.home, ".gemini/mcp-oauth-tokens.json");
  await expect.poll(() => existsSync(file), { timeout: 60_000 }).toBe(true);

  // It refreshes by its own clock, and not on a 401.
  const expireItsCopy = () =>
    writeFileSync(file, readFileSync(file, "utf8").replace(/"expiresAt": \d+/, `"expiresAt": ${Date.now()}`));
  await expectToOutliveTokens(remote, user, "gemini", expireItsCopy);
});
