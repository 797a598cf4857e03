import type { ColumnDefinitionBuilder } from "kysely";
import type { Db } from "../database.ts";

const required = (column: ColumnDefinitionBuilder) => column.notNull();

export async function createBrokerTables(db: Db): Promise<void> {
  await db.schema
    .createTable("proposals")
    .addColumn("change_id", "text", (column) => column.primaryKey())
    .addColumn("token_hash", "text", (column) => column.notNull().unique())
    .addColumn("grant_id", "text", required)
    .addColumn("person", "text", required)
    .addColumn("state", "text", required)
    .addColumn("sealed", "text", required)
    .addColumn("progress", "text")
    .addColumn("nonce_hash", "text")
    .addColumn("created_at", "bigint", required)
    .addColumn("expires_at", "bigint", required)
    .addColumn("lease_until", "bigint")
    .execute();
  await db.schema.createIndex("proposals_by_person").on("proposals").columns(["person", "expires_at"]).execute();

  await db.schema
    .createTable("journal")
    .addColumn("change_id", "text", (column) => column.primaryKey())
    .addColumn("plan_id", "text")
    .addColumn("person", "text", required)
    .addColumn("endpoint", "text", required)
    .addColumn("change_type", "text", required)
    .addColumn("state", "text", required)
    .addColumn("fingerprint", "text")
    .addColumn("resource_id", "text")
    .addColumn("sent_at", "bigint", required)
    .addColumn("deadline", "bigint", required)
    .addColumn("record", "text", required)
    .execute();
  await db.schema.createIndex("journal_by_person").on("journal").columns(["person", "endpoint", "sent_at"]).execute();
  await db.schema.createIndex("journal_by_fingerprint").on("journal").column("fingerprint").execute();
  await db.schema.createIndex("journal_by_plan").on("journal").column("plan_id").execute();
}
