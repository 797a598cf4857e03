import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { UsageError } from "../../text/failure.ts";
import { PRODUCT } from "../../text/product.ts";
import { PATH_SETTINGS, SETTING_NAMES } from "../env-file.ts";
import { type Environment, SETTINGS } from "../settings.ts";

export const configFolder = () => envPaths(PRODUCT.name, { suffix: "" }).config;

/** The env file that `install` points hosts at, unless it is given another. */
export const usualEnvFile = () => join(configFolder(), "settings.env");

// A misspelt setting is taken too, so that it is refused instead of left behind.
const isNeeded = (name: string) => SETTING_NAMES.includes(name) || /^(EQUINIX_MCP_|(HTTPS|NO)_PROXY$)/i.test(name);

/** What the server would take from this shell. A host started from the desktop would not see it. */
export function shellSettings(): Environment {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, given]) => {
      const value = isNeeded(name) && given?.trim();
      return value ? [[name, PATH_SETTINGS.includes(name) ? resolve(value) : value]] : [];
    }),
  );
}

export function differingFromShell(variables: Environment): string[] {
  return Object.entries(shellSettings()).flatMap(([name, value]) => (variables[name] === value ? [] : name));
}

function assignment([name, value = ""]: [string, string | undefined]): string {
  if (/^[\w@%+=:,./-]*$/.test(value)) return `${name}=${value}`;
  const quote = ["'", '"'].find((mark) => !value.includes(mark));
  if (!quote || /[\r\n]/.test(value))
    throw new UsageError(`${name} holds a line break or both kinds of quote, so it cannot go in an env file.`);
  return `${name}=${quote}${value}${quote}`;
}

export function createEnvFile(path: string, settings: Environment): void {
  const toFillIn = [SETTINGS.clientId, SETTINGS.clientSecret].filter(
    ({ names }) => !names.some((name) => settings[name]),
  );
  const lines = [
    `# Settings for ${PRODUCT.name}. Restart the host after a change. docs/settings.md lists them all.`,
    ...toFillIn.map(({ names }) => `${names[0]}=`),
    ...Object.entries(settings).map(assignment),
    "",
    "# The default toolsets only read. This allows changes, each approved by a person:",
    "# EQUINIX_MCP_TOOLSETS=default,mutate",
  ];
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${lines.join("\n")}\n`, { mode: 0o600, flag: "wx" });
}
