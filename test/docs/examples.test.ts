import { expect, test } from "vitest";
import { parse } from "yaml";
import { ACCEPT, simulate, spawnServer } from "../support/harness.ts";
import { blocksOf } from "./markdown.ts";

/** The built program in practice mode. The other simulator only gives the harness a loopback endpoint. */
const practise = async () => spawnServer(await simulate(), { args: ["--demo"], onForm: () => ACCEPT });

/** A YAML block's first line is `# tool {arguments}`, and the rest is part of the answer. */
function examplesIn(page: string) {
  return blocksOf(page, "yaml").map((block) => {
    const [, tool, input] = /^# (\w+) (.*)/.exec(block)!;
    return { tool, input, excerpt: parse(block) };
  });
}

/** An excerpt may leave out fields and list items. `~28` stands for a number within a tenth of 28. */
function matcherFor(excerpt: any): any {
  if (Array.isArray(excerpt)) return excerpt.length ? expect.arrayContaining(excerpt.map(matcherFor)) : [];
  if (typeof excerpt === "object") {
    return expect.objectContaining(
      Object.fromEntries(Object.entries(excerpt).map(([field, value]) => [field, matcherFor(value)])),
    );
  }
  if (!/^~\d/.test(excerpt)) return excerpt;
  const about = Number(excerpt.slice(1));
  return expect.toSatisfy((value: number) => Math.abs(value - about) <= about / 10, `about ${about}`);
}

test("each answer in the manual is what practice mode gives", async () => {
  const { call } = await practise();
  const examples = examplesIn("docs/questions.md");
  expect(examples.length).toBeGreaterThan(10);
  for (const { tool, input, excerpt } of examples) {
    expect.soft(await call(tool, JSON.parse(input)), `${tool} ${input}`).toEqual(matcherFor(excerpt));
  }
});

test("the manual's resize is proposed and shown as it says", async () => {
  const { call, forms } = await practise();
  const [{ tool, input, excerpt }] = examplesIn("docs/making-a-change.md");
  const { uuid } = await call("fabric_get", { resource: "connections", id: "warehouse-pri" });
  const proposal = await call(tool, JSON.parse(input.replace("<warehouse-pri>", uuid)));
  expect(proposal).toEqual(matcherFor(excerpt));

  expect(await call("fabric_confirm_change", { confirm_token: proposal.confirm_token })).toMatchObject({
    executed: true,
  });
  const [lead] = blocksOf("docs/making-a-change.md", "text");
  // Traffic moves a little with the clock.
  const steady = (text: string) => text.slice(0, lead.length).replace(/1,[89]\d\d Mbps at p95/, "");
  expect(steady(forms[0].message)).toBe(steady(lead));
});

test("the reference's order and plan can be proposed in practice mode", async () => {
  const { call } = await practise();
  const changes = blocksOf("docs/reference/broker.md", "json").map((block) => JSON.parse(block));
  expect(changes.map((change) => change.change_type)).toEqual(["connection_create", "plan"]);
  for (const change of changes) expect(await call("fabric_propose_change", change)).toHaveProperty("confirm_token");
});
