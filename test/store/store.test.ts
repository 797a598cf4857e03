import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { databaseLocation } from "../../src/server/data-dir.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { connect } from "../../src/store/database.ts";
import { Mailbox } from "../../src/store/mailbox.ts";
import { MIGRATIONS } from "../../src/store/migrations/index.ts";
import { openDatabase } from "../../src/store/open.ts";
import { Sealer } from "../../src/store/sealer.ts";
import { skipAhead } from "../support/clock.ts";
import { STORES, storeEnvironment } from "../support/remote.ts";

describe.for(STORES)("$store", ({ store, skip }) => {
  const it = test.skipIf(skip);
  const locate = async () => databaseLocation(parseSettings(await storeEnvironment(store)));
  async function open(location: Awaited<ReturnType<typeof locate>>, opener = openDatabase) {
    const database = await opener(location);
    onTestFinished(() => database.close());
    return database;
  }

  it("brings the first format forward and keeps its journal", async () => {
    const location = await locate();
    const { db: old } = await open(location, connect);
    await old.schema.createTable("schema_version").addColumn("version", "integer").execute();
    await old.insertInto("schema_version").values({ version: 1 }).execute();
    await MIGRATIONS[0]!(old);
    const entry = {
      change_id: "c",
      person: "p",
      endpoint: "e",
      change_type: "t",
      state: "executed" as const,
      sent_at: 2 ** 41,
      deadline: 1,
      record: "{}",
    };
    await old.insertInto("journal").values(entry).execute();

    const { db } = await open(location);
    expect(await db.selectFrom("journal").selectAll().execute()).toMatchObject([entry]);
    expect(await db.selectFrom("grants").selectAll().execute()).toEqual([]);
    expect(await db.selectFrom("prices").selectAll().execute()).toEqual([]);
  });

  it("refuses a newer format", async () => {
    const location = await locate();
    const { db } = await open(location);
    await db
      .insertInto("schema_version")
      .values({ version: MIGRATIONS.length + 1 })
      .execute();
    await expect(openDatabase(location)).rejects.toMatchObject({ code: "newer_database" });
  });

  it("runs exclusive work one at a time, and undoes work that fails", async () => {
    const { db, exclusively } = await open(await locate());
    const addNext = (fails: boolean) =>
      exclusively("test", async (held) => {
        const rows = await held.selectFrom("credentials").selectAll().execute();
        await held
          .insertInto("credentials")
          .values({ id: String(rows.length), sealed: "" })
          .execute();
        if (fails) throw new Error("undone");
      });
    await Promise.allSettled(Array.from({ length: 12 }, (_, n) => addNext(n % 3 === 0)));
    expect(await db.selectFrom("credentials").selectAll().execute()).toHaveLength(8);
  });

  it("a mailbox keeps the first message for an open slot, until it expires", async () => {
    const { db } = await open(await locate());
    const mailbox = new Mailbox(db);
    await Promise.all([mailbox.open("open", 600_000), mailbox.open("late", 600_000)]);
    for (const message of ["first", "second"])
      await Promise.all([mailbox.fill("open", message), mailbox.fill("unknown", message)]);
    skipAhead(600_001);
    await mailbox.fill("late", "too late");
    expect(await mailbox.read(["open", "unknown", "late"])).toEqual(["first", undefined, undefined]);
    await mailbox.sweep();
    expect(await db.selectFrom("relayed").selectAll().execute()).toEqual([]);
  });
});

test("a sealed value opens only unaltered, for its owner, under its secret", () => {
  const [sealer, other] = [new Sealer("one secret"), new Sealer("another secret")];
  const property = fc.property(fc.string({ unit: "grapheme" }), fc.nat(), (value, position) => {
    const sealed = sealer.seal({ value }, "owner");
    const altered = Buffer.from(sealed, "base64url");
    altered[position % altered.length]! ^= 1;
    expect(sealer.open(sealed, "owner")).toEqual({ value });
    expect(sealer.open(sealed, "someone else")).toBeUndefined();
    expect(sealer.open(altered.toString("base64url"), "owner")).toBeUndefined();
    expect(other.open(sealed, "owner")).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});
