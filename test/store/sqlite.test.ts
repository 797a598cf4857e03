import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/store/database.ts";
import { scratchDir } from "../support/harness.ts";

async function twoConnections() {
  const file = join(scratchDir(), "data.sqlite");
  const [mine, other] = [await connect({ file }), await connect({ file })];
  onTestFinished(async () => void (await Promise.all([mine.close(), other.close()])));
  await sql`create table notes (text)`.execute(mine.db);
  mine.ready!();
  return { mine, other };
}

const notesIn = async ({ db }) => (await sql`select text from notes`.execute(db)).rows;

test.each([
  "insert into notes values ('refused')",
  "insert into notes values ('refused') returning text",
  "begin immediate",
])("a write is committed after `%s` has met a lock", async (statement) => {
  const { mine, other } = await twoConnections();
  await sql`pragma busy_timeout = 0`.execute(mine.db);
  await other.exclusively("any", () => expect(sql.raw(statement).execute(mine.db)).rejects.toThrow("locked"));
  await sql`insert into notes values ('kept')`.execute(mine.db);
  expect(await notesIn(other)).toEqual([{ text: "kept" }]);
});

test("a query that is run again sees what another connection wrote", async () => {
  const { mine, other } = await twoConnections();
  expect(await notesIn(mine)).toEqual([]);
  await sql`insert into notes values ('new')`.execute(other.db);
  expect(await notesIn(mine)).toEqual([{ text: "new" }]);
});
