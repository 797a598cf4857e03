import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { SECRET_MARKER } from "../../../src/simulator/index.ts";
import { runCli } from "../../support/cli.ts";
import { environmentFor, simulate } from "../../support/harness.ts";
import { faultsIn, PROVIDER_SCHEMA } from "./provider-schema.ts";
import { addRareSettings, blocksIn, terraformExporter, uncommented } from "./support.ts";

async function setUp(options?: any) {
  const sim: any = await simulate();
  return { sim, estate: sim.estate, ids: sim.ids, ...(await terraformExporter(sim, options?.(sim))) };
}

const resourcesIn = (text: string) => blocksIn(uncommented(text)).filter(({ kind }) => kind === "resource");
const leftOutIn = (text: string) => text.split("# Left out:\n")[1] ?? "";

test("every resource is imported, commented out or named as left out, and fits the provider's schema", async () => {
  const { sim, estate, exported } = await setUp();
  addRareSettings(sim);
  const { result, text, imported } = await exported();

  const resources = resourcesIn(text);
  expect(new Set(resources.map(({ labels }) => labels[0]))).toEqual(new Set(Object.keys(PROVIDER_SCHEMA)));
  const faults = resources.flatMap(({ labels, body: { lifecycle, depends_on, ...body } }) =>
    faultsIn(body, PROVIDER_SCHEMA[labels[0]], labels.join(".")),
  );
  expect(faults).toEqual([]);
  expect(faultsIn({ name: "1", size: "1" }, PROVIDER_SCHEMA.equinix_fabric_route_filter, "")).toHaveLength(4);

  const owners = ["connections", "routers", "networks", "routeFilters", "routeAggregations"].flatMap(
    (name) => estate[name],
  );
  for (const { uuid } of owners) expect(imported.has(uuid), uuid).toBe(!leftOutIn(text).includes(uuid));
  for (const { uuid } of estate.routingProtocols) expect(imported.has(uuid), uuid).toBe(true);
  const parts = ["routeFilterRules", "routeFilterAttachments", "routeAggregationRules", "routeAggregationAttachments"];
  expect(resources.length - imported.size).toBe(parts.flatMap((name) => estate[name]).length);

  expect(result.rows).toBe(imported.size);
  expect(result.path).toMatch(/\.tf$/);
  for (const said of [text, result.notes.join(" ")]) expect(said).toContain("No plan was run");
  expect(sim.writes()).toEqual([]);
});

test("nothing can be created, replaced or deleted by applying the file", async () => {
  const { sim, ids, exported } = await setUp();
  addRareSettings(sim);
  const { blocks, imported } = await exported();
  expect(blocks.filter(({ kind }) => kind === "resource")).toHaveLength(imported.size);
  for (const [uuid, { kind, importId, lifecycle }] of imported) {
    expect(kind).not.toMatch(/_rule$|_connection_route_/);
    expect(lifecycle[0].prevent_destroy).toBe("true");
    if (kind !== "equinix_fabric_routing_protocol") expect(importId).toBe(uuid);
    if (kind === "equinix_fabric_connection") expect(lifecycle[0].ignore_changes).toMatch(/a_side, z_side.*geo_scope/);
  }
  expect(imported.get(ids.bgpProtocol).importId).toBe(`${ids.routerConnection}/${ids.bgpProtocol}`);
});

test("settings are written as the provider reads them back", async () => {
  const { sim, estate, ids, exported } = await setUp();
  addRareSettings(sim);
  estate.update("connections", ids.routerConnection, { description: "Never read back" });
  const { imported, text } = await exported();

  const connection = imported.get(ids.routerConnection);
  expect(connection).toMatchObject({
    name: '"Zürich → São Paulo \\""',
    geo_scope: '"CONUS"',
    bandwidth: String(estate.get("connections", ids.routerConnection).bandwidth),
    order: [{ purchase_order_number: '"PO-7"', term_length: "12" }],
  });
  expect(connection.description).toBeUndefined();
  expect(connection.lifecycle[0].ignore_changes).toMatch(/, name\]$/);
  expect(text).toContain('In Fabric it stays "Zürich → São Paulo \\"primary\\"\\nlink".');

  const bare = imported.get(ids.secondRouterConnection);
  expect(bare.order).toBeUndefined();
  expect(bare.lifecycle[0].ignore_changes).toMatch(/redundancy, notifications\]$/);

  expect(imported.get(ids.bgpProtocol)).toMatchObject({
    customer_asn: String(estate.get("routingProtocols", ids.bgpProtocol).customerAsn),
    bgp_ipv4: [{ enabled: "true" }],
    bgp_ipv6: [
      { customer_peer_ip: '"2001:db8::2"', enabled: "false", outbound_as_prepend_count: '"3"', inbound_med: "5" },
    ],
    bfd: [{ enabled: "true", interval: '""' }],
  });
  expect(text).toContain("It has a route limit");
  expect(imported.get(ids.routeAggregation).description).toBe('""');
});

