import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { exampleWith, NETWORK } from "../support/broker.ts";
import { runCli } from "../support/cli.ts";
import { BUNDLE, EVERY_TOOLSET, environmentFor, scratchDir, simulate } from "../support/harness.ts";
import { spawnRemote } from "../support/remote.ts";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=96", EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET };
const MIB = 1024 * 1024;

/** JSON as text, since the deepest of these would overflow a client's own stack. */
const callOf = (tool: string, args: string | object) =>
  `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":${JSON.stringify(tool)},"arguments":${
    typeof args === "string" ? args : JSON.stringify(args)
  }}}`;

/** Each gives a function that sends one message and gives the answer. */
const TRANSPORTS = {
  async stdio(simulator: any) {
    const env = environmentFor(simulator, { env: CAPPED });
    const child = spawn(process.execPath, [BUNDLE], { env, stdio: ["pipe", "pipe", "ignore"] });
    onTestFinished(() => void child.kill());
    child.stdin.on("error", () => {});
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function send(message: string) {
      child.stdin.write(`${message}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error("The server ended.");
      return JSON.parse(value);
    }
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
    await send(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }));
    return send;
  },
  async HTTP(simulator: any) {
    const server = await spawnRemote(simulator, CAPPED);
    const { token } = await server.signIn("admin", { level: "fabricManager" });
    const headers = {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      // The server does not read a body that it refuses, so the connection cannot be used again.
      connection: "close",
    };
    return async (body: string): Promise<any> => (await fetch(server.url, { method: "POST", headers, body })).json();
  },
};

const nested = (open: string, close: string, depth: number) => `${open.repeat(depth)}1${close.repeat(depth)}`;
const manyFields = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, 1]));
const propose = (change: object | string) => callOf("fabric_propose_change", change);
const search = (args: object) => callOf("fabric_search", { resource: "connections", ...args });
const read = (body: unknown) => callOf("fabric_read", { operation: "searchConnections", arguments: { body } });
const leaf = { property: "/name", operator: "=", values: ["a"] };

const PAST_A_LIMIT: [name: string, message: () => string, refusal: RegExp][] = [
  ["2 MiB of text", () => search({ name: "a".repeat(2 * MIB) }), /1 MiB/],
  ["2 MiB of empty objects", () => search({ where: { name: Array(0.7 * 1e6).fill({}) } }), /1 MiB/],
  ["33 nested lists", () => propose(`{"change_type":"plan","spec":{"steps":${nested("[", "]", 33)}}}`), /32 levels/],
  [
    "400,000 nested lists",
    () => propose(`{"change_type":"plan","spec":{"steps":${nested("[", "]", 4e5)}}}`),
    /32 levels/,
  ],
  [
    "100,000 nested objects, as text",
    () => propose({ change_type: "plan", spec: nested('{"a":', "}", 1e5) }),
    /32 levels/,
  ],
  ["a spec of 100 KB", () => propose(exampleWith({ name: "a".repeat(1e5) })), /larger than 64000/],
  ["60,000 unknown arguments", () => search(manyFields(6e4)), /invalid_arguments|too_large/],
  ["one unknown argument of 900 KB", () => search({ ["a".repeat(9e5)]: 1 }), /invalid_arguments/],
  ["a tool name of 900 KB", () => callOf("a".repeat(9e5), {}), /Unknown tool/],
  ["60,000 conditions", () => search({ where: manyFields(6e4) }), /at most 40|too_large/],
  ["400,000 columns of the wrong type", () => search({ fields: Array(4e5).fill(1) }), /invalid_arguments|too_large/],
  ["400,000 columns in one text", () => search({ fields: "a,".repeat(4e5) }), /invalid_arguments/],
  ["300,000 filters of the wrong type", () => read({ filter: { and: Array(3e5).fill(1) } }), /invalid_|too_large/],
  [
    "15,000 filters",
    () => read({ filter: { and: Array(15e3).fill({ ...leaf, operator: "?" }) } }),
    /invalid_|too_large/,
  ],
  ["21 steps", () => propose({ change_type: "plan", spec: { steps: Array(21).fill({ id: "a", ...NETWORK }) } }), /20/],
  [
    "300,000 empty steps",
    () => propose({ change_type: "plan", spec: { steps: Array(3e5).fill({}) } }),
    /invalid_spec|too_large/,
  ],
];

// Long runs of what our patterns repeat, with an ending that makes them fail.
const RUNS = ["a", "1", " ", "_", "a.", "a-", "1:", "a@", "/a", "\\", '"', "%", "*a"];
const TAKING_TEXT: Record<string, (text: string) => string> = {
  "a condition": (text) => search({ where: { name: { contains: text } } }),
  "a time": (text) => search({ where: { created: { gt: text } } }),
  "a column": (text) => search({ where: { [`/${text}`]: 1 } }),
  "a filter's value": (text) => read({ filter: { and: [{ ...leaf, values: [text] }] } }),
  "a filter's property": (text) => read({ filter: { and: [{ ...leaf, property: text }] } }),
  "a path parameter": (text) => callOf("fabric_read", { operation: "getPortByUuid", arguments: { portId: text } }),
  "a prefix": (text) => callOf("fabric_explain_route", { prefix: text, resource: text }),
  "a spec": (text) => propose(exampleWith({ notification_emails: [text.slice(-20_000)], name: text.slice(-20_000) })),
};

describe.each(["stdio", "HTTP"] as const)("on %s, in 96 MB of heap", (transport) => {
  async function setUp() {
    const simulator = await simulate();
    const send = await TRANSPORTS[transport](simulator);
    async function expectStillAnswers() {
      expect((await send(search({ limit: 1 }))).result.structuredContent.rows).toHaveLength(1);
      expect(simulator.writes()).toEqual([]);
    }
    return { simulator, send, expectStillAnswers };
  }

  test.for(PAST_A_LIMIT)("%s is refused", async ([, message, refusal]) => {
    const { send, expectStillAnswers } = await setUp();
    const { error, result } = await send(message());
    const said = JSON.stringify(error ?? (result.isError && result.structuredContent));
    expect(said).toMatch(refusal);
    expect(said.length).toBeLessThan(25_000);
    await expectStillAnswers();
  });

  test("a list of more than 50,000 rows is refused after its first page", async () => {
    const { simulator, send, expectStillAnswers } = await setUp();
    const body = { data: simulator.estate.connections, pagination: { offset: 0, limit: 40, total: 5_000_000 } };
    simulator.inject({ operation: "searchConnections", body });
    expect((await send(search({ group_by: "status" }))).result.structuredContent.error).toBe("too_many_rows");
    expect(simulator.requests.filter(({ operation }) => operation === "searchConnections")).toHaveLength(1);
    await expectStillAnswers();
  });

  // A pattern that backtracks would take minutes over these, and the test would run out of time.
  test.for(Object.entries(TAKING_TEXT))("pathological text in %s gets an answer", async ([, message]) => {
    const { send, expectStillAnswers } = await setUp();
    for (const run of RUNS) {
      const { result } = await send(message(`${run.repeat(200_000 / run.length)}!`));
      expect(result.structuredContent.error, run).not.toBe("internal_error");
    }
    await expectStillAnswers();
  });
});

const aliases = (level: number) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`;

test.for([
  [
    "aliases that expand a billion times",
    ["a0: &a0 [1]", ...Array.from({ length: 10 }, (_, n) => aliases(n))].join("\n"),
  ],
  ["10,000 nested lists", `currency: USD\nports: ${nested("[", "]", 1e4)}`],
])("a rate card with %s stops the start with a message", async ([, text]) => {
  const card = join(scratchDir(), "rates.yaml");
  writeFileSync(card, text!);
  const { status, stderr } = await runCli(["serve", "--demo", "--port", "0"], {
    ...CAPPED,
    EQUINIX_MCP_RATE_CARD: card,
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining("EQUINIX_MCP_RATE_CARD")]);
});
