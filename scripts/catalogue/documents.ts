import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { at, isRecord, type JsonRecord, listAt } from "../../src/text/json.ts";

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

function operationsIn(directory: string, file: string): DocumentedOperation[] {
  const document: JsonRecord = parse(readFileSync(join(directory, file), "utf8"), { maxAliasCount: -1 });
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
