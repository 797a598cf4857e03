import { expect, test } from "vitest";
import { during } from "./limits.ts";
import { ALWAYS, findingOf, insightSetup } from "./support.ts";

test("every finding and row names its project, for one request", async () => {
  const { simulator, call, row } = await insightSetup();
  const { connections, ports, routers, projects } = simulator.estate;
  const nameOf = (id) => projects.find(({ projectId }) => projectId === id).projectName;
  const expected = new Map(
    [...connections, ...ports, ...routers].map((one) => [one.uuid, nameOf(one.project.projectId)]),
  );
  const { operations } = await during(simulator, async () => {
    for (const [tool, list, args] of [
      ["fabric_check_health", "findings"],
      ["fabric_check_resilience", "findings"],
      ["fabric_check_capacity", "findings"],
      ["fabric_check_capacity", "busiest"],
      ["fabric_check_monitoring", "findings"],
      ["fabric_check_monitoring", "covered", { metro: "DA" }],
      ["fabric_estimate_cost", "findings"],
      ["fabric_list_changes", "findings"],
    ]) {
      const rows = (await call(tool, args))[list].filter(({ uuid }) => expected.has(uuid));
      expect(rows.length, `${tool} ${list}`).toBeGreaterThan(0);
      for (const { uuid, project } of rows) expect(project, `${tool} ${list}`).toBe(expected.get(uuid));
    }
  });
  expect(operations.filter((operation) => operation === "getAllProjects")).toHaveLength(1);
  expect((await call("fabric_find_vlan", { ports: [row("se-port-1").uuid] })).ports[0].project).toBe("Analytics");
});

test("a project goes by its id when projects cannot be read, or when its name is not its own", async () => {
  const { simulator, call } = await insightSetup();
  const { staging } = simulator.ids.projects;
  const projectShown = async () => {
    const answer = await call("fabric_check_health", { fresh: true });
    expect(answer.could_not_read).toBeUndefined();
    return findingOf(answer, "bgp_flapping").project;
  };
  expect(await projectShown()).toBe("Staging");
  simulator.inject({ match: ({ operation }) => operation === "getAllProjects", status: 403, times: ALWAYS });
  expect(await projectShown()).toBe(staging);
  simulator.clearFaults();
  simulator.estate.add("projects", { projectId: "12345", projectName: "staging" });
  expect(await projectShown()).toBe(staging);
});

test("the largest link comes first whatever its fault, and an empty port after a small link", async () => {
  const { simulator, call, row } = await insightSetup({ healthy: true });
  const { estate } = simulator;
  const down = { operation: { operationalStatus: "DOWN" } };
  const [small, large] = [
    ["payments-aws-pri", "payments-aws-sec"],
    ["prod-aws-pri", "prod-aws-sec"],
  ];
  for (const name of small) estate.update("connections", row(name).uuid, down);
  estate.update("ports", row("sv-epl-1").uuid, down);
  for (const name of large) {
    const { uuid } = estate.under("routingProtocols", row(name).uuid).find(({ type }) => type === "BGP");
    estate.update("routingProtocols", uuid, { bgpIpv4: down });
  }
  const names = (await call("fabric_check_health")).findings.map(({ name }) => name);
  expect([names.slice(0, 2).sort(), names.slice(2, 4).sort(), names[4]]).toEqual([large, small, "sv-epl-1"]);
});
