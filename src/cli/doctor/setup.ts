import { existsSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { offerFor, toolCountWarning } from "../../mcp/offer.ts";
import { ACTING_TOOLSETS } from "../../policy/toolsets.ts";
import { openDatabase } from "../../store/open.ts";
import { messageOf } from "../../text/failure.ts";
import { sqliteLocation } from "../data-dir.ts";
import { readEnvFile } from "../env-file.ts";
import { ConfigFile } from "../install/config-file.ts";
import { HOSTS, type Host } from "../install/hosts.ts";
import { differingFromShell } from "../install/settings-file.ts";
import type { Settings } from "../settings.ts";
import { type Finding, fail, foreseen, ok, warn } from "./finding.ts";

export async function* checkSettings(settings: Settings, envFile: string | undefined): AsyncGenerator<Finding> {
  yield ok("Settings", `valid, from ${envFile ? `${envFile} and ` : ""}the environment`);
  if (envFile && process.platform !== "win32" && statSync(envFile).mode & 0o077)
    yield warn("Env file", "other users of this machine can read it", `Run chmod 600 on ${envFile}.`);
  const unseen = envFile ? differingFromShell(readEnvFile(envFile)) : [];
  if (unseen.length)
    yield warn(
      "Env file",
      `this shell overrides ${unseen.join(", ")}`,
      "A host may not see the shell's values. Put them in the file, or unset them.",
    );

  const count = offerFor(settings).definitions.length;
  const tooMany = toolCountWarning(count);
  yield tooMany
    ? warn("Tools", `${count} at ${settings.level}`, tooMany)
    : ok("Tools", `${count} at ${settings.level}`);

  const changing = ACTING_TOOLSETS.filter((name) => name !== "probe" && settings.toolsets.has(name));
  if (changing.length === 0) return yield ok("Changes", "switched off");
  yield settings.allowUnconfirmed
    ? warn(
        "Changes",
        "a host that has no forms can make them without asking anyone",
        "Replace EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS with EQUINIX_MCP_APPROVAL=form-or-browser.",
      )
    : ok("Changes", `${changing.join(", ")}, approved by ${settings.approval}`);
  const location = sqliteLocation(settings);
  try {
    await (await openDatabase(location)).close();
    yield ok("Journal", location.file);
  } catch (error) {
    yield fail(
      "Journal",
      messageOf(error),
      "No change is sent without it. Set EQUINIX_MCP_DATA_DIR to a folder that you can write to.",
    );
  }
}

function checkHost(name: string, host: Host, scope: string, path: string): Finding | undefined {
  try {
    const { entry } = new ConfigFile(path, host.section);
    if (!entry) return undefined;
    const gone = [entry.command, entry.args]
      .flat()
      .find((word) => typeof word === "string" && isAbsolute(word) && !existsSync(word));
    if (!gone) return ok(host.title, `registered in ${path}`);
    return fail(
      host.title,
      `${path} points at ${gone}, which is gone`,
      `Run equinix-fabric-mcp install ${name} --scope ${scope} again.`,
    );
  } catch (error) {
    return warn(host.title, foreseen(error).message, "Mend the file, if you use this host.");
  }
}

/** An entry holds absolute paths, which an upgrade of Node or a moved folder breaks. */
export function checkHosts(): Finding[] {
  return [...HOSTS].flatMap(([name, host]) => {
    const { user, project } = host.files;
    const files = Object.entries({ user: user(), project: project?.() === user() ? undefined : project?.() });
    return files.flatMap(([scope, path]) => (path && checkHost(name, host, scope, path)) || []);
  });
}
