import { expect, test } from "vitest";
import { findingOf, kindsOf } from "../../insight/support.ts";
import { ended } from "../plan/plans.ts";
import { recipeSetup } from "./upkeep.ts";

const LEGS = ["prod-aws-pri", "prod-aws-sec"];
const OUT = { connection: "prod-aws-sec", direction: "OUTBOUND" };
const OLD_RULES = ["10.10.0.0/16 orlonger", "10.30.0.0/16 orlonger"];

async function setUp(options: any = { connections: 6, healthy: true }) {
  const setup = await recipeSetup("routes_allow", options);
  const estate: any = setup.simulator.estate;
  const rulesOf = (uuid: string) =>
    estate.under("routeFilterRules", uuid).map(({ prefix, prefixMatch }: any) => `${prefix} ${prefixMatch}`);
  const attachments = (name: string, direction = "OUTBOUND") =>
    estate
      .under("routeFilterAttachments", setup.row(name).uuid)
      .filter((one: any) => one.direction === direction && one.attachmentStatus === "ATTACHED");
  const allowed = (name: string, direction?: string) =>
    attachments(name, direction)
      .flatMap(({ uuid }: any) => rulesOf(uuid))
      .sort();
  /** Fabric's count says that a link of another service has the seeded filter too. */
  const share = () => estate.update("routeFilters", setup.simulator.ids.routeFilter, { connectionsCount: 3 });
  return { ...setup, estate, rulesOf, attachments, allowed, share };
}

test("both families are held on every leg, with longer prefixes but for a default route", async () => {
  const { run, allowed, refusal, estate } = await setUp();
  const spec = {
    connection: "prod-aws-sec",
    direction: "inbound",
    prefixes: [
      "10.0.0.0/8",
      "0.0.0.0/0",
      "2001:DB8::/32",
      "10.0.0.0/8",
      { prefix: "192.0.2.0/24", prefix_match: "exact" },
    ],
  };
  const filters = estate.routeFilters.length;
  const { decisions } = await run(spec);
  for (const leg of LEGS)
    expect(allowed(leg, "INBOUND")).toEqual([
      "0.0.0.0/0 exact",
      "10.0.0.0/8 orlonger",
      "192.0.2.0/24 exact",
      "2001:db8::/32 orlonger",
    ]);
  expect(estate.routeFilters).toHaveLength(filters + 2);
  expect(decisions.slice(0, 2).map(({ choice }: any) => choice)).toEqual([
    expect.stringContaining("pass too (orlonger)"),
    "0.0.0.0/0 matches the default route alone (exact)",
  ]);
  expect((await refusal(spec)).error).toBe("no_change");
});

test("a shared filter is replaced and not edited, with never a moment unfiltered or with an empty filter", async () => {
  const { run, simulator, estate, rulesOf, allowed, share, forms } = await setUp({
    connections: 6,
    healthy: true,
    settleMs: 300,
  });
  share();
  const moments: string[][] = [];
  const watch = () => {
    for (const leg of LEGS) moments.push(allowed(leg));
    for (const { uuid } of estate.routeFilterAttachments)
      moments.push(estate.under("routeFilterRules", uuid).filter(({ state }: any) => state === "PROVISIONED"));
  };
  const watching = setInterval(watch, 5);
  const proposal = await run({ ...OUT, prefixes: ["10.0.0.0/8"] }).finally(() => clearInterval(watching));
  simulator.advance(1000);
  expect(moments.length).toBeGreaterThan(0);
  expect(moments.filter((rules) => rules.length === 0)).toEqual([]);
  expect(LEGS.map((leg) => allowed(leg))).toEqual([["10.0.0.0/8 orlonger"], ["10.0.0.0/8 orlonger"]]);
  expect(rulesOf(simulator.ids.routeFilter)).toEqual(OLD_RULES);
  expect(proposal.decisions.at(-1).reason).toContain("other links share it");
  expect(proposal.left_out[0].reason).toContain("its IPv6 routes stay unfiltered");
  expect(forms[0].message).not.toContain("leak");
});

test("prefixes that pass today and would be dropped are an outage in the proposal", async () => {
  const { propose } = await setUp({ connections: 20 });
  const { risk, impact } = await propose({ ...OUT, prefixes: ["10.30.0.0/16"] });
  expect([risk, impact[0].kind]).toEqual(["outage", "prefixes_lost"]);
  expect(impact[0].message).toContain("10.10.0.0/16");
});

test("a filter that has these rules already is attached to the leg that lacks it", async () => {
  const { run, change, sent, simulator, attachments } = await setUp();
  const { routeFilter, secondRouterConnection } = simulator.ids;
  await change({
    change_type: "route_filter_detach",
    spec: { connection_uuid: secondRouterConnection, route_filter_uuid: routeFilter },
  });
  await run({ ...OUT, prefixes: ["10.30.0.0/16", "10.10.0.0/16"] });
  expect([sent().slice(1), attachments("prod-aws-sec")[0].uuid]).toEqual([
    ["attachConnectionRouteFilter"],
    routeFilter,
  ]);
});

