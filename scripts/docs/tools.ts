import { operationOf } from "../../src/fabric/catalogue.ts";
import type { ListedTool } from "../../src/mcp/tool.ts";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { LEVELS } from "../../src/policy/access.ts";
import { API_FAMILIES, type Toolset } from "../../src/policy/toolsets.ts";
import { READ_IDS } from "../../src/query/read/parse-arguments.ts";
import type { Searchable } from "../../src/query/resource.ts";
import { SEARCHABLE } from "../../src/resources/index.ts";
import { meaningOf, typeOf } from "../../src/util/schema-words.ts";
import { code, page, table } from "./markdown.ts";

const TOOLSETS = [
  ["`default`", "`core` and `insight`. Read-only."],
  ["`core`", "Every read in four tools, and [exports](export.md). See [reading](reading.md)."],
  ["`insight`", "Whole-job answers."],
  ["`api`", `One tool an endpoint, under the names of Equinix's hosted server: ${API_FAMILIES.map(code).join(", ")}.`],
  ["`probe`", "Route refreshes, ping and traceroute. They change no configuration and need no approval."],
  ["`mutate`", "The [broker](../making-a-change.md), with connection, network and service token creates."],
  ["`operate`", "The broker, with updates, attachments and actions."],
  ["`provision`", "The broker, with every create."],
];

/** A tool can be declared once for each of its schemas. The first is the fullest. */
function toolsIn(...toolsets: Toolset[]): ListedTool[] {
  const names = new Set(LISTING.map(({ definition }) => definition.name));
  return [...names].flatMap((name) => {
    const declared = LISTING.filter(({ definition }) => definition.name === name);
    const access = declared.flatMap((tool) => tool.access);
    const isNamed = access.some((way) => way.toolsets.some((toolset) => API_FAMILIES.some((one) => one === toolset)));
    const wantsNamed = API_FAMILIES.some((family) => toolsets.includes(family));
    const belongs = isNamed === wantsNamed && access.some((way) => way.toolsets.some((one) => toolsets.includes(one)));
    return belongs && declared[0] ? { ...declared[0], access } : [];
  });
}

const levelOf = ({ access }: ListedTool) =>
  code(LEVELS.find((level) => access.some((way) => way.level === level)) ?? "");

function argumentsOf({ definition: { inputSchema } }: ListedTool): [label: string, schema: unknown][] {
  return Object.entries(inputSchema.properties ?? {}).map(([name, schema]) => [
    code(name) + (inputSchema.required?.includes(name) ? " (required)" : ""),
    schema,
  ]);
}

function inFull(tool: ListedTool): string[] {
  const rows = argumentsOf(tool).map(([label, schema]) => [label, typeOf(schema, code), meaningOf(schema, code)]);
  return [
    `### ${code(tool.definition.name)}`,
    `${tool.definition.description} Level: ${levelOf(tool)}.`,
    ...(rows.length ? [table(["Argument", "Type", "Meaning"], rows)] : []),
  ];
}

function familyOf(family: Toolset): string[] {
  const rows = toolsIn(family).map((tool) => [
    code(tool.definition.name),
    levelOf(tool),
    argumentsOf(tool)
      .map(([label]) => label)
      .join(", "),
    tool.definition.description ?? "",
  ]);
  return [`### ${code(family)}`, table(["Tool", "Level", "Arguments", "Does"], rows)];
}

function resourceRow(name: string, { columns, shown }: Searchable): string[] {
  const others = Object.keys(columns).filter((column) => !shown.includes(column));
  return [code(name), shown.map(code).join(", "), others.map(code).join(", ")];
}

export function toolsPage(): string {
  return page(
    "Tools",
    "`EQUINIX_MCP_TOOLSETS` chooses the tools, and the [level](settings.md) limits them. `probe`, `mutate`, `operate` " +
      "and `provision` are on only when named. A family of `api` can be named by itself. A write among its tools " +
      "appears only when its change type is on, and returns a proposal.",
    table(["Toolset", "Holds"], TOOLSETS),
    "## Core",
    ...toolsIn("core").flatMap(inFull),
    "## Insight",
    ...toolsIn("insight").flatMap(inFull),
    "## Broker",
    ...toolsIn("mutate", "operate", "provision").flatMap(inFull),
    "## Probe",
    ...toolsIn("probe").flatMap(inFull),
    "## The hosted server's names",
    ...API_FAMILIES.flatMap(familyOf),
    "## Resources of `fabric_search` and `fabric_get`",
    table(
      ["Resource", "Default columns", "Further columns"],
      SEARCHABLE.map((resource) => resourceRow(resource.name, resource)),
    ),
    "## Operations of `fabric_read`",
    table(
      ["Operation", "Endpoint"],
      READ_IDS.map((id) => [code(id), code(`${operationOf(id).method} ${operationOf(id).path}`)]),
    ),
  );
}
