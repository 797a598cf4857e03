import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../test/support/broker.ts";
import { ACCEPT, environmentFor, simulate } from "../test/support/harness.ts";
import { approveInBrowser, expireAccessTokens, startRemote } from "./support/remote.ts";
import { newUser, type User } from "./support/tools.ts";

const NAME = "equinix-fabric";
const TOOLSETS = "default,mutate";
// By default Codex is asked in the browser, which approval.test.ts checks.
const WITH_FORMS = { EQUINIX_MCP_APPROVAL: "form" };

/** Codex's app-server, which calls tools with no model and hands each form to its own client. */
async function startCodex(user: User) {
  const { child, ended } = user.start("codex", ["app-server"]);
  const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const waiting: ((message: any) => void)[] = [];
  const forms: any[] = [];
  let answer: object = {};
  createInterface(child.stdout).on("line", (line) => {
    const message = JSON.parse(line);
    if (!message.method) return waiting[message.id]!(message);
    if (message.method !== "mcpServer/elicitation/request") return;
    forms.push(message.params);
    send({ id: message.id, result: answer });
  });

  async function request(method: string, params: object) {
    const replied = new Promise<any>((resolve) => send({ id: waiting.push(resolve) - 1, method, params }));
    const reply = await Promise.race([replied, ended]);
    if (!reply.result) throw new Error(`${method} failed: ${JSON.stringify(reply)}`);
    return reply.result;
  }
  await request("initialize", { clientInfo: { name: "interop", version: "1.0.0" } });
  send({ method: "initialized" });
  const { thread } = await request("thread/start", { approvalPolicy: "on-request" });
  const call = async (tool: string, args: object) =>
    (await request("mcpServer/tool/call", { threadId: thread.id, server: NAME, tool, arguments: args }))
      .structuredContent;

  async function change(given: object) {
    answer = given;
    const { confirm_token } = await call("fabric_propose_change", EXAMPLE);
    return call("fabric_confirm_change", { confirm_token });
  }
  return { call, change, forms };
}

async function onStdio(user: User) {
  const simulator = await simulate();
  await user.succeed(
    "server",
    ["install", "codex", "--toolsets", TOOLSETS],
    environmentFor(simulator, { env: WITH_FORMS }),
  );
  return { simulator };
}

async function signedInOverHttp(user: User) {
  // Its published metadata cannot be fetched from here.
  const remote = await startRemote(TOOLSETS, { ...WITH_FORMS, EQUINIX_MCP_CIMD: "false" });
  await user.succeed("server", ["install", "codex", "--url", remote.url]);
  const login = user.start("codex", ["mcp", "login", NAME]);
  await fetch(await approveInBrowser(remote, login.output));
  expect(await login.ended).toMatchObject({ status: 0 });
  return remote;
}

describe.each([onStdio, signedInOverHttp].map((install) => [install.name, install] as const))(
  "Codex %s",
  (_, install) => {
    test("lists the metros, and creates only on an accepted form", async () => {
      const user = newUser();
      const { simulator } = await install(user);
      const codex = await startCodex(user);
      expect((await codex.call("fabric_search", { resource: "metros" })).rows.flat()).toContain("DC");

      for (const answer of [{ action: "decline" }, { action: "accept", content: {} }])
        expect(await codex.change(answer)).toMatchObject({ executed: false });
      expect(simulator.writes()).toEqual([]);

      expect(await codex.change(ACCEPT)).toMatchObject({ executed: true, human_confirmation: { status: "accepted" } });
      expect(simulator.writes()).toHaveLength(1);
      expect(codex.forms.map(({ message }) => message)).toEqual(
        Array(3).fill(expect.stringContaining(EXAMPLE.spec.name)),
      );
    });
  },
);

test("Codex keeps working past its token's expiry, in the same session and in a new one", async () => {
  const user = newUser();
  const remote = await signedInOverHttp(user);
  const metrosIn = async ({ call }: Awaited<ReturnType<typeof startCodex>>) =>
    (await call("fabric_search", { resource: "metros" })).rows.flat();
  const codex = await startCodex(user);
  expect(await metrosIn(codex)).toContain("DC");
  await expireAccessTokens(remote);
  expect(await metrosIn(codex)).toContain("DC");
  await expireAccessTokens(remote);
  expect(await metrosIn(await startCodex(user))).toContain("DC");
});

test("Codex starts the demo from a trusted project's file", async () => {
  const user = newUser();
  mkdirSync(join(user.home, ".codex"));
  writeFileSync(join(user.home, ".codex/config.toml"), `[projects."${user.project}"]\ntrust_level = "trusted"\n`);
  await user.succeed("server", ["install", "codex", "--demo", "--scope", "project"]);
  expect((await (await startCodex(user)).call("fabric_search", { resource: "metros" })).rows.flat()).toContain("DC");
});
