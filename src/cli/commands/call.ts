import { once } from "node:events";
import type { ExportFormat } from "../../export/format.ts";
import { EXPORT_FORMATS } from "../../export/formats.ts";
import { caveatsOf, type WatchedSource } from "../../export/save.ts";
import { Writing } from "../../export/writing.ts";
import { RunningJob } from "../../insight/running-job.ts";
import { enabledToolsFor } from "../../mcp/enabled-tools.ts";
import { isExportable } from "../../mcp/exportable-tools.ts";
import { checkWholeCall, exportableToolNamed } from "../../mcp/whole-call.ts";
import type { Access } from "../../policy/access.ts";
import { API_FAMILIES } from "../../policy/toolsets.ts";
import { isPlaceholder } from "../../server/settings/variables.ts";
import { openLocalSession } from "../../server/stdio/local-session.ts";
import { literal, quoted, visible } from "../../util/escape.ts";
import { Failure, UsageError } from "../../util/failure.ts";
import { type JsonRecord, listAt, textAt } from "../../util/json.ts";
import { toolArguments } from "../call/arguments.ts";
import { commandHelp, toolHelp } from "../call/help.ts";
import { showProgress } from "../call/progress.ts";
import { TABLE } from "../call/table.ts";
import { countFindings, EXIT, FAILING, statusOf } from "../call/verdict.ts";
import { loadSettings, parseFlags, SETTING_FLAGS, type SettingFlags } from "../invocation.ts";
import { say } from "../output.ts";

const FLAGS = {
  ...SETTING_FLAGS,
  format: { type: "string", default: "table" },
  "fail-on": { type: "string" },
  quiet: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

// Whatever the settings say. Without a toolset that acts, no code reaches the broker or the prober.
const access: Access = { toolsets: new Set(["core", "insight", ...API_FAMILIES]), level: "fabricViewer" };
const OFFER = { access, enabledTools: enabledToolsFor(access).tools };

type Printed = Pick<ExportFormat, "name" | "write" | "unsuitedTo">;
const FORMATS = new Map<string, Printed>([TABLE, ...EXPORT_FORMATS].map((format) => [format.name, format]));

function chosen<Choice>(flag: string, word: string, choices: Map<string, Choice>): Choice {
  const choice = choices.get(word.toLowerCase());
  if (!choice) throw new UsageError(`--${flag} must be one of ${[...choices.keys()].join(", ")}, not ${quoted(word)}.`);
  return choice;
}

const warn = (...lines: string[]) => void process.stderr.write(lines.map((line) => `${visible(line)}\n`).join(""));

async function openSession(flags: SettingFlags) {
  const settings = await loadSettings(flags);
  if (!flags.demo) return openLocalSession(settings, false);
  const { startPractice } = await import("../../server/practice.ts");
  return openLocalSession((await startPractice(settings)).settings, true);
}

async function print(format: Printed, source: WatchedSource, endProgress: () => void): Promise<void> {
  for await (const chunk of new Writing(format, source)) {
    endProgress();
    if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
  }
}

/** Says on stderr what a table or JSON holds, and other formats have no place for. */
function reportCaveats({ partial, could_not_read, notes, ...others }: JsonRecord, withNotes: boolean): void {
  if (partial) warn("The answer is not whole.");
  for (const unread of listAt(could_not_read))
    warn(`Could not read ${textAt(unread, "what")}: ${textAt(unread, "message")}`);
  if (!withNotes) return;
  for (const [name, value] of Object.entries(others)) if (value !== undefined) warn(`${name}: ${literal(value)}`);
  warn(...listAt(notes).map(String));
}

async function call(args: string[]): Promise<number> {
  // A host's placeholder counts as absent elsewhere. Here that would drop a filter or a check without a word.
  const unfilled = args.find((word) => isPlaceholder(word.replace(/^[\w-]+=/, "")));
  if (unfilled) throw new UsageError(`The shell did not fill in ${quoted(unfilled)}.`);
  const { values: flags, positionals } = parseFlags(args, FLAGS, Number.POSITIVE_INFINITY);
  const [tool, ...words] = positionals;
  if (flags.help) {
    const tools = [...OFFER.enabledTools.values()].filter(isExportable);
    say(...(tool ? toolHelp(exportableToolNamed(tool, OFFER)) : commandHelp(tools, [...FORMATS.keys()])));
    return EXIT.whole;
  }
  if (!tool) throw new UsageError("Name a tool. equinix-fabric-mcp call --help lists them.");
  const format = chosen("format", flags.format, FORMATS);
  const failOn = flags["fail-on"];
  const severities = failOn === undefined ? undefined : chosen("fail-on", failOn, FAILING);
  const { forCaller } = await checkWholeCall(tool, await toolArguments(words), format, OFFER);

  const session = await openSession(flags);
  const { account, services } = session;
  const { sourceIn, ...order } = forCaller({ ...OFFER, session, simulated: flags.demo ?? false }, "as limited");
  const endProgress = flags.quiet ? () => {} : showProgress(() => running?.progress ?? { done: 0, total: 1 });
  let running: RunningJob | undefined;
  let findings = 0;
  try {
    running = new RunningJob(
      {
        ...order,
        account,
        access,
        projects: services.projects,
        async work(job) {
          const source = sourceIn(job);
          if (severities) findings = countFindings(await source.answer(), severities);
          await print(format, source, endProgress);
          return caveatsOf(source);
        },
      },
      await account.now(),
    );
    const { head: caveats } = await running.answer;
    reportCaveats(caveats, !flags.quiet && !["table", "json"].includes(format.name));
    if (findings && !flags.quiet) warn(`Findings that are ${severities?.join(" or ")}: ${findings}.`);
    return findings ? EXIT.finding : caveats.partial ? EXIT.partial : EXIT.whole;
  } finally {
    endProgress();
    await session.close();
  }
}

function report(error: unknown): number {
  if (!(error instanceof Failure)) {
    warn(...String(textAt(error, textAt(error, "syscall") ? "message" : "stack") ?? error).split("\n"));
    return EXIT.failure;
  }
  // Only a usage error is all our own text. A line break in any other may be Fabric's.
  warn(...(error instanceof UsageError ? error.message.split("\n") : [error.message]));
  for (const [name, value] of Object.entries(error.details))
    for (const each of [value ?? []].flat()) warn(`  ${name}: ${typeof each === "string" ? each : literal(each)}`);
  if (error.next) warn(error.next);
  return statusOf(error);
}

export async function run(args: string[]): Promise<void> {
  // Ahead of the program's own handler, whose status of 1 would be taken for a finding.
  process.prependListener("uncaughtException", (error) => process.exit(report(error)));
  // With nobody to read the remarks, the answer and the status still count.
  process.stderr.on("error", () => {});
  process.exitCode = await call(args).catch(report);
}
