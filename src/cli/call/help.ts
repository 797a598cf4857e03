import type { ListedTool } from "../../mcp/tool.ts";
import { meaningOf, typeOf } from "../../util/schema-words.ts";
import { alignedLines } from "../aligned-lines.ts";

const COLUMNS = 100;

function wrapped(text: string, indent: string): string[] {
  const lines = text.match(new RegExp(`\\S.{0,${COLUMNS - indent.length - 1}}(?= |$)|\\S+`, "g")) ?? [];
  return lines.map((line) => indent + line);
}

export function commandHelp(tools: ListedTool[], formats: string[]): string[] {
  const definitions = tools.map(({ definition }) => definition);
  const own = definitions.filter(({ name }) => name.startsWith("fabric_"));
  const hosted = definitions.filter((definition) => !own.includes(definition));
  return [
    "Runs one read-only tool to its end, and prints all of its answer.",
    "",
    "  equinix-fabric-mcp call <tool> [JSON | name=value ... | -] [flags]",
    "  equinix-fabric-mcp call <tool> --help",
    "",
    ...alignedLines([
      [`  --format ${formats.join("|")}`, "default: table"],
      ["  --fail-on critical|warning", "exit 1 if a finding is that bad, or worse"],
      ["  --quiet", "no progress or notes on stderr"],
      ["  --demo", "use the built-in simulator instead of an Equinix account"],
      ["  --env-file PATH, --default-env-file", "read settings from a file"],
    ]),
    "",
    "Exit status: 0 a whole answer, 1 a finding, 2 a mistake in the command or the settings,",
    "3 an answer that is not whole, 4 no answer.",
    "",
    ...alignedLines(own.map(({ name, title = "" }) => [`  ${name}`, title])),
    "",
    "Under the names of Equinix's hosted server:",
    ...wrapped(hosted.map(({ name }) => name).join(" "), "  "),
  ];
}

export function toolHelp({ definition: { name, description = "", inputSchema } }: ListedTool): string[] {
  // The command reads every page itself.
  const taken = Object.entries(inputSchema.properties ?? {}).filter(([argument]) => argument !== "cursor");
  const required = inputSchema.required ?? [];
  const words = [name, ...required.map((argument) => `${argument}=...`)];
  return [
    ...wrapped(description, ""),
    "",
    `  equinix-fabric-mcp call ${words.join(" ")} [name=value ...]`,
    `  equinix-fabric-mcp call ${name} '{"name": value, ...}'`,
    "",
    ...taken.flatMap(([argument, schema]) => {
      const label = `  ${argument}${required.includes(argument) ? " (required)" : ""}: `;
      const [first = "", ...rest] = wrapped(label + typeOf(schema, String), "      ");
      return [`  ${first.trimStart()}`, ...rest, ...wrapped(meaningOf(schema, String), "      ")];
    }),
    "",
    "equinix-fabric-mcp call --help lists the flags and the exit statuses.",
  ];
}
