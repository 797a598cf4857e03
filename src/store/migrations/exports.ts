import type { ColumnDefinitionBuilder } from "kysely";
import type { Db } from "../database.ts";

const required = (column: ColumnDefinitionBuilder) => column.notNull();

export async function createExportTables(db: Db): Promise<void> {
  await db.schema
    .createTable("exports")
    .addColumn("export_id", "text", (column) => column.primaryKey())
    .addColumn("person", "text", required)
    .addColumn("name", "text", required)
    .addColumn("media_type", "text", required)
    .addColumn("bytes", "bigint", required)
    .addColumn("parts", "integer", required)
    .addColumn("expires_at", "bigint", required)
    .execute();
  await db.schema
    .createTable("export_parts")
    .addColumn("export_id", "text", required)
    .addColumn("position", "integer", required)
    .addColumn("sealed", "text", required)
    .addColumn("written_at", "bigint", required)
    .addPrimaryKeyConstraint("export_parts_key", ["export_id", "position"])
    .execute();
}
