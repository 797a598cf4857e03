import { OPERATION_IDS, type OperationId, operationOf } from "../../fabric/catalogue.ts";
import type { Access } from "../../policy/access.ts";
import { READ_IDS } from "../../query/read/parse-arguments.ts";
import type { Resource } from "../../query/resource.ts";
import { RESOURCE_NAMES, RESOURCES } from "../../resources/index.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import type { JsonRecord } from "../../util/json.ts";
import { once } from "../../util/once.ts";
import { NAMED_READ_LIST } from "../hosted-names/read-names.ts";
import type { ListedTool } from "../tool.ts";
import { KeywordIndex } from "./keyword-index.ts";
import { NOTES, summaryOf, wordsOfId } from "./notes.ts";
import { describeRead, describeWrite, exampleOf } from "./operations.ts";
import { describeResource, searchExampleOf } from "./resources.ts";

type Target = { resource: Resource } | { operation: OperationId };

const MOST_OTHERS = 4;
const MOST_TOOLS = 2;
const MOST_CHANGES = 8;

// These reads rank lower, since fabric_search and fabric_get give the same rows more simply.
const COVERED = new Set(
  RESOURCES.flatMap(({ list, get }) => {
    const filtered = list([{ property: "/project/projectId", operator: "=", values: [] }]);
    return [list([]).operation, filtered.operation, get?.("").operation];
  }),
);

function weightOf(operation: OperationId): number {
  if (NOTES[operation]?.summary.includes("Deprecated")) return 0.6;
  // Only the reads that are asked for most have further words.
  if (NOTES[operation]?.words) return 1.15;
  if (COVERED.has(operation)) return 0.7;
  return NOTES[operation] ? 1 : /\}$/.test(operationOf(operation).path) ? 0.75 : 0.85;
}

const readIndex = once(
  async () =>
    new KeywordIndex<Target>([
      ...RESOURCES.map((resource) => ({
        target: { resource },
        name: resource.name,
        about: `${resource.noun} ${resource.keywords ?? ""}`,
      })),
      ...READ_IDS.map((operation) => ({
        target: { operation },
        name: wordsOfId(operation),
        about: `${summaryOf(operation)} ${NOTES[operation]?.words ?? ""}`,
        weight: weightOf(operation),
      })),
    ]),
);

const inFull = (target: Target) =>
  "resource" in target ? describeResource(target.resource) : describeRead(target.operation);

function inBrief(target: Target): JsonRecord {
  if ("resource" in target) return { tool: "fabric_search", example: searchExampleOf(target.resource) };
  return { tool: "fabric_read", summary: summaryOf(target.operation), example: exampleOf(target.operation) };
}

/** The names that bear on a topic. One shared word is too little, since every summary names some resource. */
function namesFor(topic: string, summaries: [name: string, about: string][]): string[] {
  return new KeywordIndex(summaries.map(([name, about]) => ({ target: name, name, about }))).search(topic, 2);
}

/** The whole-job tools and probes that are switched on and bear on the topic. */
function toolsFor(topic: string, enabledTools: ReadonlyMap<string, ListedTool>): string[] {
  const tools = [...enabledTools.values()].filter(({ access }) =>
    access.some(({ toolsets }) => toolsets.includes("insight") || toolsets.includes("probe")),
  );
  return namesFor(
    topic,
    tools.map(({ definition: { name, description = "" } }) => [name, description]),
  ).slice(0, MOST_TOOLS);
}

function byName(topic: string): JsonRecord | undefined {
  const [head = "", ...path] = topic.split(".");
  const word = head.toLowerCase();
  const resource = RESOURCES.find(({ name }) => name === word.replaceAll(" ", "_"));
  if (resource && path.length === 0) return describeResource(resource);
  const operation =
    OPERATION_IDS.find((id) => id.toLowerCase() === word) ??
    NAMED_READ_LIST.find(({ name }) => name === word)?.operation;
  if (!operation) return undefined;
  return operationOf(operation).kind === "read" ? describeRead(operation) : describeWrite(operation, path);
}

/** Explains a resource, an operation or a change type by its name, or else finds the closest by keywords. */
export async function describe(
  topic: string,
  access: Access,
  enabledTools: ReadonlyMap<string, ListedTool>,
): Promise<JsonRecord> {
  const named = byName(topic);
  if (named) return named;
  const { describeChange, summariesFor } = await import("./changes.ts");
  const change = describeChange(topic.toLowerCase(), access);
  if (change) return change;

  const changes = namesFor(topic, summariesFor(access));
  const [best, ...others] = (await readIndex()).search(topic);
  const tools = toolsFor(topic, enabledTools);
  const related = {
    whole_job_tools: tools.length ? tools : undefined,
    change_types: changes.length ? changes.slice(0, MOST_CHANGES) : undefined,
  };
  if (best) return { ...related, ...inFull(best), also: others.slice(0, MOST_OTHERS).map(inBrief) };
  return {
    note: `No read matches those words.${didYouMean(topic, [...RESOURCE_NAMES, ...READ_IDS])}`,
    ...related,
    resources: RESOURCE_NAMES.join(" "),
    next_step: 'Try a resource, "changes", or words such as bgp, routes, vlan, metrics, events, latency or price.',
  };
}
