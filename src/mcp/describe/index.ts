import { OPERATION_IDS, type OperationId, operationOf } from "../../fabric/catalogue.ts";
import type { Access } from "../../policy/access.ts";
import { READ_IDS } from "../../query/read/parse-arguments.ts";
import { RESOURCES, SEARCHABLE, SEARCHABLE_NAMES } from "../../resources/index.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import type { JsonRecord } from "../../util/json.ts";
import { NAMED_READ_LIST } from "../hosted-names/read-names.ts";
import type { ListedTool } from "../tool.ts";
import { keywordSearch } from "./keyword-index.ts";
import { NOTES, summaryOf, wordsOfId } from "./notes.ts";
import { describeRead, describeWrite, exampleOf } from "./operations.ts";
import { callsFor } from "./questions.ts";
import { describeResource, searchExampleOf } from "./resources.ts";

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

const searchReads = keywordSearch([
  ...SEARCHABLE.map((resource) => ({
    name: resource.name,
    about: `${resource.noun} ${resource.keywords ?? ""}`,
    inFull: () => describeResource(resource),
    inBrief: () => ({ tool: "fabric_search", example: searchExampleOf(resource) }),
  })),
  ...READ_IDS.map((operation) => ({
    name: wordsOfId(operation),
    about: `${summaryOf(operation)} ${NOTES[operation]?.words ?? ""}`,
    weight: weightOf(operation),
    inFull: () => describeRead(operation),
    inBrief: () => ({ tool: "fabric_read", summary: summaryOf(operation), example: exampleOf(operation) }),
  })),
]);

/** The names that bear on a topic, if any do. One shared word is too little, since every summary names some resource. */
function namesFor(topic: string, items: { name: string; about: string }[], most: number): string[] | undefined {
  const found = keywordSearch(items, 2)(topic);
  return found.length ? found.slice(0, most).map(({ name }) => name) : undefined;
}

const isWholeJobOrProbe = ({ access }: ListedTool) =>
  access.some(({ toolsets }) => toolsets.includes("insight") || toolsets.includes("probe"));

function byName(topic: string): JsonRecord | undefined {
  const [head = "", ...path] = topic.split(".");
  const word = head.toLowerCase();
  const resource = SEARCHABLE.find(({ name }) => name === word.replaceAll(" ", "_"));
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
  const { describeChange, findableChanges, jobsFor } = await import("./changes.ts");
  const change = describeChange(topic.toLowerCase(), access);
  if (change) return change;

  const tools = [...enabledTools.values()]
    .filter(isWholeJobOrProbe)
    .map(({ definition }) => ({ name: definition.name, about: definition.description ?? "" }));
  const related = {
    ...jobsFor(topic, access),
    one_call: callsFor(topic, enabledTools),
    whole_job_tools: namesFor(topic, tools, MOST_TOOLS),
    change_types: namesFor(topic, findableChanges(access), MOST_CHANGES),
  };
  const [best, ...others] = searchReads(topic);
  if (best) return { ...related, ...best.inFull(), also: others.slice(0, MOST_OTHERS).map((read) => read.inBrief()) };
  if (related.one_call) return related;
  return {
    ...related,
    note: `No read matches those words.${didYouMean(topic, [...SEARCHABLE_NAMES, ...READ_IDS])}`,
    resources: SEARCHABLE_NAMES.join(" "),
    next_step: 'Try a resource, "changes", or words such as bgp, routes, vlan, metrics, events, latency or price.',
  };
}
