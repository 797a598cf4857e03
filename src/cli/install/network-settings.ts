// A host started from the desktop has none of the shell's variables, so it would lack the way through a company network.

import { isUtf8 } from "node:buffer";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { NETWORK_SETTINGS } from "../../server/settings/declarations.ts";
import { variableFor } from "../../server/settings/settings.ts";
import type { Environment } from "../../server/settings/variables.ts";
import { assignment, shellSettings, usualEnvFile } from "./settings-file.ts";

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
export function missingNetworkSettings(
  envFile: string,
  inFile: Environment,
): { forFile: Environment; forEntry: Environment } {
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
