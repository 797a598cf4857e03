import { type OperationId, operationOf } from "../fabric/catalogue.ts";
import { isUuid } from "../util/ids.ts";
import { splitPath } from "../util/paths.ts";
import type { Resource } from "./resource.ts";

// Which resource an id belongs to, wherever it stands. It all follows from the resources' own declarations.

export const isIdOf = ({ isId = isUuid }: Resource, text: string) => isId(text);

/** The resource whose id a column holds, such as ports for `port_uuid`. */
export function resourceOfColumn(resources: readonly Resource[], column: string): Resource | undefined {
  return resources.find(
    ({ name, idColumns }) => idColumns?.test(column) ?? column === `${name.replace(/s$/, "")}_uuid`,
  );
}

function collectionsOf({ get, collections = [] }: Resource): (string | undefined)[] {
  return get ? [splitPath(operationOf(get("").operation).path).at(-2), ...collections] : collections;
}

/** The resource that Fabric's addresses file under a word, such as `routeFilters`. */
export function resourceOfCollection(resources: readonly Resource[], collection: string): Resource | undefined {
  return resources.find((resource) => collectionsOf(resource).includes(collection));
}

/** The resource whose id a path parameter holds. Some paths leave that to the value of their `asset` parameter. */
export function resourceOfParameter(
  resources: readonly Resource[],
  operation: OperationId,
  parameter: string,
  asset = "",
): Resource | undefined {
  const steps = splitPath(operationOf(operation).path);
  const collection = steps[steps.indexOf(`{${parameter}}`) - 1] ?? "";
  return resourceOfCollection(resources, collection === "{asset}" ? asset : collection);
}
