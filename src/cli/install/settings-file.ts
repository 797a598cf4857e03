import { isUtf8 } from "node:buffer";
import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";
import { ALL_SETTINGS, isPath, NETWORK_SETTINGS, SETTINGS } from "../../server/settings/declarations.ts";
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
    ALL_SETTINGS.flatMap((setting) => {
      const value = variableFor(setting, shell)?.value;
      return value ? [[setting.names[0], isPath(setting) ? resolve(withHome(value)) : value]] : [];
    }),
  );
}

/** The settings that this shell has, and that `sources` lack or give another value. */
export function differingFromShell(...sources: Environment[]): string[] {
  const shell = shellSettings();
  return ALL_SETTINGS.flatMap((setting) => {
    const [name] = setting.names;
    return shell[name] && shell[name] !== variableFor(setting, ...sources)?.value ? name : [];
  });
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

/** The shell's choice of certificate store. Node reads it as it starts, so it works only in an entry's own variables. */
export function certificateStoreVariables(): Environment {
  const { NODE_OPTIONS = "", NODE_USE_SYSTEM_CA, SSL_CERT_FILE, SSL_CERT_DIR } = process.env;
  const variables = {
    NODE_OPTIONS: NODE_OPTIONS.match(/--use-(system|openssl)-ca\b/g)?.join(" "),
    NODE_USE_SYSTEM_CA,
    SSL_CERT_FILE,
    SSL_CERT_DIR,
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
}

/** A file that the person named may be in a repository, and one that others can read is no place for a password. */
function canAddTo(envFile: string): boolean {
  const isPrivateAndWritable = process.platform === "win32" || (statSync(envFile).mode & 0o277) === 0o200;
  return envFile === usualEnvFile() && isPrivateAndWritable && isUtf8(readFileSync(envFile));
}

/** Where the shell's network settings go, of those that an existing env file lacks. No password goes in an entry. */
export function missingNetworkSettings(envFile: string, inFile: Environment) {
  const shell = shellSettings();
  const missing = NETWORK_SETTINGS.filter((setting) => !variableFor(setting, inFile)).flatMap(({ names: [name] }) => {
    const value = shell[name];
    return value ? [[name, value] as const] : [];
  });
  if (canAddTo(envFile)) return { forFile: Object.fromEntries(missing), forEntry: {} };
  const harmless = missing.filter(([name, value]) => !(name.endsWith("_PROXY") && value.includes("@")));
  return { forFile: {}, forEntry: Object.fromEntries(harmless) };
}

export function addToEnvFile(path: string, settings: Environment): void {
  const lines = Object.entries(settings).map(assignment);
  if (lines.length) appendFileSync(path, `\n${lines.join("\n")}\n`);
}
