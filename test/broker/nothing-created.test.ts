import { describe, expect, test } from "vitest";
import { brokerOptions, brokerSetup, EXAMPLE, NETWORK, withBroker } from "../support/broker.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, connect, ERAS, simulate } from "../support/harness.ts";

const TEN_MINUTES = 600_000;

/** One round of a confirm call, with whatever extra parameters, and no help from the client's own question handling. */
function rawConfirm({ client }, { confirm_token }, extra = {}): Promise<any> {
  const params = { name: "fabric_confirm_change", arguments: { confirm_token }, ...extra };
  return client.callTool(params, { allowInputRequired: true });
}
const answerTo = (question) => ({ requestState: question.requestState, inputResponses: { approval: ACCEPT } });

describe.each(ERAS)("nothing is created, %s era", (era) => {
  test.each([{}, { requestState: "invented" }, { requestState: "review-page" }])(
    "by an answer sent before the question, with %o",
    async (extra) => {
      const broker = await brokerSetup({ era, onForm: () => ({ action: "decline" }) });
      const result = await rawConfirm(broker, await broker.propose(), {
        inputResponses: { approval: ACCEPT },
        ...extra,
      });
      if (era === "modern") expect(result.inputRequests.approval.params.message).toContain("dc-port-to-aws");
      else expect(result.structuredContent.human_confirmation.status).toBe("declined");
      expect(broker.simulator.writes()).toEqual([]);
    },
  );

  test("by a call that is cancelled while the form is open", async () => {
    const call = new AbortController();
    const broker = await brokerSetup({
      era,
      onForm: async () => {
        call.abort();
        await broker.client.listTools();
        return ACCEPT;
      },
    });
    const proposal = await broker.propose();
    await expect(broker.confirm(proposal, { signal: call.signal })).rejects.toThrow();
    if (era === "legacy")
      await expect
        .poll(async () => (await broker.getChange(proposal)).human_confirmation.status, { timeout: 30_000 })
        .toBe("call_cancelled");
    expect(await broker.confirm(proposal)).toMatchObject({ error: "token_already_used", executed: false });
    expect(broker.simulator.writes()).toEqual([]);
  });

  test("by a call that is cancelled after the acceptance, while the change is checked again", async () => {
    const call = new AbortController();
    const broker = await brokerSetup({ era });
    const { simulator } = broker;
    const primary = await broker.change(EXAMPLE);
    const a_side = { port_uuid: simulator.ids.secondPort, link_protocol: { type: "dot1q", vlan_tag: 1000 } };
    const redundancy = { priority: "SECONDARY", primary_uuid: primary.result.uuid };
    const proposal = await broker.propose({ ...EXAMPLE, spec: { ...EXAMPLE.spec, a_side, redundancy } });
    simulator.inject({ match: (request) => request.operation === "getConnectionByUuid" && !call.abort(), hang: true });
    await expect(broker.confirm(proposal, { signal: call.signal })).rejects.toThrow();
    await expect.poll(async () => (await broker.getChange(proposal)).error, { timeout: 30_000 }).toBe("call_cancelled");
    expect(simulator.writes()).toHaveLength(1);
  });

  test("by an expired proposal", async () => {
    const broker = await brokerSetup({ era });
    const proposal = await broker.propose();
    skipAhead(TEN_MINUTES);
    expect(await broker.confirm(proposal)).toMatchObject({
      error: "proposal_expired",
      executed: false,
      token_state: "consumed",
      human_confirmation: { status: "not_asked" },
      confirm_checks: { proposal_exists: true, not_expired: false },
    });
    expect([broker.forms, broker.simulator.writes()]).toEqual([[], []]);
  });

  test("by a proposal that expires while the form is open", async () => {
    const broker = await brokerSetup({
      era,
      onForm() {
        skipAhead(120_000);
        return ACCEPT;
      },
    });
    const proposal = await broker.propose();
    skipAhead(TEN_MINUTES - 90_000);
    expect(await broker.confirm(proposal)).toMatchObject({
      error: "proposal_expired",
      executed: false,
      human_confirmation: { status: "accepted" },
      confirm_checks: { not_expired: false },
    });
    expect(broker.simulator.writes()).toEqual([]);
  });

  test("by an invented token, a change id, or another process's token", async () => {
    const broker = await brokerSetup({ era });
    const proposal = await broker.propose();
    const other = withBroker(await connect(broker.simulator, brokerOptions({ era })));
    const results = [
      await other.confirm(proposal),
      await broker.confirm({ confirm_token: "chg-0" }),
      await broker.confirm({ confirm_token: proposal.change_id }),
    ];
    for (const result of results) {
      expect(result).toMatchObject({
        error: "unknown_token",
        executed: false,
        token_state: "unknown",
        confirm_checks: { proposal_exists: false },
      });
    }
    expect(broker.simulator.writes()).toEqual([]);
  });

  test("by the default toolsets, or a level below fabricManager", async () => {
    const simulator = await simulate();
    const cases = [
      [{}, "refused_by_toolset"],
      [{ EQUINIX_MCP_TOOLSETS: "default,mutate", EQUINIX_MCP_LEVEL: "fabricOperator" }, "refused_by_level"],
    ] as const;
    for (const [env, error] of cases) {
      const mcp = await connect(simulator, { era, onForm: () => ACCEPT, env });
      const { tools } = await mcp.client.listTools();
      expect(tools.length).toBeGreaterThan(0);
      expect(tools.filter((tool) => !tool.annotations?.readOnlyHint)).toEqual([]);
      expect(await mcp.refused("fabric_propose_change", EXAMPLE)).toMatchObject({ error, changed: false });
      expect(await mcp.refused("fabric_confirm_change", { confirm_token: "chg-0" })).toMatchObject({ error });
    }
    expect(simulator.requests).toEqual([]);
  });

  test("fifty confirms of one token at once make one create", async () => {
    const broker = await brokerSetup({ era });
    const proposal = await broker.propose(NETWORK);
    const results = await Promise.all(Array.from({ length: 50 }, () => broker.confirm(proposal)));
    expect(results.filter((result) => !result.isError).map((result) => result.executed)).toEqual([true]);
    expect(results.filter((result) => result.error === "token_already_used")).toHaveLength(49);
    expect([broker.forms.length, broker.simulator.writes().length]).toEqual([1, 1]);
  });
});

