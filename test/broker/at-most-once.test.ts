import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { brokerOptions, brokerSetup, EXAMPLE, NETWORK, withBroker } from "../support/broker.ts";
import { runCli } from "../support/cli.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, connect, ERAS, scratchDir, simulate, spawnServer } from "../support/harness.ts";

const REAL = { operation: "createNetwork", dryRun: false };
const isRealCreate = (request) => request.operation === "createNetwork" && !request.dryRun;

describe("a create whose reply is lost", () => {
  test.each([
    ["a reset", { reset: true }],
    ["a 502", { status: 502, body: "<html>Bad gateway</html>" }],
    ["a page of HTML with status 200", { status: 200, body: "<html>Maintenance</html>" }],
    ["a reply that names nothing", { status: 202, body: {} }],
    ["a timeout", { hang: true }],
  ])("after %s is found, and not sent again", async (_, fault) => {
    const { simulator, propose, confirm } = await brokerSetup({
      env: { EQUINIX_MCP_API_TIMEOUT_MS: fault.hang ? "3000" : "30000" },
    });
    const proposal = await propose(NETWORK);
    simulator.inject({ ...REAL, when: "after", ...fault });
    const result = await confirm(proposal);
    expect(result).toMatchObject({ executed: true, note: expect.stringContaining("found") });
    expect(simulator.estate.get("networks", result.result.uuid).name).toBe("test-lan");
    expect(simulator.writes()).toHaveLength(1);
  });

  test("is unknown while the search lags, and found once it catches up", async () => {
    const { simulator, propose, confirm, getChange } = await brokerSetup({}, { searchLagMs: 300_000 });
    const proposal = await propose(EXAMPLE);
    simulator.inject({ operation: "createConnection", dryRun: false, when: "after", reset: true });
    expect(await confirm(proposal)).toMatchObject({
      error: "outcome_unknown",
      phase: "outcome_unknown",
      executed: null,
      changed: null,
    });
    expect(await confirm(proposal)).toMatchObject({
      error: "token_already_used",
      state: "outcome_unknown",
      executed: null,
    });
    simulator.advance(301_000);
    expect(await getChange(proposal)).toMatchObject({ state: "executed", current: { name: "dc-port-to-aws" } });
    expect(simulator.writes()).toHaveLength(1);
  });

  test("is not mistaken for an older namesake, or for another kind of the same name", async () => {
    const { simulator, change, propose, confirm, getChange } = await brokerSetup();
    await change({ ...NETWORK, spec: { ...NETWORK.spec, notification_emails: ["old@example.com"] } });
    const proposal = await propose(NETWORK);
    simulator.inject({ ...REAL, status: 500 });
    expect((await confirm(proposal)).executed).toBe(null);
    await change({ ...NETWORK, spec: { ...NETWORK.spec, type: "IPWAN" } });
    expect((await getChange(proposal)).state).toBe("outcome_unknown");
  });

  test("is not mistaken for what a later change made, however long ago", async () => {
    const { simulator, change, getChange } = await brokerSetup();
    simulator.inject({ ...REAL, status: 503 });
    const unknown = await change(NETWORK);
    await change({ ...NETWORK, spec: { ...NETWORK.spec, notification_emails: ["other@example.com"] } });
    skipAhead(25 * 3_600_000);
    expect((await getChange(unknown)).state).toBe("outcome_unknown");
  });

  test("stays unknown when two resources match", async () => {
    const { simulator, propose, confirm, getChange } = await brokerSetup({}, { searchLagMs: 300_000 });
    const proposal = await propose(NETWORK);
    simulator.inject({ ...REAL, when: "after", reset: true });
    await confirm(proposal);
    await withBroker(await connect(simulator, brokerOptions())).change(NETWORK);
    simulator.advance(301_000);
    expect((await getChange(proposal)).state).toBe("outcome_unknown");
  });
});

