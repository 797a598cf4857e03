import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { sha256 } from "../../src/util/hash.ts";
import { at, isRecord, type JsonRecord, listAt } from "../../src/util/json.ts";
import { mend } from "./mends.ts";

export interface DocumentedOperation {
  id: string;
  method: string;
  path: string;
  parameters: JsonRecord[];
  definition: JsonRecord;
  document: JsonRecord;
}

// Network Edge's own ids are generated names, one of which clashes with a Fabric id once tidied.
const NETWORK_EDGE_IDS: Record<string, string> = {
  "/ne/v1/devices": "getVirtualDevices",
  "/ne/v1/devices/{uuid}": "getVirtualDevice",
  "/ne/v1/deviceTypes": "getVirtualDeviceTypes",
  "/ne/v1/deviceTypes/{deviceType}/interfaces": "getAllowedInterfaces",
  "/ne/v1/links": "getDeviceLinkGroups",
  "/ne/v1/deviceBackups": "getDeviceBackups",
  "/ne/v1/aclTemplates": "getDeviceACLTemplate",
  "/ne/v1/publicKeys": "getPublicKeys",
  "/ne/v1/accounts/{metro}": "getAccountsWithStatus",
  "/ne/v1/metros": "getNetworkEdgeMetros",
  "/ne/v1/prices": "retrievePrice",
};

export function resolved(document: JsonRecord, node: unknown): JsonRecord {
  if (!isRecord(node)) return {};
  return typeof node.$ref === "string" ? resolved(document, at(document, ...node.$ref.split("/").slice(1))) : node;
}

/** Parsing two megabytes of YAML takes seconds, and every test file would do it. */
function parsed(file: string): JsonRecord {
  const text = readFileSync(file, "utf8");
  const cached = join(tmpdir(), `fabric-openapi-${sha256(text).slice(0, 16)}.json`);
  if (!existsSync(cached)) {
    writeFileSync(`${cached}.${process.pid}`, JSON.stringify(parse(text, { maxAliasCount: -1 })));
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return JSON.parse(readFileSync(cached, "utf8"));
}

/** The schema of a request's or a reply's JSON, in OpenAPI 3 or Swagger 2. */
export function contentSchema(document: JsonRecord, message: unknown): unknown {
  const { content, schema } = resolved(document, message);
  return schema ?? at(Object.values(content ?? {})[0], "schema");
}

/** The query as one object schema. Network Edge types its offset and limit as text. */
export function querySchema({ parameters }: DocumentedOperation) {
  const query = parameters.filter((parameter) => parameter.in === "query");
  const properties = query.map(({ name, schema, type, items, format, enum: choices }) => [
    name,
    schema ?? { type: format === "int32" ? "integer" : type, items, enum: choices },
  ]);
  const required = query.filter((parameter) => parameter.required).map(({ name }) => name);
  return { type: "object", properties: Object.fromEntries(properties), required };
}

function operationsIn(directory: string, file: string): DocumentedOperation[] {
  const document = parsed(join(directory, file));
  if (file.startsWith("fabric")) mend(document);
  return Object.entries(resolved(document, document.paths)).flatMap(([path, item]) =>
    Object.entries(resolved(document, item)).map(([method, node]) => {
      const definition = resolved(document, node);
      const parameters = listAt(definition, "parameters").map((parameter) => resolved(document, parameter));
      return {
        id: String(definition.operationId),
        method: method.toUpperCase(),
        path,
        parameters,
        definition,
        document,
      };
    }),
  );
}

/** Every Fabric operation, the projects list, and the Network Edge reads that we offer. */
export function documentedOperations(directory: string): DocumentedOperation[] {
  const networkEdge = operationsIn(directory, "network-edge-v1.yaml").flatMap((operation) => {
    const id = operation.method === "GET" && NETWORK_EDGE_IDS[operation.path];
    return id ? [{ ...operation, id }] : [];
  });
  return [
    ...operationsIn(directory, "fabric-v4.31.yaml"),
    ...operationsIn(directory, "projects-v2.yaml"),
    ...networkEdge,
  ];
}
