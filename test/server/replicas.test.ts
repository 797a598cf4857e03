import { describe, expect, test } from "vitest";
import { NETWORK } from "../support/broker.ts";
import { skipAhead } from "../support/clock.ts";
import { ACCEPT, ERAS, simulate } from "../support/harness.ts";
import { breakableLink, POSTGRES } from "../support/postgres.ts";
import {
  connectWithToken,
  postMessage,
  serve,
  serveReplicas,
  spawnRemote,
  statusFor,
  storeEnvironment,
} from "../support/remote.ts";

const level = "fabricManager";
const WRITING = { EQUINIX_MCP_TOOLSETS: "default,mutate" };
const onForm = () => ACCEPT;
const isCreate = ({ operation, dryRun }: any) => operation === "createNetwork" && !dryRun;
const probe = async (url: string, path: string) => (await fetch(new URL(path, url))).status;

describe.skipIf(!POSTGRES)("two processes on PostgreSQL", () => {
  async function start(env = {}) {
    const simulator = await simulate();
    const given = { ...(await storeEnvironment("PostgreSQL")), ...WRITING, ...env };
    return { simulator, ...(await serveReplicas(simulator, given, spawnRemote)) };
  }

  test.each(ERAS)("a change is proposed on one and confirmed on the other (%s)", async (era) => {
    const { simulator, proxy, connect } = await start();
    const [first, second] = proxy.ports as [number, number];
    const only = (port: number) => proxy.ports.splice(0, 2, port);
    const mcp = await connect("admin", { era, level, onForm: () => only(first) && ACCEPT });
    only(first);
    const proposal = await mcp.propose(NETWORK);
    only(second);
    const result = await mcp.confirm(proposal);
    expect(result).toMatchObject({ executed: true, human_confirmation: { status: "accepted" } });
    expect(simulator.writes()).toMatchObject([{ operation: "createNetwork", user: "admin@example.com" }]);
  });

  test("racing confirms, in both eras, make one create", async () => {
    const { simulator, url, signIn } = await start();
    const { token } = await signIn("admin", { level });
    const clients = await Promise.all(ERAS.map((era) => connectWithToken(url, token, { era, onForm })));
    for (let round = 1; round <= 4; round++) {
      const proposal = await clients[0]!.propose({ ...NETWORK, spec: { ...NETWORK.spec, name: `race-${round}` } });
      const results = await Promise.all(
        Array.from({ length: 10 }, (_, n) => clients[(n + round) % 2]!.confirm(proposal)),
      );
      expect(results.filter(({ error }) => error === "token_already_used")).toHaveLength(9);
      expect(simulator.writes()).toHaveLength(round);
    }
  });

  test.each([
    ["after", "executed"],
    ["before", "outcome_unknown"],
  ] as const)("a replica killed %s Fabric acts leaves a journal entry, and no second write", async (when, state) => {
    const { simulator, replicas, env, signIn } = await start();
    const { token } = await signIn("admin", { level });
    const [doomed, survivor] = await Promise.all(
      replicas.map(({ direct }) => connectWithToken(direct, token, { era: "modern", onForm })),
    );
    const proposal = await doomed!.propose(NETWORK);
    simulator.inject({ match: isCreate, when, hang: true });
    const lost = doomed!.confirm(proposal).catch(() => "lost");
    await simulator.waitFor(isCreate);
    await replicas[0]!.close("SIGKILL");
    expect(await lost).toBe("lost");

    expect(await survivor!.confirm(proposal)).toMatchObject({
      error: "token_already_used",
      state: "sending",
      executed: null,
    });
    expect(JSON.stringify(await survivor!.propose(NETWORK))).toContain(proposal.change_id);

    // A third replica, in this process, whose clock is past the write's deadline.
    skipAhead(5 * 60_000);
    const later = await connectWithToken(`http://127.0.0.1:${(await serve(simulator, env)).port}/fabric`, token);
    expect((await later.getChange(proposal)).state).toBe(state);
    expect(simulator.writes()).toHaveLength(1);
  });

  test("a database outage fails closed, and ends without a restart", async () => {
    const simulator = await simulate();
    const store = await storeEnvironment("PostgreSQL");
    const link = await breakableLink(store.EQUINIX_MCP_DATABASE_URL!);
    const env = { ...store, ...WRITING, EQUINIX_MCP_DATABASE_URL: link.url };
    const { url, replicas, connect, signIn } = await serveReplicas(simulator, env, spawnRemote);
    const { token, visitor, propose, confirm } = await connect("admin", { level, onForm });
    const proposal = await propose(NETWORK);
    const seen = simulator.requests.length;

    link.cut();
    for (const { direct } of replicas) {
      const refused = await postMessage(direct, token, { id: 1, method: "tools/list" });
      expect([refused.status, refused.headers.has("retry-after")]).toEqual([503, true]);
      expect([await probe(direct, "/readyz"), await probe(direct, "/healthz")]).toEqual([503, 200]);
    }
    await expect(confirm(proposal)).rejects.toThrow("not run");
    await expect(signIn()).rejects.toThrow();
    expect((await visitor.visit("/account/consents")).status).toBe(500);
    expect(simulator.requests).toHaveLength(seen);

    link.mend();
    for (const { direct } of replicas)
      expect([await probe(direct, "/readyz"), await statusFor(direct, token)]).toEqual([200, 200]);
    expect((await confirm(proposal)).executed).toBe(true);
    expect(await statusFor(url, (await signIn()).token)).toBe(200);
  });

  test("a connection that has gone silent is not used again", async () => {
    const store = await storeEnvironment("PostgreSQL");
    const link = await breakableLink(store.EQUINIX_MCP_DATABASE_URL!);
    const { url, signIn } = await spawnRemote(await simulate(), { ...store, EQUINIX_MCP_DATABASE_URL: link.url });
    const { token } = await signIn();
    link.silence();
    // Enough at once to take up every connection that is open.
    const statuses = () => Promise.all(Array.from({ length: 10 }, () => statusFor(url, token)));
    expect(await statuses()).toContain(503);
    // A request that comes while the connection is still closing can fail too.
    await statuses();
    expect(await statuses()).toEqual(Array(10).fill(200));
  });

  test("an outage that begins during a write still tells the caller what Fabric did", async () => {
    const simulator = await simulate();
    const store = await storeEnvironment("PostgreSQL");
    const link = await breakableLink(store.EQUINIX_MCP_DATABASE_URL!);
    const { connect } = await spawnRemote(simulator, { ...store, ...WRITING, EQUINIX_MCP_DATABASE_URL: link.url });
    const { propose, confirm } = await connect("admin", { level, onForm });
    const proposal = await propose(NETWORK);
    simulator.inject({ match: isCreate, gate: simulator.waitFor(isCreate).then(link.cut) });
    expect((await confirm(proposal)).executed).toBe(true);
    link.mend();
    expect((await confirm(proposal)).error).toBe("token_already_used");
    expect(simulator.writes()).toHaveLength(1);
  });
});

test.each(ERAS)("a shutdown lets a write in flight finish, and its caller hear of it (%s)", async (era) => {
  const simulator = await simulate();
  const server = await spawnRemote(simulator, WRITING);
  const { change } = await server.connect("admin", { era, level, onForm });
  let release = () => {};
  simulator.inject({ match: isCreate, gate: new Promise<void>((resolve) => (release = resolve)) });
  const changing = change(NETWORK);
  await simulator.waitFor(isCreate);

  const exited = server.close();
  await expect.poll(() => probe(server.url, "/readyz").catch(() => 503), { timeout: 30_000 }).toBe(503);
  release();
  const result = await changing;
  expect([result.executed, await exited]).toEqual([true, 0]);
  const restarted = await (await serve(simulator, server.env)).connect("admin", { level });
  expect((await restarted.getChange(result)).state).toBe("executed");
});
