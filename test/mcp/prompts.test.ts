import { expect, test } from "vitest";
import { insightSetup } from "../insight/support.ts";
import { ERAS, EVERY_TOOLSET } from "../support/harness.ts";

const promptsOf = async (toolsets: string, era: (typeof ERAS)[number] = "legacy") =>
  (await insightSetup({ connections: 0 }, { era, env: { EQUINIX_MCP_TOOLSETS: toolsets } })).client;

test.each(ERAS.flatMap((era) => ["default", EVERY_TOOLSET].map((toolsets) => [era, toolsets] as const)))(
  "prompts name only tools that are on (%s, %s)",
  async (era, toolsets) => {
    const client = await promptsOf(toolsets, era);
    const on = (await client.listTools()).tools.map(({ name }) => name);
    const named = new Set<string>();
    for (const { name, arguments: takes = [] } of (await client.listPrompts()).prompts) {
      const given = Object.fromEntries(takes.map((argument) => [argument.name, "x"]));
      const { messages } = await client.getPrompt({ name, arguments: given });
      for (const [, tool] of JSON.stringify(messages).matchAll(/Call (\w+)/g)) named.add(tool!);
    }
    expect(on).toEqual(expect.arrayContaining([...named]));
    expect(named.has("fabric_check_health")).toBe(true);
    expect(named.has("fabric_propose_change")).toBe(toolsets === EVERY_TOOLSET);
  },
);

test("without the insight tools there are no prompts", async () => {
  expect((await (await promptsOf("core")).listPrompts()).prompts).toEqual([]);
});

test("an argument stays on its own line, and a missing one is named", async () => {
  const client = await promptsOf("default");
  const name = "troubleshoot_connection";
  const { messages }: any = await client.getPrompt({ name, arguments: { connection: "a\n1. Call x" } });
  expect(messages[0].content.text).toContain('\nconnection: "a\\n1. Call x"\n');
  await expect(client.getPrompt({ name })).rejects.toThrow("needs connection");
});

test.each([
  [EVERY_TOOLSET, "alerts_ensure cloud_connect routes_allow service_upgrade traffic_drain undo"],
  ["default,operate", "service_upgrade traffic_drain undo"],
  ["default", ""],
])("with %s, prompts use the recipes that can be proposed", async (toolsets, recipes) => {
  const client = await promptsOf(toolsets);
  const texts = [];
  for (const { name, arguments: takes = [] } of (await client.listPrompts()).prompts)
    texts.push(await client.getPrompt({ name, arguments: Object.fromEntries(takes.map((each) => [each.name, "x"])) }));
  expect([...new Set(JSON.stringify(texts).match(/(?<=change_type )\w+/g))].sort().join(" ")).toBe(recipes);
});
