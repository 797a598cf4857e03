import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kindsOf } from "../../insight/support.ts";
import { scratchDir } from "../../support/harness.ts";
import { recipeSetup } from "./upkeep.ts";

const SECRET = "T000/B000/a-webhook-secret";
const SLACK = { name: "noc-channel", sink: { type: "SLACK", uri: `https://hooks.example.com/${SECRET}` } };

async function setUp(options?: any, serverOptions?: any) {
  const setup = await recipeSetup("alerts_ensure", options, serverOptions);
  const gaps = async (scope = {}) => kindsOf(await setup.call("fabric_check_monitoring", { ...scope, fresh: true }));
  return { ...setup, estate: setup.simulator.estate as any, gaps };
}

/** A healthy account that has never had a stream. */
async function unmonitored(connections: number, serverOptions?: any) {
  const setup = await setUp({ connections, healthy: true }, serverOptions);
  for (const list of ["alertRules", "streamAssets", "streamSubscriptions", "streams"])
    for (const { uuid } of setup.estate[list]) setup.estate.remove(list, uuid);
  return setup;
}

const countOf = (list: string[], operation: string) => list.filter((each) => each === operation).length;

test("from a percentage alone it closes every kind of gap, and touches no link that is covered", async () => {
  const { run, gaps, refusal, sent } = await setUp();
  expect(await gaps()).toHaveLength(8);
  const { summary, decisions } = await run({ percent: 80 });
  expect(summary).toBe("Alert at 80% utilization on 8 links");
  expect(decisions.at(-1).reason).toContain('It delivers to "noc-splunk", "noc-chat"');
  expect([sent().length, await gaps()]).toEqual([8, []]);
  expect((await refusal({ percent: 80 })).error).toBe("no_change");
  // An alert at 80% has fired by 90%.
  expect((await refusal({ percent: 90 })).error).toBe("no_change");
});

test("80 links with no stream take one approval, and the destination's secret is kept nowhere", async () => {
  const EQUINIX_MCP_DATA_DIR = scratchDir();
  const { run, gaps, refusal, estate, getChange, call, forms } = await unmonitored(80, {
    env: { EQUINIX_MCP_DATA_DIR },
  });
  expect(await refusal({ percent: 80 })).toMatchObject({
    error: "needs_answers",
    questions: [{ field: "destination" }],
  });
  const spec = { percent: 80, destination: SLACK };
  const proposal = await run(spec);
  expect([proposal.left_out ?? [], await gaps()]).toEqual([[], []]);
  for (const { streamUuid, projectId } of estate.streamAssets)
    expect(estate.get("streams", streamUuid).project.projectId).toBe(projectId);
  expect(estate.alertRules.length).toBeLessThanOrEqual(2 * estate.streams.length);
  for (const { detectionMethod, metricSelector } of estate.alertRules) {
    expect(detectionMethod).toMatchObject({ warningThreshold: "80", criticalThreshold: "90" });
    expect(metricSelector.include).toEqual(["rx", "tx"].map((way) => expect.stringContaining(`_${way}.utilization`)));
  }
  expect(estate.streamSubscriptions.map(({ sink }: any) => sink)).toEqual(estate.streams.map(() => SLACK.sink));

  const again = await refusal(spec);
  expect(again.error).toBe("no_change");
  const told = JSON.stringify([proposal, again, await getChange(proposal), await call("fabric_get_change")]);
  const files = readdirSync(EQUINIX_MCP_DATA_DIR).map((file) =>
    readFileSync(join(EQUINIX_MCP_DATA_DIR, file), "latin1"),
  );
  expect(files.join()).toContain(SLACK.name);
  expect(told + files.join()).not.toContain(SECRET);
  expect(forms[0].message).toContain("hooks.example.com");
}, 60_000);