test("a filter with these rules in the other direction stays there", async () => {
  const { run, allowed } = await setUp();
  await run({
    ...OUT,
    direction: "INBOUND",
    prefixes: ["10.10.0.0/16", "10.30.0.0/16", { prefix: "10.0.0.0/8", prefix_match: "orlonger" }],
  });
  await run({ ...OUT, prefixes: ["10.0.0.0/8", "10.10.0.0/16", "10.30.0.0/16"] });
  for (const way of ["INBOUND", "OUTBOUND"])
    expect(allowed("prod-aws-pri", way)).toEqual(["10.0.0.0/8 orlonger", ...OLD_RULES]);
});

test.each([false, true])("keep_existing adds to what passes, for this service alone (shared: %s)", async (isShared) => {
  const { run, allowed, rulesOf, share, simulator, sent, refusal } = await setUp();
  if (isShared) share();
  const spec = { ...OUT, prefixes: ["10.99.0.0/16", "10.10.5.0/24"], keep_existing: true };
  await run(spec);
  for (const leg of LEGS) expect(allowed(leg)).toEqual([...OLD_RULES, "10.99.0.0/16 orlonger"]);
  expect([rulesOf(simulator.ids.routeFilter).length, sent().length]).toEqual(isShared ? [2, 6] : [3, 1]);
  expect((await refusal(spec)).error).toBe("no_change");
  // With no filter everything passes, and one for these alone would drop the rest.
  expect((await refusal({ ...spec, direction: "INBOUND" })).error).toBe("no_change");
});

test.each(["createRouteFilterRulesInBulk", "attachConnectionRouteFilter"])(
  "if %s fails the old filter stays, and the next run uses the filter that was made",
  async (operation) => {
    const setup = await setUp();
    const { run, propose, confirm, simulator, allowed, sent } = setup;
    const spec = { ...OUT, prefixes: ["10.0.0.0/8"] };
    simulator.inject({ operation, status: 400, body: [{ errorCode: "EQ-3142501", errorMessage: "No" }] });
    expect((await ended(setup, await confirm(await propose(spec)))).state).toBe("stopped");
    expect(LEGS.map((leg) => allowed(leg))).toEqual([OLD_RULES, OLD_RULES]);
    await run(spec);
    expect(sent().filter((each: string) => each === "createRouteFilter")).toHaveLength(1);
    expect(allowed("prod-aws-sec")).toEqual(["10.0.0.0/8 orlonger"]);
  },
);

test("a prefix that a filter stopped passes once it is allowed", async () => {
  const { run, call, estate } = await setUp({ connections: 20 });
  const explain = () => call("fabric_explain_route", { prefix: "10.20.0.0/16", resource: "prod-aws-pri", fresh: true });
  expect(findingOf(await explain(), "filtered_outbound")).toBeDefined();
  const { notes } = await run({ ...OUT, prefixes: ["10.0.0.0/8"] });
  expect(notes.filter((note: string) => note.includes("prod-aws-pri"))).toEqual([
    expect.stringContaining("newly let through (10.20.0.0/16)"),
  ]);
  estate.refreshRoutes();
  expect(kindsOf(await explain())).toEqual([]);
});

test("150 prefixes are all in the filter before it is attached", async () => {
  const { run, allowed, sent } = await setUp();
  const prefixes = ["10.0.0.0/8", ...Array.from({ length: 149 }, (_, index) => `172.20.${index}.0/24`)];
  await run({ ...OUT, direction: "INBOUND", prefixes });
  expect([allowed("prod-aws-sec", "INBOUND").length, sent().indexOf("attachConnectionRouteFilter")]).toEqual([150, 3]);
});

test("what cannot be done is refused with its cause", async () => {
  const { refusal, estate, row } = await setUp();
  const spec = { ...OUT, prefixes: ["10.0.0.0/8"] };
  expect((await refusal({ ...spec, connection: "payments-aws-pri" })).message).toContain("not on a Cloud Router");
  expect((await refusal({ ...spec, prefixes: ["10/8", "10.1.2.3/8", { prefix: "10.0.0.0/8" }] })).problems).toEqual([
    "prefixes[0]: must be a prefix such as 10.0.0.0/8",
    "prefixes[1]: has host bits set; the network is 10.0.0.0/8",
    "prefixes[2].prefix_match: required",
  ]);
  for (const leg of LEGS) estate.update("connections", row(leg).uuid, { project: undefined });
  expect((await refusal(spec)).questions).toMatchObject([
    { field: "project_id", candidates: ["Production", "Staging", "Analytics"] },
  ]);
});

test("undo puts the old filter back before it takes the new one off", async () => {
  const setup = await setUp();
  const { change_id } = await setup.run({ ...OUT, prefixes: ["10.0.0.0/8"] });
  const before = setup.sent().length;
  expect((await ended(setup, await setup.change({ change_type: "undo", spec: { change_id } }))).state).toBe("executed");
  const swap = ["attachConnectionRouteFilter", "detachConnectionRouteFilter"];
  expect(setup.sent().slice(before)).toEqual([...swap, ...swap]);
  expect(LEGS.map((leg) => setup.allowed(leg))).toEqual([OLD_RULES, OLD_RULES]);
});
