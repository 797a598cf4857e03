#!/usr/bin/env node
import { isPlaceholder } from "../server/settings/variables.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { Failure, UsageError } from "../util/failure.ts";
import { textAt } from "../util/json.ts";
import { PRODUCT } from "../util/product.ts";
import * as stdio from "./commands/stdio.ts";
import { exitWhenOutputCloses } from "./signals.ts";

const COMMANDS = new Map<string, () => Promise<{ run(args: string[]): Promise<void> }>>([
  ["serve", () => import("./commands/serve.ts")],
  ["demo", () => import("./commands/demo.ts")],
  ["simulate", () => import("./commands/simulate.ts")],
  ["install", () => import("./commands/install.ts")],
  ["doctor", () => import("./commands/doctor.ts")],
  ["call", () => import("./commands/call.ts")],
  ["journal", () => import("./commands/journal.ts")],
]);

const USAGE = `An independent MCP server for Equinix Fabric.

  equinix-fabric-mcp [--demo]                 serve MCP on stdio
  equinix-fabric-mcp serve [--port N] [--host H] [--demo]
                                              serve MCP over HTTP, behind OAuth
  equinix-fabric-mcp demo                     a one-minute tour on the simulator
  equinix-fabric-mcp simulate [--port N] [--connections N]
                                              run the simulator alone
  equinix-fabric-mcp install <client> [--demo | --url U] [--scope user|project] [--print]
                                              register with claude-code, claude-desktop,
                                              cursor, vscode, codex, gemini or opencode
  equinix-fabric-mcp doctor [--url U] [--dry-run] [--scope project]
                                              check the set-up, and start each host's entry
  equinix-fabric-mcp call <tool> [JSON] [--format F] [--fail-on critical|warning] [--demo]
                                              run a read-only tool; call --help lists them
  equinix-fabric-mcp journal [change_id] [--asked] [--limit N] [--json]
                                              list the changes that were sent, or with --asked
                                              each that a person was asked about

  --toolsets LIST   the toolsets to switch on, such as default,mutate
  --env-file PATH   read settings from a file; docs/reference/settings.md lists them
  --default-env-file
                    read the env file in the config folder, if there is one
  --demo            use the built-in simulator instead of an Equinix account
`;

async function main(args: string[]): Promise<void> {
  const [first = "", ...rest] = args;
  // `call` has help of its own for each tool.
  const asksForHelp = first !== "call" && (args.includes("--help") || args.includes("-h"));
  if (first === "help" || asksForHelp || first === "--version") {
    exitWhenOutputCloses();
    process.stdout.write(first === "--version" ? `${PRODUCT.version}\n` : USAGE);
    return;
  }
  if (first === "" || first.startsWith("-") || isPlaceholder(first)) return stdio.run(args);
  const command = COMMANDS.get(first);
  if (!command)
    throw new UsageError(`Unknown command ${quoted(first)}.${didYouMean(first, COMMANDS.keys())}\n\n${USAGE}`);
  // `serve` prints one line before its first request, so this cannot cut a write short.
  exitWhenOutputCloses();
  return (await command()).run(rest);
}

function report(error: unknown): void {
  const foreseen = error instanceof Failure || textAt(error, "syscall");
  if (!foreseen || !(error instanceof Error)) throw error;
  process.stderr.write(`${[error.message, textAt(error, "next")].filter(Boolean).join("\n")}\n`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}

// Node's own report lists an error's fields, which can hold a URL with its password, a request or a database row.
process.on("uncaughtException", (error) => {
  process.stderr.write(`${textAt(error, "stack") ?? error}\n`);
  process.exit(1);
});

await main(process.argv.slice(2)).catch(report);
// Exiting at once would cut off output that a pipe has not taken yet.
process.stdout.write("", () => process.exit());