test("resources refer to each other where both are in the file, and by UUID otherwise", async () => {
  const { ids, exported } = await setUp();
  const routerOf = (file: any) => file.imported.get(ids.routerConnection).a_side[0].access_point[0].router[0].uuid;
  const all = await exported();
  const reference = (uuid: string) => `${all.imported.get(uuid).address}.id`;
  expect(routerOf(all)).toBe(reference(ids.router));
  expect(all.imported.get(ids.bgpProtocol)).toMatchObject({
    connection_uuid: reference(ids.routerConnection),
    depends_on: `[${all.imported.get(ids.directProtocol).address}]`,
  });
  const bodies = (file: any) => resourcesIn(file.text).map(({ body }) => body);
  const attachment = { connection_id: reference(ids.routerConnection), direction: '"OUTBOUND"' };
  expect(bodies(all)).toContainEqual({ ...attachment, route_filter_id: reference(ids.routeFilter) });

  const one = await exported({ resource: "connections", where: { uuid: ids.routerConnection } });
  expect([...one.imported.keys()]).toEqual([ids.routerConnection, ids.directProtocol, ids.bgpProtocol]);
  expect(routerOf(one)).toBe(`"${ids.router}"`);
  expect(bodies(one)).toContainEqual({ ...attachment, route_filter_id: `"${ids.routeFilter}"` });
  expect(new Set(bodies(one).flatMap((body) => body.connection_id ?? []))).toEqual(new Set([attachment.connection_id]));
});

test("a search's filters choose what is exported", async () => {
  const { estate, ids, exported } = await setUp();
  const filter = await exported({ resource: "route_filters", where: { name: "to-cloud" } });
  expect([...filter.imported.keys()]).toEqual([ids.routeFilter]);
  expect(resourcesIn(filter.text).flatMap(({ body }) => body.prefix ?? [])).toEqual(
    estate.under("routeFilterRules", ids.routeFilter).map(({ prefix }: any) => `"${prefix}"`),
  );

  const limited = await exported({ resource: "routers", limit: 1 });
  expect(limited.imported.size).toBe(estate.routers.length);
  expect(limited.result.notes.join()).toContain("limit was not applied");

  const { projectName } = estate.projects.find(({ projectId }: any) => projectId === ids.projects.analytics);
  const byId = await exported({ resource: "projects", project_id: ids.projects.analytics });
  const projects = [...byId.imported.values()].flatMap(({ project }) => project?.[0].project_id ?? []);
  expect(new Set(projects)).toEqual(new Set([`"${ids.projects.analytics}"`]));
  expect(new Set([...byId.imported.values()].map(({ kind }) => kind)).size).toBeGreaterThan(2);
  expect((await exported({ resource: "projects", name: projectName })).text).toBe(byId.text);
  expect((await exported({ resource: "projects", project_id: projectName })).text).toBe(byId.text);

  const { result } = await exported({ resource: "projects", name: "no such project" });
  expect(result).toMatchObject({ rows: 0, notes: expect.arrayContaining(["Nothing matches this search."]) });
});

test("a name that is part of several projects' names says which it brought, and project_id brings one", async () => {
  const { estate, ids, exported } = await setUp();
  estate.projects.find(({ projectId }: any) => projectId === ids.projects.staging).projectName = "Non-Production\n";
  const { result, text } = await exported({ resource: "projects", name: "Production" });
  for (const said of [
    result.notes.join(),
    text
      .split("\n")
      .filter((line) => line.startsWith("#"))
      .join(),
  ])
    expect(said).toMatch(/2 projects match.*"Non-Production\\n".*project_id/);
  const one = await exported({ resource: "projects", project_id: "Production" });
  expect([text, one.text].map((file) => file.includes(ids.projects.staging))).toEqual([true, false]);
});

