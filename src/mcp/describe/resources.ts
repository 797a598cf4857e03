import { OPERATORS } from "../../query/conditions.ts";
import type { Resource } from "../../query/resource.ts";
import { Verbatim } from "../../query/result.ts";
import { type ResourceName, resourceOf } from "../../resources/index.ts";
import type { JsonRecord } from "../../util/json.ts";
import { TIME_FORMS } from "../../util/time.ts";

const EXAMPLES: Partial<Record<ResourceName, JsonRecord>> = {
  connections: { where: { z_name: { contains: "aws" }, bandwidth_mbps: { gte: 1000 } }, group_by: ["a_metro"] },
  ports: { metro: "DC", sort: ["available_mbps"] },
  service_tokens: { where: { expires: { lt: "+30d" } }, sort: ["expires"] },
  service_profiles: { name: "aws", metro: "DC" },
};

export const searchExampleOf = (resource: ResourceName) => ({ resource, ...EXAMPLES[resource] });

export function describeResource(name: ResourceName): JsonRecord {
  const { columns, shown }: Resource = resourceOf(name);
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
      "Any column, or a Fabric property path such as /account/accountName, works in fields, where, sort and group_by. " +
      `where is {column: value | [any of] | null | {${OPERATORS.join("|")}: value}}; case is ignored. ` +
      `A time column takes ${TIME_FORMS}. fabric_get gives one whole.`,
    example: searchExampleOf(name),
  };
}
