import type { Operation } from "../../src/fabric/catalogue.ts";
import { listAt } from "../../src/util/json.ts";
import { type DocumentedOperation, resolved } from "./documents.ts";

const PROBES = ["createCloudRouterAction", "createCloudRouterCommand"];
const DETACHMENTS = [
  "detachConnectionRouteFilter",
  "detachConnectionRouteAggregation",
  "deleteStreamAssetByUuid",
  "detachAppDomainFromAppLink",
  "detachAppServiceFromAppLink",
];
const CODE_PARAMETERS = ["metroCode", "metro", "deviceType", "environmentId"];

/** Deletes have no kind and stay out of the catalogue, so that no client can name one. */
export function kindOf({ id, method, path }: DocumentedOperation): Operation["kind"] | undefined {
  if (method === "GET" || (method === "POST" && /\/(search|findAll|validate)$/.test(path))) return "read";
  if (PROBES.includes(id)) return "probe";
  if (method === "DELETE" && !DETACHMENTS.includes(id)) return undefined;
  return "write";
}

/** What each path parameter holds: a UUID, a short code, or one of a list. */
export function pathParametersOf({ parameters, document }: DocumentedOperation): [string, "id" | "code" | string[]][] {
  return parameters
    .filter((parameter) => parameter.in === "path")
    .map(({ name, schema }) => {
      const choices = listAt(resolved(document, schema), "enum").map(String);
      return [String(name), choices.length ? choices : CODE_PARAMETERS.includes(String(name)) ? "code" : "id"];
    });
}

function entryFor(operation: DocumentedOperation, kind: Operation["kind"]) {
  const { method, path, parameters, definition, document } = operation;
  const pathParameters = pathParametersOf(operation);
  const commaLists = parameters.filter((parameter) => parameter.explode === false).map(({ name }) => name);
  const contentTypes = Object.keys(resolved(document, definition.requestBody).content ?? {});
  return {
    kind,
    method,
    path,
    parameters: pathParameters.length ? Object.fromEntries(pathParameters) : undefined,
    commaLists: commaLists.length ? commaLists : undefined,
    dryRun: parameters.some(({ name }) => name === "dryRun") || undefined,
    jsonPatch: (method === "PATCH" && contentTypes.includes("application/json-patch+json")) || undefined,
  };
}

export function operationsSource(operations: DocumentedOperation[]): string {
  const lines = operations.flatMap((operation) => {
    const kind = kindOf(operation);
    return kind ? [`  ${operation.id}: ${JSON.stringify(entryFor(operation, kind))},`] : [];
  });
  return `// Written by \`npm run catalogue\`. Do not edit.\nexport const OPERATIONS = {\n${lines.join("\n")}\n} as const;\n`;
}