test("secrets and service tokens become sensitive variables with no value", async () => {
  const { sim, ids, exported } = await setUp();
  addRareSettings(sim);
  const { text, blocks, imported } = await exported();
  for (const secret of [SECRET_MARKER, "aws-secret-for-terraform", ids.zSideToken, "<hidden>", '"st-'])
    expect(text).not.toContain(secret);
  const variables = blocks.filter(({ kind }) => kind === "variable");
  for (const { body } of variables) expect(body).toMatchObject({ sensitive: "true", default: "null" });
  expect(variables.map(({ labels }) => `var.${labels[0]}`).sort()).toEqual(text.match(/\bvar\.\w+/g)?.sort());

  const connection = imported.get(ids.routerConnection);
  expect(connection.z_side[0].service_token[0].uuid).toMatch(/^var\.\w+_z_service_token$/);
  expect(connection.additional_info).toMatch(/"ASN", value = "65010" .*"secretKey", value = var\./);
  const keyed = [...imported.values()].filter(({ bgp_auth_key }) => bgp_auth_key);
  expect(keyed.length).toBe(sim.estate.routingProtocols.filter(({ bgpAuthKey }: any) => bgpAuthKey).length);
  for (const { lifecycle } of keyed) expect(lifecycle[0].ignore_changes).toBe("[bgp_auth_key]");
});

test("what is dead, or beyond the provider, is left out with its reason", async () => {
  const { estate, ids, exported } = await setUp();
  const { primary, secondary } = ids.redundantPair;
  const cases: [collection: string, uuid: string, change: any, reason: string][] = [
    ["connections", primary, { operation: { equinixStatus: "REJECTED" } }, 'Its status is "REJECTED"'],
    ["connections", secondary, { type: "IX_VC" }, 'connection type "IX_VC"'],
    ["connections", ids.unroutedConnection, { zSide: { accessPoint: { type: "XF_IC" } } }, 'kind of end "XF_IC"'],
    ["connections", ids.secondRouterConnection, { state: "DEPROVISIONING" }, "DEPROVISIONING"],
    [
      "connections",
      ids.routerConnection,
      { aSide: { accessPoint: { linkProtocol: { vlanTagMin: 5 } } } },
      "range of VLANs",
    ],
    ["routers", ids.secondRouter, { package: undefined }, "requires its package"],
    ["routeFilterRules", ids.routeFilterRule, { action: "DENY" }, "It denies"],
  ];
  for (const [collection, uuid, change] of cases) estate.update(collection, uuid, change);
  const { text, imported } = await exported();
  const lines = leftOutIn(text).split("\n");
  for (const [, uuid, , reason] of cases) {
    expect(lines.find((line) => line.includes(uuid))).toContain(reason);
    expect(imported.has(uuid)).toBe(false);
  }
  expect(lines.find((line) => line.includes("acme-orders"))).toContain("It is incoming");
  // The routing of a live connection can be managed without it. That of one which is going cannot.
  expect(imported.get(ids.bgpProtocol).connection_uuid).toBe(`"${ids.routerConnection}"`);
  expect(text).not.toContain(`"${ids.secondRouterConnection}/`);
});

test("labels are valid and unique, and do not change when others appear", async () => {
  const { sim, estate, ids, exported } = await setUp();
  const before = await exported();
  expect((await exported()).text).toBe(before.text);
  const twin = estate.get("routers", ids.router);
  estate.add("routers", { ...twin, uuid: "bbbbbbbb-0000-4000-a000-000000000001" });
  for (const end of ["1", "2"]) estate.add("routers", { ...twin, uuid: `aaaaaaaa-0000-4000-a000-00000000000${end}` });
  const after = await exported();
  expect(after.imported.size).toBe(before.imported.size + 3);
  for (const [uuid, { address }] of before.imported) expect(after.imported.get(uuid).address).toBe(address);

  addRareSettings(sim);
  const { text } = await exported();
  const labels = resourcesIn(text).map((block) => block.labels[1]);
  expect(new Set(labels).size).toBe(labels.length);
  for (const label of labels) expect(label).toMatch(/^[a-z][a-z0-9_]+$/);
  expect(labels).toContain(`zurich_sao_paulo_primary_link_${ids.routerConnection.slice(0, 8)}`);
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u);
});

