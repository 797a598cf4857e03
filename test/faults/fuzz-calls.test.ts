import fc from "fast-check";
import { expect, test } from "vitest";
import { operationOf } from "../../src/fabric/catalogue.ts";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { publishedSchema } from "../../src/util/published-schema.ts";
import { workingChange } from "../resources/working-specs.ts";
import { brokerSetup, EXAMPLE, NETWORK } from "../support/broker.ts";
import { ACCEPT, EVERY_TOOLSET } from "../support/harness.ts";
import { awkwardText, awkwardValue, damaged, damagedText, FUZZ, runs } from "./damage.ts";
import { hostedWriteCalls, readingCalls, type ToolCall } from "./working-calls.ts";

const patience = { timeout: 120_000 * FUZZ.effort };

async function setUp(options: object = {}) {
  const server = await brokerSetup({ env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET }, ...options });
  const { simulator } = server;
  const outcomes = new Set<string>();

  /** Makes a call, which must end in a result or a clear refusal, and must write nothing. */
  async function survives(tool: string, args: any) {
    simulator.requests.length = 0;
    const result = await server.attempt(tool, args);
    outcomes.add(result.isError ? result.error : "result");
    expect(result.error).not.toBe("internal_error");
    if (result.isError) expect(result).toMatchObject({ message: expect.stringMatching(/\w/), changed: false });
    expect(simulator.requests.filter(({ operation }) => operation === "unknown")).toEqual([]);
    expect(simulator.writes().filter(({ operation }: any) => operationOf(operation).kind !== "probe")).toEqual([]);
    return result;
  }

  /** Gives every failure, each shrunk, and not only the first. */
  async function fuzz(cases: [tool: string, fc.Arbitrary<any>][], count: number) {
    expect(cases).not.toHaveLength(0);
    const failures = [];
    for (const [salt, [tool, inputs]] of cases.entries()) {
      const property = fc.asyncProperty(inputs, async (args) => void (await survives(tool, args)));
      const { failed, counterexample, errorInstance } = await fc.check(property, runs(count, salt));
      if (failed) failures.push(`${tool} ${JSON.stringify(counterexample![0])}: ${errorInstance}`);
    }
    expect(failures).toEqual([]);
    // Some inputs have to get through, or only the first check was tried.
    expect(outcomes).toContain("result");
    expect(outcomes.size).toBeGreaterThan(1);
  }
  return { ...server, survives, fuzz };
}

function withDamage([tool, args]: ToolCall): [string, fc.Arbitrary<any>] {
  const { inputSchema } = LISTING.find(({ definition }) => definition.name === tool)!.definition;
  // A probe that is not told otherwise waits for its result.
  const noWait = "wait_seconds" in args ? { wait_seconds: 0 } : {};
  return [tool, damaged(args, Object.keys(inputSchema.properties ?? {})).map((given) => ({ ...given, ...noWait }))];
}

test("specs of every change type", patience, async () => {
  const { simulator, fuzz } = await setUp();
  const cases = CHANGE_TYPES.map(({ name, spec }): [string, fc.Arbitrary<any>] => {
    const specs = damaged(workingChange(simulator, name).spec, Object.keys(publishedSchema(spec).properties ?? {}));
    return ["fabric_propose_change", specs.map((spec) => ({ change_type: name, spec }))];
  });
  await fuzz(cases, 20);
});

test("arguments of every hosted write name", patience, async () => {
  const { simulator, propose, fuzz } = await setUp();
  await fuzz((await hostedWriteCalls(simulator, propose)).map(withDamage), 10);
});

test("arguments and filters of every read", patience, async () => {
  const { simulator, fuzz } = await setUp();
  await fuzz(readingCalls(simulator).map(withDamage), 5);
});

test("conditions, columns and orders of a search", patience, async () => {
  const { call, fuzz } = await setUp();
  const cases: [string, fc.Arbitrary<any>][] = [];
  for (const resource of ["connections", "ports", "routers", "service_tokens", "metros"]) {
    const column = fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom<string>(...(await call("fabric_search", { resource })).columns) },
      awkwardText,
    );
    const operator = fc.constantFrom("ne", "gt", "gte", "lt", "lte", "contains");
    const condition = fc.oneof(awkwardValue, fc.dictionary(operator, awkwardValue, { maxKeys: 2 }));
    const columns = fc.array(column, { maxLength: 2 });
    const parts = { where: fc.dictionary(column, condition, { maxKeys: 2 }), sort: columns, group_by: columns };
    cases.push(["fabric_search", fc.record(parts, { requiredKeys: ["where"] }).map((rest) => ({ resource, ...rest }))]);
  }
  await fuzz(cases, 60);
});

