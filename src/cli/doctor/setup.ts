import { statSync } from "node:fs";
import { enabledToolsFor, toolCountWarning } from "../../mcp/enabled-tools.ts";
import { ACTING_TOOLSETS } from "../../policy/toolsets.ts";
import { sqliteLocation } from "../../server/data-dir.ts";
import { companyNetworkOf } from "../../server/settings/network.ts";
import type { Settings } from "../../server/settings/settings.ts";
import { openDatabase } from "../../store/open.ts";
import { messageOf } from "../../util/failure.ts";
import { textAt } from "../../util/json.ts";
import { type CheckResult, fail, ok, warn } from "./check-result.ts";

/** The settings to check, and where they came from. */
export interface Setup {
  settings: Settings;
  source: string;
  envFile?: string;
  /** This shell's settings that a host would not get. */
  shellOnly: string[];
}

export async function* checkSettings({ settings, source, envFile, shellOnly }: Setup): AsyncGenerator<CheckResult> {
  yield ok("Settings", `valid, from ${[envFile, source].filter(Boolean).join(" and ")}`);
  if (envFile && process.platform !== "win32" && statSync(envFile).mode & 0o077)
    yield warn("Env file", "other users of this machine can read it", `Run chmod 600 on ${envFile}.`);
  if (shellOnly.length)
    yield warn(
      "Env file",
      `outside a host, this shell overrides ${shellOnly.join(", ")}`,
      "A host may not see the shell's values. Put them in the file, or unset them.",
    );
  const { proxy, noProxy } = companyNetworkOf(settings);
  if (proxy) {
    const { protocol, host, username } = new URL(proxy);
    const exceptions = noProxy ? `, except for ${noProxy}` : "";
    yield ok("Proxy", `${protocol}//${host}${username && ", with a password"}${exceptions}`);
  }

  const count = enabledToolsFor(settings).definitions.length;
  const tooMany = toolCountWarning(count);
  const tools = `${count} at ${settings.level}`;
  yield tooMany ? warn("Tools", tools, tooMany) : ok("Tools", tools);

  const changing = ACTING_TOOLSETS.filter((name) => name !== "probe" && settings.toolsets.has(name));
  if (changing.length === 0) return yield ok("Changes", "switched off");
  yield settings.allowUnconfirmed
    ? warn(
        "Changes",
        "a host that has no forms can make them without asking anyone",
        "Replace EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS with EQUINIX_MCP_APPROVAL=form-or-browser.",
      )
    : ok("Changes", `${changing.join(", ")}, approval mode ${settings.approval}`);
  if (settings.inMemory) return yield ok("Journal", "in memory");
  const location = sqliteLocation(settings);
  try {
    await (await openDatabase(location)).close();
    yield ok("Journal", location.file);
  } catch (error) {
    const next = textAt(error, "next") ?? "Set EQUINIX_MCP_DATA_DIR to a folder that you can write to.";
    yield fail("Journal", messageOf(error), `No change is sent without it. ${next}`);
  }
}
