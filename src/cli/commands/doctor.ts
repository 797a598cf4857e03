import { existsSync } from "node:fs";
import { Estate } from "../../estate/estate.ts";
import { UsageError } from "../../text/failure.ts";
import { PRODUCT } from "../../text/product.ts";
import { checkCredentials, checkFamilies } from "../doctor/account.ts";
import { checkDryRun, checkPrices } from "../doctor/dry-run.ts";
import { type Finding, linesOf } from "../doctor/finding.ts";
import { checkRemote } from "../doctor/remote.ts";
import { checkHosts, checkSettings } from "../doctor/setup.ts";
import { serverUrlOf } from "../install/entry.ts";
import { usualEnvFile } from "../install/settings-file.ts";
import { loadSettings, parseFlags, SETTING_FLAGS } from "../invocation.ts";
import { openLocalSession } from "../local-session.ts";

const FLAGS = { ...SETTING_FLAGS, url: { type: "string" }, "dry-run": { type: "boolean" } } as const;
type Flags = ReturnType<typeof parseFlags<typeof FLAGS>>["values"];

async function* checkLocal(flags: Flags): AsyncGenerator<Finding> {
  const envFile = flags["env-file"] ?? (!flags.demo && existsSync(usualEnvFile()) ? usualEnvFile() : undefined);
  const given = await loadSettings({ ...flags, "env-file": envFile });
  const settings = flags.demo ? (await (await import("../practice.ts")).startPractice(given)).settings : given;
  yield* checkSettings(settings, envFile);
  yield* checkHosts();

  const session = await openLocalSession(settings, flags.demo ?? false);
  try {
    const credentials = await checkCredentials(session.account);
    yield credentials;
    if (credentials.verdict !== "ok") return;
    const estate = new Estate(session.account.reader, { projects: settings.projects });
    yield* await checkFamilies(estate);
    if (!flags["dry-run"]) return;
    yield* checkDryRun(session, estate, settings);
    yield* await checkPrices(session, settings);
  } finally {
    await session.close();
  }
}

export async function run(args: string[]): Promise<number> {
  const { values: flags } = parseFlags(args, FLAGS);
  if (flags.url !== undefined && Object.keys(flags).length > 1)
    throw new UsageError("--url checks a remote server from outside, so it takes no other flag.");
  const findings = flags.url === undefined ? checkLocal(flags) : checkRemote(serverUrlOf(flags.url));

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
