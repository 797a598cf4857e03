import { expect, test } from "vitest";
import { ended } from "../plan/plans.ts";
import { recipeSetup } from "./upkeep.ts";

const HEALTHY = { connections: 6, healthy: true };
const REFUSAL = { status: 400, body: [{ errorCode: "EQ-3142501", errorMessage: "No" }] };
const SLACK = { name: "noc-channel", sink: { type: "SLACK", uri: "https://hooks.example.com/first-channel" } };
const ALERT = { percent: 80, destination: SLACK };
const ALLOW = { connection: "prod-aws-pri", direction: "OUTBOUND", prefixes: ["10.0.0.0/8"] };

async function setUp(recipe: string, options: any = HEALTHY) {
  const setup = await recipeSetup(recipe, options);
  /** Runs the recipe until Fabric refuses this operation. */
  async function stopAt(operation: string, spec: object) {
    setup.simulator.inject({ operation, ...REFUSAL });
    expect((await ended(setup, await setup.confirm(await setup.propose(spec)))).state).toBe("stopped");
  }
  return { ...setup, estate: setup.simulator.estate as any, stopAt };
}

test("a destination that Fabric refuses does not use up a stream at each try", async () => {
  const { estate, stopAt, run } = await setUp("alerts_ensure");
  for (const list of ["alertRules", "streamAssets", "streamSubscriptions", "streams"])
    for (const { uuid } of estate[list]) estate.remove(list, uuid);
  const spec = { ...ALERT, resource: "prod-aws-pri" };
  await stopAt("createStreamSubscriptions", spec);
  await run(spec);
  expect(estate.streams.map(({ name }: any) => name)).toEqual(["alerts-1"]);
});

test("a destination's name with another address is not taken to be subscribed", async () => {
  const { run, refusal } = await setUp("alerts_ensure");
  await run(ALERT);
  expect(await refusal(ALERT)).toMatchObject({ error: "no_change", left_out: [] });
  for (const path of ["second-channel", "FIRST-channel"]) {
    const sink = { type: "SLACK", uri: `https://hooks.example.com/${path}` };
    const asked = await refusal({ ...ALERT, destination: { ...SLACK, sink } });
    expect(asked).toMatchObject({ error: "needs_answers", questions: [{ field: "destination.name" }] });
    expect(JSON.stringify(asked)).not.toMatch(/first|second/i);
  }
});

test("a sink's credential is never compared, and the answer says so", async () => {
  const { run, refusal } = await setUp("alerts_ensure");
  const paging = (integrationKey: string) => {
    const credential = { type: "INTEGRATION_KEY", integrationKey };
    return { ...ALERT, destination: { ...SLACK, sink: { type: "PAGERDUTY", host: "pager.example.com", credential } } };
  };
  await run(paging("key-one"));
  const answer = await refusal(paging("key-two"));
  expect(answer.left_out[0].reason).toContain("may go somewhere else");
  expect(await refusal(paging("key-one"))).toEqual(answer);
});

test("a destination that does not deliver is not subscribed again", async () => {
  const { run, refusal, estate } = await setUp("alerts_ensure");
  await run(ALERT);
  const { uuid } = estate.streamSubscriptions.at(-1);
  estate.update("streamSubscriptions", uuid, { enabled: false });
  expect(await refusal(ALERT)).toMatchObject({
    message: expect.stringMatching(/"noc-channel".*disabled/),
    next_step: expect.stringContaining(uuid),
  });
});

test("the old filter stays while the new one of an earlier run is still attaching", async () => {
  const { stopAt, refusal, estate, row } = await setUp("routes_allow");
  await stopAt("detachConnectionRouteFilter", ALLOW);
  estate.update(
    "routeFilterAttachments",
    estate.under("routeFilterAttachments", row("prod-aws-pri").uuid).at(-1).uuid,
    {
      attachmentStatus: "ATTACHING",
    },
  );
  expect((await refusal(ALLOW)).message).toMatch(/has not settled.*ATTACHING/);
});

test("a filter whose rule has failed does not count as allowing its prefix", async () => {
  const { run, estate, sent } = await setUp("routes_allow");
  await run(ALLOW);
  for (const spec of [ALLOW, { ...ALLOW, keep_existing: true }]) {
    estate.update("routeFilterRules", estate.routeFilterRules.at(-1).uuid, { state: "NOT_PROVISIONED" });
    const before = sent().length;
    await run(spec);
    expect(sent()[before]).toBe("createRouteFilter");
  }
});

test("legs in two projects share the one filter of the project that is named", async () => {
  const { run, estate, row, simulator, sent } = await setUp("routes_allow");
  estate.update("connections", row("prod-aws-sec").uuid, { project: { projectId: simulator.ids.projects.staging } });
  await run({ ...ALLOW, project_id: "Production" });
  expect(sent().filter((each: string) => each === "createRouteFilter")).toHaveLength(1);
});

test("a leg with no BGP is said to be unfiltered until it has some", async () => {
  const { propose, estate, row } = await setUp("routes_allow");
  for (const { uuid } of [...estate.under("routingProtocols", row("prod-aws-sec").uuid)])
    estate.remove("routingProtocols", uuid);
  expect((await propose(ALLOW)).remaining_work).toEqual([expect.stringMatching(/^"prod-aws-sec" has no BGP/)]);
});

test("each step says who shares its filter by then", async () => {
  const { call, simulator } = await setUp("routes_allow");
  const { routeFilter, routerConnection, secondRouterConnection, projects } = simulator.ids;
  const step = (id: string, change_type: string, spec: object) => ({ id, change_type, spec });
  const legs = [routerConnection, secondRouterConnection];
  const attach = { route_filter_uuid: "@new.uuid", direction: "INBOUND" };
  const steps = [
    step("new", "route_filter_create", {
      type: "BGP_IPv4_PREFIX_FILTER",
      name: "new",
      project_id: projects.production,
    }),
    ...legs.map((connection_uuid, n) => step(`on${n}`, "route_filter_attach", { connection_uuid, ...attach })),
    ...legs.map((connection_uuid, n) =>
      step(`off${n}`, "route_filter_detach", { connection_uuid, route_filter_uuid: routeFilter }),
    ),
  ];
  const proposal = await call("fabric_propose_change", { change_type: "plan", spec: { steps } });
  expect(proposal.steps.slice(1).map(({ effects }: any) => effects.find((text: string) => /share/.test(text)))).toEqual(
    [
      "No other connection shares it.",
      'It is shared with connection "prod-aws-pri".',
      'It is shared with connection "prod-aws-sec".',
      "No other connection shares it.",
    ],
  );
});

test("where one leg grows and the other shrinks, the growth comes first, and the shrinking is said", async () => {
  const { run, estate, row, simulator } = await setUp("service_upgrade");
  estate.update("connections", row("prod-aws-pri").uuid, { bandwidth: 5000 });
  const { decisions } = await run({ connection: "prod-aws-sec", bandwidth_mbps: 2000 });
  expect(simulator.writes()[0].path).toContain(row("prod-aws-sec").uuid);
  expect(decisions[0].choice).toBe('Shrink "prod-aws-pri" from 5,000 Mbps');
});