test("plans and their references", patience, async () => {
  const { fuzz } = await setUp();
  const joining = (network_uuid: string) => ({ ...EXAMPLE.spec, type: "EVPLAN_VC", z_side: { network_uuid } });
  const plan = (reference: string) => ({
    steps: [
      { id: "first", ...NETWORK },
      { id: "join", change_type: "connection_create", spec: joining(reference) },
      { id: "rename", change_type: "connection_update", spec: { uuid: "@join.uuid", name: "joined" } },
    ],
  });
  const references = fc
    .tuple(
      fc.constantFrom("first", "join", "rename", "__proto__"),
      fc.constantFrom("uuid", "redundancy_group", "length"),
    )
    .map(([step, field]) => `@${step}.${field}`);
  const specs = fc.oneof(
    damaged(plan("@first.uuid"), ["resume"]),
    references.map(plan),
    damagedText("@first.uuid").map(plan),
  );
  await fuzz([["fabric_propose_change", specs.map((spec) => ({ change_type: "plan", spec }))]], 200);
});

test.for<ToolCall>([
  ["fabric_search", { resource: "connections", limit: 3 }],
  ["fabric_search", { resource: "connections", sort: "name", limit: 3 }],
  ["fabric_read", { operation: "getMetros", arguments: { limit: 3 } }],
])("a damaged cursor of %s %j gives the same page or a refusal", patience, async ([tool, args]) => {
  const { call, survives } = await setUp();
  const { next_cursor } = await call(tool, args);
  const page = await call(tool, { ...args, cursor: next_cursor });
  const cursors = damagedText(next_cursor, [".", "9", "-"]).filter((cursor) => cursor !== "");
  const property = fc.asyncProperty(cursors, async (cursor) => {
    const result = await survives(tool, { ...args, cursor });
    if (result.isError) expect(result.error).toBeOneOf(["invalid_cursor", "invalid_arguments"]);
    else expect(result).toEqual(page);
  });
  await fc.assert(property, runs(60));
});

test("request state and answers", patience, async () => {
  const { simulator, client, propose, survives } = await setUp({ era: "modern" });
  const ask = async () => {
    const { confirm_token } = await propose(NETWORK);
    const again = (extra: object): Promise<any> =>
      client.callTool({ name: "fabric_confirm_change", arguments: { confirm_token }, ...extra }, {
        allowInputRequired: true,
      } as any);
    return { confirm_token, again, requestState: (await again({})).requestState };
  };
  const refusesToExecute = async (call: Promise<any>) => {
    // The protocol layer refuses what is not even of the right type.
    const result = await call.catch((error) => void expect(error.code).toBe(-32602));
    if (result) expect(result.structuredContent).toMatchObject({ executed: false });
    expect(simulator.writes()).toEqual([]);
  };

  const open = await ask();
  const states = fc.oneof(damagedText(open.requestState), awkwardValue).filter((state) => state !== open.requestState);
  const withState = (requestState: unknown) => open.again({ requestState, inputResponses: { approval: ACCEPT } });
  await fc.assert(
    fc.asyncProperty(states, (state) => refusesToExecute(withState(state))),
    runs(60),
  );
  const tokens = damagedText(open.confirm_token).filter((token) => token !== open.confirm_token);
  await fc.assert(
    fc.asyncProperty(tokens, async (confirm_token) => {
      expect(await survives("fabric_confirm_change", { confirm_token })).toMatchObject({ isError: true });
      await survives("fabric_get_change", { change_id: confirm_token });
    }),
    runs(30),
  );
  const answers = damaged({ approval: ACCEPT }).filter(
    ({ approval }) => approval?.action !== "accept" || approval.content?.confirm !== true,
  );
  await fc.assert(
    fc.asyncProperty(answers, async (inputResponses) => {
      const { again, requestState } = await ask();
      await refusesToExecute(again({ requestState, inputResponses }));
    }),
    runs(40),
  );
  // None of that spent the real state.
  expect((await withState(open.requestState)).structuredContent.executed).toBe(true);
});

test("an object that cannot be turned into text is refused, and text that looks like one is not", async () => {
  const { survives } = await setUp();
  const search = (value: unknown) => survives("fabric_search", { resource: "ports", where: { name: value } });
  expect(await search([{ toString: 1 }])).toMatchObject({ message: "No field can be named toString." });
  expect(await search('{"toString":1}')).toMatchObject({ total: 0 });
});
