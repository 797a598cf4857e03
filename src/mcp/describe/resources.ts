import { OPERATORS } from "../../query/evaluate.ts";
import type { Searchable } from "../../query/resource.ts";
import { Verbatim } from "../../query/result.ts";
import type { JsonRecord } from "../../util/json.ts";
import { TIME_FORMS } from "../../util/time.ts";

export const searchExampleOf = ({ name, example }: Searchable) => ({ resource: name, ...example });

export function describeResource(resource: Searchable): JsonRecord {
  const { name, columns, shown, tip } = resource;
  const isListed = "list" in resource;
  const labelled = (column: string) => {
    const { kind } = columns[column] ?? {};
    return kind === "number" || kind === "time" || kind === "flag" ? `${column} (${kind})` : column;
  };
  const others = Object.keys(columns).filter((column) => !shown.includes(column));
  return {
    tool: "fabric_search",
    resource: name,
    columns: shown.map(labelled).join(", "),
    more_columns: new Verbatim(others.map(labelled).join(", ")),
    use:
      `Any column${isListed ? ", or a Fabric property path such as /account/accountName," : ""} works in fields, where, sort and group_by. ` +
      `where is {column: value | [any of] | null | {${OPERATORS.join("|")}: value}}; case is ignored. ` +
      `A time column takes ${TIME_FORMS}.${isListed ? " fabric_get gives one whole." : ""}`,
    tip,
    example: searchExampleOf(resource),
  };
}
