import { expect, test } from "vitest";
import { connect, simulate } from "../support/harness.ts";

/** The order of an enum's values means nothing to a host, so it is left out of the comparison. */
const withSortedEnums = (key: string, value: any) => (key === "enum" ? value.toSorted() : value);

// Users' prompts and hosts' allow-lists rest on these. Run vitest with --update only for a change that is meant.
test("every tool's name, description, schema and annotations are as recorded", async () => {
  const simulator = await simulate({ connections: 0 });
  const lines = new Set<string>();
  for (const EQUINIX_MCP_TOOLSETS of ["default,api,probe,mutate,operate,provision", "mutate", "operate"]) {
    const { client } = await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS } });
    for (const tool of (await client.listTools()).tools) lines.add(JSON.stringify(tool, withSortedEnums));
  }
  expect(lines.size).toBeGreaterThan(100);
  await expect(`${[...lines].sort().join("\n")}\n`).toMatchFileSnapshot("tool-schemas.jsonl");
});
