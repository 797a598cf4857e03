import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { changeSetup } from "../resources/support.ts";
import { workingChange, workingChanges } from "../resources/working-specs.ts";
import { simulate } from "../support/harness.ts";
import { HAS_DOCUMENTS } from "../support/openapi.ts";

const RAIL = "refused_by_guard_rail";

/** Simulators with one seed have the same ids, so a setting can name a project before the server starts. */
async function limitedTo(project: "production" | "another") {
  const { projects } = (await simulate()).ids;
  const id =
    project === "production"
      ? projects.production
      : Object.values(projects).find((each) => each !== projects.production)!;
  return {
    ...(await changeSetup({ env: { EQUINIX_MCP_PROJECTS: id } })),
    elsewhere: { project: { projectId: "123456" } },
  };
}

describe("a project list", () => {
  it("refuses every change type outside it", async () => {
    const { simulator, refusal } = await limitedTo("another");
    for (const { change_type, spec } of workingChanges(simulator))
      expect(await refusal(change_type, spec), change_type).toContain(RAIL);
    expect(simulator.requests.filter(({ dryRun }) => dryRun)).toEqual([]);
  });

  it("lets every change type through inside it", async () => {
    const { simulator, ids, make, refusal } = await limitedTo("production");
    // Network Edge does not say which project a device is in.
    const onDevice = "stream_device_attach";
    expect(await refusal(onDevice, workingChange(simulator, onDevice).spec)).toContain("does not say which project");
    for (const { name, spec: schema } of CHANGE_TYPES.filter(({ name }) => name !== onDevice)) {
      const project = "project_id" in (schema as any).shape && { project_id: ids.projects.production };
      await make(name, { ...workingChange(simulator, name).spec, ...project });
    }
    expect(simulator.writes()).toHaveLength(CHANGE_TYPES.length - 1);
  });

  it.each([
    ["route_filter_rule_create", "connections", "secondRouterConnection"],
    ["route_aggregation_attach", "routeAggregations", "routeAggregation"],
    ["app_link_create", "routers", "router"],
    ["alert_rule_create", "connections", "routerConnection"],
    ["service_profile_create", "ports", "port"],
    ["internet_access_create", "ipBlocks", "spareIpBlock"],
  ])("refuses a %s that reaches one of the %s outside it", async (name, collection, id) => {
    const { simulator, ids, estate, refusal, elsewhere } = await limitedTo("production");
    estate.update(collection as any, (ids as any)[id], elsewhere);
    expect(await refusal(name, workingChange(simulator, name).spec)).toContain(RAIL);
  });

  it("is checked again at the confirmation", async () => {
    const { simulator, ids, estate, propose, confirm, elsewhere } = await limitedTo("production");
    const proposal = await propose("port_update", { uuid: ids.port, name: "renamed" });
    estate.update("ports", ids.port, elsewhere);
    expect(JSON.stringify(await confirm(proposal))).toContain(RAIL);
    expect(simulator.writes()).toEqual([]);
  });
});

describe("a cost limit", () => {
  const limited = (limit: string) => changeSetup({ env: { EQUINIX_MCP_MAX_MONTHLY_COST: limit } });

  it("holds an update to what it adds, to the cent", async () => {
    const free = await changeSetup();
    const spec = { uuid: free.ids.routerConnection, bandwidth_mbps: 5000 };
    const added = (await free.propose("connection_update", spec)).price_context.monthly_recurring;
    await (await limited(`${added} USD`)).make("connection_update", spec);
    const { refusal, make } = await limited(`${(added - 0.01).toFixed(2)} USD`);
    expect(await refusal("connection_update", spec)).toContain(`this change adds ${added} USD`);
    expect(
      (await make("connection_update", { ...spec, bandwidth_mbps: 500 })).proposal.price_context.monthly_recurring,
    ).toBeLessThan(0);
  });

  it("counts every physical port of an order", async () => {
    const { simulator, propose } = await changeSetup();
    const { demarcation_points: _, ...spec } = workingChange(simulator, "port_create").spec;
    const monthly = async (count: number) =>
      (await propose("port_create", { ...spec, count, lag_enabled: true })).price_context.monthly_recurring;
    expect(await monthly(1)).toBeGreaterThan(0);
    expect(await monthly(3)).toBe(3 * (await monthly(1)));
  });

  it("refuses a price in another currency, and a billable change with none", async () => {
    const { simulator, ids, refusal, make } = await limited("100000 USD");
    const router = workingChange(simulator, "router_create").spec;
    expect(await refusal("router_create", { ...router, metro_code: "LD" })).toContain("priced in GBP");
    expect(await refusal("router_create", { ...router, metro_code: "MI" })).toContain("billable but has no price");
    expect(await refusal("service_token_update", { uuid: ids.aSideToken, bandwidth_limit_mbps: 5000 })).toContain(
      "billable but has no price",
    );
    await make("router_create", router);
    await make("app_link_update", { uuid: ids.appLink, body: [{ op: "replace", path: "/name", value: "renamed" }] });
  });

  it.skipIf(!HAS_DOCUMENTS)("of nothing lets through only what is not billed", async () => {
    const table = readFileSync(join(process.env.FABRIC_OPENAPI_DIR!, "operations.tsv"), "utf8")
      .split("\n")
      .map((line) => line.split("\t"));
    const { simulator, attempt, confirm } = await limited("0 USD");
    for (const change of workingChanges(simulator)) {
      const proposal = await attempt("fabric_propose_change", change);
      if (proposal.isError) expect(JSON.stringify(proposal)).toContain(RAIL);
      else await confirm(proposal);
    }
    const billable = simulator.writes().filter(({ operation }) => table.find(([id]) => id === operation)?.[6] !== "no");
    // These cost only with another body: a Z-side token, a status refresh and a new description.
    // The table is of API 4.31, so it lacks the write that signs an ASN's challenge.
    expect(billable.map(({ operation }) => operation)).toEqual([
      "patchAsnById",
      "createConnectionAction",
      "createServiceToken",
      "updateServiceTokenByUuid",
    ]);
    expect(simulator.writes().length).toBeGreaterThan(25);
  });
});

describe("a term limit", () => {
  it("refuses a longer term, and counts a port as 12 months", async () => {
    const { simulator, ids, refusal, make } = await changeSetup({ env: { EQUINIX_MCP_MAX_TERM_MONTHS: "11" } });
    for (const name of ["port_create", "lag_member_create"])
      expect(await refusal(name, workingChange(simulator, name).spec)).toContain("commits to 12 months");
    for (const [name, spec] of Object.entries({
      connection_update: { uuid: ids.routerConnection },
      router_update: { uuid: ids.router },
      router_create: workingChange(simulator, "router_create").spec,
    }))
      expect(await refusal(name, { ...spec, term_months: 36 })).toContain("commits to 36 months");
    await make("router_update", { uuid: ids.router, package: "PREMIUM" });
  });
});
