import { describe, expect, test } from "vitest";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { LEVELS } from "../../src/policy/access.ts";
import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import { workingChange } from "../resources/working-specs.ts";
import { EXAMPLE, NETWORK } from "../support/broker.ts";
import { ACCEPT, EVERY_TOOLSET, simulate } from "../support/harness.ts";
import { connectWithToken, serve } from "../support/remote.ts";

const OPEN = { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET, EQUINIX_MCP_CALLS_PER_MINUTE: "100000" };
const TOOL_NAMES = [...new Set(LISTING.map(({ definition }) => definition.name))];
const ACCOUNTS = ["viewer", "operator", "admin"] as const;
const onForm = () => ACCEPT;
const isRefusedHere = (result: any) => ["refused_by_level", "refused_by_toolset"].includes(result.error);

/** Calls every tool that exists, and checks that those let through are exactly those listed. */
async function walkTools({ client, attempt }: any) {
  const { tools } = await client.listTools();
  const callable = [];
  for (const name of TOOL_NAMES) if (!isRefusedHere(await attempt(name))) callable.push(name);
  expect(callable.sort()).toEqual(tools.map(({ name }: any) => name).sort());
  return tools;
}

// Both lists run from weakest to strongest: reading, then changing what exists, then creating.
describe.each(LEVELS)("at %s", (level) => {
  test.each(ACCOUNTS)("the %s account can do what both allow, and no more", async (account) => {
    const simulator = await simulate();
    const mcp = await (await serve(simulator, OPEN)).connect(account, { level, onForm });
    const tools = await walkTools(mcp);
    const acting = tools.filter(({ annotations }: any) => !annotations.readOnlyHint);
    expect(acting.length > 0).toBe(level !== "fabricViewer");
    if (level === "fabricManager") expect(tools).toHaveLength(TOOL_NAMES.length);
    expect(simulator.writes()).toEqual([]);

    const outcomes: Record<string, string> = {};
    const expected: Record<string, string> = {};
    for (const { name, kind } of CHANGE_TYPES) {
      const proposal = await mcp.attempt("fabric_propose_change", workingChange(simulator, name));
      const result = proposal.confirm_token ? await mcp.confirm(proposal) : proposal;
      outcomes[name] = result.error ?? result.state;
      const needs = kind === "create" ? 2 : 1;
      if (LEVELS.indexOf(level) < needs) expected[name] = "refused_by_level";
      else expected[name] = ACCOUNTS.indexOf(account) < needs ? "forbidden_by_account" : "executed";
    }
    expect(outcomes).toEqual(expected);
    const executed = Object.values(outcomes).filter((outcome) => outcome === "executed");
    expect(simulator.writes().filter(({ status }) => status! < 300)).toHaveLength(executed.length);
    await mcp.call("fabric_search", { resource: "metros" });
    const users = simulator.requests.filter(({ operation }) => operation !== "token").map(({ user }) => user);
    expect(new Set(users)).toEqual(new Set([`${account}@example.com`]));
  });
});

test.each(["default", "core,probe", "api,mutate", "connections,operate"])(
  "with the toolsets %s, what is listed is what can be called",
  async (toolsets) => {
    const simulator = await simulate();
    const level = { default: "fabricViewer", "core,probe": "fabricOperator" }[toolsets] ?? "fabricManager";
    const server = await serve(simulator, { ...OPEN, EQUINIX_MCP_TOOLSETS: toolsets });
    expect((await walkTools(await server.connect("admin", { level, era: "modern" }))).length).toBeLessThan(
      TOOL_NAMES.length,
    );
  },
);

test("a refusal says whether the level or the account's roles refused", async () => {
  const { connect } = await serve(await simulate(), OPEN);
  const errorFor = async (account: any, level: string) =>
    (await (await connect(account, { level })).refused("fabric_propose_change", NETWORK)).error;
  expect(await errorFor("admin", "fabricOperator")).toBe("refused_by_level");
  expect(await errorFor("viewer", "fabricManager")).toBe("forbidden_by_account");
});

test("an action that orders something needs fabricManager", async () => {
  const simulator = await simulate();
  const { refused } = await (await serve(simulator, OPEN)).connect("admin", { level: "fabricOperator" });
  const { change_type, spec } = workingChange(simulator, "connection_action");
  const retry = { change_type, spec: { ...spec, type: "CONNECTION_CREATION_RETRY" } };
  expect((await refused("fabric_propose_change", retry)).error).toBe("refused_by_level");
});

