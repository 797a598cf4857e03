import { expect, test } from "vitest";
import { RECIPES } from "../../../src/broker/recipes/index.ts";
import { checkSpec } from "../../../src/change/spec.ts";
import { describe } from "../../../src/mcp/describe/index.ts";
import { enabledToolsFor } from "../../../src/mcp/enabled-tools.ts";
import { TOOLSETS } from "../../../src/policy/toolsets.ts";
import { brokerSetup } from "../../support/broker.ts";
import { connect } from "../../support/harness.ts";

const access: any = { toolsets: new Set(TOOLSETS), level: "fabricManager" };
const about = (topic: string): Promise<any> => describe(topic, access, enabledToolsFor(access).tools);
const NAMES = ["alerts_ensure", "cloud_connect", "routes_allow", "service_upgrade", "traffic_drain", "undo"];

const QUESTIONS = {
  cloud_connect: [
    "connect to Azure",
    "I need two 1G circuits into GCP",
    "set up Direct Connect from Dallas",
    "new link to Salesforce",
    "can you get our Chicago routers talking to Oracle Cloud",
    "dual 500M into our new AWS account please",
  ],
  service_upgrade: [
    "take the AWS link to 2 Gbps, and its backup",
    "this pipe is saturated",
    "we need more bandwidth",
    "double the London circuit",
    "make prod-aws 5G",
    "give the Azure pair twice the throughput",
  ],
  traffic_drain: [
    "drain for maintenance",
    "move traffic off dc-port-1",
    "shift traffic to the secondary",
    "take this router out of service",
    "the optic is being swapped",
    "make the secondary carry everything",
  ],
  alerts_ensure: [
    "alert me at 80%",
    "tell me when a link gets full",
    "page us if utilisation passes 90 percent",
    "set up monitoring",
    "is there a way to get told when circuits get busy",
    "warn me before we need more bandwidth",
  ],
  routes_allow: [
    "only allow 10/8",
    "accept just 192.168.0.0/16 from the partner",
    "stop leaking routes to AWS",
    "whitelist our prefixes",
    "AWS is learning too many of our routes",
  ],
  undo: [
    "roll back",
    "cancel the drain",
    "scrap that last change",
    "revert the upgrade to 2G",
    "return dc-port-1 to service",
    "revert my last change",
    "put it back as it was",
    "maintenance is over, bring the traffic back",
  ],
};

test.each(Object.entries(QUESTIONS).flatMap(([name, questions]) => questions.map((question) => [question, name])))(
  "%j leads to %s",
  async (question, name) => {
    expect((await about(question)).recipes[0].example.change_type).toBe(name);
  },
);

test.each([
  "show the routing table of my cloud router",
  "free dot1q tags",
  "packet drops on a port",
  "who deleted the link",
  "cancel the drain",
  "remove a route filter from a connection",
])("%j is no refusal", async (question) => {
  expect((await about(question)).this_server_cannot).toBeUndefined();
});

test.each([
  "show the routing table of my cloud router",
  "free dot1q tags",
  "packet drops on a port",
  "traffic on a link",
  "monthly cost",
  "who changed the filter",
  "price of a 1G link to AWS",
  "errors on dc-maintenance-1",
])("%j is no job for a recipe", async (question) => {
  expect((await about(question)).recipes).toBeUndefined();
});

test.each([
  ["delete the connection", "Delete, cancel"],
  ["cancel my port order", "Delete, cancel"],
  ["tear the old Azure link down", "Delete, cancel"],
  ["drain a layer 2 link", "layer-2"],
  ["accept the hosted connection in AWS", "cloud's console"],
  ["create a transit gateway", "cloud's console"],
  ["configure BGP on our Cisco", "your own equipment"],
  ["block 10.9.0.0/16", "Deny one prefix"],
  ["do it tonight at 2am", "Schedule"],
  ["email me at 80%", "email or SMS"],
  ["download last month's invoice", "invoices"],
])("%j is told what cannot be done, before all else", async (question, limit) => {
  const answer = JSON.parse(JSON.stringify(await about(question)));
  expect([Object.keys(answer)[0], answer.this_server_cannot[0]]).toEqual([
    "this_server_cannot",
    expect.stringContaining(limit),
  ]);
});

test("a question whose words find no recipe is still given their names", async () => {
  const { recipes, recipe_note } = await about("sort out the Dallas thing");
  expect(recipes).toBeUndefined();
  for (const name of NAMES) expect(recipe_note).toContain(name);
});

test("a question whose words find one recipe is told of the others, in case that is the wrong one", async () => {
  const { recipe_note } = await about("drain for maintenance");
  for (const name of NAMES) expect(recipe_note).toContain(name);
});

test("a new assistant learns of every recipe from the tool list, and gets its fields and a valid example", async () => {
  const { client, call } = await brokerSetup({}, { connections: 0 });
  const { tools } = await client.listTools();
  const { description } = tools.find(({ name }) => name === "fabric_propose_change")!;
  const overview = await call("fabric_describe", { topic: "changes" });
  expect(Object.keys(overview.recipes).sort()).toEqual(NAMES);
  expect(overview.this_server_cannot.join()).toContain("Delete, cancel");
  for (const { name, spec } of RECIPES) {
    expect(description).toContain(name);
    const described = await call("fabric_describe", { topic: name });
    expect(described.spec.required.length).toBeGreaterThan(0);
    expect([described.unavailable, checkSpec(spec, described.example.spec).problems]).toEqual([undefined, []]);
  }
  expect((await call("fabric_describe", { topic: "plan" })).summary).toContain("200");
});

test("a client that only reads is told which toolset a recipe needs", async () => {
  const { simulator } = await brokerSetup({}, { connections: 0 });
  const { call } = await connect(simulator);
  expect((await call("fabric_describe", { topic: "changes" })).recipes).toBeUndefined();
  expect((await call("fabric_describe", { topic: "drain for maintenance" })).recipes[0].unavailable).toContain(
    "operate",
  );
});
