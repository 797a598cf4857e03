import { describe, expect, test, vi } from "vitest";
import { EXPORT_LIMITS } from "../../src/store/stored-exports.ts";
import { shorten } from "../insight/limits.ts";
import { liveConnections, tokensIn, uuidsOf } from "../query/support.ts";
import { skipAhead } from "../support/clock.ts";
import { simulate } from "../support/harness.ts";
import { databaseOf, STORES, serve, serveReplicas, storeEnvironment, Visitor } from "../support/remote.ts";
import { CONNECTIONS, csvRecords } from "./support.ts";

const RAW = { tool: "fabric_read", arguments: { operation: "searchConnections" } };

describe.each(STORES)("on two replicas of $store", ({ store, skip }) => {
  async function setUp() {
    const simulator = await simulate({ connections: 150 });
    const site = await serveReplicas(simulator, await storeEnvironment(store), serve);
    const db = await databaseOf(site.env);
    const owner = await site.connect("admin");
    const count = async (table: "exports" | "export_parts") =>
      (await db.selectFrom(table).selectAll().execute()).length;
    const statusOf = async ({ url }: any) => (await owner.visitor.visit(url)).status;
    return { simulator, site, db, owner, count, statusOf };
  }

  test.skipIf(skip)("only the person who asked can fetch an export, from either replica", async () => {
    const { simulator, site, db, owner } = await setUp();
    const result = await owner.call("fabric_export", CONNECTIONS);
    expect([result.path, tokensIn(result) < 300]).toEqual([undefined, true]);
    const [colleague, stranger] = [await site.signIn("operator"), await site.signIn("other")];

    for (const { direct } of site.replicas) {
      const url = new URL(new URL(result.url).pathname, direct);
      const get = (headers: Record<string, string>) => fetch(url, { headers, redirect: "manual" });
      const own = await get({ cookie: owner.visitor.cookieHeader });
      expect(Object.fromEntries(own.headers)).toMatchObject({
        "content-disposition": expect.stringMatching(/^attachment; filename="connections-.*\.csv"$/),
        "content-length": String(result.bytes),
        "cache-control": "no-store",
      });
      expect(uuidsOf(csvRecords(await own.text()))).toEqual(uuidsOf(liveConnections(simulator)));
      const others = [
        await get({ cookie: colleague.visitor.cookieHeader }),
        await get({ cookie: stranger.visitor.cookieHeader }),
        await get({ authorization: `Bearer ${owner.token}` }),
        await get({}),
      ];
      expect(others.map(({ status }) => status)).toEqual([404, 404, 303, 303]);
      for (const response of others) expect(await response.text()).not.toContain("prod-aws-pri");
    }
    // In a browser that is not signed in, the link leads through the sign-in to the file.
    expect((await new Visitor(site.url).open(result.url, simulator.accounts.admin)).text).toContain("prod-aws-pri");

    // The parts are sealed to their owner, so changing the row does not hand the file over.
    await db.updateTable("exports").set({ person: simulator.accounts.operator.userName }).execute();
    expect(await db.selectFrom("grants").select("person").execute()).toContainEqual({
      person: simulator.accounts.operator.userName,
    });
    expect((await colleague.visitor.visit(result.url)).status).toBe(404);
  });

  test.skipIf(skip)("an export expires, and is swept with the parts of one that never ended", async () => {
    const { site, db, owner, count, statusOf } = await setUp();
    const result = await owner.call("fabric_export", RAW);
    const parts = await count("export_parts");
    expect(parts).toBeGreaterThan(1);
    const orphan = { export_id: "unfinished", position: 0, sealed: "", written_at: Date.now() };
    await db.insertInto("export_parts").values(orphan).execute();
    await site.replicas[0]!.sweep();
    expect([await statusOf(result), await count("export_parts")]).toEqual([200, parts + 1]);

    skipAhead(EXPORT_LIMITS.keptMs + 1000);
    expect(await statusOf(result)).toBe(404);
    await site.replicas[1]!.sweep();
    expect([await count("exports"), await count("export_parts")]).toEqual([0, 0]);
  });

  test.skipIf(skip)("each person's files are bounded, and a damaged one is never given as whole", async () => {
    const { site, db, owner, count, statusOf } = await setUp();
    shorten(EXPORT_LIMITS, { files: 2, bytes: 250_000 });
    const colleague = await site.connect("operator");
    const theirs = await colleague.call("fabric_export", CONNECTIONS);
    const results = [];
    for (const request of [CONNECTIONS, CONNECTIONS, RAW]) results.push(await owner.call("fabric_export", request));
    expect(await Promise.all(results.map(statusOf))).toEqual([404, 200, 200]);
    results.push(await owner.call("fabric_export", RAW));
    expect(await Promise.all(results.map(statusOf))).toEqual([404, 404, 404, 200]);
    expect((await colleague.visitor.visit(theirs.url)).status).toBe(200);

    const parts = await count("export_parts");
    expect((await owner.refused("fabric_export", { ...RAW, format: "json" })).error).toBe("export_failed");
    expect([await count("exports"), await count("export_parts")]).toEqual([2, parts]);

    await db.deleteFrom("export_parts").where("position", "=", 1).execute();
    await expect(statusOf(results[3])).rejects.toThrow();
  });
});

test("a person can have only so many exports under way", async () => {
  const simulator = await simulate();
  const owner = await (await serve(simulator)).connect();
  shorten(EXPORT_LIMITS, { underWay: 1 });
  let release = () => {};
  simulator.inject({ operation: "searchConnections", gate: new Promise<void>((resolve) => (release = resolve)) });
  const first = owner.call("fabric_export", CONNECTIONS);
  await vi.waitFor(() => expect(simulator.requests.at(-1)?.operation).toBe("searchConnections"), { timeout: 20_000 });
  expect((await owner.refused("fabric_export", CONNECTIONS)).error).toBe("too_many_requests");
  release();
  expect((await first).rows).toBe((await owner.call("fabric_export", CONNECTIONS)).rows);
});