test("lowering the server's level holds for grants made before", async () => {
  const simulator = await simulate();
  const before = await serve(simulator, OPEN);
  const { token } = await before.signIn("admin", { level: "fabricManager" });
  const lowered = { EQUINIX_MCP_LEVEL: "fabricViewer", EQUINIX_MCP_PUBLIC_URL: new URL(before.url).origin };
  const { port } = await serve(simulator, { ...before.env, ...lowered });
  const { refused } = await connectWithToken(`http://127.0.0.1:${port}/fabric`, token);
  expect((await refused("fabric_propose_change", NETWORK)).error).toBe("refused_by_level");
});

describe("two people", () => {
  async function twoPeople(second: "other" | "operator") {
    const simulator = await simulate();
    const { connect } = await serve(simulator, OPEN);
    const options = { level: "fabricManager", onForm };
    return { simulator, connect, mine: await connect("admin", options), theirs: await connect(second, options) };
  }

  test("see only their own organisation, even when they ask at once", async () => {
    const { mine, theirs } = await twoPeople("other");
    const ids = async ({ call }: any) => {
      const { columns, rows } = await call("fabric_search", { resource: "connections" });
      return rows.map((row: any) => row[columns.indexOf("uuid")]);
    };
    const [myIds, theirIds] = await Promise.all([ids(mine), ids(theirs)]);
    expect(Math.min(myIds.length, theirIds.length)).toBeGreaterThan(0);
    expect(myIds.filter((id: string) => theirIds.includes(id))).toEqual([]);
    expect((await theirs.refused("fabric_get", { resource: "connections", id: myIds[0] })).error).toBe("not_found");
  });

  test("each get their own prices", async () => {
    const { simulator, mine, theirs } = await twoPeople("other");
    const isPricing = ({ operation }: any) => operation === "searchPrices";
    const and = Object.entries({
      "/type": "VIRTUAL_CONNECTION_PRODUCT",
      "/connection/type": "EVPL_VC",
      "/connection/bandwidth": "500",
      "/connection/aSide/accessPoint/type": "COLO",
      "/connection/aSide/accessPoint/location/metroCode": "DC",
      "/connection/zSide/accessPoint/type": "COLO",
      "/connection/zSide/accessPoint/location/metroCode": "SV",
    }).map(([property, value]) => ({ property, operator: "=", values: [value] }));
    const question = { operation: "searchPrices", arguments: { body: { filter: { and } } } };
    const answers = [await mine.call("fabric_read", question), await theirs.call("fabric_read", question)];
    const amounts = answers.map((answer) => JSON.stringify(answer).match(/"price":[\d.]+/g));
    expect(amounts[0]).not.toEqual(amounts[1]);
    const asked = simulator.requests.filter(isPricing).length;
    expect([await mine.call("fabric_read", question), await theirs.call("fabric_read", question)]).toEqual(answers);
    expect(simulator.requests.filter(isPricing)).toHaveLength(asked + 2);
  });

  test("of one organisation do not share proposals or a journal", async () => {
    const { simulator, mine, theirs } = await twoPeople("operator");
    const [sent, pending] = [await mine.change(NETWORK), await mine.propose(EXAMPLE)];
    expect((await theirs.confirm(pending)).error).toBe("unknown_token");
    for (const { change_id } of [sent, pending]) {
      expect((await theirs.refused("fabric_get_change", { change_id })).error).toBe("not_found");
      expect((await theirs.visitor.visit("/account/changes")).text).not.toContain(change_id);
    }
    expect((await theirs.call("fabric_get_change")).changes).toEqual([]);
    expect(simulator.writes()).toHaveLength(1);
    expect((await mine.confirm(pending)).executed).toBe(true);
  });

  test("but one person's clients share the journal, and not their proposals", async () => {
    const { connect, mine } = await twoPeople("other");
    const second = await connect("admin", { level: "fabricManager", onForm });
    const [sent, pending] = [await mine.change(NETWORK), await mine.propose(EXAMPLE)];
    expect((await second.getChange(sent)).executed).toBe(true);
    expect((await second.confirm(pending)).error).toBe("unknown_token");
  });
});
