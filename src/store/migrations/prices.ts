import type { ColumnDefinitionBuilder } from "kysely";
import type { Db } from "../database.ts";

const required = (column: ColumnDefinitionBuilder) => column.notNull();

export async function createPriceTable(db: Db): Promise<void> {
  await db.schema
    .createTable("prices")
    .addColumn("person", "text", required)
    .addColumn("endpoint", "text", required)
    .addColumn("product_hash", "text", required)
    .addColumn("price", "text", required)
    .addColumn("read_at", "bigint", required)
    .addPrimaryKeyConstraint("prices_key", ["person", "endpoint", "product_hash"])
    .execute();
  await db.schema.createIndex("prices_by_age").on("prices").column("read_at").execute();
}
