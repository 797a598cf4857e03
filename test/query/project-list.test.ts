import { describe, expect, test } from "vitest";
import { operationOf } from "../../src/fabric/catalogue.ts";
import { READ_IDS } from "../../src/query/read/parse-arguments.ts";
import { RESOURCE_NAMES } from "../../src/resources/index.ts";
import { connect, simulate } from "../support/harness.ts";
import { everyPage, exampleArguments, filtered, leaf, liveConnections, recordsOf, uuidsOf } from "./support.ts";

const NOBODYS = "999999999";
const REFERENCE = /\/(metros|health|prices|serviceProfiles|companyProfiles|logos|tags|\w+Packages|deviceTypes)$/;

const limitedTo = (simulator: any, projects: string) =>
  connect(simulator, { env: { EQUINIX_MCP_PROJECTS: projects, EQUINIX_MCP_TOOLSETS: "core,api,probe" } });
const isReference = (operation: any) => REFERENCE.test(operationOf(operation).path.split("/").slice(0, 4).join("/"));

describe("with a project list that holds none of the account's projects", () => {
  test("every read is refused or empty, but for reference data", async () => {
    const simulator = await simulate();
    const server = await limitedTo(simulator, NOBODYS);
    for (const operation of READ_IDS) {
      const result = await server.attempt("fabric_read", {
        operation,
        arguments: exampleArguments(simulator, operation),
      });
      if (isReference(operation) || operation === "getMetricByName") {
        expect(Object.keys(result.data ?? {}).length, operation).toBeGreaterThan(0);
      } else if (result.isError) expect(result.error, operation).toBe("refused_by_guard_rail");
      else expect([result.total, result.data, result.next_cursor], operation).toEqual([0, [], undefined]);
    }
  });

  test("every search is empty, but for reference data", async () => {
    const server = await limitedTo(await simulate(), NOBODYS);
    for (const resource of RESOURCE_NAMES) {
      const result = await server.call("fabric_search", { resource });
      expect(result.total > 0, resource).toBe(/^(metros|service_profiles|company_profiles)$/.test(resource));
      expect(result.scope).toContain("EQUINIX_MCP_PROJECTS");
      expect(result).not.toHaveProperty("dead_hidden");
    }
  });

  test("no probe starts", async () => {
    const simulator = await simulate();
    const server = await limitedTo(simulator, NOBODYS);
    const refresh = await server.refused("refresh_routes", { router_uuid: simulator.ids.router });
    const ping = await server.refused("create_router_command", { connection_uuid: simulator.ids.routerConnection });
    expect([refresh.error, ping.error]).toEqual(["refused_by_guard_rail", "refused_by_guard_rail"]);
    expect(simulator.requests.filter((request) => request.operation.startsWith("create"))).toEqual([]);
  });
});

test("with every project listed, only what has no project is withheld, with the reason", async () => {
  const simulator = await simulate();
  const [open, limited] = [
    await connect(simulator),
    await limitedTo(simulator, Object.values(simulator.ids.projects).join()),
  ];
  for (const operation of READ_IDS) {
    const args = { operation, arguments: exampleArguments(simulator, operation) };
    const result = await limited.attempt("fabric_read", args);
    if (
      !isReference(operation) &&
      /\/ne\/|notifications|loas|opticalConnects|crossConnect|marketplace/.test(operationOf(operation).path)
    ) {
      expect(result.withheld ?? result.message, operation).toContain("does not say which project");
      expect(result.data ?? [], operation).toEqual([]);
    } else {
      expect([result.error, result.withheld], operation).toEqual([undefined, undefined]);
      expect(result.total, operation).toBe((await open.call("fabric_read", args)).total);
    }
  }
});

describe("with one project listed", () => {
  async function setUp() {
    const simulator = await simulate({ connections: 450 });
    const { production, staging } = simulator.ids.projects;
    const inside = (row: any) => row.project.projectId === production;
    return { simulator, staging, inside, ids: simulator.ids, server: await limitedTo(simulator, production) };
  }

  test("rows, totals and groups are of that project alone, on every path", async () => {
    const { simulator, server, inside } = await setUp();
    const live = liveConnections(simulator).filter(inside);
    expect(live.length).toBeLessThan(300);
    const pages = await everyPage(server, "fabric_search", { resource: "connections", limit: 100 });
    expect(uuidsOf(pages.flatMap(recordsOf))).toEqual(uuidsOf(live));
    const groups = await server.call("fabric_search", { resource: "connections", group_by: "project_id" });
    expect(groups.rows).toEqual([[simulator.ids.projects.production, live.length]]);

    const all = simulator.estate.connections.filter(inside);
    const named = await everyPage(server, "search_connections", { pagination: { limit: 100 } });
    expect(uuidsOf(named.flatMap((page) => page.data))).toEqual(uuidsOf(all));
    expect(new Set(named.map((page) => page.total))).toEqual(new Set([all.length]));
  });

  test("another project's resource is refused by id, unknown by name, and so is all that lies under it", async () => {
    const { simulator, server, inside, staging } = await setUp();
    const other = liveConnections(simulator).find((row) => !inside(row) && row.type === "IP_VC");
    const subject = leaf("/subject", "=", `/fabric/v4/connections/${other.uuid}`);
    const refusals = [
      await server.refused("fabric_get", { resource: "connections", id: other.uuid }),
      await server.refused("fabric_search", { resource: "ports", project_id: staging }),
      await server.refused("list_routing_protocols", { connection_uuid: other.uuid }),
      await server.refused("search_routes", { route_type: "received", connection_uuid: other.uuid }),
      await server.refused("search_cloud_events", filtered(subject).body),
      await server.refused("search_metrics", filtered(subject, leaf("/name", "=", "x")).body),
    ];
    expect(new Set(refusals.map(({ error }) => error))).toEqual(new Set(["refused_by_guard_rail"]));
    expect(JSON.stringify(refusals)).not.toContain(other.name);
    const byName = await server.refused("fabric_get", { resource: "connections", id: other.name });
    expect(byName.error).toBe("not_found");
    expect(JSON.stringify(byName)).not.toContain(other.uuid);
  });

  test("a shared filter's connections are checked one by one", async () => {
    const { simulator, server, ids, staging } = await setUp();
    const args = { route_filter_uuid: ids.routeFilter };
    const before = uuidsOf((await server.call("list_route_filter_connections", args)).data);
    simulator.estate.update("connections", before[0], { project: { projectId: staging } });
    const after = await server.call("list_route_filter_connections", args);
    expect([after.total, uuidsOf(after.data)]).toEqual([before.length - 1, before.slice(1)]);
  });

  test("a row with no project is withheld, and the result says why", async () => {
    const { simulator, server, ids } = await setUp();
    const before = await server.call("fabric_search", { resource: "connections" });
    simulator.estate.update("connections", ids.routerConnection, { project: undefined });
    const after = await server.call("fabric_search", { resource: "connections" });
    expect(before).not.toHaveProperty("withheld");
    expect(after).toMatchObject({ total: before.total - 1, withheld: expect.stringContaining("which project") });
  });
});
