import { describe, expect, test } from "vitest";
import { during } from "./limits.ts";
import { ALWAYS, findingOf, insightSetup, kindsOf } from "./support.ts";

const EXPLAIN = "fabric_explain_route";
const HEALTH = "fabric_check_health";

describe("fabric_explain_route across routers", () => {
  test("finds each planted fault with no resource named, and passes over a prefix that gets through", async () => {
    const { call, planted } = await insightSetup({ connections: 200 });
    for (const { kind, prefix, uuid } of planted("routes")) {
      const answer = await call(EXPLAIN, { prefix });
      expect(Object.keys(answer)[0]).toBe("verdict");
      expect(findingOf(answer, kind), prefix).toMatchObject({ uuid, project: expect.any(String) });
      expect(answer.routers).toHaveLength(1);
      expect(answer.findings.filter(({ severity }: any) => severity !== "info").length, prefix).toBeLessThan(3);
    }
    const fine = await call(EXPLAIN, { prefix: "10.10.0.0/16" });
    expect(fine).toMatchObject({ advertised: true, routers: [{ advertised_to: ["prod-aws-pri"] }] });
    expect(kindsOf(fine)).toEqual(["not_sent_back"]);
  });

  test("says why a provider is not sent a prefix, by any of its names", async () => {
    const { call, simulator } = await insightSetup({ connections: 200 });
    for (const resource of ["AWS", "amazon", "AWS Direct Connect"]) {
      const answer = await call(EXPLAIN, { prefix: "10.20.0.0/16", resource });
      expect(answer).toMatchObject({ provider: "AWS", installed: true, advertised: false });
      expect(answer.findings).toMatchObject([{ kind: "filtered_outbound", name: "prod-aws-pri" }]);
    }
    const partly = await call(EXPLAIN, { prefix: "10.10.0.0/16", resource: "AWS" });
    expect(partly.verdict).toMatch(/^AWS is sent it on 1 of its \d+ router connections/);
    expect(partly.routers_without_it).not.toContain("dc-router-1");

    const { result, operations } = await during(simulator, () =>
      call(EXPLAIN, { prefix: "10.20.0.0/16", resource: "Azure", fresh: true }),
    );
    expect(result).toMatchObject({ installed: false, advertised: false, installed_elsewhere: ["dc-router-1"] });
    expect(result.verdict).toMatch(/^Azure is not sent it.*dc-router-1, with no connection to Azure/);
    expect(result.verdict).not.toContain("export policy");
    expect(result.notes.join()).toMatch(/connections to Azure from ports/);
    expect(operations.filter((name) => /Advertised|Filter|Aggregation/.test(name))).toEqual([]);
    // Only a peer with no routes can be a missing origin that is down.
    expect(result.findings).toMatchObject([{ kind: "session_not_up", name: "staging-azure-pri" }]);
    expect(operations.filter((name) => name === "getConnectionRoutingProtocols").length).toBeLessThan(4);
  });

  test("claims nothing of a table that it could not read", async () => {
    const { call, simulator, row } = await insightSetup();
    const match = ({ path }: any) => path.includes(row("dc-router-1").uuid);
    simulator.inject({ operation: "searchCloudRouterRoutes", match, status: 403, times: ALWAYS });
    const answer = await call(EXPLAIN, { prefix: "10.10.0.0/16", resource: "AWS" });
    expect(answer).toMatchObject({ partial: true, installed: "unknown", advertised: "unknown" });
    expect(answer.verdict).toContain("unknown");
  });

  test("says so if the provider is on no router, and takes a connection of that name first", async () => {
    const { call, refused, simulator, row } = await insightSetup();
    const prefix = "10.10.0.0/16";
    expect((await call(EXPLAIN, { prefix, resource: "Oracle" })).verdict).toContain("No live connection to Oracle");
    expect((await refused(EXPLAIN, { prefix, resource: "prod-aws-pr" })).message).toContain("prod-aws-pri");
    simulator.estate.update("connections", row("prod-aws-pri").uuid, { name: "azure" });
    expect(await call(EXPLAIN, { prefix, resource: "azure", fresh: true })).toMatchObject({
      router: { name: "dc-router-1" },
      advertised: true,
    });
  });
});

describe("a router's route limit", () => {
  const limitsIn = ({ findings }: any) => findings.filter(({ kind }: any) => kind.startsWith("route_limit"));

  test("is a finding of health for the full router alone, at about one request a router", async () => {
    const { call, planted, simulator } = await insightSetup({ connections: 200 });
    const { result, operations } = await during(simulator, () => call(HEALTH));
    const [{ area, ...full }] = planted("limits");
    expect(limitsIn(result)).toMatchObject([
      { ...full, severity: "warning", next_step: expect.stringContaining("BASIC") },
    ]);
    const counts = operations.filter((name) => name === "searchCloudRouterRoutes");
    expect(counts.length).toBeLessThanOrEqual(simulator.estate.routers.length + 2);
  });

  test.each([
    [39, []],
    [40, [{ kind: "route_limit_near", family: 4, routes: 40, limit: 50 }]],
  ])("with %i routes of 50 gives %j", async (routes, expected) => {
    const { call, simulator, row } = await insightSetup();
    // Its two connections' own subnets count too.
    const prefixes = Array.from({ length: routes - 2 }, (_, index) => `10.60.${index}.0/24`);
    simulator.estate.setAnnouncements(row("staging-azure-sec").uuid, prefixes);
    simulator.estate.refreshRoutes();
    expect(limitsIn(await call(HEALTH, { resource: "sv-lab-router" }))).toMatchObject(expected);
  });

  test("is said to be unknown if the table cannot be read", async () => {
    const { call, simulator } = await insightSetup();
    simulator.inject({ operation: "searchCloudRouterRoutes", status: 403, times: ALWAYS });
    const answer = await call(HEALTH, { resource: "sv-lab-router" });
    expect(answer).toMatchObject({ partial: true, could_not_read: [{ what: "route counts", of: ["sv-lab-router"] }] });
  });
});