test("the project list holds, also for a connection whose router is outside it", async () => {
  const { estate, ids, exported, refused } = await setUp(({ ids }: any) => ({
    env: { EQUINIX_MCP_PROJECTS: ids.projects.staging },
  }));
  estate.update("connections", ids.routerConnection, { project: { projectId: ids.projects.staging } });
  const { result, text, imported } = await exported();
  expect(result.notes.join()).toContain("Only the projects in EQUINIX_MCP_PROJECTS");
  expect(imported.has(ids.bgpProtocol)).toBe(true);
  expect(text).toContain('# resource "equinix_fabric_connection_route_filter"');
  expect(text).toContain("Only the projects in EQUINIX_MCP_PROJECTS");
  expect(text).not.toContain(ids.projects.production);
  const outside = estate.connections.filter(({ project }: any) => project?.projectId !== ids.projects.staging);
  for (const { uuid } of outside) expect(text).not.toContain(uuid);
  expect((await refused({ resource: "projects", project_id: ids.projects.production })).error).toBe(
    "refused_by_guard_rail",
  );
});

test("each fact is read once, and attachments once for each router", async () => {
  const sim: any = await simulate({ connections: 250 });
  const { result } = await (await terraformExporter(sim)).exported();
  expect(result.rows).toBeGreaterThan(250);
  const requests = sim.requests.map(({ path, query, rawBody }: any) => JSON.stringify([path, query, rawBody]));
  expect(new Set(requests).size).toBe(requests.length);
  const operations = new Set(sim.requests.map(({ operation }: any) => operation));
  expect(operations).toContain("searchCloudRouterRouteAggregationAttachments");
  for (const costly of ["getConnectionByUuid", "getConnectionRouteFilters"]) expect(operations).not.toContain(costly);
});

test.each([
  "searchNetworks",
  "getConnectionRoutingProtocols",
  "getRouteFilterRules",
  "searchCloudRouterRouteFilterAttachments",
  "searchCloudRouterRouteAggregationAttachments",
])("a failure of %s fails the export, and leaves no file", async (operation) => {
  const { sim, folder, refused } = await setUp();
  sim.inject({ operation, status: 404 });
  expect((await refused({ resource: "projects" })).message).toContain("404");
  expect(readdirSync(folder)).toEqual([]);
});

test("an account with no right to aggregations gets the rest, marked as partial", async () => {
  const { sim, ids, exported, refused } = await setUp();
  sim.inject({ match: ({ path }: any) => path.includes("routeAggregations"), status: 403, probability: 1 });
  const { result, text, imported } = await exported();
  expect(result).toMatchObject({ partial: true, path: expect.stringMatching(/-PARTIAL\.tf$/) });
  expect(text).toMatch(/^# PARTIAL.*route aggregations/);
  expect(imported.has(ids.routeFilter)).toBe(true);
  expect((await refused({ resource: "route_aggregations" })).error).toBe("forbidden_by_account");
});

test("a question that Terraform cannot describe is refused before anything is read", async () => {
  const { sim, refused } = await setUp();
  expect(JSON.stringify(await refused({ resource: "ports" }))).toContain("projects, connections, routers");
  expect(JSON.stringify(await refused({}, "fabric_check_health"))).toContain("Terraform is made from fabric_search");
  expect(JSON.stringify(await refused({ resource: "routers", group_by: ["metro"] }))).toContain("leave out group_by");
  expect(sim.requests).toEqual([]);
});

test("call prints the same file, and nothing if a read fails", async () => {
  const { sim, exported } = await setUp();
  const run = () =>
    runCli(["call", "fabric_search", '{"resource":"projects"}', "--format", "terraform"], environmentFor(sim));
  expect(await run()).toMatchObject({ status: 0, stdout: (await exported()).text });
  sim.inject({ operation: "getConnectionRoutingProtocols", status: 404 });
  const failed = await run();
  expect(failed.status).not.toBe(0);
  expect(failed.stdout).toBe("");
});
