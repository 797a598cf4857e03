import { expect, test } from "vitest";
import { brokerSetup, EXAMPLE, NETWORK } from "../../support/broker.ts";
import { onRamp, plan, sharedLan, step } from "./plans.ts";

const network = (id: string, fields = {}) =>
  step(id, "network_create", { ...NETWORK.spec, name: `net-${id}`, ...fields });
const member = (fields: any) => step("member", "connection_create", { ...EXAMPLE.spec, type: "EVPLAN_VC", ...fields });

test.each<[any, string]>([
  [plan(), "steps: "],
  [plan(...Array.from({ length: 201 }, (_, index) => network(`n${index}`))), "steps: "],
  [plan(network("a"), network("a")), "used twice"],
  [plan(step("token", "service_token_create", {})), "propose a service token alone"],
  [plan(step("inner", "plan", {})), "cannot hold a plan"],
  [plan(member({ z_side: { network_uuid: "@later.uuid" } }), network("later")), "does not name an earlier step"],
  [plan(member({ z_side: { network_uuid: "@member.uuid" } })), "does not name an earlier step"],
  [plan(network("a"), member({ z_side: { network_uuid: "@a.name" } })), "must end in .uuid"],
  [plan(network("a"), member({ z_side: { network_uuid: "@a.redundancy_group" } })), "must end in .uuid"],
  [plan(network("a"), member({ name: "@a.uuid" })), "does not hold an id"],
  [plan(network("a", { scope: "WIDE" }), network("b", { colour: "red" })), 'step b: "colour" is unknown'],
  [{ change_type: "plan", spec: { steps: [network("a")], rollback: true } }, '"rollback" is unknown'],
])("a faulty plan is refused before any API call: %#", async (given, problem) => {
  const { simulator, refused } = await brokerSetup({}, { connections: 0 });
  expect((await refused("fabric_propose_change", given)).problems.join("\n")).toContain(problem);
  expect(simulator.requests).toEqual([]);
});

test("twenty steps fit in the results", async () => {
  const { simulator, propose, confirm } = await brokerSetup();
  const leg = (index: number) =>
    member({
      name: `leg-${index}`,
      a_side: { port_uuid: simulator.ids.port, link_protocol: { type: "dot1q", vlan_tag: 1400 + index } },
      z_side: { network_uuid: "@lan.uuid" },
    });
  const proposal = await propose(
    plan(network("lan"), ...Array.from({ length: 19 }, (_, index) => ({ ...leg(index), id: `leg${index}` }))),
  );
  simulator.inject({ operation: "createConnection", dryRun: false, status: 400 });
  const stopped = await confirm(proposal);
  expect([proposal.steps.length, proposal.partial, stopped.remaining.spec.steps.length, stopped.partial]).toEqual([
    20,
    undefined,
    19,
    undefined,
  ]);
});

test.each<[string, (steps: any[]) => void, string]>([
  ["BGP before DIRECT", (steps) => steps.splice(3, 1), "DIRECT"],
  [
    "a peer outside the planned subnet",
    (steps) => Object.assign(steps[4].spec.ipv4, { peer_ip: "198.51.100.2" }),
    "subnet",
  ],
  [
    "the same subnet on both planned legs",
    (steps) => Object.assign(steps[5].spec, { equinix_ipv4: "192.0.2.1/30" }),
    "overlap",
  ],
  ["the same create twice", (steps) => steps.push({ ...steps[0], id: "again" }), "repeats"],
])("checks see what earlier steps will make: %s", async (_, spoil, word) => {
  const { simulator, refused } = await brokerSetup();
  const given = onRamp(simulator);
  spoil(given.spec.steps);
  expect(await refused("fabric_propose_change", given)).toMatchObject({
    error: "check_failed",
    message: expect.stringContaining(word),
  });
});

test("the cost limit holds for the total, when each step is within it", async () => {
  const free = await brokerSetup();
  const total = (await free.propose(sharedLan(free.simulator))).price_context.monthly_recurring;
  const within = await brokerSetup({ env: { EQUINIX_MCP_MAX_MONTHLY_COST: `${total} USD` } });
  expect((await within.change(sharedLan(within.simulator))).executed).toBe(true);
  const { simulator, refused } = await brokerSetup({ env: { EQUINIX_MCP_MAX_MONTHLY_COST: `${total - 1} USD` } });
  expect(await refused("fabric_propose_change", sharedLan(simulator))).toMatchObject({
    error: "refused_by_guard_rail",
    message: expect.stringContaining(`adds ${total}`),
  });
});

test.each([
  [{ EQUINIX_MCP_LEVEL: "fabricOperator" }, "refused_by_level"],
  [{ EQUINIX_MCP_TOOLSETS: "operate,mutate" }, "refused_by_toolset"],
  [{ EQUINIX_MCP_MAX_TERM_MONTHS: "12" }, "refused_by_guard_rail"],
  [{ EQUINIX_MCP_PROJECTS: "123" }, "refused_by_guard_rail"],
])("each step is held to %o", async (env, error) => {
  const { simulator, refused } = await brokerSetup({ env });
  expect((await refused("fabric_propose_change", onRamp(simulator, { term_months: 24 }))).error).toBe(error);
});

test("a plan inside the project list runs", async () => {
  const { ids } = (await brokerSetup()).simulator;
  const { simulator, change } = await brokerSetup({ env: { EQUINIX_MCP_PROJECTS: ids.projects.production } });
  expect((await change(onRamp(simulator, { project_id: ids.projects.production }))).executed).toBe(true);
});

test("a declined plan sends nothing", async () => {
  const { simulator, change } = await brokerSetup({ onForm: () => ({ action: "decline" }) });
  expect(await change(onRamp(simulator))).toMatchObject({
    executed: false,
    human_confirmation: { status: "declined" },
  });
  expect(simulator.writes()).toEqual([]);
});
