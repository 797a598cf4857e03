import { existsSync } from "node:fs";
import { type ParseArgsConfig, parseArgs } from "node:util";
import { ACTING_TOOLSETS } from "../policy/toolsets.ts";
import { settingNamed } from "../server/settings/declarations.ts";
import { companyNetworkOf } from "../server/settings/network.ts";
import { parseSettings, type Settings } from "../server/settings/settings.ts";
import { type Environment, isPlaceholder, isUnfilled, withHome } from "../server/settings/variables.ts";
import { messageOf, UsageError } from "../util/failure.ts";

/** Leaves out each argument that a host did not fill in, with the flag whose value it is. */
function filledIn(args: string[], options: ParseArgsConfig["options"]): string[] {
  return args.filter((word, index) => {
    const takesValue = word.startsWith("--") && options?.[word.slice(2)]?.type === "string";
    return !isPlaceholder(takesValue ? (args[index + 1] ?? "") : word.replace(/^--[\w-]+=/, ""));
  });
}

export function parseFlags<const Options extends ParseArgsConfig["options"]>(
  args: string[],
  options: Options,
  positionals = 0,
) {
  try {
    const parsed = parseArgs({ args: filledIn(args, options), options, allowPositionals: true });
    if (parsed.positionals.length > positionals)
      throw new Error(`Unexpected argument '${parsed.positionals[positionals]}'`);
    return parsed;
  } catch (error) {
    throw new UsageError(`${messageOf(error)}\nRun equinix-fabric-mcp --help for the usage.`);
  }
}

export type FlagsOf<Options extends ParseArgsConfig["options"]> = ReturnType<typeof parseFlags<Options>>["values"];

export function wholeFlag(name: string, value: string | undefined, most: number): number | undefined {
  if (value === undefined) return undefined;
  if (!/^\d+$/.test(value) || Number(value) > most)
    throw new UsageError(`--${name} must be a whole number from 0 to ${most}`);
  return Number(value);
}

export const SETTING_FLAGS = {
  demo: { type: "boolean" },
  toolsets: { type: "string" },
  "env-file": { type: "string" },
  "default-env-file": { type: "boolean" },
} as const;

export type SettingFlags = FlagsOf<typeof SETTING_FLAGS>;

/** The env file that the flags name. A host's arguments pass through no shell, so `~` is still there. */
export async function envFileOf(flags: SettingFlags): Promise<string | undefined> {
  if (flags["env-file"]) return withHome(flags["env-file"]);
  if (!flags["default-env-file"]) return undefined;
  const path = (await import("./install/settings-file.ts")).usualEnvFile();
  return existsSync(path) ? path : undefined;
}

export function unfilledSettings(environment: Environment): string[] {
  return Object.keys(environment).filter((name) => settingNamed(name) && isUnfilled(name.toUpperCase(), environment));
}

/** A flag beats the environments, in their order, which beat the env file. */
export async function readSettings(flags: SettingFlags, ...environments: Environment[]): Promise<Settings> {
  const path = await envFileOf(flags);
  const file = path ? (await import("./env-file.ts")).readEnvFile(path) : {};
  const settings = parseSettings({ EQUINIX_MCP_TOOLSETS: flags.toolsets }, ...environments, file);
  // A rate card, proxy or certificate file that cannot be used is reported now, not at the first call.
  if (settings.rateCard) await (await import("../server/rate-card-file.ts")).loadPricing(settings);
  if (flags.demo) for (const toolset of ACTING_TOOLSETS) settings.toolsets.add(toolset);
  else companyNetworkOf(settings);
  return settings;
}

/** This process's own settings. */
export async function loadSettings(flags: SettingFlags): Promise<Settings> {
  const environment = { ...process.env };
  const settings = await readSettings(flags, environment);
  const unfilled = unfilledSettings(environment);
  if (unfilled.length) {
    const log = (await import("../util/log.ts")).createLog(settings.logLevel);
    log.warn({ variables: unfilled }, "these variables were not filled in, and count as unset");
  }
  return settings;
}