test.each(ERAS)(
  "after kill -9 with the create received, a new process finds it and names the twin (%s)",
  async (era) => {
    const simulator = await simulate();
    const options = brokerOptions({ era, env: { EQUINIX_MCP_DATA_DIR: scratchDir() } });
    const first = withBroker(await spawnServer(simulator, options));
    const proposal = await first.propose(NETWORK);
    simulator.inject({ ...REAL, when: "after", hang: true });
    const lost = expect(first.confirm(proposal)).rejects.toThrow();
    await simulator.waitFor(isRealCreate);
    process.kill(first.pid, "SIGKILL");
    await lost;

    const second = withBroker(await connect(simulator, options));
    expect(await second.confirm(proposal)).toMatchObject({ error: "token_already_used", executed: null });
    // The first process could still be alive, for all that the second can tell.
    expect(await second.getChange(proposal)).toMatchObject({ state: "sending", executed: null });
    expect((await second.propose(NETWORK)).twins).toMatchObject([{ change_id: proposal.change_id }]);
    skipAhead(61_000);
    expect(await second.getChange(proposal)).toMatchObject({ state: "executed", result: { name: "test-lan" } });
    expect(await second.confirm(proposal)).toMatchObject({ error: "token_already_used", executed: true });
    expect(simulator.writes()).toHaveLength(1);
  },
);

test("a stop signal lets the write in flight finish, and the journal command shows it", async () => {
  const simulator = await simulate();
  const env = { EQUINIX_MCP_DATA_DIR: join(scratchDir(), "new folder") };
  expect(await runCli(["journal"], env)).toMatchObject({ status: 1, stderr: expect.stringContaining("no journal") });
  const broker = withBroker(await spawnServer(simulator, brokerOptions({ env })));
  const proposal = await broker.propose(NETWORK);
  const closed = new Promise((resolve) => Object.assign(broker.client, { onclose: resolve }));
  simulator.inject({ ...REAL, delayMs: 500 });
  broker.confirm(proposal).catch(() => {});
  await simulator.waitFor(isRealCreate);
  process.kill(broker.pid, "SIGTERM");
  await closed;

  expect((await runCli(["journal"], env)).stdout).toMatch(
    new RegExp(`${proposal.change_id} +executed +network_create .*"test-lan"`),
  );
  const entry = JSON.parse((await runCli(["journal", "--json"], env)).stdout);
  expect(entry).toMatchObject({
    person: simulator.accounts.admin.userName,
    request: { body: simulator.writes()[0].body },
  });
  expect(JSON.parse((await runCli(["journal", proposal.change_id], env)).stdout)).toEqual(entry);
  expect(await runCli(["journal", "change-0"], env)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no change"),
  });
  if (process.platform !== "win32") {
    expect(
      [env.EQUINIX_MCP_DATA_DIR, join(env.EQUINIX_MCP_DATA_DIR, "data.sqlite")].map(
        (path) => statSync(path).mode & 0o777,
      ),
    ).toEqual([0o700, 0o600]);
  }
});

describe("a refusal", () => {
  test("of a VLAN taken since the dry run is reported with Fabric's error", async () => {
    const { simulator, propose, confirm, change } = await brokerSetup();
    const proposal = await propose(EXAMPLE);
    await change({ ...EXAMPLE, spec: { ...EXAMPLE.spec, name: "got-there-first" } });
    expect(await confirm(proposal)).toMatchObject({
      error: "fabric_refused",
      state: "rejected",
      executed: false,
      changed: false,
      fabric_errors: [{ code: "EQ-3142501", correlation_id: expect.any(String) }],
    });
    expect(simulator.writes()).toHaveLength(2);
  });

  test("with 429 is not retried", async () => {
    const { simulator, change } = await brokerSetup();
    simulator.inject({ ...REAL, status: 429, headers: { "retry-after": "0" } });
    expect(await change(NETWORK)).toMatchObject({ error: "rate_limited", executed: false });
    expect(simulator.writes()).toHaveLength(1);
  });

  test("with 401 is replayed once with a new token, and only once", async () => {
    const { simulator, propose, confirm } = await brokerSetup();
    const [first, second] = [await propose(NETWORK), await propose(EXAMPLE)];
    simulator.expireTokens();
    expect((await confirm(first)).executed).toBe(true);
    simulator.inject({ operation: "createConnection", dryRun: false, status: 401, times: 5 });
    expect(await confirm(second)).toMatchObject({ error: "token_rejected", executed: false });
    expect(simulator.writes().map((request) => request.status)).toEqual([401, 202, 401, 401]);
  });

  test("to connect means that nothing was sent", async () => {
    const { simulator, propose, confirm } = await brokerSetup();
    const proposal = await propose(NETWORK);
    await simulator.close();
    expect(await confirm(proposal)).toMatchObject({ error: "fabric_unreachable", state: "rejected", executed: false });
  });
});

