import { resolve } from "node:path";
import { startPractice } from "../../server/practice.ts";
import { namesProvider } from "../../server/remote/company.ts";
import { NETWORK_SETTINGS, settingNamed } from "../../server/settings/declarations.ts";
import { companyNetworkOf } from "../../server/settings/network.ts";
import { parseSettings } from "../../server/settings/settings.ts";
import { hasCredentials } from "../../server/upstream.ts";
import { visible } from "../../util/escape.ts";
import { UsageError } from "../../util/failure.ts";
import { PRODUCT } from "../../util/product.ts";
import { checkAccount } from "../doctor/account.ts";
import { asFailure, type CheckResult } from "../doctor/check-result.ts";
import { checkCompany } from "../doctor/company.ts";
import { findEntries, type HostEntry } from "../doctor/entries.ts";
import { checkRemote } from "../doctor/remote.ts";
import { checkSettings, type Setup } from "../doctor/setup.ts";
import { startEntries } from "../doctor/start-entry.ts";
import { readEnvFile } from "../env-file.ts";
import { serverUrlOf } from "../install/entry.ts";
import { scopeOf } from "../install/hosts.ts";
import { differingFromShell } from "../install/settings-file.ts";
import { envFileOf, type FlagsOf, parseFlags, readSettings, SETTING_FLAGS } from "../invocation.ts";
import { say } from "../output.ts";

const FLAGS = {
  ...SETTING_FLAGS,
  url: { type: "string" },
  scope: { type: "string" },
  "dry-run": { type: "boolean" },
} as const;
type DoctorFlags = FlagsOf<typeof FLAGS>;

async function shellSetup(flags: DoctorFlags): Promise<Setup> {
  const withDefault = { ...flags, "default-env-file": !flags.demo };
  const envFile = await envFileOf(withDefault);
  const given = await readSettings(withDefault, { ...process.env });
  const settings = flags.demo ? (await startPractice(given)).settings : given;
  const shellOnly = envFile ? differingFromShell(readEnvFile(envFile)) : [];
  return { settings, source: "the environment", envFile, shellOnly };
}

/** The settings of the first entry that names an account. An entry that has a fault shows it when it is started. */
async function entrySetup(entries: HostEntry[], { toolsets, "dry-run": dryRun }: DoctorFlags) {
  // A dry run sends a request to create, so it must keep to a sandbox or a project that this shell names.
  const shell = dryRun ? { ...process.env } : {};
  for (const { title, flags, env } of entries.filter(({ flags }) => !flags.demo)) {
    const settings = await readSettings({ ...flags, ...(toolsets && { toolsets }) }, shell, env).catch(asFailure);
    if (settings instanceof Error || !hasCredentials(settings)) continue;
    const envFile = await envFileOf(flags);
    const source = `${title}'s entry${dryRun ? " and the environment" : ""}`;
    return { settings, source, envFile, shellOnly: differingFromShell(env, envFile ? readEnvFile(envFile) : {}) };
  }
  return undefined;
}

async function* checkLocal(flags: DoctorFlags, trustsProject: boolean): AsyncGenerator<CheckResult> {
  const findings = findEntries(trustsProject);
  const entries = findings.flatMap(({ entry }) => entry ?? []);
  const named = await envFileOf({ "env-file": flags["env-file"] });
  const chosen = entries.filter((entry) =>
    flags.demo ? entry.flags.demo : !named || entry.flags["env-file"] === resolve(named),
  );
  const setup = (await entrySetup(chosen, flags)) ?? (await shellSetup(flags));
  yield* checkSettings(setup);
  yield* findings.map(({ check }) => check);
  if (!flags.demo && namesProvider(setup.settings)) {
    yield* checkCompany(setup.settings);
    // A remote server has no Equinix credentials of its own.
    if (!hasCredentials(setup.settings)) return;
  }
  // An entry can get its credentials from a wrapper, where only starting it shows whether they work.
  const onlyEntriesHaveCredentials =
    !hasCredentials(setup.settings) && !flags["dry-run"] && chosen.some(({ flags }) => !flags.demo);
  if (onlyEntriesHaveCredentials || (yield* checkAccount(setup.settings, flags))) yield* startEntries(chosen);
}

async function remoteChecks({ url: given = "", "env-file": named, ...others }: DoctorFlags) {
  if (Object.keys(others).length)
    throw new UsageError("--url checks a remote server from outside, so it takes no other flag but --env-file.");
  const [url, envFile] = [serverUrlOf(given), await envFileOf({ "env-file": named })];
  // The other settings are a local server's, and a fault in one of them has no bearing here.
  const sources = [{ ...process.env }, envFile ? readEnvFile(envFile) : {}].map((source) =>
    Object.fromEntries(
      Object.entries(source).filter(([name]) => NETWORK_SETTINGS.some((setting) => setting === settingNamed(name))),
    ),
  );
  return checkRemote(url, companyNetworkOf(parseSettings(...sources), url));
}

export async function run(args: string[]): Promise<void> {
  const { values: flags } = parseFlags(args, FLAGS);
  const trustsProject = scopeOf(flags.scope) === "project";
  const checks = flags.url === undefined ? checkLocal(flags, trustsProject) : await remoteChecks(flags);

  const mode = flags.demo ? ", simulated" : "";
  say(`${PRODUCT.name} ${PRODUCT.version} on Node ${process.versions.node}, ${process.platform}${mode}`);
  let failures = 0;
  for await (const { verdict, subject, detail, fix } of checks) {
    if (verdict === "FAIL") failures++;
    say(visible(`${verdict.padEnd(5)} ${subject}: ${detail}`));
    if (fix) say(visible(`      Fix: ${fix}`));
  }
  say(failures ? `${failures} failed.` : "Nothing failed.");
  if (failures) process.exitCode = 1;
}
