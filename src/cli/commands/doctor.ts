import { resolve } from "node:path";
import { openEstate } from "../../resources/index.ts";
import { networkOf } from "../../server/settings/network.ts";
import { parseSettings, type Settings } from "../../server/settings/settings.ts";
import { openLocalSession } from "../../server/stdio/local-session.ts";
import { hasCredentials } from "../../server/upstream.ts";
import { UsageError } from "../../util/failure.ts";
import { PRODUCT } from "../../util/product.ts";
import { checkCredentials, checkFamilies } from "../doctor/account.ts";
import { checkDryRun, checkPrices } from "../doctor/dry-run.ts";
import { type Entry, findEntries } from "../doctor/entries.ts";
import { type Finding, foreseen, linesOf } from "../doctor/finding.ts";
import { checkRemote } from "../doctor/remote.ts";
import { checkSettings, type Setup } from "../doctor/setup.ts";
import { startEntries } from "../doctor/start-entry.ts";
import { readEnvFile } from "../env-file.ts";
import { serverUrlOf } from "../install/entry.ts";
import { differingFromShell } from "../install/settings-file.ts";
import { envFileOf, parseFlags, readSettings, SETTING_FLAGS } from "../invocation.ts";

const FLAGS = {
  ...SETTING_FLAGS,
  url: { type: "string" },
  scope: { type: "string" },
  "dry-run": { type: "boolean" },
} as const;
type Flags = ReturnType<typeof parseFlags<typeof FLAGS>>["values"];

async function shellSetup(flags: Flags): Promise<Setup> {
  const withDefault = { ...flags, "default-env-file": !flags.demo };
  const envFile = await envFileOf(withDefault);
  const given = await readSettings(withDefault, { ...process.env });
  const settings = flags.demo
    ? (await (await import("../../server/practice.ts")).startPractice(given)).settings
    : given;
  return {
    settings,
    source: "the environment",
    envFile,
    shellOnly: envFile ? differingFromShell(readEnvFile(envFile)) : [],
  };
}

/** The settings of the first entry that names an account. An entry that has a fault shows it when it is started. */
async function entrySetup(entries: Entry[], { toolsets, "dry-run": dryRun }: Flags): Promise<Setup | undefined> {
  // A dry run sends a request to create, so it must keep to a sandbox or a project that this shell names.
  const shell = dryRun ? { ...process.env } : {};
  for (const { title, flags, env } of entries.filter(({ flags }) => !flags.demo)) {
    const settings = await readSettings({ ...flags, ...(toolsets && { toolsets }) }, shell, env).catch(foreseen);
    if (settings instanceof Error || !hasCredentials(settings)) continue;
    const envFile = await envFileOf(flags);
    const source = `${title}'s entry${dryRun ? " and the environment" : ""}`;
    return { settings, source, envFile, shellOnly: differingFromShell(env, envFile ? readEnvFile(envFile) : {}) };
  }
  return undefined;
}

/** Gives whether the credentials work. */
async function* checkAccount(settings: Settings, flags: Flags): AsyncGenerator<Finding, boolean> {
  const session = await openLocalSession(settings, flags.demo ?? false);
  try {
    const credentials = await checkCredentials(session.account);
    yield credentials;
    if (credentials.verdict !== "ok") return false;
    const estate = openEstate(session.account.reader, { projects: settings.projects });
    yield* await checkFamilies(estate);
    if (flags["dry-run"]) {
      yield* checkDryRun(session, estate, settings);
      yield* await checkPrices(session, settings);
    }
    return true;
  } finally {
    await session.close();
  }
}

async function* checkLocal(flags: Flags): AsyncGenerator<Finding> {
  const { findings, entries } = findEntries(flags.scope === "project");
  const named = await envFileOf({ "env-file": flags["env-file"] });
  const chosen = entries.filter((entry) =>
    flags.demo ? entry.flags.demo : !named || entry.flags["env-file"] === resolve(named),
  );
  const setup = (await entrySetup(chosen, flags)) ?? (await shellSetup(flags));
  yield* checkSettings(setup);
  yield* findings;
  // An entry can get its credentials from a wrapper, where only starting it shows whether they work.
  const onlyEntriesKnow =
    !hasCredentials(setup.settings) && !flags["dry-run"] && chosen.some(({ flags }) => !flags.demo);
  if (onlyEntriesKnow || (yield* checkAccount(setup.settings, flags))) yield* startEntries(chosen);
}

async function remoteChecks({ url: given = "", "env-file": named, ...others }: Flags) {
  if (Object.keys(others).length)
    throw new UsageError("--url checks a remote server from outside, so it takes no other flag but --env-file.");
  const [url, envFile] = [serverUrlOf(given), await envFileOf({ "env-file": named })];
  // The other settings are a local server's, and a fault in one of them has no bearing here.
  const sources = [{ ...process.env }, envFile ? readEnvFile(envFile) : {}].map((source) =>
    Object.fromEntries(Object.entries(source).filter(([name]) => /_PROXY$|_CA_CERTS$/i.test(name))),
  );
  return checkRemote(url, networkOf(parseSettings(...sources), url));
}

export async function run(args: string[]): Promise<number> {
  const { values: flags } = parseFlags(args, FLAGS);
  if (flags.scope !== undefined && !["user", "project"].includes(flags.scope))
    throw new UsageError("--scope must be user or project");
  const findings = flags.url === undefined ? checkLocal(flags) : await remoteChecks(flags);

  const mode = flags.demo ? ", simulated" : "";
  process.stdout.write(
    `${PRODUCT.name} ${PRODUCT.version} on Node ${process.versions.node}, ${process.platform}${mode}\n`,
  );
  let failures = 0;
  for await (const finding of findings) {
    if (finding.verdict === "FAIL") failures++;
    process.stdout.write(linesOf(finding));
  }
  process.stdout.write(failures ? `${failures} failed.\n` : "Nothing failed.\n");
  return failures ? 1 : 0;
}