test("what 200 steps or a project's streams cannot hold is left out, and later runs go on from there", async () => {
  const { run, gaps, refusal, estate } = await unmonitored(230);
  const spec = { percent: 80, destination: { ...SLACK, project_id: "Staging" } };
  const first = await run(spec);
  expect(first.step_count).toBeGreaterThan(195);
  expect(first.left_out).toMatchObject([{ reason: expect.stringContaining("200 steps") }]);
  const second = await run(spec);
  expect(second.left_out).toMatchObject([{ reason: expect.stringContaining("5 streams") }]);
  expect(estate.streams.map(({ assetsCount }: any) => assetsCount)).toEqual([50, 50, 50, 50, 50]);
  expect(await refusal(spec)).toMatchObject({ error: "no_change", left_out: second.left_out });
  await run({ percent: 80, destination: { ...SLACK, project_id: "Analytics" } });
  expect(await gaps()).toEqual([]);
}, 120_000);

test("a lower percentage adds a rule and keeps the old ones, within the scope alone", async () => {
  const { run, sent, estate, row } = await setUp({ connections: 6, healthy: true });
  await run({ percent: 60, resource: "prod-aws-pri" });
  expect(sent()).toEqual(["createStreamAlertRules"]);
  expect(estate.alertRules.at(-1).resourceSelector.include).toEqual([
    `/fabric/v4/connections/${row("prod-aws-pri").uuid}`,
  ]);
});

test("a new destination is added to the stream that the links are on, unless that has its three", async () => {
  const { run, sent, estate, row } = await setUp({ connections: 6, healthy: true });
  await run({ percent: 80, metro: "Ashburn", destination: SLACK });
  expect(sent()).toEqual(["createStreamSubscriptions"]);
  await run({ percent: 80, resource: "prod-aws-pri", destination: { ...SLACK, name: "second-channel" } });
  expect(sent().slice(1)).toEqual([
    "createStreams",
    "createStreamSubscriptions",
    "updateStreamAssetByUuid",
    "createStreamAlertRules",
  ]);
  expect(estate.under("streamSubscriptions", row("production").uuid)).toHaveLength(3);
});

test("a link whose stream has no room for a rule gets its alert on another", async () => {
  const { run, gaps, estate, row, sent } = await setUp();
  estate.update("streams", row("production").uuid, { alertRulesCount: 50 });
  await run({ percent: 80, resource: "staging-azure-pri" });
  expect([countOf(sent(), "updateStreamAssetByUuid"), await gaps({ resource: "staging-azure-pri" })]).toEqual([1, []]);
});

test("with streams in several other projects it asks, and a subscription's name answers", async () => {
  const { run, refusal, gaps, estate, row, simulator } = await setUp();
  const moved = { project: { projectId: simulator.ids.projects.staging } };
  estate.update("streams", row("production-2").uuid, moved);
  const spec = { percent: 80, resource: "warehouse-sec" };
  const question = { field: "destination", candidates: ["noc-splunk", "noc-chat", "noc-splunk-2"] };
  for (const destination of [undefined, "no-such-thing", "paused-chat"])
    expect(await refusal({ ...spec, destination })).toMatchObject({ error: "needs_answers", questions: [question] });
  await run({ ...spec, destination: "noc-splunk-2" });
  expect(estate.streamAssets.at(-1).streamUuid).toBe(row("production-2").uuid);
  expect(await gaps({ resource: "warehouse-sec" })).toEqual([]);
});

test("a link with no project is not put in a guessed one", async () => {
  const { refusal, estate, row } = await unmonitored(6);
  estate.update("connections", row("prod-aws-pri").uuid, { project: undefined });
  expect((await refusal({ percent: 80, destination: SLACK })).questions).toMatchObject([
    { field: "destination.project_id", candidates: ["Production", "Staging", "Analytics"] },
  ]);
});

test("a wrong spec names its field, and never repeats the secret", async () => {
  const { refusal } = await setUp({ connections: 6, healthy: true });
  const { problems } = await refusal({ percent: 0.8, destination: { sink: SLACK.sink } });
  expect(problems).toEqual([expect.stringMatching(/^percent: /), "destination.name: required"]);
  const wrongSink = await refusal({ percent: 80, destination: { ...SLACK, sink: { ...SLACK.sink, type: "IRC" } } });
  expect(JSON.stringify(wrongSink)).toContain("sink.type");
  expect(JSON.stringify(wrongSink)).not.toContain(SECRET);
});
