import { expect, test, vi } from "vitest";
import { simulate } from "../support/harness.ts";
import { databaseOf, postMessage, spawnRemote, statusFor } from "../support/remote.ts";

async function setUp() {
  const simulator = await simulate({ connections: 0 });
  const remote = await spawnRemote(simulator, { EQUINIX_MCP_LOG_LEVEL: "warn" });
  const lines = () =>
    remote
      .stderr()
      .split("\n")
      .filter((line) => /tokens? refused/.test(line))
      .map((line) => JSON.parse(line));
  const logged = (count: number) => vi.waitUntil(() => lines().length >= count && lines(), { timeout: 30_000 });
  return { remote, logged, db: await databaseOf(remote.env) };
}

test("a refused token is logged with its reason and owner, and nothing that the request said", async () => {
  const { remote, logged, db } = await setUp();
  const { token } = await remote.signIn("admin", { clientName: 'A", "level": "fatal' });
  const statuses = [await statusFor(remote.url, token), await statusFor(remote.url, undefined)];
  statuses.push((await postMessage(remote.url, undefined, {}, { authorization: "Basic made-up" })).status);
  statuses.push(await statusFor(remote.url, "made-up"));
  for (const change of [
    db.updateTable("oauth_records").set({ expires_at: 1 }).where("audience", "is not", null),
    db.updateTable("oauth_records").set({ audience: "elsewhere" }).where("audience", "is not", null),
    db.deleteFrom("credentials"),
    db.updateTable("grants").set({ revoked_at: 1 }),
  ]) {
    await change.execute();
    statuses.push(await statusFor(remote.url, token));
  }
  expect(statuses).toEqual([200, ...Array(7).fill(401)]);
  const owner = { level: "warn", person: "admin@example.com", client: 'A", "level": "fatal' };
  expect(await logged(6)).toMatchObject([
    { reason: "not_a_bearer_token" },
    { reason: "unknown_token" },
    ...["token_expired", "wrong_audience", "grant_ended", "grant_revoked"].map((reason) => ({ reason, ...owner })),
  ]);
  for (const sent of [token, "made-up"]) expect(remote.stderr()).not.toContain(sent);
});

test("many unknown tokens make few lines, and hide nobody's refusal", async () => {
  const { remote, logged, db } = await setUp();
  const { token } = await remote.signIn();
  for (let n = 0; n < 40; n++) await statusFor(remote.url, `made-up-${n}`);
  await db.updateTable("grants").set({ revoked_at: 1 }).execute();
  await statusFor(remote.url, token);
  expect(await logged(12)).toMatchObject([
    ...Array(10).fill({ msg: "token refused", reason: "unknown_token" }),
    { msg: "more tokens refused than are logged", reason: "unknown_token" },
    { msg: "token refused", reason: "grant_revoked" },
  ]);
});
