import { type ParseArgsConfig, parseArgs } from "node:util";
import { ACTING_TOOLSETS } from "../policy/toolsets.ts";
import { messageOf, UsageError } from "../text/failure.ts";
import { parseSettings, type Settings } from "./settings.ts";

export function parseFlags<const Options extends ParseArgsConfig["options"]>(
  args: string[],
  options: Options,
  positionals = 0,
) {
  try {
    const parsed = parseArgs({ args, options, allowPositionals: true });
    if (parsed.positionals.length > positionals)
      throw new Error(`Unexpected argument '${parsed.positionals[positionals]}'`);
    return parsed;
  } catch (error) {
    throw new UsageError(`${messageOf(error)}\nRun equinix-fabric-mcp --help for the usage.`);
  }
}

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
} as const;

interface SettingFlags {
  demo?: boolean;
  toolsets?: string;
  "env-file"?: string;
}

/** A flag beats the environment, which beats the env file. */
export async function loadSettings(flags: SettingFlags): Promise<Settings> {
  const path = flags["env-file"];
  const fromFile = path === undefined ? {} : (await import("./env-file.ts")).readEnvFile(path);
  // undici reads these from the environment, which some hosts clear.
  for (const [name, value] of Object.entries(fromFile))
    if (/^(https?|no)_proxy$/i.test(name)) process.env[name] ||= value;
  // Hosts pass unset variables as empty ones, which must not blank the file's.
  const set = Object.entries({
    ...process.env,
    ...(flags.toolsets && { EQUINIX_MCP_TOOLSETS: flags.toolsets }),
  }).filter(([, value]) => value);
  const settings = parseSettings({ ...fromFile, ...Object.fromEntries(set) });
  // A rate card that cannot be used is reported now, not at the first price.
  if (settings.rateCard) await (await import("./pricing.ts")).loadPricing(settings);
  if (flags.demo) for (const toolset of ACTING_TOOLSETS) settings.toolsets.add(toolset);
  return settings;
}
