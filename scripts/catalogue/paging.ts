import type { DocumentedOperation } from "./documents.ts";
import { kindOf } from "./operations.ts";

function pagingOf({ id, path, parameters }: DocumentedOperation): string | undefined {
  const inQuery = parameters.some(({ name }) => name === "offset");
  // The price search ignores paging.
  const inBody = /\/(search|findAll)$/.test(path) && id !== "searchPrices";
  return inQuery && inBody ? "both" : inQuery ? "query" : inBody ? "body" : undefined;
}

export function pagingSource(operations: DocumentedOperation[]): string {
  const lines = operations.flatMap((operation) => {
    const paging = kindOf(operation) === "read" && pagingOf(operation);
    return paging ? [`  ${operation.id}: "${paging}",`] : [];
  });
  return `// Written by \`npm run catalogue\`. Do not edit.
import type { OperationId } from "../catalogue.ts";

/** Where each paged read takes its offset and limit. */
export const PAGING: Partial<Record<OperationId, "query" | "body" | "both">> = {
${lines.join("\n")}
};
`;
}
