import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { brokerSetup } from "../support/broker.ts";

const FOLDER = new URL("../../plugin/skills/", import.meta.url);
const SKILLS = readdirSync(FOLDER);

test("the plugin has its five skills", () => {
  expect(SKILLS).toHaveLength(5);
});

test.each(SKILLS)("%s names real tools, and every example call in it works", async (skill) => {
  const text = readFileSync(new URL(`${skill}/SKILL.md`, FOLDER), "utf8").replaceAll("\r\n", "\n");
  expect(parse(text.split("---\n")[1]!)).toEqual({ name: skill, description: expect.any(String) });

  const { simulator, client, call } = await brokerSetup();
  const tools = (await client.listTools()).tools.map(({ name }) => name);
  expect(tools).toEqual(expect.arrayContaining([...new Set(text.match(/\bfabric_[a-z_]+/g))]));

  const { connections, ports, serviceProfiles, routeFilters } = simulator.estate;
  const rows: any[] = [...connections, ...ports, ...serviceProfiles, ...routeFilters];
  let last: any;
  const filled = (_: string, name?: string, field?: string) =>
    name ? rows.find((row) => row.name === name).uuid : last[field!];

  const examples = [...text.matchAll(/^```\w*\n(.*?)\n```$/gms)].flatMap(([, block]) => block!.split("\n"));
  expect(examples.length).toBeGreaterThan(3);
  for (const example of examples) {
    const [, tool, args] = /^(\w+) (.*)$/.exec(example)!;
    last = await call(tool!, JSON.parse(args!.replace(/<(?:uuid of (.*?)|(\w+))>/g, filled)));
    if (tool === "fabric_confirm_change") expect(last, example).toMatchObject({ executed: true });
    if (tool === "fabric_search") expect(last.total, example).toBeGreaterThan(0);
  }
});
