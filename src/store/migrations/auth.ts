import type { ColumnDefinitionBuilder } from "kysely";
import type { Db } from "../database.ts";

const key = (column: ColumnDefinitionBuilder) => column.primaryKey();
const required = (column: ColumnDefinitionBuilder) => column.notNull();

export async function createAuthTables(db: Db): Promise<void> {
  await db.schema
    .createTable("credentials")
    .addColumn("id", "text", key)
    .addColumn("sealed", "text", required)
    .execute();

  await db.schema
    .createTable("sign_ins")
    .addColumn("cookie_hash", "text", key)
    .addColumn("person", "text", required)
    .addColumn("credential_id", "text", required)
    .addColumn("expires_at", "bigint", required)
    .execute();

  await db.schema
    .createTable("sign_in_attempts")
    .addColumn("client_hash", "text", key)
    .addColumn("attempts", "integer", required)
    .addColumn("expires_at", "bigint", required)
    .execute();

  await db.schema
    .createTable("grants")
    .addColumn("id", "text", key)
    .addColumn("person", "text", required)
    .addColumn("credential_id", "text", required)
    .addColumn("client_id", "text", required)
    .addColumn("client_name", "text", required)
    .addColumn("level", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("last_called_at", "bigint")
    .addColumn("expires_at", "bigint", required)
    .addColumn("revoked_at", "bigint")
    .execute();
  await db.schema.createIndex("grants_by_person").on("grants").column("person").execute();

  await db.schema
    .createTable("oauth_records")
    .addColumn("id_hash", "text", key)
    .addColumn("kind", "text", required)
    .addColumn("grant_id", "text")
    .addColumn("audience", "text")
    .addColumn("payload", "text", required)
    .addColumn("consumed_at", "bigint")
    .addColumn("expires_at", "bigint", required)
    .execute();
  await db.schema.createIndex("oauth_records_by_grant").on("oauth_records").column("grant_id").execute();

  await db.schema
    .createTable("relayed")
    .addColumn("key_hash", "text", key)
    .addColumn("message", "text")
    .addColumn("expires_at", "bigint", required)
    .execute();
}
