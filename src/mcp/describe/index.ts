import { OPERATION_IDS, type OperationId, operationOf } from "../../fabric/catalogue.ts";
import { type Access, allows } from "../../policy/access.ts";
import { READ_IDS } from "../../query/read/parse-arguments.ts";
import type { Resource } from "../../query/resource.ts";
import { RESOURCE_NAMES, RESOURCES } from "../../resources/index.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import type { JsonRecord } from "../../util/json.ts";
import { NAMED_READ_LIST } from "../hosted-names/read-names.ts";
import { LISTING } from "../tool-list.ts";
import { NOTES, summaryOf, wordsOfId } from "./notes.ts";
import { describeRead, describeWrite, exampleOf } from "./operations.ts";
import { type Findable, ranked, stemsOf } from "./ranking.ts";
import { describeResource, searchExampleOf } from "./resources.ts";

type Target = { resource: Resource } | { operation: OperationId };

const MOST_OTHERS = 4;
const MOST_TOOLS = 2;
const MOST_CHANGES = 8;

// What fabric_search and fabric_get already do, they do better.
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

const FINDABLE: Findable<Target>[] = [
  ...RESOURCES.map((resource) => ({
    target: { resource },
    name: resource.name,
    about: `${resource.noun} ${resource.keywords ?? ""}`,
    weight: 1,
  })),
  ...READ_IDS.map((operation) => ({
    target: { operation },
    name: wordsOfId(operation),
    about: `${summaryOf(operation)} ${NOTES[operation]?.words ?? ""}`,
    weight: weightOf(operation),
  })),
];

const inFull = (target: Target) =>
  "resource" in target ? describeResource(target.resource) : describeRead(target.operation);

function inBrief(target: Target): JsonRecord {
  if ("resource" in target) return { tool: "fabric_search", example: searchExampleOf(target.resource) };
  return { tool: "fabric_read", summary: summaryOf(target.operation), example: exampleOf(target.operation) };
}

/** The whole-job tools and probes that are switched on and bear on the topic. */
function toolsFor(topic: string, access: Access): string[] {
  const asked = stemsOf(topic);
  const tools = LISTING.filter(({ access: ways }) => allows(access, ways))
    .filter(({ access: ways }) =>
      ways.some(({ toolsets }) => toolsets.includes("insight") || toolsets.includes("probe")),
    )
    .map(({ definition: { name, description = "" } }) => ({ target: name, name, about: description, weight: 1 }))
    .filter(
      ({ name, about }) =>
        stemsOf(`${name} ${about}`).filter((stem) => asked.includes(stem)).length >= Math.min(2, asked.length),
    );
  return ranked(topic, tools).slice(0, MOST_TOOLS);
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
export async function describe(topic: string, access: Access): Promise<JsonRecord> {
  const named = byName(topic);
  if (named) return named;
  const { changeTypesMatching, describeChange } = await import("./changes.ts");
  const change = describeChange(topic.toLowerCase(), access);
  if (change) return change;

  // A question is seldom all in one summary, so a change type is also found by any two of its words.
  const stems = stemsOf(topic);
  const hits = stems.flatMap((stem) => changeTypesMatching([stem], access));
  const hitsOf = (name: string) => hits.filter((hit) => hit === name).length;
  const changes = [...new Set(hits)]
    .filter((name) => hitsOf(name) >= Math.min(2, stems.length))
    .sort((a, b) => hitsOf(b) - hitsOf(a));
  const [best, ...others] = ranked(topic, FINDABLE);
  const tools = toolsFor(topic, access);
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
