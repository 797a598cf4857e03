import { isSecretProperty, isTokenProperty, secretRefusal } from "../fabric/secrets.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { splitPath } from "../util/paths.ts";
import { isTimeProperty } from "./fabric-filter.ts";
import { type Column, property, type Searchable } from "./resource.ts";

export function badArgument(message: string, next = "Correct the arguments and call again."): Failure {
  return new Failure("invalid_arguments", message, { next });
}

/** A declared column, or a Fabric property by its path. Never a secret. */
export function columnOf(resource: Searchable, name: string): Column {
  const declared = Object.hasOwn(resource.columns, name) ? resource.columns[name] : undefined;
  if (declared) return declared;
  if (isSecretProperty(name)) throw secretRefusal(name);
  // A gathered row is put together from several replies, so it has no Fabric properties.
  const hasProperties = "list" in resource;
  if (hasProperties && /^\/|\w\.\w/.test(name)) {
    const isOwnUuid = resource.columns.uuid?.kind === "handle" && /^(uuid|href)$/.test(splitPath(name).join("/"));
    const isToken = isOwnUuid || isTokenProperty(name);
    const kind = isTimeProperty(name) ? "time" : /bandwidth$/i.test(name) ? "number" : undefined;
    return property(name, isToken ? "handle" : kind);
  }
  const names = Object.keys(resource.columns);
  throw badArgument(
    `${quoted(name)} is not a column of a ${resource.noun}.${didYouMean(name, names)}`,
    `Use one of ${names.join(", ")}${hasProperties ? "; or a Fabric property path such as /account/accountName" : ""}.`,
  );
}

/** A column to sort or group on. */
export function orderingColumnOf(resource: Searchable, name: string): Column {
  const column = columnOf(resource, name);
  if (column.kind === "handle") throw secretRefusal(name);
  return column;
}
