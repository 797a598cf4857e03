import { expect } from "vitest";
import { exampleReplies } from "./openapi.ts";

/** The rows of Equinix's example replies to these operations. There is at least one. */
export function exampleRows(...operations: string[]): any[] {
  const rows = exampleReplies()
    .filter((example) => operations.includes(example.operation) && example.status < 300)
    .flatMap((example) => example.body.data);
  expect(rows.length).toBeGreaterThan(0);
  return rows;
}