describe("twins", () => {
  test("a recent create with the same spec is named in the result and the form, and can be approved", async () => {
    const { simulator, change, propose, confirm, forms } = await brokerSetup();
    const first = await change(NETWORK);
    const again = await propose({ ...NETWORK, spec: { project_id: null, ...NETWORK.spec, type: "evplan" } });
    expect(again.twins).toMatchObject([{ change_id: first.change_id, state: "executed", uuid: first.result.uuid }]);
    expect((await confirm(again)).executed).toBe(true);
    expect(forms.map((form) => form.message.includes("may be a duplicate"))).toEqual([false, true]);
    expect(forms[1].message).toContain(first.change_id);
    expect(simulator.writes()).toHaveLength(2);
    skipAhead(25 * 3_600_000);
    expect((await propose(NETWORK)).twins).toBeUndefined();
  });

  test("of two forms that were open together, only one creates", async () => {
    let release: (answer: unknown) => void;
    const both = new Promise((resolve) => {
      release = resolve;
    });
    const broker = await brokerSetup({
      onForm() {
        if (broker.forms.length === 2) release(ACCEPT);
        return both;
      },
    });
    const proposals = [await broker.propose(NETWORK), await broker.propose(NETWORK)];
    const results = await Promise.all(proposals.map((proposal) => broker.confirm(proposal)));
    expect(results.map((result) => result.error ?? result.phase).sort()).toEqual(["executed", "twin_not_shown"]);
    expect(broker.simulator.writes()).toHaveLength(1);
  });

  test("with nobody to ask, a twin stops the write", async () => {
    const { simulator, change } = await brokerSetup({
      onForm: undefined,
      env: { EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" },
    });
    await change(NETWORK);
    expect(await change(NETWORK)).toMatchObject({ error: "twin_not_shown", executed: false });
    expect(simulator.writes()).toHaveLength(1);
  });
});

describe("the dry run", () => {
  test("that fails gives no token", async () => {
    const { simulator, refused } = await brokerSetup();
    simulator.inject({
      operation: "createConnection",
      status: 400,
      body: [{ errorCode: "EQ-3142411", errorMessage: "No dry run for this type" }],
    });
    const error = await refused("fabric_propose_change", EXAMPLE);
    expect(error).toMatchObject({ changed: false, fabric_errors: [{ code: "EQ-3142411" }] });
    expect(JSON.stringify(error)).not.toContain("chg-");
    expect(simulator.writes()).toEqual([]);
  });

  test("that comes back with an id is journalled as unknown, and gives no token", async () => {
    const { simulator, refused, getChange, propose } = await brokerSetup();
    simulator.inject({
      operation: "createNetwork",
      status: 201,
      body: { uuid: "11111111-2222-3333-4444-555555555555", name: "test-lan" },
    });
    const error = await refused("fabric_propose_change", NETWORK);
    expect(error).toMatchObject({ error: "outcome_unknown", changed: null });
    expect(JSON.stringify(error)).not.toContain("chg-");
    expect((await getChange(error)).state).toBe("outcome_unknown");
    expect((await propose(NETWORK)).twins).toMatchObject([{ change_id: error.change_id }]);
  });
});
