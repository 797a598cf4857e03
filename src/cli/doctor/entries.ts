import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { parseArgs } from "node:util";
import { type Environment, isPlaceholder, withHome } from "../../server/settings/variables.ts";
import { isRecord, type JsonRecord, listAt } from "../../util/json.ts";
import { readConfigFile } from "../install/config-file.ts";
import { thisProgram } from "../install/entry.ts";
import { HOSTS, type Host, type Launch } from "../install/hosts.ts";
import { usualEnvFile } from "../install/settings-file.ts";
import { SETTING_FLAGS, type SettingFlags } from "../invocation.ts";
import { asFailure, type CheckResult, fail, ok, warn } from "./check-result.ts";

/** A local server as a host starts it. */
export interface HostEntry extends Launch {
  title: string;
  path: string;
  /** The command that writes it again. */
  reinstall: string;
  env: Record<string, string>;
  cwd: string;
  flags: SettingFlags;
}

/** The text with its variables filled in, as the host would do it. */
function expanded({ variableReference: reference }: Host, text: unknown): string {
  if (!reference) return String(text);
  return String(text)
    .replace(/\$\{workspaceFolder\}/g, () => process.cwd())
    .replace(/\$\{userHome\}/g, homedir)
    .replace(reference, (written, ...rest) => {
      const { name, bare, fallback } = rest.at(-1);
      return process.env[name ?? bare] ?? fallback ?? written;
    });
}

function flagsIn(args: string[]): SettingFlags {
  const ours = args.slice(args.lastIndexOf("--") + 1);
  const { values } = parseArgs({ args: ours, options: SETTING_FLAGS, strict: false });
  const textOf = (value: unknown) => (typeof value === "string" && !isPlaceholder(value) ? value : undefined);
  return {
    demo: values.demo === true,
    toolsets: textOf(values.toolsets),
    "env-file": textOf(values["env-file"]),
    "default-env-file": values["default-env-file"] === true,
  };
}

function launchOf(host: Host, written: JsonRecord) {
  const [command = "", ...args] = [written.command, written.args ?? []].flat().map((word) => expanded(host, word));
  const declared = written[host.environmentKey ?? "env"];
  const own = isRecord(declared) ? declared : {};
  const cwd = typeof written.cwd === "string" ? resolve(expanded(host, written.cwd)) : process.cwd();
  const flags = flagsIn(args);
  flags["env-file"] &&= resolve(cwd, withHome(flags["env-file"]));
  const variables: Environment = Object.fromEntries([
    // Codex passes on the variables that the entry lists.
    ...listAt(written, "env_vars").map((name) => [name, process.env[String(name)]]),
    ...Object.entries(own).map(([name, value]) => [name, expanded(host, value)]),
  ]);
  // An entry that names no account of its own is meant for a host that is started from a terminal, and inherits its shell.
  const inherits =
    host.variableReference !== undefined &&
    !(flags.demo || flags["env-file"] || flags["default-env-file"]) &&
    !Object.keys(variables).some((name) => /^EQUINIX_(?!MCP_|SANDBOX|API_ENDPOINT)/.test(name));
  const env = Object.entries({ ...(inherits && process.env), ...variables }).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value] as const],
  );
  return { command, args, cwd, flags, env: Object.fromEntries(env), ownVariables: Object.keys(own) };
}

/** A project's file may have come with a repository, so by default only this very program, on the usual env file, is started from it. */
function isAsInstalled({ command, args, flags, ownVariables }: ReturnType<typeof launchOf>, written: JsonRecord) {
  return (
    command === process.execPath &&
    args[0] === "--" &&
    args[1] === thisProgram() &&
    (args[2] ?? "--").startsWith("--") &&
    (flags["env-file"] ?? usualEnvFile()) === usualEnvFile() &&
    ownVariables.every((name) => name === "EQUINIX_MCP_APPROVAL") &&
    !listAt(written, "env_vars").some((name) => /^EQUINIX_/i.test(String(name)))
  );
}

/** What a host's file says of this server. */
interface Finding {
  check: CheckResult;
  /** Absent unless it can be started. */
  entry?: HostEntry;
}

function readEntry(name: string, host: Host, scope: string, path: string, trustsProject: boolean): Finding | undefined {
  const { title } = host;
  const written = readConfigFile(path, host.section).entry;
  if (!written) return undefined;
  const check = ok(title, `registered in ${path}`);
  if (!written.command) return { check };
  const launch = launchOf(host, written);
  const reinstall = `equinix-fabric-mcp install ${name} --scope ${scope}`;
  const gone = [launch.command, ...launch.args].find((word) => isAbsolute(word) && !existsSync(word));
  if (gone) return { check: fail(title, `${path} points at ${gone}, which is gone`, `Run ${reinstall} again.`) };

  const skip = (why: string, fix: string) => ({ check: warn(title, `${path} was not tried: ${why}`, fix) });
  if (written.enabled === false || written.disabled === true)
    return skip("it is switched off", "Switch it on to use it.");
  if (written.envFile || /\$\{input:|\{file:/.test(JSON.stringify(written)))
    return skip("it needs values that only the host can supply", "Start it in the host, and read the host's log.");
  if (scope === "project" && !trustsProject && !isAsInstalled(launch, written))
    return skip(
      "it has a command, env file or variables of its own",
      "If you trust this project, run doctor --scope project.",
    );
  return { check, entry: { ...launch, title, path, reinstall } };
}

export function findEntries(trustsProject: boolean): Finding[] {
  return [...HOSTS].flatMap(([name, host]) => {
    const [user, project] = [host.files.user(), host.files.project?.()];
    return Object.entries(project && project !== user ? { user, project } : { user }).flatMap(([scope, path]) => {
      try {
        return readEntry(name, host, scope, path, trustsProject) ?? [];
      } catch (error) {
        return { check: warn(host.title, asFailure(error).message, "Mend the file, if you use this host.") };
      }
    });
  });
}
