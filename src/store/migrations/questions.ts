import type { ColumnDefinitionBuilder } from "kysely";
import type { Db } from "../database.ts";

const required = (column: ColumnDefinitionBuilder) => column.notNull();

export async function createQuestionTable(db: Db): Promise<void> {
  await db.schema
    .createTable("questions")
    .addColumn("change_id", "text", (column) => column.primaryKey())
    .addColumn("person", "text", required)
    .addColumn("endpoint", "text", required)
    .addColumn("state", "text", required)
    .addColumn("asked_at", "bigint", required)
    .addColumn("deadline", "bigint", required)
    .addColumn("search_text", "text", required)
    .addColumn("answer", "text", required)
    .addColumn("summary", "text", required)
    .execute();
  await db.schema
    .createIndex("questions_by_person")
    .on("questions")
    .columns(["person", "endpoint", "asked_at"])
    .execute();
}
