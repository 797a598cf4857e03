import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { brokerSetup, EXAMPLE } from "../support/broker.ts";
import { ACCEPT, ERAS } from "../support/harness.ts";

const ALL_PASSED = { proposal_exists: true, not_expired: true, not_previously_used: true, spec_matches_binding: true };
const creates = (simulator) => simulator.requests.filter((request) => request.operation === "createConnection");

describe.each(ERAS)("the status table, %s era", (era) => {
  const setup = (options) =>
    brokerSetup({ era, ...options, env: { EQUINIX_MCP_TOOLSETS: "default,mutate", ...options.env } });

  async function expectNothingMade({ simulator, confirm }, proposal, result, status) {
    expect(result).toMatchObject({
      phase: "not_executed",
      executed: false,
      token_state: "consumed",
      confirm_checks: ALL_PASSED,
    });
    expect(result.human_confirmation.status).toBe(status);
    // The token is spent in every row.
    expect(await confirm(proposal)).toMatchObject({
      error: "token_already_used",
      executed: false,
      human_confirmation: { status },
    });
    expect(creates(simulator).map((request) => request.query)).toEqual([{ dryRun: "true" }]);
    expect(simulator.writes()).toEqual([]);
  }

  test("the document's example is proposed, accepted and created", async () => {
    const { simulator, propose, confirm, forms, call } = await setup({});
    const proposal = await propose(EXAMPLE);
    expect(proposal).toMatchObject({
      phase: "dry_run",
      validation: { by: "fabric_dry_run", resource: "connection", name: "dc-port-to-aws" },
      price_context: { priced: true, price_source: "live", currency: "USD" },
      confirm_token: expect.stringMatching(/^chg-/),
      expires_in_seconds: 600,
    });
    expect(simulator.writes()).toEqual([]);

    const result = await confirm(proposal);
    expect(result).toMatchObject({
      phase: "executed",
      executed: true,
      token_state: "consumed",
      confirm_checks: ALL_PASSED,
    });
    expect(result.human_confirmation.status).toBe("accepted");
    const [dryRun, real, ...more] = creates(simulator);
    expect([dryRun.query, real.query, more]).toEqual([{ dryRun: "true" }, {}, []]);
    expect(real.rawBody).toBe(dryRun.rawBody);
    expect(real.body).toEqual(proposal.compiled_request.body);

    expect(forms).toHaveLength(1);
    expect(forms[0].requestedSchema).toEqual({
      type: "object",
      properties: {
        confirm: {
          type: "string",
          title: expect.any(String),
          enum: ["No, send nothing", "Yes, send it"],
          default: "No, send nothing",
        },
      },
      required: ["confirm"],
    });
    for (const part of [
      "connection_create",
      '"dc-port-1"',
      `${proposal.price_context.monthly_recurring} USD`,
      "seconds ago",
      proposal.spec_sha256,
    ]) {
      expect(forms[0].message).toContain(part);
    }
    expect(await call("fabric_get", { resource: "connections", id: result.result.uuid })).toMatchObject({
      name: "dc-port-to-aws",
      bandwidth_mbps: 500,
    });
  });

  test.each([
    ["a decline", { action: "decline" }, "declined"],
    ["a decline that carries confirm = true", { action: "decline", content: { confirm: true } }, "declined"],
    ["accept with confirm = false", { action: "accept", content: { confirm: false } }, "declined"],
    ["the choice that the cursor rests on", { action: "accept", content: { confirm: "No, send nothing" } }, "declined"],
    ["accept with empty content", { action: "accept", content: {} }, "declined"],
    ["accept with no content", { action: "accept" }, "declined"],
    ["a cancel", { action: "cancel" }, "cancelled"],
    ["confirm as text", { action: "accept", content: { confirm: "true" } }, "failed"],
    ["confirm as a number", { action: "accept", content: { confirm: 1 } }, "failed"],
  ])("%s", async (_, answer, status) => {
    const broker = await setup({ onForm: () => answer });
    const proposal = await broker.propose();
    await expectNothingMade(broker, proposal, await broker.confirm(proposal), status);
    expect(broker.forms).toHaveLength(1);
  });

  test("no answer in time, then a late acceptance", async () => {
    let answered: Promise<unknown> | undefined;
    const broker = await setup({
      env: { EQUINIX_MCP_ELICIT_TIMEOUT_MS: "100" },
      onForm: () => {
        answered = sleep(400, ACCEPT);
        return answered;
      },
    });
    const proposal = await broker.propose();
    const result = await broker.confirm(proposal);
    await answered;
    await expectNothingMade(broker, proposal, result, "timed_out");
  });

  test("a prompt that fails in the client", async () => {
    const broker = await setup({
      env: { EQUINIX_MCP_ELICIT_TIMEOUT_MS: era === "modern" ? "100" : "60000" },
      onForm: () => Promise.reject(new Error("no window to show it in")),
    });
    const proposal = await broker.propose();
    if (era === "legacy") return expectNothingMade(broker, proposal, await broker.confirm(proposal), "failed");
    // Such a client never calls again, so the question lapses.
    await expect(broker.confirm(proposal)).rejects.toThrow("no window");
    await expect.poll(async () => (await broker.getChange(proposal)).state, { timeout: 30_000 }).toBe("not_executed");
    expect(broker.simulator.writes()).toEqual([]);
  });

  test.each([
    ["no elicitation", {}],
    ["URL elicitation alone", { elicitation: { url: {} } }],
  ])("a client with %s", async (_, capabilities) => {
    const broker = await setup({ onForm: undefined, capabilities });
    const proposal = await broker.propose();
    const result = await broker.confirm(proposal);
    await expectNothingMade(broker, proposal, result, "unsupported_by_client");
    expect(result.human_confirmation.detail).toContain("EQUINIX_MCP_APPROVAL");
  });

  test("an empty elicitation capability means forms", async () => {
    const { change, forms } = await setup({ capabilities: { elicitation: {} } });
    expect((await change()).executed).toBe(true);
    expect(forms).toHaveLength(1);
  });

  test("a client with no elicitation, where the operator opted in", async () => {
    const { change, simulator } = await setup({
      onForm: undefined,
      env: { EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" },
    });
    expect(await change()).toMatchObject({ executed: true, human_confirmation: { status: "unsupported_by_client" } });
    expect(simulator.writes()).toHaveLength(1);
  });

  test("the opt-in does not override a person who can be asked", async () => {
    const broker = await setup({
      onForm: () => ({ action: "decline" }),
      env: { EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" },
    });
    const proposal = await broker.propose();
    await expectNothingMade(broker, proposal, await broker.confirm(proposal), "declined");
  });
});
