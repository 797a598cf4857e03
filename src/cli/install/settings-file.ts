import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { isPath, SETTINGS, type Setting } from "../../server/settings/declarations.ts";
import { variableFor } from "../../server/settings/settings.ts";
import { type Environment, withHome } from "../../server/settings/variables.ts";
import { UsageError } from "../../util/failure.ts";
import { PRODUCT } from "../../util/product.ts";

export const configFolder = () => envPaths(PRODUCT.name, { suffix: "" }).config;

/** The env file that `install` points hosts at, unless it is given another. */
export const usualEnvFile = () => join(configFolder(), "settings.env");

/** What the server would take from this shell. A host started from the desktop would not see it. */
export function shellSettings(): Environment {
  const shell = { ...process.env };
  return Object.fromEntries(
    Object.values<Setting>(SETTINGS).flatMap((setting) => {
      const value = variableFor(setting, shell)?.value;
      return value ? [[setting.names[0], isPath(setting) ? resolve(withHome(value)) : value]] : [];
    }),
  );
}

/** The settings that this shell has, and that `sources` lack or give another value. */
export function differingFromShell(...sources: Environment[]): string[] {
  const shell = shellSettings();
  return Object.values<Setting>(SETTINGS).flatMap((setting) => {
    const [name] = setting.names;
    const theirs = sources.map((source) => variableFor(setting, source)).find(Boolean);
    return shell[name] && shell[name] !== theirs?.value ? name : [];
  });
}

export function assignment([name, value = ""]: [string, string | undefined]): string {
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
    `# Settings for ${PRODUCT.name}. Restart the host after a change. docs/reference/settings.md lists them all.`,
    ...toFillIn.map(({ names }) => `${names[0]}=`),
    ...Object.entries(settings).map(assignment),
    "",
    "# The default toolsets only read. This allows changes, each approved by a person:",
    "# EQUINIX_MCP_TOOLSETS=default,mutate",
  ];
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${lines.join("\n")}\n`, { mode: 0o600, flag: "wx" });
}
