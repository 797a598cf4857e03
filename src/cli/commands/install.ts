import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { SETTINGS } from "../../server/settings/declarations.ts";
import { companyNetworkOf } from "../../server/settings/network.ts";
import { parseSettings, variableFor } from "../../server/settings/settings.ts";
import { withHome } from "../../server/settings/variables.ts";
import { hasCredentials } from "../../server/upstream.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { quoted } from "../../util/escape.ts";
import { UsageError } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { readEnvFile } from "../env-file.ts";
import { readConfigFile } from "../install/config-file.ts";
import { localEntry, remoteEntry, serverUrlOf } from "../install/entry.ts";
import { formatOf } from "../install/formats.ts";
import { ENTRY_NAME, HOSTS, type Host, scopeOf } from "../install/hosts.ts";
import {
  addToEnvFile,
  certificateStoreVariables,
  configFolder,
  createEnvFile,
  differingFromShell,
  missingNetworkSettings,
  shellSettings,
  usualEnvFile,
} from "../install/settings-file.ts";
import { type FlagsOf, parseFlags, SETTING_FLAGS } from "../invocation.ts";
import { say } from "../output.ts";

const FLAGS = {
  ...SETTING_FLAGS,
  url: { type: "string" },
  scope: { type: "string" },
  print: { type: "boolean" },
} as const;
type InstallFlags = FlagsOf<typeof FLAGS>;

interface Registration {
  entry(earlier?: JsonRecord): JsonRecord;
  /** Makes what the entry points at, and gives what to tell the person. */
  prepare(): (string | false | undefined)[];
}

function hostNamed(name: string | undefined): Host {
  const host = HOSTS.get(name?.toLowerCase() ?? "");
  if (host) return host;
  const problem = name ? `Unknown client ${quoted(name)}.${didYouMean(name, HOSTS.keys())}` : "Name a client.";
  throw new UsageError(`${problem} The clients are ${[...HOSTS.keys()].join(", ")}.`);
}

function local(host: Host, { demo, toolsets, "env-file": named }: InstallFlags): Registration {
  const envFile = named === undefined ? (demo ? undefined : usualEnvFile()) : resolve(withHome(named));
  const isNew = envFile !== undefined && named === undefined && !existsSync(envFile);
  const shell = demo ? {} : shellSettings();
  const variables = envFile && !isNew ? readEnvFile(envFile) : shell;
  const { forFile = {}, forEntry = {} } = envFile && !isNew && !demo ? missingNetworkSettings(envFile, variables) : {};
  const forNode = demo ? {} : certificateStoreVariables();
  // A new file is checked against the shell itself, so that a misspelt setting is refused instead of left behind.
  const checked = isNew ? { ...process.env } : variables;
  const settings = parseSettings({ EQUINIX_MCP_TOOLSETS: toolsets }, forFile, forEntry, checked);
  if (!demo) companyNetworkOf(settings);

  const flags = [
    ...(demo ? ["--demo"] : []),
    ...(envFile ? ["--env-file", envFile] : []),
    ...(toolsets ? ["--toolsets", toolsets] : []),
  ];
  const inBrowser = host.lacksForms && !variableFor(SETTINGS.approval, variables) && !settings.allowUnconfirmed;
  const carried = { ...forEntry, ...forNode };
  return {
    entry: (earlier) =>
      localEntry(host, flags, { ...carried, ...(inBrowser && { EQUINIX_MCP_APPROVAL: "browser" }) }, earlier),
    prepare() {
      if (isNew) createEnvFile(envFile, shell);
      else if (envFile) addToEnvFile(envFile, forFile);
      const [copied, added, inEntry] = [shell, forFile, carried].map((settings) => Object.keys(settings).join(", "));
      const unseen = demo ? [] : differingFromShell(forFile, forEntry, variables);
      return [
        isNew && `Made ${envFile}, which only you can read${copied && `, with this shell's ${copied}`}.`,
        !isNew && envFile && `Settings come from ${envFile}.`,
        added !== "" && `Added this shell's ${added} to it.`,
        unseen.length > 0 &&
          `That file differs from this shell in ${unseen.join(", ")}. The host will use the file, so put there what it needs.`,
        !demo &&
          !hasCredentials(settings) &&
          "Put your Equinix client id and secret in that file, then run `equinix-fabric-mcp doctor`.",
        inEntry !== "" && `The entry has this shell's ${inEntry}.`,
        inBrowser && `${host.title} cannot show the approval form, so changes will be approved in your browser.`,
      ];
    },
  };
}

export async function run(args: string[]): Promise<void> {
  const { values: flags, positionals } = parseFlags(args, FLAGS, 1);
  const host = hostNamed(positionals[0]);
  const scope = scopeOf(flags.scope);
  const path = host.files[scope]?.();
  if (!path) throw new UsageError(`${host.title} has no project scope.`);
  const url = flags.url === undefined ? undefined : serverUrlOf(flags.url);
  if (url && (flags.demo || flags.toolsets || flags["env-file"]))
    throw new UsageError(
      "--url cannot go with --demo, --toolsets or --env-file: a remote server has its own settings.",
    );
  if (url && !host.remote)
    return say(`Nothing was written: ${host.title}'s file takes only local servers.`, host.signIn, url);

  const registration: Registration = url
    ? { entry: (earlier) => remoteEntry(host, url, earlier), prepare: () => [host.signIn] }
    : local(host, flags);
  if (flags.print) {
    process.stderr.write(`For ${path}:\n`);
    return say(formatOf(path).withEntry("", host.section, registration.entry()).trimEnd());
  }

  const file = readConfigFile(path, host.section);
  const entry = registration.entry(file.entry);
  const text = file.textWith(entry);
  const notes = registration.prepare();
  const backup = text && file.replace(text, join(configFolder(), "backups"));
  const lines = [
    text ? `${file.entry ? "Updated" : "Added"} ${ENTRY_NAME} in ${path}.` : `${path} is already up to date.`,
    backup && `The file as it was is at ${backup}.`,
    scope === "project" && !url && "The entry holds this machine's paths, so it will not work for others.",
    ...notes,
    host.trust?.[scope],
    `Restart ${host.title}, then ask: "List the Fabric metros."`,
  ];
  say(...lines.filter((line) => typeof line === "string"));
}
