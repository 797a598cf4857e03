import type { Db } from "../database.ts";

export async function addCompanySignIn(db: Db): Promise<void> {
  await db.schema.alterTable("credentials").addColumn("refresh_token", "text").execute();
  await db.schema
    .alterTable("credentials")
    .addColumn("refreshing_until", "bigint", (column) => column.notNull().defaultTo(0))
    .execute();
  await db.schema
    .createTable("people")
    .addColumn("person", "text", (column) => column.primaryKey())
    .addColumn("address", "text")
    .execute();
}