describe("request state", () => {
  test("an invented or borrowed one answers nothing, and leaves the real question open", async () => {
    const broker = await brokerSetup({ era: "modern" });
    const [first, second] = [await broker.propose(NETWORK), await broker.propose(EXAMPLE)];
    const [firstQuestion, secondQuestion] = [await rawConfirm(broker, first), await rawConfirm(broker, second)];
    for (const state of [
      { requestState: "invented" },
      { requestState: "" },
      { requestState: undefined },
      firstQuestion,
    ]) {
      expect((await rawConfirm(broker, second, answerTo(state))).structuredContent).toMatchObject({
        error: "token_already_used",
        executed: false,
      });
    }
    expect(broker.simulator.writes()).toEqual([]);
    expect((await rawConfirm(broker, second, answerTo(secondQuestion))).structuredContent.executed).toBe(true);
  });

  test("one that was declined cannot be replayed as an acceptance", async () => {
    const broker = await brokerSetup({ era: "modern" });
    const proposal = await broker.propose(NETWORK);
    const question = await rawConfirm(broker, proposal);
    await rawConfirm(broker, proposal, { ...answerTo(question), inputResponses: { approval: { action: "decline" } } });
    const replay = await rawConfirm(broker, proposal, answerTo(question));
    expect(replay.structuredContent).toMatchObject({
      error: "token_already_used",
      executed: false,
      human_confirmation: { status: "declined" },
    });
    expect(broker.simulator.writes()).toEqual([]);
  });

  test("fifty replays of an acceptance make one create, and later ones report it", async () => {
    const broker = await brokerSetup({ era: "modern" });
    const proposal = await broker.propose(NETWORK);
    const answer = answerTo(await rawConfirm(broker, proposal));
    const results = await Promise.all(Array.from({ length: 50 }, () => rawConfirm(broker, proposal, answer)));
    expect(results.filter((result) => !result.isError)).toHaveLength(1);
    const { structuredContent } = await rawConfirm(broker, proposal, answer);
    expect(structuredContent).toMatchObject({
      executed: true,
      changed: false,
      confirm_checks: { not_previously_used: false },
      result: { name: "test-lan" },
    });
    expect(broker.simulator.writes()).toHaveLength(1);
  });

  test.each([{}, { approval: "yes" }, { approval: { action: "ok" } }])(
    "a call that returns with %o has failed",
    async (inputResponses) => {
      const broker = await brokerSetup({ era: "modern" });
      const proposal = await broker.propose(NETWORK);
      const result = await rawConfirm(broker, proposal, {
        ...answerTo(await rawConfirm(broker, proposal)),
        inputResponses,
      });
      expect(result.structuredContent).toMatchObject({ executed: false, human_confirmation: { status: "failed" } });
      expect(broker.simulator.writes()).toEqual([]);
    },
  );
});
