import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { NAMED_WRITES } from "../../../src/mcp/hosted-names/write-names.ts";
import { workingChange } from "../../resources/working-specs.ts";
import { brokerSetup } from "../../support/broker.ts";
import { EVERY_TOOLSET } from "../../support/harness.ts";
import { exampleRequests, HAS_DOCUMENTS } from "../../support/openapi.ts";
import { argumentsFor, BY_HAND } from "./hosted-arguments.ts";

const WRITES = Object.values(NAMED_WRITES).flatMap((family) => Object.entries(family));
const setup = (env = {}) => brokerSetup({ env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET, ...env } });

async function listedWith(env: Record<string, string>): Promise<string[]> {
  return (await (await setup(env)).client.listTools()).tools.map(({ name }) => name);
}

describe("the hosted write names", () => {
  it.each(WRITES)(
    "%s proposes the request that it is given, and sends it once confirmed",
    async (name, { change, arguments: taken }) => {
      const { simulator, call, propose, confirm } = await setup();
      let [given, body] = BY_HAND[name]?.(simulator.ids) ?? [];
      if (!given) {
        // A throwaway run of the change type, with its secrets in, shows what Fabric takes for it.
        const other = await setup();
        const working = workingChange(other.simulator, change);
        const proposal = await other.propose(working);
        await other.confirm(proposal);
        body = other.simulator.writes()[0]!.body;
        const { path } = (await propose(workingChange(simulator, change))).compiled_request;
        given = argumentsFor(Object.keys(taken), { path, body }, working.spec);
      }
      const proposal = await call(name, given);
      expect(proposal).toMatchObject({ phase: "dry_run", change_type: change });
      expect(simulator.writes()).toEqual([]);
      expect(await confirm(proposal)).toMatchObject({ executed: true });
      expect(simulator.writes().map((write) => write.body)).toEqual([body]);
    },
  );

  it.skipIf(!HAS_DOCUMENTS)("cover every current hosted write, but for a probe", () => {
    const rows = readFileSync(join(process.env.FABRIC_OPENAPI_DIR!, "hosted-tools.tsv"), "utf8")
      .split("\n")
      .map((line) => line.split("\t"));
    const current = rows
      .filter(([, level, , , status]) => status === "current" && level !== "viewer")
      .map(([name]) => name);
    const ours = WRITES.map(([name]) => name);
    expect(current.filter((name) => !ours.includes(name!))).toEqual(["create_router_command"]);
    expect(ours.filter((name) => !current.includes(name))).toEqual([]);
  });

  it("make more than 100 tools with everything on", async () => {
    const names = await listedWith({});
    expect(names.length).toBeGreaterThan(100);
    expect(new Set(names).size).toBe(names.length);
    expect(names).toEqual(expect.arrayContaining(WRITES.map(([name]) => name)));
  });

  it.each([
    [{ EQUINIX_MCP_TOOLSETS: "api" }, []],
    [{ EQUINIX_MCP_TOOLSETS: "mutate,operate,provision" }, []],
    [{ EQUINIX_MCP_TOOLSETS: "api,mutate" }, ["create_connection", "create_network", "create_service_token"]],
    [{ EQUINIX_MCP_TOOLSETS: "routers,operate" }, ["update_router"]],
    [{ EQUINIX_MCP_TOOLSETS: "routers,provision" }, ["create_router"]],
    [{ EQUINIX_MCP_TOOLSETS: "ports,operate,provision", EQUINIX_MCP_LEVEL: "fabricOperator" }, ["update_port"]],
    [{ EQUINIX_MCP_LEVEL: "fabricViewer" }, []],
  ])("are listed only when the family and the change type are on: %j", async (env, expected) => {
    const names = await listedWith(env);
    expect(
      WRITES.map(([name]) => name)
        .filter((name) => names.includes(name))
        .sort(),
    ).toEqual(expected);
  });

  it("refuse a field that cannot be carried over, and name it", async () => {
    const { simulator, refused } = await setup();
    const { ids } = simulator;
    const network = {
      type: "EVPLAN",
      name: "lan",
      scope: "GLOBAL",
      notifications: [{ type: "ALL", emails: ["noc@example.com"] }],
    };
    const cases: [string, any, string][] = [
      ["create_network", { network_request: { ...network, colour: "blue" } }, 'colour\\" is unknown'],
      ["create_router", { router_request: { type: "XF_GATEWAY" } }, "request.type"],
      ["create_router", { router_request: { account: { accountNumber: "12a" } } }, "request.account.accountNumber"],
      [
        "create_connection",
        { connection_request: { aSide: { accessPoint: { type: "SP", port: { uuid: ids.port } } } } },
        "request.aSide.accessPoint.type",
      ],
      [
        "update_port",
        {
          port_uuid: ids.port,
          operations: [{ op: "replace", path: "/encapsulation", value: { type: "QINQ", mtu: 9000 } }],
        },
        "operations[0].value.mtu",
      ],
      [
        "update_port",
        { port_uuid: ids.port, operations: ["a", "b"].map((value) => ({ op: "replace", path: "/name", value })) },
        "repeats a path",
      ],
      [
        "update_connection",
        { connection_uuid: ids.routerConnection, update_type: "name", name: "x", bandwidth: 50 },
        "takes name and no other",
      ],
      [
        "update_connection",
        { connection_uuid: ids.routerConnection, update_type: "name", nmae: "x" },
        "Did you mean name",
      ],
    ];
    for (const [name, given, words] of cases) expect(JSON.stringify(await refused(name, given))).toContain(words);
    expect(simulator.requests.filter(({ operation }) => operation !== "token")).toEqual([]);
  });

  it("never take cloud keys, and say how to accept on the cloud side", async () => {
    const { simulator, refused } = await setup();
    const additionalInfo = [{ key: "secretKey", value: "not-a-real-key" }];
    const connection_uuid = simulator.ids.routerConnection;
    for (const [name, given] of [
      ["update_connection", { connection_uuid, update_type: "aws_keys" }],
      [
        "update_connection",
        { connection_uuid, update_type: "aws_keys", access_key: "id", secret_key: "not-a-real-key" },
      ],
      ["create_connection", { connection_request: { additionalInfo } }],
      [
        "fabric_propose_change",
        { change_type: "connection_update", spec: { uuid: connection_uuid, aws_keys: { a: "not-a-real-key" } } },
      ],
    ] as const) {
      const text = JSON.stringify(await refused(name, given));
      expect(text).toContain("cloud_keys_refused");
      expect(text).toContain("AWS console");
      expect(text).not.toContain("not-a-real-key");
    }
  });
});

it.skipIf(!HAS_DOCUMENTS).each([
  ["createNetwork", "create_network"],
  ["createConnectionRoutingProtocol", "create_routing_protocol"],
  ["createStreamAlertRules", "create_stream_alert_rule"],
  ["createConnectionAction", "operate_connection"],
])("every documented example of %s has a place for each of its fields in %s", (operation, tool) => {
  const taken = WRITES.find(([name]) => name === tool)![1].arguments;
  const { spec }: any = Object.entries(taken).find(([name]) => name.endsWith("_request"))![1];
  const examples = exampleRequests().filter((example) => example.operation === operation);
  expect(examples.length).toBeGreaterThan(1);
  for (const { body } of examples) expect(() => spec(body)).not.toThrow();
});
